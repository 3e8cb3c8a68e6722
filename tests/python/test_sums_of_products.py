"""Random sums of products in random formats, against NumPy on the dense operands."""

import os

import numpy as np
import pytest

CASES = int(os.environ.get("TENUIS_CASES", "150"))


def random_format(rng, rank):
    named = ["dense", "coo", "csf"] + ["csr", "csc", "dcsr", "dcsc"] * (rank == 2)
    if rng.random() < 0.6:
        return str(rng.choice(named))
    kinds = rng.choice(["dense", "compressed", "compressed", "loose_compressed"], rank)
    levels = ", ".join(
        f"d{d} : {kind}" for d, kind in zip(rng.permutation(rank), kinds, strict=True)
    )
    return f"({', '.join(f'd{d}' for d in range(rank))}) -> ({levels})"


def random_case(rng, cli):
    """Returns the arguments of `tenuis eval`, and the dense result."""
    # The larger cases reach the threads and the vector loops.
    largest = rng.choice([5, 24])
    sizes = {index: int(rng.integers(1, largest + 1)) for index in "ijkl"}
    sizes[str(rng.choice(list(sizes)))] *= int(rng.choice([1, 9]))
    left = "".join(rng.permutation(list(sizes))[: rng.choice([0, 1, 1, 2, 2, 2, 3])])
    arguments = [f"--size={index}={sizes[index]}" for index in left]
    expected, terms = np.zeros([sizes[index] for index in left]), []
    for term in range(rng.choice([1, 1, 2, 3])):
        factors, arrays, texts = [], [], []
        for factor in range(rng.choice([1, 2, 2, 3])):
            pool = list(left) if left and rng.random() < 0.3 else list(sizes)
            indices = "".join(rng.permutation(pool)[: rng.choice([1, 2, 2, 3])])
            shape = [sizes[index] for index in indices]
            array = rng.integers(-3, 4, shape) * (rng.random(shape) < rng.choice([0, 0.1, 0.4, 1]))
            name = f"T{term}{factor}"
            arguments += [cli.save(name, array), "-f", f"{name}={random_format(rng, len(shape))}"]
            factors.append(indices)
            arrays.append(array)
            texts.append(f"{name}[{','.join(indices)}]")
        sign = rng.choice([1, -1])
        terms.append(("+ " if sign > 0 else "- ") + " * ".join(texts))
        ones = [np.ones(sizes[index]) for index in left]
        formula = f"{','.join([*factors, *left])}->{left}"
        expected += sign * np.einsum(formula, *arrays, *ones, optimize=True)
    if left and rng.random() < 0.6:
        arguments += ["-f", f"R={random_format(rng, len(left))}"]
    arguments += ["--dtype", rng.choice(["f64", "f64", "f32", "i64", "i32"])]
    arguments += ["--threads", rng.choice([1, 2, 3])]
    return [f"R[{','.join(left)}] = {' '.join(terms)}", *arguments], expected


@pytest.mark.parametrize("seed", range(CASES))
def test_equals_dense_evaluation(cli, seed):
    rng = np.random.default_rng(seed)
    arguments, expected = random_case(rng, cli)
    cpu = str(rng.choice(["", "", "x86-64"]))
    if expected.ndim == 0:
        assert float(cli("eval", *arguments, TENUIS_CPU=cpu)) == expected, arguments
    else:
        cli("eval", *arguments, "-o", "R.tns", TENUIS_CPU=cpu)
        np.testing.assert_array_equal(cli.load_dense("R.tns"), expected, err_msg=str(arguments))
