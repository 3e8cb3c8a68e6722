"""Ctrl-C stops work that would otherwise take hours, and leaves everything usable."""

import os
import signal
import subprocess
import sys
import time

import pytest
from conftest import BUILD, unsanitized

pytestmark = unsanitized("a sanitizer holds a signal back until the thread runs its checks")

PRELUDE = """
import os, signal, subprocess, sys, threading, numpy as np, tenuis as tn

signal.signal(signal.SIGINT, signal.default_int_handler)
FOREVER = {"k": 10**15}

def press_soon():
    threading.Timer(0.05, os.kill, [os.getpid(), signal.SIGINT]).start()

def interrupt(work, expected=KeyboardInterrupt):
    try:
        press_soon()
        work()
    except expected:
        return
    raise AssertionError("the work has ended")

def interrupt_kernel(expression, out=None, expected=KeyboardInterrupt, **operands):
    kernel = tn.compile(expression, sizes=FOREVER)
    kernel.explain(**operands)
    interrupt(lambda: kernel(out=out, **operands), expected)
"""


def run(folder, script):
    done = subprocess.run(
        [sys.executable, "-c", PRELUDE + script],
        cwd=folder,
        capture_output=True,
        text=True,
        timeout=120,
        check=False,
    )
    assert (done.returncode, done.stderr) == (0, "")


def test_kernels_stop_and_leave_their_operands_whole(tmp_path):
    run(
        tmp_path,
        """
x, A = np.arange(1.0, 7), tn.random((6, 6), density=0.5, seed=1)
values = A.values.copy()
for threads in (1, 3):
    tn.set_num_threads(threads)
    interrupt_kernel("s = sum(k: sin(k))")
    interrupt_kernel("y[i] = max(k: x[i] * (k % 7))", x=x)
    interrupt_kernel("y[i] = sum(k: cos(x[i] * k))", x=x, out=x)
    interrupt_kernel("B[i,j] = sum(k: sin(A[i,j] * k))", A=A)
    interrupt_kernel("B[i,j] = sum(k: sin(A[i,j] * k))", A=A, out=A)
    assert x.tolist() == [1, 2, 3, 4, 5, 6] and A.values.tolist() == values.tolist()
    assert tn.evaluate("s = sum(k: k)", sizes={"k": 10**7}) == 10**7 * (10**7 - 1) // 2
""",
    )


def test_a_kernel_that_was_brief_stops_on_larger_operands(tmp_path):
    run(
        tmp_path,
        """
kernel = tn.compile("s = sum(i,j,k: sin(x[i] * x[j] * x[k]))")
assert kernel(x=np.zeros(3)) == kernel(x=np.zeros(3)) == 0
x = np.arange(1e5)
kernel.explain(x=x)
interrupt(lambda: kernel(x=x))
""",
    )


def test_the_programs_handler_decides(tmp_path):
    run(
        tmp_path,
        """
presses = []
def stop_at_the_third(number, frame):
    presses.append(number)
    if len(presses) == 3:
        raise TimeoutError
    press_soon()

signal.signal(signal.SIGINT, stop_at_the_third)
interrupt_kernel("s = sum(k: sin(k))", expected=TimeoutError)
assert presses == [signal.SIGINT] * 3

# Neither an ignored signal nor a handler that raises nothing changes a result.
kernel = tn.compile("s = sum(k: k % 1000)", sizes={"k": 10**8})
for handler in (signal.SIG_IGN, lambda *_: presses.clear()):
    signal.signal(signal.SIGINT, handler)
    press_soon()
    while threading.active_count() > 1:
        assert kernel() == 10**5 * 499_500
assert presses == []
""",
    )


def test_other_threads_carry_on(tmp_path):
    run(
        tmp_path,
        """
kernel, results, is_over = tn.compile("s = sum(k: k % 1000)", sizes={"k": 10**7}), [], False
kernel()
def work():
    while not is_over or not results:
        results.append(kernel())
other = threading.Thread(target=work)
other.start()
interrupt_kernel("s = sum(k: sin(k))")
is_over = True
other.join()
assert set(results) == {10**4 * 499_500}
""",
    )


def test_a_read_stops_whether_data_comes_or_not(tmp_path):
    run(
        tmp_path,
        """
os.mkfifo("endless.tns")
interrupt(lambda: tn.read("endless.tns"))
writer = subprocess.Popen("exec yes '# a comment' > endless.tns", shell=True)
try:
    interrupt(lambda: tn.read("endless.tns"))
finally:
    writer.kill()
""",
    )


@pytest.mark.parametrize("command", [[BUILD / "bin" / "tenuis"], [sys.executable, "-m", "tenuis"]])
def test_the_command_stops(command):
    arguments = ["eval", "s = sum(k: sin(k))", "--size", f"k={10**15}", "--explain"]
    with subprocess.Popen(
        [*command, *arguments],
        stdout=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        process.stdout.readline()
        process.send_signal(signal.SIGINT)
        assert process.wait(120) == -signal.SIGINT


WRITER = """
#List = #sparse_tensor.encoding<{map = (i) -> (i : compressed)}>
func.func private @getTensorFilename(index) -> !llvm.ptr
func.func @main() {
  %zero = arith.constant 0 : index
  %ones = arith.constant dense<1.0> : tensor<1000xf64>
  %list = sparse_tensor.convert %ones : tensor<1000xf64> to tensor<1000xf64, #List>
  %path = call @getTensorFilename(%zero) : (index) -> !llvm.ptr
  %one = arith.constant 1 : index
  %forever = arith.constant 1000000000000 : index
  scf.for %time = %zero to %forever step %one {
    sparse_tensor.out %list, %path : tensor<1000xf64, #List>, !llvm.ptr
  }
  return
}
"""


def test_a_program_that_is_stopped_leaves_no_unfinished_file(tmp_path):
    with subprocess.Popen(
        [BUILD / "bin" / "tenuis", "run", "-"],
        stdin=subprocess.PIPE,
        env={"TENSOR0": tmp_path / "a.tns"},
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        process.stdin.write(WRITER.encode())
        process.stdin.close()
        while not (tmp_path / "a.tns").exists() and process.poll() is None:
            time.sleep(0.005)
        process.send_signal(signal.SIGINT)
        assert process.wait(120) == -signal.SIGINT
    assert os.listdir(tmp_path) == ["a.tns"]
    assert len((tmp_path / "a.tns").read_text().splitlines()) == 1003
