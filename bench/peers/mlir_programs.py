"""Writes a job as a function for MLIR's sparsifier.

The function takes a memref for each field of each operand. It then either takes a dense output or
returns the fields of a sparse result. Nothing is copied on the way in or out.

For the runtime library, which copies what it is given, sparse tensors pass as handles instead.
"""

import re
from collections.abc import Sequence
from dataclasses import replace

from bench.job import Job
from bench.tensor import Array, Tensor

ENTRY_POINT = "kernel"

_SECOND_LEVEL = "{level = 1 : index}"
_CSR_FIELDS = {"positions": _SECOND_LEVEL, "coordinates": _SECOND_LEVEL, "values": ""}
_LEVEL_MAPS = {
    "csr": "(i, j) -> (i : dense, j : compressed)",
    "csc": "(i, j) -> (j : dense, i : compressed)",
    "csf": "(i, j, k) -> (i : compressed, j : compressed, k : compressed)",
    "entries": "(i, j) -> (i : compressed(nonunique, nonordered), j : singleton(nonordered, soa))",
    "bsr(3,3)": "(i, j) -> (i floordiv 3 : dense, j floordiv 3 : compressed,"
    " i mod 3 : dense, j mod 3 : dense)",
}
# The runtime library takes a list's coordinates only in pairs, and then stores them apart.
_LEVEL_MAPS["paired entries"] = _LEVEL_MAPS["entries"].replace(", soa", "")


def field_shape(tensor: Tensor, field: Array) -> tuple[int, ...]:
    return tensor.shape if tensor.format == "dense" else field.shape


def _element(array: Array) -> str:
    return f"{array.dtype.kind}{8 * array.itemsize}"


def _sized(shape: Sequence[int], element: str) -> str:
    return "".join(f"{size}x" for size in shape) + element


def _field_type(tensor: Tensor, field: Array) -> str:
    return _sized(field_shape(tensor, field), _element(field))


def _tensor_type(format_name: str, shape: Sequence[int], element: str) -> str:
    if format_name == "dense":
        return f"tensor<{_sized(shape, element)}>"
    encoding = f"map = {_LEVEL_MAPS[format_name]}, posWidth = 32, crdWidth = 32"
    return f"tensor<{_sized(shape, element)}, #sparse_tensor.encoding<{{{encoding}}}>>"


def _generic(
    ins: dict[str, str], out: str, out_type: str, subscripts: list[list[str]], body: list[str]
) -> list[str]:
    """Defines %result. `subscripts` lists the inputs' and then the output's."""
    loops = sorted({index for indices in subscripts for index in indices})
    maps = [f"affine_map<({', '.join(loops)}) -> ({', '.join(used)})>" for used in subscripts]
    kinds = ['"parallel"' if index in subscripts[-1] else '"reduction"' for index in loops]
    inputs = f"{', '.join(ins)} : {', '.join(ins.values())}"
    return [
        f"%result = linalg.generic {{indexing_maps = [{', '.join(maps)}],",
        f"  iterator_types = [{', '.join(kinds)}]}} ins({inputs}) outs({out} : {out_type}) {{",
        *body,
        f"}} -> {out_type}",
    ]


