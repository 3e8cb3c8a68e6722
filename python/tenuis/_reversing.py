"""Reverse mode on a traced graph. The compiler differentiates each of its programs as a whole, so
only the calls between them need rules of their own, which `_pull_backs` has.
"""

import dataclasses
import functools
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np

from tenuis import _computing, _graph, _pull_backs, _schedule, _steps
from tenuis._graph import Called, Computed, Evaluated, Moved, Node


def _leaves(outputs: Sequence[Any], varied: Sequence[Node]) -> list[Node]:
    """The nodes that are not to be copied: the varied ones, the arguments of the trace, and what an
    enclosing gradient varies.
    """
    seen, pending = dict.fromkeys(varied), list(outputs)
    while pending:
        node = pending.pop()
        if isinstance(node, Node) and node not in seen:
            seen[node] = None
            pending += node.inputs
    leaves = [*varied, *(node for node in seen if type(node) is Node)]
    nodes = _graph.in_order(leaves, outputs)
    reached = _reached(nodes, varied)
    marked = (x for x in nodes if isinstance(x, Called) and x.function is _pull_backs.same)
    return leaves + [node for node in marked if id(node) not in reached]


def _reached(nodes: Sequence[Node], varied: Sequence[Node]) -> set[int]:
    """The ids of the nodes through which a gradient can pass."""
    reached = set(map(id, varied))
    for node in nodes:
        results = node.results if isinstance(node, Evaluated) else [node]
        is_inexact = any(np.dtype(x.dtype).kind in "fc" for x in results)
        if is_inexact and not reached.isdisjoint(map(id, node.inputs)):
            reached.add(id(node))
    return reached


def _regrouped(leaves: Sequence[Node], varied: Sequence[Node], outputs: Sequence[Any]) -> list[Any]:
    """A copy of the graph for any formats. A fill that varies ends no program in it, because the
    next one could give a cotangent only to the entries.
    """
    nodes = _graph.in_order(leaves, outputs)
    reached, copies, varied_fills = _reached(nodes, varied), dict[int, Node](), set[int]()
    for node in nodes:
        is_call = isinstance(node, Moved) and any(map(_graph.may_be_sparse, node.inputs))
        chosen = node.call if isinstance(node, Moved) and is_call else node
        copy = dataclasses.replace(chosen, inputs=[copies.get(id(x), x) for x in chosen.inputs])
        copies[id(node)] = copy
        inherits = not varied_fills.isdisjoint(map(id, node.inputs))
        takes = any(id(x) in reached and not x.shape for x in node.inputs)
        if isinstance(copy, Computed):
            if inherits and copy.step.right.startswith(("keep(", "top(")):
                raise ValueError(
                    "keep and topk have no derivative where their operand's fill depends on a "
                    "number that is differentiated; apply that number after them"
                )
            takes &= copy.has_late_fill or copy.has_chosen_fill
            if inherits or takes:
                copy.has_late_fill = copy.has_chosen_fill = False
        if _graph.may_be_sparse(node) and (inherits or takes):
            varied_fills.add(id(node))
    return [copies.get(id(x), x) for x in outputs]


def _as_calls(leaves: Sequence[Node], varied: Sequence[Node], outputs: Sequence[Any]) -> list[Any]:
    """A copy of the graph in which each program is one node."""
    reached, copies = _reached(_graph.in_order(leaves, outputs), varied), dict[int, Node]()

    def varying(kernel: Any, names: Sequence[str], inputs: Sequence[Any]) -> Any:
        numbers = [
            n for n, x in zip(names, inputs, strict=True) if id(x) in reached and not x.shape
        ]
        return kernel.derived(numbers, results=True, gradients=False) if numbers else kernel

    for stage in _schedule.stages(leaves, [x for x in outputs if isinstance(x, Node)]):
        if isinstance(stage, _schedule.Stage):
            kernel = varying(stage.kernel, list(stage.operands), list(stage.operands.values()))
            operands = {name: copies.get(id(x), x) for name, x in stage.operands.items()}
            results = _graph.evaluated(kernel, operands, stage.roots)
            copies.update(zip(map(id, stage.roots), results, strict=True))
            continue
        copy = dataclasses.replace(stage, inputs=[copies.get(id(x), x) for x in stage.inputs])
        if isinstance(copy, Evaluated):
            copy.kernel = varying(copy.kernel, copy.names, stage.inputs)
        copies[id(stage)] = copy
    return [copies.get(id(x), x) for x in outputs]


