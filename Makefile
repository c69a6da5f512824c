PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
# Further arguments for the demo, such as DEMO="--seconds 60 --port 8081".
DEMO ?=

.PHONY: demo test lint docs bench

demo: $(VENV)/.has-demo
	$(BIN)/catchline demo $(DEMO)

test: $(VENV)/.has-dev
	scripts/install-peers.sh
	$(BIN)/pytest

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
