# A thin face on the CMake presets. Each goal first installs whatever it lacks.
#
#   make          build the tools, the runtime and .venv
#   make demo     square a bundled sparse matrix
#   make test     run every test
#   make test-scipy
#                 run SciPy's own tests on tenuis.scipy, with the oldest SciPy and the newest
#   make test-torch
#                 run the tests of tenuis.torch, on conda-forge's CPU build of PyTorch
#   make test-arm run the runtime's tests, and random kernels, on an emulated Arm CPU
#   make test-wheel
#                 build the wheels, and try them in fresh environments
#   make asan     run the tests with AddressSanitizer, UndefinedBehaviorSanitizer and bounds checks
#   make tsan     run them with ThreadSanitizer
#   make asan-runtime
#                 run the unit and file tests with only the runtime sanitized, which is far quicker
#   make soak     run random programs against an oracle, and look for quadratic ones; ARGS=--help lists the options
#   make fuzz     fuzz the parsers; ARGS=--help lists the options
#   make lint     check layout, likely bugs and Python's types
#   make format   lay the sources out
#   make bench    race the kernels against their peers, and every operation against SciPy;
#                 ARGS is for the kernels alone, and ARGS=--help lists the options
#   make bench-torch
#                 race the training of graph networks against PyTorch
#   make wheel    build self-contained wheels and a source distribution into dist/
#   make arm      build the runtime for 64-bit Arm, in build-arm/
#   make clean    remove what was built
#
# MLIR_DIR=<prefix>/lib/cmake/mlir selects an MLIR 22 of your own. CMAKE_ARGS goes to CMake.

PYTHON ?= python3
CLANG_FORMAT ?= clang-format-22
CLANG_TIDY ?= clang-tidy-22
export MLIR_DIR

VENV := .venv/installed
PYTHON_OPTIONS := -DTENUIS_BUILD_PYTHON=ON -DPython_EXECUTABLE="$(CURDIR)/.venv/bin/python"
CMAKE_OPTIONS = $(strip $(if $(MLIR_DIR),-DMLIR_DIR="$(MLIR_DIR)") $(CMAKE_ARGS))
CXX_FILES = $(shell find $(wildcard bench examples include python src tests tools) \
                         -name '*.cpp' -o -name '*.h')
FROM_CONDA_FORGE = $(if $(shell command -v micromamba),,$(error this goal needs micromamba)) \
                   micromamba create --quiet --yes --channel conda-forge --prefix

.PHONY: all demo test soak asan tsan fuzz lint format bench wheel clean packages build bench-libraries reconfigure
# Ninja runs the jobs, and two of it must not share a build folder.
.NOTPARALLEL:

all: build

demo: build
	build/bin/tenuis eval "C[i,j] = A[i,k] * A[k,j]" A=examples/laplacian.mtx -o build/C.mtx
	@echo "build/C.mtx begins:"
	@head -n 12 build/C.mtx

test: all
	ctest --preset default

# The oldest that pyproject.toml allows. The newest is in .venv itself.
OLDEST_SCIPY := .venv/scipy-1.15.0
SCIPYS_TESTS := .venv/bin/pytest --numprocesses auto -p in_scipys_place -p no:cacheprovider \
                --disable-warnings --pyargs scipy.sparse.tests.test_base

.PHONY: test-scipy
test-scipy: export TENUIS_CACHE_DIR = $(CURDIR)/build/scipy-kernels
test-scipy: all $(OLDEST_SCIPY)
	PYTHONPATH=tests/scipy_suite $(SCIPYS_TESTS)
	PYTHONPATH=tests/scipy_suite $(SCIPYS_TESTS) --however-small
	PYTHONPATH=tests/scipy_suite:$(OLDEST_SCIPY) $(SCIPYS_TESTS) --however-small
	PYTHONPATH=$(OLDEST_SCIPY) .venv/bin/pytest --numprocesses auto tests/python/test_*scipy*.py

$(OLDEST_SCIPY): | $(VENV)
	.venv/bin/pip install --quiet --disable-pip-version-check --no-deps --target $@ \
	  $(subst -,==,$(notdir $@))

# PyPI's PyTorch for Linux brings gigabytes of CUDA. This one runs in a Python of its own.
TORCH := .venv/torch/bin/python

.PHONY: test-torch
test-torch: all $(TORCH)
	PYTHONPATH=build/python $(TORCH) -m pytest tests/pytorch

.PHONY: bench-torch
bench-torch: all $(TORCH)
	PYTHONPATH=build/python $(TORCH) -m bench.training

$(TORCH): | $(VENV)
	$(FROM_CONDA_FORGE) $(CURDIR)/.venv/torch \
	  python=$$(.venv/bin/python -c 'import sysconfig; print(sysconfig.get_python_version())') \
	  'pytorch=2.13.*=cpu_generic*' pytest scipy

