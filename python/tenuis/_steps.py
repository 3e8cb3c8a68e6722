"""Array operations as statements of index notation, worked out from shapes and types alone.

The statements come from the core, which C++ shares. This adds NumPy's types to them.
"""

import dataclasses
import functools
import itertools
import re
import string
import sys
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from tenuis import _core
from tenuis._foreign import MAX_RANK, Shape

Subscripts = tuple[str, ...]
cached = functools.lru_cache(maxsize=2048)

OWN_NAME = "@"
"""In a step, it stands for the name that the statement assigns."""


class Kind(NamedTuple):
    """What a step needs to know of an operand."""

    shape: Shape
    dtype: Any
    """For a plain number, its Python type."""
    literal: str | None = None
    """A number that is written into the statement."""


class TypeRule(NamedTuple):
    """The arguments of a ufunc that choose the types in which it works."""

    signature: Any = None
    casting: Any = "same_kind"

    def loop(self, ufunc: np.ufunc, kinds: Sequence[Kind]) -> tuple[np.dtype[Any], ...]:
        """The type of each input, and last the result's."""
        given = (np.dtype(bool) if kind.dtype is bool else kind.dtype for kind in kinds)
        fixed = {} if self.signature is None else {"signature": self.signature}
        return ufunc.resolve_dtypes((*given, None), casting=self.casting, **fixed)


@dataclass(frozen=True, eq=False)
class Step:
    """One statement, with its operands and its own name left open.

    `A.sum(1)` has the left side `("i0",)`, the right side `sum(i1: {0})`, and for operand 0 the
    subscripts `("i0", "i1")`. It is compiled alone, or under `jit` with others in one program.
    """

    shape: Shape
    dtype: np.dtype[Any]
    left: Subscripts
    right: str
    """`{n}` stands for the element of operand n."""
    subscripts: tuple[Subscripts, ...]
    """Those of each operand. They may hold `{n}` too, and then gather."""
    sized: Subscripts = ()
    """The indices on the left whose size no operand tells. `sized_index` names them."""
    drops_entries: bool = False
    """Whether the result may be sparse although every operand is dense."""

    def statement(self, name: str, right: str) -> str:
        return f"{element(name, self.left)} = {right}".replace(OWN_NAME, name)

    def sizes(self, name: str, indices: Subscripts) -> dict[str, int]:
        """The sizes of these indices on the left, in the statement that assigns that name."""
        return {
            index.replace(OWN_NAME, name): size
            for index, size in zip(self.left, self.shape, strict=True)
            if index in indices and OWN_NAME in index
        }

    @functools.cached_property
    def names(self) -> dict[str, int]:
        """The operands that are not literals, and their places."""
        templates = "".join(itertools.chain([self.right], *self.subscripts))
        return {f"a{n}": n for n in operands_in(templates)}

    def named(self, operands: Sequence[Any]) -> dict[str, Any]:
        """The operands as its kernel takes them."""
        return {name: operands[place] for name, place in self.names.items()}

    @functools.cached_property
    def text(self) -> str:
        def element_of(n: int) -> str:
            return fill_in(element(f"a{n}", self.subscripts[n]), element_of)

        return self.statement("result", fill_in(self.right, element_of))

    @functools.cached_property
    def kernel(self) -> _core.Kernel:
        return self.kernel_giving("")

    def kernel_giving(self, format: str) -> _core.Kernel:
        return kernel_for(self.text, format, sizes=self.sizes("result", self.sized))


def operands_in(template: str) -> list[int]:
    return sorted({int(field) for _, field, _, _ in string.Formatter().parse(template) if field})


def fill_in(template: str, element_of: Callable[[int], str]) -> str:
    """Asks only for the elements that the template holds."""
    used = operands_in(template)
    count = max(used, default=-1) + 1
    return template.format(*(element_of(n) if n in used else "" for n in range(count)))


def element(name: str, subscripts: Sequence[str]) -> str:
    return f"{name}[{','.join(subscripts)}]" if subscripts else name


def elements(rank: int, *names: str) -> list[str]:
    """One of each tensor, all at the same indices, as in `x[i0,i1]`."""
    return [element(name, [f"i{axis}" for axis in range(rank)]) for name in names]


def indices_of(shape: Shape) -> Subscripts:
    """An index of size 1 may end up in no operand, so its name tells `kernel_for` its size."""
    return _core.pointwise_step("", np.dtype(bool), [shape])[2]


def sized_index(number: int) -> str:
    """Sizes are given by name for a whole program, so no other statement has this index."""
    return f"{OWN_NAME}_i{number}"


def kernel_for(
    text: str, format: str = "", distribute: bool = True, sizes: Mapping[str, int] | None = None
) -> _core.Kernel:
    ones = dict.fromkeys(re.findall(r"\bu\d+\b", text), 1)
    return _core.compile(text, format, {**ones, **(sizes or {})}, distribute)


def cast_text(text: str, own: Any, wanted: np.dtype[Any]) -> str:
    return text if isinstance(own, type) or own == wanted else f"{wanted.name}({text})"


def zero_unless(condition: str, text: str, dtype: np.dtype[Any]) -> str:
    """`keep` drops the other entries, and `where` puts zeros there if the fill is not zero."""
    return f"where({condition}, keep({condition}, {text}), {dtype.name}(0))"