class _Writer:
    def __init__(self, job: Job) -> None:
        self.job = job
        self.element = _element(next(iter(job.operands.values())).values)
        self.result_type = _tensor_type(job.result_format, job.result_shape, self.element)
        self.parameters: list[str] = []
        self.lines = [f"%zero = arith.constant 0.0 : {self.element}"]
        self.types: dict[str, str] = {}
        for name, tensor in job.operands.items():
            self.types[name] = _tensor_type(tensor.format, tensor.shape, self.element)
            self._take_operand(name, tensor)

    def _take_operand(self, name: str, tensor: Tensor) -> None:
        is_dense = tensor.format == "dense"
        for number, field in enumerate(tensor.fields):
            value, shape = f"%{name}{'' if is_dense else number}", _field_type(tensor, field)
            self.parameters.append(f"{value}.buffer: memref<{shape}>")
            self._as_tensor(value, shape)
        if not is_dense:
            self._define(f"%{name}", name)

    def _define(self, value: str, name: str) -> None:
        """Makes `value` stand for a sparse operand."""
        self._assemble(value, name, f"%{name}{len(self.job.operands[name].fields) - 1}")

    def _as_tensor(self, value: str, shape: str) -> None:
        # Without `writable`, a pattern that is shared with the result would be copied and leaked.
        self.lines.append(
            f"{value} = bufferization.to_tensor {value}.buffer restrict writable"
            f" : memref<{shape}> to tensor<{shape}>"
        )

    def _assemble(self, value: str, pattern: str, values: str) -> None:
        tensor = self.job.operands[pattern]
        *levels, values_type = (f"tensor<{_field_type(tensor, field)}>" for field in tensor.fields)
        arrays = ", ".join(f"%{pattern}{number}" for number in range(len(levels)))
        self.lines.append(
            f"{value} = sparse_tensor.assemble ({arrays}), {values}"
            f" : ({', '.join(levels)}), {values_type} to {self.types[pattern]}"
        )

    def _zeroed(self, value: str, shape: str) -> None:
        self.lines.append(
            f"linalg.fill ins(%zero : {self.element}) outs({value}.buffer : memref<{shape}>)"
        )
        self._as_tensor(value, shape)

    def function(self, results: dict[str, str]) -> str:
        types = ", ".join(results.values())
        header = f"func.func @{ENTRY_POINT}({', '.join(self.parameters)}) -> ({types})"
        ending = f"return {', '.join(results)} : {types}" if results else "return"
        lines = [header + " attributes {llvm.emit_c_interface} {", *self.lines, ending]
        return "\n  ".join(lines) + "\n}\n"

    def _returning_result(self) -> str:
        results = {}
        for field, level in _CSR_FIELDS.items():
            element = "i32" if level else self.element
            results[f"%{field}"] = f"memref<?x{element}>"
            self.lines.append(
                f"%{field} = sparse_tensor.{field} %result {level}"
                f" : {self.result_type} to memref<?x{element}>"
            )
        return self.function(results)

    def conversion(self) -> str:
        ((name, source),) = self.types.items()
        self.lines.append(
            f"%result = sparse_tensor.convert %{name} : {source} to {self.result_type}"
        )
        return self._returning_result()

    def sum_or_product(self) -> str:
        """Covers an expression whose accesses are all added, or all multiplied."""
        left, right = self.job.expression.split(" = ")
        accesses = re.findall(r"(\w+)\[([\w,]+)\]", right)
        subscripts = [indices.split(",") for _, indices in accesses]
        kept = re.findall(r"\w+", left)[1:]
        ins = {}
        for number, (name, _) in enumerate(accesses):
            # An operand that is used again needs a name of its own.
            value = f"%{name}.{number}" if f"%{name}" in ins else f"%{name}"
            if value != f"%{name}":
                self._define(value, name)
            ins[value] = self.types[name]

        scalars = [f"%in{number}" for number in range(len(ins))]
        body = [f"^bb0({', '.join(f'{name}: {self.element}' for name in [*scalars, '%old'])}):"]
        steps = [("addf" if "+" in right else "mulf", scalar) for scalar in scalars[1:]]
        if any(index not in kept for indices in subscripts for index in indices):
            steps.append(("addf", "%old"))
        value = scalars[0]
        for number, (operation, other) in enumerate(steps):
            body.append(f"  %step{number} = arith.{operation} {other}, {value} : {self.element}")
            value = f"%step{number}"
        body.append(f"  linalg.yield {value} : {self.element}")
        generic = _generic(ins, "%out", self.result_type, [*subscripts, kept], body)

        if not self.job.out:
            self.lines += [f"%out = tensor.empty() : {self.result_type}", *generic]
            return self._returning_result()
        shape = _sized(self.job.result_shape, self.element)
        self.parameters.append(f"%out.buffer: memref<{shape}>")
        self._zeroed("%out", shape)
        self.lines += [
            *generic,
            "bufferization.materialize_in_destination %result in writable %out.buffer"
            f" : (tensor<{shape}>, memref<{shape}>) -> ()",
        ]
        return self.function({})

    def sampled_in_place(self) -> str:
        """SDDMM into new values under S's pattern: several times as fast as inserting them."""
        scalar, sampler = self.element, self.job.operands["S"]
        shape = _field_type(sampler, sampler.values)
        self.lines.append(f"%dots.buffer = memref.alloc() : memref<{shape}>")
        self._zeroed("%dots", shape)
        self._assemble("%out", "S", "%dots")
        body = f"""^bb0(%q: {scalar}, %k: {scalar}, %old: {scalar}):
          %term = sparse_tensor.unary %old : {scalar} to {scalar} present = {{
            ^bb0(%stored: {scalar}):
              %product = arith.mulf %q, %k : {scalar}
              sparse_tensor.yield %product : {scalar}
          }} absent = {{}}
          %new = sparse_tensor.reduce %old, %term, %zero : {scalar} {{
            ^bb0(%first: {scalar}, %second: {scalar}):
              %sum = arith.addf %first, %second : {scalar}
              sparse_tensor.yield %sum : {scalar}
          }}
          linalg.yield %new : {scalar}"""
        ins = {"%Q": self.types["Q"], "%K": self.types["K"]}
        subscripts = [["i", "k"], ["j", "k"], ["i", "j"]]
        self.lines += _generic(ins, "%out", self.result_type, subscripts, [body])
        values = f"memref<?x{scalar}>"
        self.lines += [
            f"%values = sparse_tensor.values %result : {self.result_type} to {values}",
            f"linalg.mul ins(%values, %S2.buffer : {values}, memref<{shape}>)"
            f" outs(%values : {values})",
        ]
        return self._returning_samples(values)

    def _returning_samples(self, values_type: str) -> str:
        return self.function({"%values": values_type})

    def program(self, kernel: str) -> str:
        if kernel == "sddmm":
            return self.sampled_in_place()
        is_conversion = not any(operator in self.job.expression for operator in "+*")
        return self.conversion() if is_conversion else self.sum_or_product()


