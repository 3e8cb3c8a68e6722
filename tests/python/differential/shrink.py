"""Makes a failing case as small as it can be while it still fails."""

import math
from dataclasses import replace

import numpy as np
from probe import Sparse

from differential.nodes import Access, Reduction, Statement, Update, program, rebuilt

PLAIN_SETTINGS = {
    **{"threads": 1, "distribute": True, "search": True},
    **{"runtime_library": False, "reuses_result": False, "checks_bounds": False},
}


def _changed(case, change, **others):
    return replace(case, results=tuple(rebuilt(x, change) for x in case.results), **others)


def _resized(node, sizes):
    if isinstance(node, Reduction):
        return replace(node, volume=math.prod(sizes[index] for index in node.indices))
    if not isinstance(node, Access):
        return node
    shape, tensor = tuple(subscript.size(sizes) for subscript in node.subscripts), node.tensor
    if not isinstance(tensor, Sparse):
        return replace(node, tensor=tensor[tuple(map(slice, shape))])
    fits = (tensor.points < shape).all(axis=1)
    cropped = replace(tensor, shape=shape, points=tensor.points[fits], values=tensor.values[fits])
    return replace(node, tensor=cropped)


def _simpler_tensors(tensor):
    if not isinstance(tensor, Sparse):
        # Smaller subscripts let the dimension that they gather from shrink.
        halved = [tensor // 2] if tensor.dtype.kind in "iu" and (tensor > 3).any() else []
        return [np.ones_like(tensor)] * bool((tensor != 1).any()) + halved
    half, plain = len(tensor.values) // 2, "csr" if len(tensor.shape) == 2 else "csf"
    halves = [slice(half), slice(half, None)] if half else []
    simpler = [replace(tensor, points=tensor.points[x], values=tensor.values[x]) for x in halves]
    simpler += [replace(tensor, format=plain)] * (tensor.format != plain)
    return simpler + [replace(tensor, values=np.ones_like(tensor.values))] * any(tensor.values != 1)


def _simpler_trees(node):
    for number, part in enumerate(() if node.is_sealed else node.parts):
        if not isinstance(node, Statement) and part.free <= node.free and not part.is_weak:
            yield part
        for simpler in () if isinstance(part, Statement) else _simpler_trees(part):
            yield replace(node, parts=(*node.parts[:number], simpler, *node.parts[number + 1 :]))


def _is_consistent(case):
    """Whether each name still stands for one thing."""
    meanings = {}
    for node in case.walk():
        if isinstance(node, Access | Statement):
            meaning = node.tensor.shape if isinstance(node, Access) else program(node)
            if meanings.setdefault((type(node), node.name), meaning) != meaning:
                return False
    return True


def _simpler_programs(case):
    formats = case.settings["formats"]
    for number in range(len(formats)):
        before, after = slice(number), slice(number + 1, None)
        if len(formats) > 1:
            settings = case.settings | {"formats": formats[before] + formats[after]}
            yield replace(
                case, results=case.results[before] + case.results[after], settings=settings
            )
        if formats[number]:
            yield replace(
                case, settings=case.settings | {"formats": (*formats[before], "", *formats[after])}
            )
    # An update's form and sizes hang together, so only its data and settings shrink.
    if _is_update(case):
        return
    for name, statement in {x.name: x for x in case.walk() if isinstance(x, Statement)}.items():
        for tree in _simpler_trees(statement):

            def change(node, name=name, tree=tree):
                return tree if isinstance(node, Statement) and node.name == name else node

            yield _changed(case, change)


def _is_update(case):
    return any(isinstance(node, Update) for node in case.walk())


def _simpler_inputs(case):
    for size in () if _is_update(case) else set(case.sizes.values()) - {0, 1}:
        equal = [index for index in case.sizes if case.sizes[index] == size]
        for indices in [equal, *equal]:
            sizes = case.sizes | dict.fromkeys(indices, (size + 2) // 4 * 2 if size > 2 else 1)
            yield _changed(case, lambda node, sizes=sizes: _resized(node, sizes), sizes=sizes)
    for name, value in PLAIN_SETTINGS.items():
        if case.settings.get(name, value) != value:
            yield replace(case, settings=case.settings | {name: value})
    if case.is_jumbled:
        yield replace(case, is_jumbled=False)
    for name in case.thresholds:
        yield replace(case, thresholds={k: v for k, v in case.thresholds.items() if k != name})
    for name, operand in case.operands().items():
        for tensor in _simpler_tensors(operand) if hasattr(operand, "shape") else []:
            yield with_operand(case, name, tensor)


def with_operand(case, name, tensor):
    def change(node):
        is_named = isinstance(node, Access) and node.name == name
        return replace(node, tensor=tensor) if is_named else node

    return _changed(case, change)


def simpler_programs(case):
    return list(filter(_is_consistent, _simpler_programs(case)))


def _simpler_cases(case):
    # A simpler case may have lost the reason to be refused.
    if case.refusal:
        return []
    return simpler_programs(case) + list(filter(_is_consistent, _simpler_inputs(case)))


def shrink(case, fails, simpler=_simpler_cases, attempts=300):
    """`fails` is asked of at most `attempts` simpler cases."""
    tried, is_stuck = 0, False
    while attempts > 0:
        # After a success the list is taken up where it was, since what came before has just failed.
        candidates = simpler(case)
        if tried >= len(candidates):
            if is_stuck:
                break
            tried, is_stuck = 0, True
            continue
        attempts -= 1
        if fails(candidates[tried]):
            case, is_stuck = candidates[tried], False
        else:
            tried += 1
    return case
