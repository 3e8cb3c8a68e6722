"""The chosen plan, the always-legal plan and a dense evaluation agree on random programs."""

import os
import re

import numpy as np
import pytest
from expressions import INDICES, draw, random_format
from probe import evaluate

CASES = int(os.environ.get("TENUIS_CASES", "300"))


@pytest.mark.parametrize("seed", range(CASES))
def test_plans_agree_with_numpy(seed):
    program = draw(seed)
    text = "; ".join(program.statements)
    expected = program.in_result_order(program.result.value)
    certain = ~program.in_result_order(program.result.doubtful)
    has_format = expected.ndim and program.chance(0.4)
    options = {
        "format": random_format(program.rng, expected.shape) if has_format else "",
        "sizes": {i: program.sizes[i] for i in INDICES if re.search(rf"\b{i}\b", text)},
        "threads": program.pick([1, 2, 3]),
    }
    chosen, legal = (
        evaluate(text, search=search, **options, **program.operands) for search in (True, False)
    )
    for result in (chosen, legal):
        context = f"{text}\n{options}\n{result.plan}"
        assert (result.shape, result.values.dtype) == (expected.shape, expected.dtype), context
        tolerance = program.precision * program.magnitude * (expected.dtype.kind in "fc")
        np.testing.assert_allclose(
            result.dense()[certain], expected[certain], rtol=0, atol=tolerance, err_msg=context
        )
    assert sorted(map(tuple, chosen.points)) == sorted(map(tuple, legal.points)), text
