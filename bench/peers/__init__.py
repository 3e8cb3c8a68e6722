"""The contestants, by the names that the command line and the table use."""

from collections.abc import Callable

from bench.contestant import Contestant
from bench.peers.eigen import Eigen
from bench.peers.mlir import Mlir
from bench.peers.tenuis import Tenuis

SUBJECT = "tenuis"
CONTESTANTS: dict[str, Callable[[], Contestant]] = {SUBJECT: Tenuis, "eigen": Eigen, "mlir": Mlir}
