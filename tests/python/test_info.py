"""`tenuis info`, and the progress of long reads."""

import os
import pty
import re
import struct
import subprocess
import zlib

import numpy as np
import scipy.sparse as sp
from conftest import BUILD

BANNER = "%%MatrixMarket matrix coordinate real general\n"


def test_sizes_and_plot(cli):
    array = np.eye(8)
    array[0, 7] = 1
    text = cli("info", cli.save("A", array).removeprefix("A="))
    assert re.match(r"shape +8 x 8\nentries +9\ntype +float64\nformat +csr\n", text)
    matrix = sp.csr_array(array)
    csr = matrix.data.nbytes + matrix.indices.nbytes + matrix.indptr.nbytes
    assert re.search(rf"as dense +{array.nbytes} bytes.*as csr +{csr} bytes", text, re.DOTALL)
    assert text.endswith("┌────┐\n│⠑⢄⠀⠈│\n│⠀⠀⠑⢄│\n└────┘\n")


def test_a_vast_matrix_is_described_at_once(cli):
    (cli.folder / "a.mtx").write_text(f"{BANNER}{10**15} {10**15} 1\n{10**15} 1 2.5\n")
    assert re.search(r"as csr +4000000000000020 bytes +\(3.6 PiB\)", cli("info", "a.mtx"))


def grey_pixels(png):
    width, height = struct.unpack(">II", png[16:24])
    data = zlib.decompressobj().decompress(png[png.index(b"IDAT") + 4 :])
    image = np.zeros((height + 1, width + 1), int)
    for y, (kind, *row) in enumerate(np.frombuffer(data, np.uint8).reshape(height, -1).tolist()):
        for x, byte in enumerate(row):
            left, up, corner = image[y + 1, x], image[y, x + 1], image[y, x]
            paeth = min(left, up, corner, key=lambda near: abs(left + up - corner - near))
            image[y + 1, x + 1] = (byte + [0, left, up, (left + up) // 2, paeth][kind]) % 256
    return image[1:, 1:]


def test_the_png_shows_the_pattern(cli):
    array = np.array([[1, 2, 0], [0, 0, 3]])
    cli("info", cli.save("A", array).removeprefix("A="), "--plot", "a.png")
    image = grey_pixels((cli.folder / "a.png").read_bytes())
    cell = image.shape[0] // 2
    assert np.array_equal(image[cell // 2 :: cell, cell // 2 :: cell] < 128, array != 0)


def test_progress_shows_on_a_terminal_only(cli):
    def start(name, stderr):
        os.mkfifo(cli.folder / f"{name}.mtx")
        command = [BUILD / "bin" / "tenuis", "convert", f"{name}.mtx", f"{name}.npz"]
        return subprocess.Popen(command, cwd=cli.folder, stderr=stderr)

    screen, terminal = pty.openpty()
    with start("quiet", subprocess.PIPE) as quiet, start("slow", terminal) as shown:
        # Both reads last until the one on the terminal has shown its progress three times.
        seen = b""
        while seen.count(b"reading slow.mtx [") < 3:
            seen += os.read(screen, 1000)
        for name in ("slow.mtx", "quiet.mtx"):
            (cli.folder / name).write_text(f"{BANNER}1 1 1\n1 1 1\n")
        assert quiet.communicate()[1] == b""
    assert shown.returncode == quiet.returncode == 0
    assert os.read(screen, 1000).endswith(b"\r\033[K")
    os.close(screen)
    os.close(terminal)
