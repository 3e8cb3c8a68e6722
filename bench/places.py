"""Where the benchmark finds and keeps its files."""

from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
EXAMPLES = ROOT / "examples" / "python"
LIBRARIES = ROOT / "build" / "lib"
WORKLOAD_CACHE = ROOT / "build" / "bench" / "workloads"
REAL_MATRICES = ROOT.parent / "shared" / "data" / "matrices"
