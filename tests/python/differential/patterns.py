"""Where an expression is present, as far as the manual settles that. `keep` and `top` ask."""

import functools
from dataclasses import dataclass, replace

import numpy as np

from differential.nodes import Access, Call, Node, Reduction, Statement
from differential.values import ALWAYS, Values

NEUTRAL = {"sum": 0, "min": np.inf, "max": -np.inf}


@dataclass(frozen=True)
class Pattern:
    # None if the compiler may take it to be either.
    is_sparse: bool | None
    # An expression that is true just where it is present. None if padding may decide that.
    stored: Node | None = None


DENSE, PADDED, UNKNOWN = Pattern(False), Pattern(True), Pattern(None)


def pattern_of(node):
    if not any(x.fill and not x.is_weak for x in node.walk()):
        return DENSE
    if hasattr(node, "pattern"):
        return node.pattern
    if isinstance(node, Access):
        return PADDED if node.is_padded else Pattern(True, replace(node, asks_if_stored=True))
    if isinstance(node, Call):
        return _of_call(node)
    return _of_temporary(node) if isinstance(node, Reduction | Statement) else UNKNOWN


def fill_left_by(node):
    """What `keep` and `top` leave where they drop an element: its fill, or 0 if it is dense."""
    is_sparse, fill = pattern_of(node).is_sparse, node.fill
    if is_sparse and fill:
        return fill
    zero = Values.exact(np.zeros(1, node.dtype), absent=is_sparse is False, present=False)
    if is_sparse is False:
        return zero
    if fill and fill.value[0] == 0:
        return fill
    return replace(zero, doubt=zero.doubt | ALWAYS)


def _joined(name, patterns):
    if any(x.stored is None for x in patterns):
        return PADDED
    stored = (x.stored for x in patterns)
    return Pattern(True, functools.reduce(lambda *parts: Call(name, parts), stored))


def _of_call(call):
    patterns = {part: pattern_of(part) for part in call.parts if not part.is_weak}
    if all(x is DENSE for x in patterns.values()):
        return DENSE
    if call.name in ("add", "subtract") and call.dtype.kind != "b" and DENSE in patterns.values():
        others = [part for part, x in patterns.items() if x is not DENSE]
        if all(part.fill and np.isfinite(part.fill.value[0]) for part in others):
            return DENSE
    is_arithmetic = call.name in ("add", "subtract", "multiply", "divide")
    if UNKNOWN in patterns.values() or not call.fill or not (is_arithmetic or len(call.parts) == 1):
        return UNKNOWN
    sparse = [part for part, x in patterns.items() if x.is_sparse]
    if not all(part.fill for part in sparse):
        return UNKNOWN
    deciding = [
        call.parts[number]
        for number, fill in call._deciding_fills()
        if call.parts[number] in sparse and call.parts[number].fill.value[0] == fill
    ]
    if deciding != call._deciders or not all(map(has_literal_fill, deciding)):
        return UNKNOWN
    if deciding:
        return _joined("multiply", [patterns[part] for part in deciding])
    # A true fill decides an *or*, as a zero decides a product.
    is_decided = call.dtype.kind == "b" and any(part.fill.value[0] for part in sparse)
    if len(sparse) < len(patterns) or is_decided:
        return UNKNOWN
    return _joined("add", list(patterns.values()))


def has_literal_fill(node):
    return node.fill.absent[0] or not any(x.is_weak and x.name for x in node.walk())


def _factors(node):
    if isinstance(node, Call) and node._deciders:
        return [factor for part in node._deciders for factor in _factors(part)]
    return [node]


def _of_temporary(node):
    """Its format follows from how many of its indices the sparse factors restrict."""
    term = node.parts[0]
    pattern = pattern_of(term)
    if pattern is DENSE:
        return DENSE
    factors = _factors(term)
    if not pattern.is_sparse or not all(isinstance(x, Access) and len(x.free) > 1 for x in factors):
        return UNKNOWN
    is_reduction = isinstance(node, Reduction)
    if is_reduction and NEUTRAL.get(node.name) != term.fill.value[0]:
        return UNKNOWN
    if len(node.free & frozenset().union(*(x.free for x in factors))) < 2:
        return DENSE
    if pattern.stored and is_reduction:
        return Pattern(True, replace(node, name="any", parts=(pattern.stored,)))
    return pattern
