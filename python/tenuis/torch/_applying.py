"""From a user's arguments to the operator's, and back. `torch.compile` traces through this."""

import weakref
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import torch
from torch.utils.weak import WeakIdKeyDictionary

import tenuis
from tenuis import _foreign, _steps
from tenuis._jit import Numbered, map_leaves
from tenuis.torch import _calls, _layouts
from tenuis.torch._calls import Call, Function
from tenuis.torch._layouts import Layout
from tenuis.torch._operator import operator, patterns_of

_in_compiled_graphs: list[Call] = []
"""Such a graph holds only a call's key, and may run at any time."""


class _Values(torch.autograd.Function):  # type: ignore[misc]
    """Takes a sparse tensor's values. PyTorch's own way would make some gradients dense."""

    @staticmethod
    def forward(ctx: Any, tensor: torch.Tensor, layout: Layout) -> torch.Tensor:
        ctx.pattern = layout, _layouts.indices_of(tensor)
        ctx.set_materialize_grads(False)
        return _layouts.values_of(tensor)

    @staticmethod
    def backward(ctx: Any, cotangent: torch.Tensor | None) -> tuple[Any, None]:
        return None if cotangent is None else _Sparse.apply(cotangent, *ctx.pattern), None


class _Sparse(torch.autograd.Function):  # type: ignore[misc]
    """The opposite of `_Values`: it makes a sparse tensor from values and index arrays."""

    @staticmethod
    def forward(ctx: Any, values: torch.Tensor, layout: Layout, indices: list[Any]) -> Any:
        ctx.layout, ctx.indices, ctx.shape = layout, indices, values.shape
        ctx.set_materialize_grads(False)
        return _layouts.sparse_tensor(layout, indices, values.detach().contiguous())

    @staticmethod
    def backward(ctx: Any, cotangent: torch.Tensor | None) -> tuple[Any, None, None]:
        if cotangent is None:
            return None, None, None
        is_alike = (
            cotangent.layout != torch.strided and _layouts.layout_of("", cotangent) == ctx.layout
        )
        if cotangent.layout == torch.sparse_coo:
            cotangent = cotangent.coalesce()
        if is_alike and all(map(torch.equal, _layouts.indices_of(cotangent), ctx.indices)):
            return _Values.apply(cotangent, ctx.layout), None, None
        # What the cotangent holds at the entries is the gradient of a copy.
        layout, *own = _taken_apart("the cotangent", cotangent)
        copying = Call(_copying, [ctx.layout]).backward((0,), ((0, layout),))
        values = torch.empty(ctx.shape, dtype=cotangent.dtype)
        return operator(copying.key, [*ctx.indices, values, *own])[0], None, None


_copying = Function(lambda x: x)
_values_in_use = WeakIdKeyDictionary()


def _values_of(tensor: torch.Tensor, layout: Layout) -> torch.Tensor:
    """Every use of a sparse tensor gets the same values, so that its gradients add up as dense
    arrays. Without MKL, PyTorch cannot add compressed tensors.
    """
    if not (tensor.requires_grad and torch.is_grad_enabled()):
        return _layouts.values_of(tensor)
    state = tensor._version, tensor.is_leaf, _layouts.values_of(tensor).data_ptr()
    known_state, known = _values_in_use.get(tensor, (None, None))
    values = known() if known_state == state else None
    if values is None:
        values = _Values.apply(tensor, layout)
        _values_in_use[tensor] = state, weakref.ref(values)
    return values


@torch.compiler.disable  # type: ignore[untyped-decorator]
def _sparse_apart(name: str, tensor: torch.Tensor) -> list[Any]:
    layout = _layouts.layout_of(name, tensor)
    if tensor.layout == torch.sparse_coo:
        tensor = tensor.coalesce()
    return [layout, *_layouts.indices_of(tensor), _values_of(tensor, layout)]


def _taken_apart(name: str, tensor: torch.Tensor) -> list[Any]:
    """Its layout, and then its arrays."""
    if tensor.device.type != "cpu":
        raise ValueError(
            f"{name} is on the device {tensor.device}, and Tenuis runs on the CPU; use .cpu()"
        )
    if tensor.dtype not in _layouts.NUMPY_TYPES:
        raise TypeError(f"{name} holds {tensor.dtype}, which Tenuis lacks; use .float()")
    return (
        [Layout("dense"), tensor] if tensor.layout == torch.strided else _sparse_apart(name, tensor)
    )


