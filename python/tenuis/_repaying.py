"""When to compile what can also be done without. It depends on the calls so far, not on a clock."""

from collections import defaultdict
from collections.abc import Hashable

compile_nanoseconds = 50e6

_MOST_KINDS = 4096
_spent = defaultdict[Hashable, float](float)


def repays_compiling(kind: Hashable, nanoseconds: float) -> bool:
    """Whether calls of this kind have taken a compilation's time by the slower way, with this one
    that takes about so long. A short script thus compiles nothing, and a long one loses little.
    """
    if len(_spent) > _MOST_KINDS:
        _spent.clear()
    _spent[kind] += nanoseconds
    return _spent[kind] >= compile_nanoseconds