def _term(number: int, kind: Kind) -> str:
    return f"{{{number}}}" if kind.literal is None else kind.literal


def pointwise(right: str, dtype: np.dtype[Any], kinds: Sequence[Kind]) -> Step:
    return Step(*_core.pointwise_step(right, dtype, [kind.shape for kind in kinds]))


# Ufuncs that the notation spells with others.
_SPELLINGS = {
    "deg2rad": "multiply({0}, 0.017453292519943295)",
    "degrees": "multiply({0}, 57.29577951308232)",
    "expit": "divide(1, add(1, exp(negative({0}))))",
    "float_power": "power({0}, {1})",
    "rad2deg": "multiply({0}, 57.29577951308232)",
    "radians": "multiply({0}, 0.017453292519943295)",
    "reciprocal": "{type}(divide(1, {0}))",
}


# The modules whose ufuncs mean what the notation's functions of the same names do.
_UFUNC_HOMES = ("numpy", "numpy._core.umath", "scipy.special", "scipy.special._ufuncs")

REDUCTIONS: dict[np.ufunc, str] = {
    np.add: "sum",
    np.multiply: "prod",
    np.minimum: "min",
    np.maximum: "max",
    np.logical_or: "any",
    np.logical_and: "all",
}


@cached
def has_ufunc(ufunc: np.ufunc) -> bool:
    name = ufunc.__name__
    return (ufunc is np.matmul or name in _SPELLINGS or _core.is_function(name)) and any(
        getattr(sys.modules.get(home), name, None) is ufunc for home in _UFUNC_HOMES
    )


def _loop_term(number: int, kinds: Sequence[Kind], wanted: np.dtype[Any]) -> str:
    """A plain number is left to take the type of the array beside it, if that can happen."""
    term, own = _term(number, kinds[number]), kinds[number].dtype
    is_alone = all(isinstance(kind.dtype, type) for kind in kinds)
    if isinstance(own, type) and (is_alone or np.result_type(wanted, own()) != wanted):
        return f"{wanted.name}({term})"
    return cast_text(term, own, wanted)


@cached
def ufunc_call(ufunc: np.ufunc, kinds: tuple[Kind, ...], rule: TypeRule) -> Step:
    *loop, dtype = rule.loop(ufunc, kinds)
    terms = [_loop_term(number, kinds, wanted) for number, wanted in enumerate(loop)]
    if spelling := _SPELLINGS.get(ufunc.__name__):
        return pointwise(spelling.format(*terms, type=dtype.name), dtype, kinds)
    return pointwise(f"{ufunc.__name__}({', '.join(terms)})", dtype, kinds)


@cached
def function_call(name: str, dtype: np.dtype[Any], kinds: tuple[Kind, ...]) -> Step:
    """A function of the notation that is no ufunc, such as `where` or a cast."""
    terms = (_term(n, kind) for n, kind in enumerate(kinds))
    return pointwise(f"{name}({', '.join(terms)})", dtype, kinds)


@cached
def reduction(
    ufunc: np.ufunc, kind: Kind, axes: tuple[int, ...], dtype: np.dtype[Any] | None
) -> Step:
    name, result = REDUCTIONS[ufunc], ufunc.reduce(np.zeros(1, kind.dtype), dtype=dtype).dtype
    term = cast_text("{0}", kind.dtype, result) if dtype is not None or not axes else "{0}"
    working = result
    if axes and name in ("sum", "prod") and result == np.float16:
        working, term = np.dtype(np.float32), f"float32({term})"
    elif axes and name in ("sum", "prod") and result.kind in "biu":
        working = np.dtype(np.uint64 if result.kind == "u" else np.int64)
    step = Step(*_core.reduction_step(name, term, result, kind.shape, axes))
    return dataclasses.replace(step, right=cast_text(step.right, working, result))


def _shapes_and_types(kinds: Sequence[Kind]) -> tuple[list[Shape], list[np.dtype[Any]]]:
    return [kind.shape for kind in kinds], [
        np.dtype(kind.dtype).newbyteorder("=") for kind in kinds
    ]


@cached
def einsum(subscripts: str, kinds: tuple[Kind, ...]) -> Step:
    return Step(*_core.einsum_step(subscripts, *_shapes_and_types(kinds)))


@cached
def matmul(left: Kind, right: Kind) -> Step:
    return Step(*_core.matmul_step(*_shapes_and_types((left, right))))


@cached
def tensordot(left: Kind, right: Kind, pairs: tuple[tuple[int, int], ...]) -> Step:
    for mine, theirs in pairs:
        if left.shape[mine] != right.shape[theirs]:
            raise ValueError(
                f"tensordot: axis {mine} of the left operand has size {left.shape[mine]}, but axis "
                f"{theirs} of the right one has {right.shape[theirs]}"
            )
    if len(left.shape) + len(right.shape) - 2 * len(pairs) > MAX_RANK:
        raise ValueError(f"tensordot: the result's rank would exceed the limit of {MAX_RANK}")
    letters, partners = iter(string.ascii_letters), {theirs: mine for mine, theirs in pairs}
    first = [next(letters) for _ in left.shape]
    second = [
        first[partners[n]] if n in partners else next(letters) for n in range(len(right.shape))
    ]
    output = [label for label in first + second if (label in first) != (label in second)]
    return einsum(f"{''.join(first)},{''.join(second)}->{''.join(output)}", (left, right))
