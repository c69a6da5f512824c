PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
# Further arguments for the demo, such as DEMO="--seconds 60 --port 8081".
DEMO ?=

# Three test processes fill two cores, as many tests wait. Libraries should start no more.
ONE_CORE := OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 OPENCV_FOR_THREADS_NUM=1 LOKY_MAX_CPU_COUNT=1

.PHONY: demo test lint docs bench

demo: $(VENV)/.has-demo
	$(BIN)/catchline demo $(DEMO)

test: $(VENV)/.has-dev
	scripts/install-peers.sh
	$(ONE_CORE) $(BIN)/pytest --numprocesses 3 --dist loadfile

lint: $(VENV)/.has-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

docs: $(VENV)/.has-docs
	$(BIN)/python -m scripts.write_reference
	rm -rf build/site
	$(BIN)/sphinx-build --quiet --fail-on-warning docs build/site

bench: $(VENV)/.has-dev $(VENV)/.has-peers
	$(BIN)/python -m benchmarks

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.has-%: pyproject.toml constraints.txt | $(BIN)/python
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable ".[$(EXTRAS_$*)]"
	touch $@

EXTRAS_demo := line,opcua,s7
EXTRAS_dev := all,dev
EXTRAS_docs := all,docs
EXTRAS_peers := peers
