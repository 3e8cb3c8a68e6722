"""One statement as a Dask array: a kernel for each combination of blocks, and a tree of them."""

import functools
import itertools
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import dask.array as da
import numpy as np
from dask.task_spec import Task, TaskRef
from dask.tokenize import tokenize

import tenuis as tn
from tenuis._foreign import NUMBERS
from tenuis._steps import REDUCTIONS, elements
from tenuis.dask import _chunks
from tenuis.dask._syntax import BlockProgram, Expr
from tenuis.dask._tasks import Block, array_of, within_share

_FAN_IN = 4
# For each reduction, the function that combines two results.
_COMBINING = {"": "add"} | {name: ufunc.__name__ for ufunc, name in REDUCTIONS.items()}

IndexChunks = dict[int, tuple[int, ...]]
Origins = dict[str, tuple[str, list[int]]]
"""For each operand of a block, what the user calls it and where the block starts in it."""


def is_sparse(operand: Any) -> bool:
    sample = operand._meta if isinstance(operand, da.Array) else operand
    return isinstance(sample, tn.Tensor) and not sample._data.is_dense


def shrunk(operand: Any, is_empty: bool = False) -> Any:
    """An operand of the same kind and type whose every size is 1."""
    if type(operand) in NUMBERS:
        return operand
    shape = (1,) * operand.ndim
    if not is_sparse(operand):
        return np.ones(shape, operand.dtype)
    fill = (operand._meta if isinstance(operand, da.Array) else operand).fill
    count = 0 if is_empty else 1
    points, values = np.zeros((len(shape), count), int), np.ones(count, operand.dtype)
    return tn.from_coords(points, values, shape, "csf", fill)


def index_chunks(value: Expr, operands: Sequence[Any], whole: set[int]) -> IndexChunks:
    """The indices that are split. Small dense operands follow the rest, which are cut finer."""
    whole = set(whole)
    leading: dict[int, list[tuple[int, ...]]] = {}
    following: dict[int, list[tuple[int, ...]]] = {}
    for access in value.accesses():
        operand = operands[access.name]
        for axis, subscript in enumerate(access.subscripts):
            if subscript.index is None:
                whole.update(index for index, _ in subscript.terms)
            elif isinstance(operand, da.Array):
                leads = is_sparse(operand) or operand.nbytes > _chunks.chunk_bytes()
                offers = leading if leads else following
                offers.setdefault(subscript.index, []).append(operand.chunks[axis])
    split = {}
    for index, offered in (following | leading).items():
        cuts = sorted({cut for sizes in offered for cut in _chunks.starts_of(sizes)})
        if len(cuts) > 2 and index not in whole:
            split[index] = tuple(end - start for start, end in itertools.pairwise(cuts))
    return split


def _chunked(operand: Any, access: Expr, split: IndexChunks) -> Any:
    if type(operand) in NUMBERS:
        return operand
    chunks = tuple(
        split.get(-1 if subscript.index is None else subscript.index, (size,))
        for subscript, size in zip(access.subscripts, operand.shape, strict=True)
    )
    if isinstance(operand, da.Array):
        return operand.rechunk(chunks)
    return _chunks.from_tensor(operand, chunks)


def _run(text: str, options: dict[str, Any], names: list[str], *blocks: Any) -> Any:
    return tn.evaluate(text, **options, **dict(zip(names, blocks, strict=True)))


def _run_gathering(origins: Origins, *arguments: Any) -> Any:
    """Tells of a subscript that is out of range in the user's names and coordinates."""

    def translated(match: re.Match[str]) -> str:
        name, starts = origins[match[1]]
        if not match[2]:
            return name
        place = (int(x) + start for x, start in zip(match[3].split(","), starts, strict=True))
        return f"{name}{match[2]}[{', '.join(map(str, place))}]"

    try:
        return _run(*arguments)
    except ValueError as error:
        if not (cause := re.search(r"^expression:\d+:\d+: (.*out of range.*)", str(error))):
            raise
        element = r"'(a\d+)'(?:( holds \S+ at )\[([\d, ]+)\])?"
        raise ValueError(re.sub(element, translated, cause[1])) from None


def _combine(function: str, *parts: Any) -> Any:
    named = {f"p{number}": part for number, part in enumerate(parts)}
    # As in NumPy, half precision is added up in single.
    inner, outer = ("float32", "float16") if parts[0].dtype == np.float16 else ("", "")
    result, *own = elements(parts[0].ndim, "result", *named)
    terms = (f"{inner}({element})" for element in own)
    text = functools.reduce(lambda left, right: f"{function}({left}, {right})", terms)
    return tn.evaluate(f"{result} = {outer}({text})", **named)


def _tree(key: tuple[Any, ...], calls: list[tuple[Any, ...]], function: str) -> list[Task]:
    """Tasks for the calls, each a function and its arguments, and to combine them in order."""
    tasks: list[Task] = []
    for depth in itertools.count():
        if len(calls) == 1:
            break
        level = [Task((f"part{depth}-{key[0]}", *key[1:], n), *x) for n, x in enumerate(calls)]
        tasks += level
        groups = (level[first : first + _FAN_IN] for first in range(0, len(level), _FAN_IN))
        combine = within_share(_combine, function)
        calls = [(combine, *(task.ref() for task in group)) for group in groups]
    return [*tasks, Task(key, *calls[0])]


