"""A parsed program, and the text of the program that one block of a stage runs."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

from tenuis._steps import element

_INFIX = {"add": "+", "subtract": "-", "multiply": "*", "divide": "/", "power": "**"}
_PLACES = ("argmax", "argmin")


@dataclass(frozen=True)
class Subscript:
    terms: tuple[tuple[int, int], ...]
    """Each an index's number and its coefficient."""
    constant: int = 0
    gathers: tuple[tuple[int, int], ...] = ()
    """Each the place of an integer element among the access's arguments, and its coefficient."""

    @property
    def index(self) -> int | None:
        """None unless the subscript is just an index."""
        is_plain = len(self.terms) == 1 and self.terms[0][1] == 1 and self.constant == 0
        return self.terms[0][0] if is_plain and not self.gathers else None


@dataclass(frozen=True)
class Expr:
    kind: str
    """literal, access, index, call, reduction, update, top or local (a statement)."""
    name: Any = None
    """A literal's value, a tensor's number, or the name of a function or an explicit reduction."""
    subscripts: tuple[Subscript, ...] = ()
    indices: tuple[int, ...] = ()
    arguments: tuple["Expr", ...] = ()
    """An update's are the elements that its subscripts gather, the old value and the right side."""

    @staticmethod
    def of(parsed: tuple[Any, ...]) -> "Expr":
        kind, name, subscripts, indices, arguments = parsed
        affine = (
            Subscript(tuple(terms), constant, tuple(gathers))
            for terms, constant, gathers in subscripts
        )
        parts = tuple(map(Expr.of, arguments))
        if kind == "update":  # The left side only gives subscripts, and reads no block of its own.
            whole, left, right = parts
            return Expr(
                kind, name, left.subscripts, tuple(indices), (*left.arguments, whole, right)
            )
        return Expr(kind, name, tuple(affine), tuple(indices), parts)

    @staticmethod
    def access(tensor: int, indices: tuple[int, ...]) -> "Expr":
        return Expr("access", tensor, tuple(Subscript(((index, 1),)) for index in indices))

    @property
    def selects(self) -> bool:
        """Whether it picks along an index, which no block could do for its own part."""
        return self.kind == "top" or (self.kind == "reduction" and self.name in _PLACES)

    def has_moving_subscript(self) -> bool:
        """Whether some subscript inside is neither an index nor a number."""
        subscripts = (each for part in self.walk() for each in part.subscripts)
        return any(each.index is None and (each.terms or each.gathers) for each in subscripts)

    def walk(self) -> Iterator["Expr"]:
        yield self
        for argument in self.arguments:
            yield from argument.walk()

    def accesses(self) -> list["Expr"]:
        return list(dict.fromkeys(part for part in self.walk() if part.kind == "access"))

    def free_indices(self) -> tuple[int, ...]:
        if self.kind in ("index", "local"):
            return self.indices
        found = [index for subscript in self.subscripts for index, _ in subscript.terms]
        found += [index for argument in self.arguments for index in argument.free_indices()]
        if self.kind == "top":
            return tuple(dict.fromkeys([*found, *self.indices]))
        return tuple(index for index in dict.fromkeys(found) if index not in self.indices)

    def unreached_indices(self) -> set[int]:
        """Of an update, those of the dimensions that its left side does not count through."""
        pairs = zip(self.arguments[-2].subscripts, self.subscripts, strict=True)
        return {whole.terms[0][0] for whole, left in pairs if whole != left}

    def with_arguments(self, change: Callable[["Expr"], "Expr"]) -> "Expr":
        return replace(self, arguments=tuple(map(change, self.arguments)))

    def renamed(self, numbers: Mapping[int, int]) -> "Expr":
        def rename(subscript: Subscript) -> Subscript:
            terms = tuple((numbers.get(index, index), factor) for index, factor in subscript.terms)
            return replace(subscript, terms=terms)

        return replace(
            self.with_arguments(lambda argument: argument.renamed(numbers)),
            subscripts=tuple(map(rename, self.subscripts)),
            indices=tuple(numbers.get(index, index) for index in self.indices),
        )


class BlockProgram:
    """Operand `a<n>` is access n, index `i<n>` counts within the block, and `o<n>` is its start."""

    def __init__(self, target: tuple[int, ...], value: Expr, is_shrunk: bool = False) -> None:
        """A shrunk program has the same types, and stays in range if every size is 1."""
        self.accesses = value.accesses()
        self.values: set[int] = set()
        """The indices that are used as values."""
        self.unsized: set[int] = set()
        """Those whose size some statement cannot take from an operand."""
        self._is_shrunk, self._statements = is_shrunk, list[str]()
        self._statement(target, value)
        self.text = "\n".join(self._statements)

    def _statement(self, target: tuple[int, ...], value: Expr) -> str:
        is_implicit = value.kind == "reduction" and not value.name
        right = self._text(value.arguments[-1] if is_implicit or value.kind == "update" else value)
        sized = {each.index for access in value.accesses() for each in access.subscripts}
        self.unsized |= {*target, *(index for x in value.walk() for index in x.indices)} - sized
        if value.kind == "update":
            name = f"a{self.accesses.index(value.arguments[-2])}"
            left = element(name, self._subscripts(value))
            self._statements.append(f"{left} {_INFIX[value.name]}= {right}")
            return left
        left = element(f"s{len(self._statements)}", [f"i{index}" for index in target])
        self._statements.append(f"{left} = {right}")
        return left

    def _subscripts(self, access: Expr) -> list[str]:
        return [self._subscript(subscript, access) for subscript in access.subscripts]

    def _subscript(self, subscript: Subscript, access: Expr) -> str:
        parts = [(f"i{index}", factor) for index, factor in subscript.terms]
        parts += [(self._text(access.arguments[at]), factor) for at, factor in subscript.gathers]
        terms = [part + f"*{factor}" * (factor != 1) for part, factor in parts]
        if subscript.constant or subscript.gathers or not terms:
            # Every element of a shrunk operand is 1.
            to_zero = -sum(factor for _, factor in subscript.gathers)
            terms.append(str(to_zero if self._is_shrunk else subscript.constant))
        return "+".join(terms)

    def _text(self, expr: Expr) -> str:
        if expr.kind == "literal":
            return f"({expr.name!r})"
        if expr.kind == "access":
            return element(f"a{self.accesses.index(expr)}", self._subscripts(expr))
        if expr.kind == "index":
            self.values.add(expr.indices[0])
            return f"(i{expr.indices[0]} + o{expr.indices[0]})"
        if expr.kind == "local":
            return self._statement(expr.indices, expr.arguments[0])
        # A sum without a name keeps its terms' type, and only a statement can spell one.
        if expr.kind == "reduction" and not expr.name:
            return self._statement(expr.free_indices(), expr)
        arguments = list(map(self._text, expr.arguments))
        if expr.kind in ("reduction", "top"):
            indices = ",".join(f"i{index}" for index in expr.indices)
            return f"{expr.name}({indices}: {','.join(arguments)})"
        if expr.name == "keep":  # Without the inner brackets, keep(a,b) would be an element.
            return f"keep(({arguments[0]}),{arguments[1]})"
        if expr.name in _INFIX:
            return f"({f' {_INFIX[expr.name]} '.join(arguments)})"
        return (
            f"(-{arguments[0]})"
            if expr.name == "negative"
            else f"{expr.name}({','.join(arguments)})"
        )
