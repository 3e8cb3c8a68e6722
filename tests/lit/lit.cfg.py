import os
from pathlib import Path

import lit.formats

PASSED_ON = {"ASAN_OPTIONS", "TSAN_OPTIONS", "UBSAN_OPTIONS", "TENUIS_CHECK_BOUNDS", "TENUIS_CPU"}

config, parameters = globals()["config"], globals()["lit_config"].params
build = Path(parameters["build"]).resolve()

config.name = "Tenuis"
config.test_format = lit.formats.ShTest()
config.suffixes = [".mlir", ".test"]
config.excludes = ["inputs"]
config.test_exec_root = str(build / "tests" / f"lit{parameters.get('lowering', '')}")
config.environment["PATH"] = os.pathsep.join(
    [str(build / "bin"), parameters["llvm"], os.environ["PATH"]]
)
config.environment["TENUIS_CACHE_DIR"] = ""
# Valgrind knows neither AVX-512 nor the debug information in LLVM's libraries.
memcheck = (
    f"llvm-objcopy --strip-debug {build / 'bin' / 'tenuis'} %t.tenuis && env TENUIS_CPU=x86-64-v3 "
    "valgrind --quiet --leak-check=full --error-exitcode=1 %t.tenuis run"
)
if sanitizer := parameters["sanitizer"]:
    memcheck = "tenuis run"
    preload = f"env LD_PRELOAD={sanitizer}:libstdc++.so.6 LSAN_OPTIONS=detect_leaks=0"
    config.substitutions.append(("mlir-runner", f"{preload} mlir-runner"))
config.environment |= {name: text for name, text in os.environ.items() if name in PASSED_ON}
config.substitutions.append(("%memcheck", memcheck))
# For a program that leaves its own tensors to the end of the process.
config.substitutions.append(("%unfreed", "env LSAN_OPTIONS=detect_leaks=0"))
config.substitutions.append(("%runtime", str(build / "lib" / "libtenuis_runtime.so")))
# After %runtime, of which it is a prefix.
lowering = parameters.get("lowering", "")
config.substitutions.append(("%run", f"tenuis run {lowering}"))
config.substitutions.append(("%lowering", "HANDLES" if lowering else "DIRECT"))
config.environment["TENUIS_VERIFY"] = "1"
config.substitutions.append(("%llvm_tools", parameters["llvm"]))