def _flattened(name: str, tree: Any, operands: list[Any], tensors: list[torch.Tensor]) -> Any:
    """The tree's form, which can be hashed. Its arrays go into the two lists."""
    if isinstance(tree, dict):
        return "dict", tuple(
            (k, _flattened(f"'{k}'", x, operands, tensors)) for k, x in tree.items()
        )
    if isinstance(tree, (list, tuple)):
        kind = "list" if isinstance(tree, list) else "tuple"
        return kind, tuple(_flattened(name, x, operands, tensors) for x in tree)
    if isinstance(tree, (np.ndarray, np.generic)):
        tree = torch.as_tensor(tree)
    if isinstance(tree, torch.Tensor):
        layout, *own = _taken_apart(name, tree)
        operands.append((layout.format, layout.shape))
        tensors += own
    elif isinstance(tree, float):
        operands.append(("number", ()))
        tensors.append(torch.scalar_tensor(tree, dtype=torch.float64))
    elif (
        isinstance(tree, (int, str))
        or tree is None
        or not (isinstance(tree, tenuis.Tensor) or _foreign.is_scipy(tree))
    ):
        return "static", tree, isinstance(tree, bool)
    else:
        operands.append(tree)
    return "operand", len(operands) - 1


def _rebuilt(form: Any, operands: Sequence[Any]) -> Any:
    kind, content = form[:2]
    if kind == "dict":
        return {key: _rebuilt(x, operands) for key, x in content}
    if kind in ("list", "tuple"):
        return (list if kind == "list" else tuple)(_rebuilt(x, operands) for x in content)
    return operands[content] if kind == "operand" else content


@_steps.cached
def _function(body: Callable[..., Any], form: Any) -> Function:
    def flat(*operands: Any) -> Any:
        args, kwargs = _rebuilt(form, operands)
        return body(*args, **kwargs)

    return Function(flat)


def _new_call(body: Callable[..., Any], form: Any, *operands: Any) -> Call:
    return Call(_function(body, form), [Layout(*x) if type(x) is tuple else x for x in operands])


_call_without_constants = _steps.cached(_new_call)


@torch.compiler.assume_constant_result  # type: ignore[untyped-decorator]
def _lasting_key(body: Callable[..., Any], form: Any, *operands: Any) -> str:
    call = _new_call(body, form, *operands)
    call.shares_indices = False
    _in_compiled_graphs.append(call)
    return call.key


@torch.compiler.assume_constant_result  # type: ignore[untyped-decorator]
def _dense_results(key: str) -> str:
    """`one` if the call has just given a dense tensor, `tuple` if a tuple of them, or else empty.
    Those two need no Python after the operator, so the compiled graph is not broken.
    """
    results, tree = _calls.by_key[key].last_outline
    if any(x.layout.index_count for x in results):
        return ""
    numbers = tuple(map(Numbered, range(len(results))))
    return (
        "one" if (tree,) == numbers else "tuple" if type(tree) is tuple and tree == numbers else ""
    )


@torch.compiler.disable  # type: ignore[untyped-decorator]
def _put_together(key: str, tensors: list[torch.Tensor], outputs: list[torch.Tensor]) -> Any:
    call = _calls.by_key[key]
    patterns = zip(outputs, patterns_of(call, tensors, outputs), strict=False)
    results = [_Sparse.apply(x, layout, own) if own else x for x, (layout, own) in patterns]
    tree = call.outline(tensors)[1]
    return map_leaves(lambda x: results[x.number] if isinstance(x, Numbered) else x, tree)


@torch.compiler.disable  # type: ignore[untyped-decorator]
def _at_once(body: Callable[..., Any], form: Any, operands: list[Any], tensors: list[Any]) -> Any:
    """PyTorch also comes here from a compiled function that it could not trace this far."""
    has_constants = any(type(x) is not tuple for x in operands)
    call = (_new_call if has_constants else _call_without_constants)(body, form, *operands)
    return _put_together(call.key, tensors, operator(call.key, tensors))


def apply(body: Callable[..., Any], args: Sequence[Any], kwargs: dict[str, Any]) -> Any:
    """Calls a function that Tenuis can trace."""
    operands: list[Any] = []
    tensors: list[torch.Tensor] = []
    form = _flattened("an operand", (args, kwargs), operands, tensors)
    if not torch.compiler.is_compiling():
        return _at_once(body, form, operands, tensors)
    key = _lasting_key(body, form, *operands)
    outputs = operator(key, tensors)
    if kind := _dense_results(key):
        return outputs[0] if kind == "one" else tuple(outputs)
    return _put_together(key, tensors, outputs)