.PHONY: arm test-arm
arm: build-arm/build.ninja
	cmake --build --preset arm

test-arm: all arm
	ctest --preset arm
	PYTHONPATH=tests/python .venv/bin/pytest tests/arm

build-arm/build.ninja: CMakePresets.json | build-arm/root
	cmake --preset arm

build-arm/root:
	@scripts/install-packages.sh g++-aarch64-linux-gnu qemu-user
	@scripts/fetch-arm-libraries.sh $@

soak: all
	PYTHONPATH=tests:tests/python OPENBLAS_NUM_THREADS=1 .venv/bin/python -m differential.soak $(ARGS)

asan tsan: %: build-%/build.ninja
	cmake --build --preset $@
	ctest --preset $@

.PHONY: asan-runtime
asan-runtime: all build-asan/build.ninja
	cmake --build --preset $@
	ctest --preset $@

fuzz: all build-asan/build.ninja
	cmake --build --preset asan --target tenuis_fuzzers
	.venv/bin/python scripts/fuzz.py build-asan $(ARGS)

lint: all bench-libraries
	cmake --build --preset default --target tenuis_fuzzers
	@echo "$(CLANG_FORMAT) --dry-run"
	@$(CLANG_FORMAT) --dry-run --Werror $(CXX_FILES)
	.venv/bin/ruff format --check
	.venv/bin/ruff check
	.venv/bin/mypy
	.venv/bin/python scripts/tidy.py --clang-tidy $(CLANG_TIDY) build

format: $(VENV)
	@echo "$(CLANG_FORMAT) -i"
	@$(CLANG_FORMAT) -i $(CXX_FILES)
	.venv/bin/ruff check --select I --fix
	.venv/bin/ruff format

bench: build bench-libraries .venv/peers-installed
	.venv/bin/python -m bench $(ARGS)
	$(if $(ARGS),,.venv/bin/python -m bench.everyday && .venv/bin/python -m bench.in_scipy)

# cmake/Manylinux.cmake builds on these. From 8.21 on, libcurl would bring 35 MB of Unicode tables.
MANYLINUX := $(CURDIR)/.venv/manylinux
WHEEL_PYTHONS := 3.11 3.12

wheel: $(WHEEL_PYTHONS:%=wheel-%)
	.venv/bin/python -m build --sdist --outdir dist

wheel-%: .venv/python-%/bin/python $(MANYLINUX)/lib/libzip.so
	rm -rf build-wheel-$*/plain
	$< -m pip wheel --quiet --no-deps --no-build-isolation --wheel-dir build-wheel-$*/plain \
	  -C build-dir=build-wheel-$* -C cmake.toolchain-file=$(CURDIR)/cmake/Manylinux.cmake \
	  -C cmake.define.TENUIS_MANYLINUX=$(MANYLINUX) .
	.venv/bin/auditwheel repair --strip --plat manylinux_2_28_x86_64 \
	  --ldpaths $(MANYLINUX)/lib:$(MANYLINUX)/x86_64-conda-linux-gnu/sysroot/lib64 \
	  --wheel-dir dist build-wheel-$*/plain/*.whl

.PRECIOUS: .venv/python-%/bin/python
.venv/python-%/bin/python: | $(VENV)
	$(FROM_CONDA_FORGE) $(CURDIR)/.venv/conda-$* python=$*
	@.venv/conda-$*/bin/python scripts/install_venv.py .venv/python-$*

$(MANYLINUX)/lib/libzip.so: | $(VENV)
	$(FROM_CONDA_FORGE) $(MANYLINUX) sysroot_linux-64=2.28 gcc_impl_linux-64=12 \
	  libstdcxx-devel_linux-64=12 'hdf5=1.14.*=nompi*' 'libcurl<8.21' liblzf libzip zlib zstd

.PHONY: test-wheel
test-wheel: wheel
	.venv/bin/pytest tests/wheel

clean:
	rm -rf build build-* dist

packages:
	@scripts/install-packages.sh

build: build/build.ninja
	cmake --build --preset default

bench-libraries: build/build.ninja
	cmake --build --preset default --target tenuis_bench_libraries

build/build.ninja: CMakePresets.json $(VENV) $(if $(CMAKE_OPTIONS),reconfigure)
	cmake --preset default $(PYTHON_OPTIONS) $(CMAKE_OPTIONS)

build-%/build.ninja: CMakePresets.json $(VENV) $(if $(CMAKE_OPTIONS),reconfigure)
	cmake --preset $* $(PYTHON_OPTIONS) $(CMAKE_OPTIONS)

$(VENV): pyproject.toml | packages
	@$(PYTHON) scripts/install_venv.py .venv test lint wheel
	@touch $@

.venv/peers-installed: $(VENV)
	@$(PYTHON) scripts/install_venv.py .venv bench
	@touch $@
