"""The contestants, by the names that the command line and the table use."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from bench.contestant import Contestant
from bench.peers.eigen import Eigen
from bench.peers.graphblas import GraphBlas
from bench.peers.mkl import Mkl
from bench.peers.mlir import Mlir
from bench.peers.mlir_runtime import MlirRuntime
from bench.peers.scipy_sparse import SciPy
from bench.peers.tenuis import Tenuis

CONTESTANTS: dict[str, Callable[[], Contestant]] = {
    "tenuis": Tenuis,
    "scipy": SciPy,
    "mkl": Mkl,
    "graphblas": GraphBlas,
    "eigen": Eigen,
    "mlir": Mlir,
    "tenuis-rt": partial(Tenuis, uses_runtime_library=True),
    "mlir-rt": MlirRuntime,
}


@dataclass(frozen=True)
class Lineup:
    subject: str
    peers: tuple[str, ...]
    rates_each_peer: bool = False
    """Otherwise the subject is compared only with the fastest."""


DIRECT = Lineup("tenuis", ("scipy", "mkl", "graphblas", "eigen", "mlir"))
RUNTIME_LIBRARY = Lineup("tenuis-rt", ("tenuis", "mlir-rt"), rates_each_peer=True)
