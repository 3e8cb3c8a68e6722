"""The evaluator, called in this process through tests/probe.cpp."""

import contextlib
import ctypes
import tempfile
from dataclasses import dataclass
from pathlib import Path

import emulation
import numpy as np
from conftest import BUILD

library = ctypes.CDLL(str(BUILD / "lib" / "libtenuis_probe.so"))
for name in ("dense", "sparse", "rows", "with_values", "run", "later_result"):
    getattr(library, f"probe_{name}").restype = ctypes.c_void_p
for name in ("probe_text", "probe_type", "probe_thresholds", "probe_paths"):
    getattr(library, name).restype = ctypes.c_char_p
library.probe_set_threshold.restype = ctypes.c_bool
library.probe_entries.restype = ctypes.c_int64


class RefusedError(Exception):
    pass


RunElsewhere = ctypes.CFUNCTYPE(ctypes.c_bool, ctypes.c_int)


class Settings(ctypes.Structure):
    _fields_ = [
        ("formats", ctypes.c_char_p),
        ("cpu", ctypes.c_char_p),
        ("threads", ctypes.c_int),
        ("search", ctypes.c_bool),
        ("distribute", ctypes.c_bool),
        ("runtime_library", ctypes.c_bool),
        ("checks_bounds", ctypes.c_bool),
        ("reuses_result", ctypes.c_bool),
        ("derivations", ctypes.c_char_p),
        ("run_elsewhere", RunElsewhere),
        ("folder", ctypes.c_char_p),
    ]


def _table(text):
    return {name: float(value) for name, value in (x.split("=") for x in text.decode().split())}


def thresholds():
    return _table(library.probe_thresholds())


@contextlib.contextmanager
def overridden(**values):
    """Moves thresholds for the whole process, the `tenuis` package included."""
    try:
        for name, value in values.items():
            assert library.probe_set_threshold(name.encode(), ctypes.c_double(value)), name
        yield
    finally:
        library.probe_set_threshold(None, ctypes.c_double(0))


def collect_paths():
    """For each path, whether it was taken since the last call."""
    paths = _table(library.probe_paths())
    return {name: bool(taken) | emulation.forget_path(name) for name, taken in paths.items()}


@dataclass
class Sparse:
    """Entries as (count, rank) coordinates and values."""

    shape: tuple
    points: np.ndarray
    values: np.ndarray
    fill: object = 0
    format: str = "csf"
    plan: str = ""
    # The name of an operand whose index arrays it shares, if the two have the same.
    pattern: str = ""

    @staticmethod
    def of(array, format, fill=0, stored=None):
        stored = array != fill if stored is None else stored
        return Sparse(array.shape, np.argwhere(stored), array[stored], fill, format)

    def has_pattern_of(self, other):
        is_alike = (self.shape, self.format) == (other.shape, other.format)
        return is_alike and np.array_equal(self.points, other.points)

    def dense(self):
        if not self.shape:
            return self.values.reshape(())
        array = np.full(self.shape, self.fill, self.values.dtype)
        array[tuple(self.points.T)] = self.values
        return array


def _address(array):
    return array.ctypes.data_as(ctypes.c_void_p)


def _words(numbers):
    return _address(np.array(numbers, np.int64, order="C"))


def _checked(handle):
    if not handle:
        raise RefusedError(library.probe_text().decode())
    return ctypes.c_void_p(handle)


UNSORTED = {
    "csr": "(d0, d1) -> (d0 : dense, d1 : compressed(nonunique, nonordered))",
    "csc": "(d0, d1) -> (d1 : dense, d0 : compressed(nonunique, nonordered))",
}


def _scrambled(matrix):
    """Every third entry is stored as two halves, and each row is shuffled."""
    outer = int(matrix.format == UNSORTED["csc"])
    points, values = np.concatenate([matrix.points, matrix.points[::3]]), matrix.values.copy()
    halves = values[::3].copy()
    if values.dtype.kind in "fc":
        halves.view(values.real.dtype)[:] /= 2
        values[::3] = halves
    elif values.dtype.kind != "b":
        halves //= 2
        values[::3] -= halves
    order = np.lexsort((np.random.default_rng(0).random(len(points)), points[:, outer]))
    starts = np.searchsorted(points[order, outer], np.arange(matrix.shape[outer] + 1))
    return library.probe_rows(
        matrix.format.encode(),
        values.dtype.name.encode(),
        _words(matrix.shape),
        ctypes.c_int64(matrix.shape[outer]),
        _address(starts.astype(np.uint32)),
        _address(points[order, 1 - outer].astype(np.uint32)),
        _address(np.concatenate([values, halves])[order]),
        _address(np.array(matrix.fill, values.dtype)),
    )


