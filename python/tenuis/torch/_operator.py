"""The custom operator, its fake implementation and its derivative.

It gives each result's values, and then the index arrays of the sparse ones.
"""

import itertools
from collections.abc import Sequence
from typing import Any

import torch

from tenuis import _core
from tenuis.torch import _calls
from tenuis.torch._layouts import Layout


def _run(key: str, tensors: list[torch.Tensor]) -> list[torch.Tensor]:
    before = _core.set_threads_here(torch.get_num_threads())
    try:
        return list(map(torch.from_numpy, _calls.by_key[key].run(tensors)))
    finally:
        _core.set_threads_here(before)


def _fake(key: str, tensors: list[torch.Tensor]) -> list[torch.Tensor]:
    call = _calls.by_key[key]
    if call.varied:
        parts = call.split(tensors)
        return [parts[place][-1].new_empty(parts[place][-1].shape) for place in call.varied]
    values, indices, index = [], [], call.index_type(tensors)
    for layout, shape, dtype in call.outline(tensors)[0]:
        if layout.index_count:
            count = torch.library.get_ctx().new_dynamic_size()
            if layout.format == "coo":
                indices.append(torch.empty(len(shape), count, dtype=torch.int64))
            else:
                rows = shape[layout.format == "csc"] // (layout.block or (1,))[0]
                indices += [torch.empty(rows + 1, dtype=index), torch.empty(count, dtype=index)]
            shape = (count, *layout.block)
        values.append(torch.empty(shape, dtype=dtype))
    return values + indices


def patterns_of(
    call: _calls.Call, tensors: Sequence[Any], outputs: Sequence[Any]
) -> list[tuple[Layout, list[Any]]]:
    """Each result's layout and index arrays."""
    if call.varied:
        parts = call.split(tensors)
        return [(call.operands[place], parts[place][:-1]) for place in call.varied]
    layouts = [result.layout for result in call.outline(tensors)[0]]
    indices = iter(outputs[len(layouts) :])
    return [(x, list(itertools.islice(indices, x.index_count))) for x in layouts]


def _save(ctx: Any, inputs: tuple[str, list[torch.Tensor]], output: list[torch.Tensor]) -> None:
    key, tensors = inputs
    ctx.call = _calls.by_key[key]
    patterns = patterns_of(ctx.call, tensors, output)
    ctx.layouts = [layout for layout, _ in patterns]
    ctx.save_for_backward(*tensors, *(x for _, indices in patterns for x in indices))
    # Further uses of a sparse tensor find these very objects again.
    ctx.sparse_values = [own[-1] for own in ctx.call.split(tensors) if len(own) > 1]
    ctx.set_materialize_grads(False)


def _backward(ctx: Any, cotangents: list[torch.Tensor | None]) -> tuple[None, list[Any]]:
    wanted, saved = ctx.needs_input_grad[1], iter(ctx.saved_tensors)
    tensors = list(itertools.islice(saved, len(wanted)))
    seeds = []
    for number, layout in enumerate(ctx.layouts):
        indices, cotangent = list(itertools.islice(saved, layout.index_count)), cotangents[number]
        if cotangent is not None and (cotangent.is_floating_point() or cotangent.is_complex()):
            seeds.append((number, layout))
            tensors += [*indices, cotangent]
    places = {n: own[-1] for n, own in enumerate(ctx.call.split(range(len(wanted)))) if own}
    varied = tuple(n for n, place in places.items() if wanted[place])
    gradients: list[Any] = [None] * len(wanted)
    if seeds:
        found = operator(ctx.call.backward(varied, tuple(seeds)).key, tensors)
        for number, gradient in zip(varied, found, strict=True):
            gradients[places[number]] = gradient
    return None, gradients


operator = torch.library.custom_op("tenuis::call", _run, mutates_args=())
operator.register_fake(_fake)
operator.register_autograd(_backward, setup_context=_save)