class Stage:
    def __init__(
        self,
        target: tuple[int, ...],
        value: Expr,
        operands: Sequence[Any],
        sizes: Sequence[int],
        split: IndexChunks,
        options: dict[str, Any],
        operand_names: Sequence[str],
    ) -> None:
        """Only the target's indices may be split, and those of `value` if it is a reduction."""
        self._target, self._value, self._split, self._options = target, value, split, options
        self._chunks = {index: split.get(index, (size,)) for index, size in enumerate(sizes)}
        self._starts = {index: _chunks.starts_of(each) for index, each in self._chunks.items()}
        self._program = BlockProgram(target, value)
        self._inputs = [_chunked(operands[x.name], x, split) for x in self._program.accesses]
        self._names = [f"a{number}" for number in range(len(self._inputs))]
        self._operand_names = operand_names
        self._tests_subscripts = any(each.gathers for x in value.walk() for each in x.subscripts)
        self._has_terms: dict[tuple[bool, ...], bool] = {(False,) * len(self._inputs): True}
        """For which inputs are empty, whether their blocks can change the reduction."""

    def _run_shrunk(self, target: tuple[int, ...], format: str | None, *operands: Any) -> Any:
        small = BlockProgram(target, self._value, is_shrunk=True)
        options = {f"o{index}": 0 for index in small.values} | self._options
        options |= {"format": format, "sizes": {f"i{index}": 1 for index in small.unsized}}
        return _run(small.text, options, self._names, *operands)

    def _meta(self) -> Any:
        result = self._run_shrunk(self._target, None, *map(shrunk, self._inputs))
        if self._options["format"]:
            result = tn.asarray(result, "dense" if self._options["format"] == "dense" else "csf")
        if is_sparse(result):
            return _chunks.meta_like(result)
        return np.empty((0,) * result.ndim, result.dtype)

    def _blocks(self, at: Mapping[int | None, int]) -> Iterator[tuple[Any, Block]]:
        for access, operand in zip(self._program.accesses, self._inputs, strict=True):
            yield operand, tuple(at.get(subscript.index, 0) for subscript in access.subscripts)

    def _matters(self, at: Mapping[int | None, int]) -> bool:
        """Whether these blocks can change the reduction. The compiler tells: a sparse result stores
        an element only if some term reaches it, whatever the sizes and the values.
        """
        empty = tuple(_chunks.is_empty(operand, block) for operand, block in self._blocks(at))
        if empty not in self._has_terms:
            # A number cannot be sparse, so it gets an index that the statement lacks.
            target = self._target or (len(self._chunks),)
            result = self._run_shrunk(target, "csf", *map(shrunk, self._inputs, empty))
            self._has_terms[empty] = result.nnz > 0
        return self._has_terms[empty]

    def _may_skip_blocks(self) -> bool:
        """Not if the values decide which terms there are, or a subscript must be tested."""
        drops = any(part.name == "keep" or part.selects for part in self._value.walk())
        return not drops and not self._tests_subscripts

    def _origins(self, at: Mapping[int | None, int]) -> Origins:
        origins = {}
        for name, access in zip(self._names, self._program.accesses, strict=True):
            indices = (subscript.index for subscript in access.subscripts)
            starts = [0 if x is None else self._starts[x][at.get(x, 0)] for x in indices]
            is_operand = access.name < len(self._operand_names)
            own = f"'{self._operand_names[access.name]}'" if is_operand else "an earlier result"
            origins[name] = own, starts
        return origins

    def _call(self, at: Mapping[int | None, int]) -> tuple[Any, ...]:
        """The function for one combination of blocks, and its arguments."""
        program = self._program
        arguments = [
            TaskRef((operand.name, *block)) if isinstance(operand, da.Array) else operand
            for operand, block in self._blocks(at)
        ]
        options = {f"o{index}": self._starts[index][at.get(index, 0)] for index in program.values}
        sizes = {f"i{index}": self._chunks[index][at.get(index, 0)] for index in program.unsized}
        leading = program.text, options | self._options | {"sizes": sizes}, self._names
        if self._tests_subscripts:
            return within_share(_run_gathering, self._origins(at), *leading), *arguments
        return within_share(_run, *leading), *arguments

    def array(self) -> da.Array:
        reduces = self._value.kind == "reduction"
        reduced = [index for index in self._value.indices if reduces and index in self._split]
        chunks = tuple(self._chunks[index] for index in self._target)
        token = tokenize(self._program.text, self._inputs, self._chunks, self._options)
        name, tasks = f"evaluate-{token}", []
        for block in np.ndindex(*map(len, chunks)):
            places: list[dict[int | None, int]] = [
                dict(zip((*self._target, *reduced), block + rest, strict=True))
                for rest in np.ndindex(*(len(self._split[index]) for index in reduced))
            ]
            if reduced and self._may_skip_blocks():
                places = list(filter(self._matters, places)) or places[:1]
            function = _COMBINING[self._value.name] if reduced else ""
            tasks += _tree((name, *block), list(map(self._call, places)), function)
        arrays = [operand for operand in self._inputs if isinstance(operand, da.Array)]
        return array_of(name, tasks, chunks, self._meta(), arrays)
