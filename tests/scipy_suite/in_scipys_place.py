"""A pytest plugin that runs SciPy's own tests of its compressed classes on those of `tenuis.scipy`.

pytest -p in_scipys_place --pyargs scipy.sparse.tests.test_base [--however-small]
"""

import importlib
import re
from unittest import mock

import pytest
import scipy.sparse

import tenuis.scipy
from tenuis import _repaying
from tenuis.scipy import _routing


def pytest_addoption(parser):
    parser.addoption("--however-small", action="store_true", help="send every operand to Tenuis")


def pytest_configure(config):
    if config.getoption("--however-small"):
        _routing.least_entries = _repaying.compile_nanoseconds = 0
    ours = {name: getattr(tenuis.scipy, name) for name in tenuis.scipy.__all__}
    importlib.import_module("scipy.sparse.linalg")
    pytest.register_assert_rewrite("scipy.sparse.tests.test_base")
    with mock.patch.multiple(scipy.sparse, **ours):
        tests = importlib.import_module("scipy.sparse.tests.test_base")
    assert type(tests.TestCSR.datsp) is tenuis.scipy.csr_array
    assert type(tests.TestCSCMatrix.datsp) is tenuis.scipy.csc_matrix


def pytest_collection_modifyitems(items):
    items[:] = [item for item in items if item.cls and re.match("TestCS[RC]", item.cls.__name__)]
    assert len(items) > 1000