class _HandleWriter(_Writer):
    def __init__(self, job: Job) -> None:
        self.arguments: list[str] = []
        super().__init__(job)

    def _take_operand(self, name: str, tensor: Tensor) -> None:
        if tensor.format == "dense":
            self.arguments.append(name)
            super()._take_operand(name, tensor)
        else:
            self._define(f"%{name}", name)

    def _define(self, value: str, name: str) -> None:
        self.arguments.append(name)
        self.parameters.append(f"{value}: {self.types[name]}")

    def _returning_result(self) -> str:
        return self.function({"%result": self.result_type})

    def sampled_in_place(self) -> str:
        sampler = self.job.operands["S"]
        for number, (getter, field) in enumerate(zip(_CSR_FIELDS, sampler.fields, strict=True)):
            value, shape = f"%S{number}", _field_type(sampler, field)
            unsized = f"memref<?x{_element(field)}>"
            self.lines += [
                f"{value}.view = sparse_tensor.{getter} %S {_CSR_FIELDS[getter]}"
                f" : {self.types['S']} to {unsized}",
                f"{value}.buffer = memref.cast {value}.view : {unsized} to memref<{shape}>",
            ]
            self._as_tensor(value, shape)
        return super().sampled_in_place()

    def _returning_samples(self, values_type: str) -> str:
        sampler = self.job.operands["S"]
        shape = _field_type(sampler, sampler.values)
        self.lines.append(f"memref.dealloc %dots.buffer : memref<{shape}>")
        return self._returning_result()


def program(kernel: str, job: Job) -> str:
    return _Writer(job).program(kernel)


def program_on_handles(kernel: str, job: Job) -> tuple[str, list[str]]:
    """The function, and the operand that each of its parameters takes before any dense output."""
    writer = _HandleWriter(job)
    return writer.program(kernel), writer.arguments


def packing_program(job: Job, tensor: Tensor) -> str:
    """A function from the fields of a sparse tensor of the job's element type to its handle."""
    writer = _Writer(replace(job, operands={"A": tensor}))
    return writer.function({"%A": writer.types["A"]})