def _wrap(operand):
    rank, shape = len(operand.shape), _words(operand.shape)
    if isinstance(operand, np.ndarray):
        strides = _words([stride // operand.itemsize for stride in operand.strides])
        type_ = operand.dtype.name.encode()
        return _checked(library.probe_dense(type_, rank, shape, strides, _address(operand)))
    if operand.format in UNSORTED.values():
        return _checked(_scrambled(operand))
    values = np.ascontiguousarray(operand.values)
    return _checked(
        library.probe_sparse(
            operand.format.encode(),
            values.dtype.name.encode(),
            rank,
            shape,
            ctypes.c_int64(len(values)),
            _words(operand.points.T),
            _address(values),
            _address(np.array(operand.fill, values.dtype)),
        )
    )


def _read(result, most_entries):
    type_ = np.dtype(library.probe_type(result).decode())
    rank, count = library.probe_rank(result), library.probe_entries(result)
    if count > most_entries:
        raise RefusedError(f"no memory to read {count} entries")
    shape, points = np.empty(rank, np.int64), np.empty((count, rank), np.int64)
    values, fill = np.empty(count, type_), np.empty((), type_)
    library.probe_read(result, *map(_address, (shape, points, values, fill)))
    return Sparse(
        tuple(shape.tolist()), points, values, fill[()], "", library.probe_text().decode()
    )


def as_stored(operand):
    """With the padding that its format adds."""
    handle = _wrap(operand)
    try:
        return _read(handle, 2**62)
    finally:
        library.probe_free(handle)


@contextlib.contextmanager
def _emulating_if_foreign(settings, result_count):
    if (cpu := settings.cpu.decode()) not in emulation.CPUS:
        yield
        return
    failures = []

    def run(operand_count):
        counts = operand_count, result_count, settings.threads, int(settings.reuses_result)
        try:
            emulation.run(Path(folder), cpu, *counts, thresholds())
        except Exception as error:  # ctypes would only print it.
            failures.append(error)
        return not failures

    with tempfile.TemporaryDirectory() as folder:
        settings.run_elsewhere, settings.folder = RunElsewhere(run), folder.encode()
        try:
            yield
        except RefusedError as error:
            raise RefusedError(str(failures[0] if failures else error)) from None


def evaluate(expression, *, format="", **others):
    return evaluate_all(expression, formats=(format,), **others)[0]


def evaluate_all(
    expression, *, formats, cpu="", sizes=None, threads=2, most_entries=2**62, **operands
):
    """Operands are arrays, `Sparse` tensors or plain numbers. Other keywords are `Settings`."""
    settings = Settings(
        "\n".join(formats).encode(), cpu.encode(), threads, search=True, distribute=True
    )
    settings.derivations = "\n".join(map(" ".join, operands.pop("derivations", ()))).encode()
    for name, _ in Settings._fields_:
        if name in operands:
            setattr(settings, name, operands.pop(name))
    operands = {n: o if isinstance(o, Sparse) else np.asarray(o) for n, o in operands.items()}
    handles = [_wrap(operand) for operand in operands.values()]
    count, sizes = len(handles), sizes or {}
    try:
        names = list(operands)
        for number, operand in enumerate(operands.values()):
            other = operands.get(getattr(operand, "pattern", ""))
            if other and operand.has_pattern_of(other):
                pattern, own = handles[names.index(operand.pattern)], handles[number]
                handles[number] = _checked(library.probe_with_values(pattern, own))
                handles.append(own)
        with _emulating_if_foreign(settings, len(formats)):
            first = library.probe_run(
                expression.encode(),
                ctypes.byref(settings),
                (ctypes.c_char_p * count)(*(name.encode() for name in operands)),
                (ctypes.c_void_p * count)(*handles[:count]),
                count,
                "".join(sizes).encode(),
                _words(list(sizes.values())),
            )
            handles.append(_checked(first))
        handles += [_checked(library.probe_later_result(n)) for n in range(1, len(formats))]
        return [_read(result, most_entries) for result in handles[-len(formats) :]]
    finally:
        for handle in handles:
            library.probe_free(handle)
