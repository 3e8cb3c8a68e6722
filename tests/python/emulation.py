"""Links a kernel that was compiled for Arm, and runs it under QEMU with what `make arm` built."""

import subprocess

from conftest import ROOT

BUILD = ROOT / "build-arm"
# LLVM's names and QEMU's: an early 64-bit CPU, a server's, and one with SVE and bfloat16.
CPUS = {"cortex-a53": "cortex-a53", "neoverse-n1": "neoverse-n1", "neoverse-v2": "max,sve128=on"}

_taken_paths = set()


def link(folder, *arguments):
    includes = "-I.", f"-I{ROOT / 'include'}"
    runtime = f"-L{BUILD / 'lib'}", f"-Wl,-rpath,{BUILD / 'lib'}", "-ltenuis_runtime", "-lm"
    command = ["aarch64-linux-gnu-gcc", "-Wall", "-Werror", *includes, *arguments, *runtime]
    subprocess.run([*command, "-Wl,--allow-shlib-undefined"], cwd=folder, check=True)


def output_of(folder, cpu, *command):
    emulator = "qemu-aarch64", "-cpu", CPUS[cpu], "-L", BUILD / "root"
    words = list(map(str, [*emulator, *command]))
    done = subprocess.run(words, cwd=folder, capture_output=True, text=True, check=False)
    if done.returncode:
        raise RuntimeError(done.stdout + done.stderr)
    return done.stdout


def run(folder, cpu, operand_count, result_count, threads, reuses_results, thresholds):
    """tests/arm/Runner.cpp says what the folder holds."""
    source = '#include "kernel.h"\n'
    for suffix, result in ("", "results + {}"), ("_into", "results[{}]"):
        arguments = [f"operands[{number}]" for number in range(operand_count)]
        arguments += map(result.format, range(result_count))
        source += f"int run{suffix}(tenuis_tensor **operands, tenuis_tensor **results) {{\n"
        source += f"  return kernel{suffix}({', '.join(arguments)});\n}}\n"
    (folder / "run.c").write_text(source)
    link(folder, "-shared", "-fPIC", "-o", "kernel.so", "run.c", "kernel.o")
    settings = [operand_count, result_count, threads, reuses_results]
    settings += [word for pair in thresholds.items() for word in pair]
    paths = output_of(folder, cpu, BUILD / "bin/tenuis-kernel-runner", *settings)
    _taken_paths.update(word[:-2] for word in paths.split() if word.endswith("=1"))


def forget_path(name):
    """Whether the emulated runtime has taken it since the last call."""
    was_taken = name in _taken_paths
    _taken_paths.discard(name)
    return was_taken