def _item_of(node: Any) -> tuple[Any, int]:
    """The program's node and the number of the result, if it is one of several."""
    if isinstance(node, Called) and getattr(node.function, "func", None) is _graph.item:
        return node.inputs[0], node.function.args[0]  # type: ignore[attr-defined]
    return node, 0


def _sum(terms: Sequence[Any]) -> Any:
    return functools.reduce(functools.partial(_computing.ufunc_call, np.add), terms)


class _Cotangents:
    def __init__(self) -> None:
        self._terms = defaultdict[tuple[int, int], list[Any]](list)
        self._gradients = set[tuple[int, int]]()
        """Pairs of the ids of a node and of a term that a program has given that node's form."""

    def add(self, node: Node, term: Any, has_its_form: bool = False) -> None:
        whole, number = _item_of(node)
        self._terms[id(whole), number].append(term)
        if has_its_form:
            self._gradients.add((id(node), id(term)))

    def total(self, node: Node, number: int = 0) -> Any:
        terms = self._terms.get((id(node), number))
        return _sum(terms) if terms else None

    def gradient(self, node: Node) -> Any:
        """The total in the node's type and pattern."""
        total = self.total(node)
        if (id(node), id(total)) in self._gradients:
            return total
        indices = _steps.indices_of(node.shape)
        copying = _steps.kernel_for(
            f"{_steps.element('y', indices)} = {_steps.element('x', indices)}"
        )
        return _pull_backs.of_program(copying, {"x": node}, [node], [total], ["x"])[0]


def reverse(
    varied: Sequence[Node], outputs: Sequence[Any], seeds: Sequence[Any], keeps_values: bool
) -> tuple[list[Any], list[Any]]:
    """The outputs again, and a gradient for each varied node. A seed is an output's cotangent, or
    None. With `keeps_values`, a last program gives its results and its gradients at once.
    """
    leaves = _leaves(outputs, varied)
    outputs = _as_calls(leaves, varied, _regrouped(leaves, varied, outputs))
    nodes = _graph.in_order(leaves, outputs)
    reached, cotangents = _reached(nodes, varied), _Cotangents()
    read = {id(_item_of(x)[0]) for node in nodes if _item_of(node)[0] is node for x in node.inputs}
    for output, seed in zip(outputs, seeds, strict=True):
        if id(output) in reached and seed is not None:
            cotangents.add(output, seed)

    values: dict[tuple[int, int], Node] = {}
    for node in reversed(nodes):
        places = [n for n, x in enumerate(node.inputs) if id(x) in reached]
        if isinstance(node, Evaluated):
            totals = [cotangents.total(node, number) for number in range(len(node.results))]
            if all(total is None for total in totals):
                continue
            operands = dict(zip(node.names, node.inputs, strict=True))
            names, is_last = [node.names[n] for n in places], keeps_values and id(node) not in read
            found = _pull_backs.of_program(
                node.kernel, operands, node.results, totals, names, is_last
            )
            results, terms = found[: -len(places)], found[-len(places) :]
            values.update(((id(node), number), x) for number, x in enumerate(results))
        elif (total := cotangents.total(node)) is not None:
            terms = [_pull_backs.of_call(node, total, place) for place in places]
        else:
            continue
        for place, term in zip(places, terms, strict=True):
            cotangents.add(node.inputs[place], term, has_its_form=isinstance(node, Evaluated))

    items = map(_item_of, outputs)
    kept = [values.get((id(whole), n), x) for x, (whole, n) in zip(outputs, items, strict=True)]
    return kept, list(map(cotangents.gradient, varied))
