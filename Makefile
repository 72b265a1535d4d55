PYTHON ?= python3
BIN := .venv/bin

.PHONY: install demo quick test lint lowest spark

install: .venv/installed

.venv/installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint constraints.txt --editable ".[dev]"
	touch $@

demo: install
	$(BIN)/python examples/demo.py

quick: install
	$(BIN)/pytest --numprocesses 2 -m "not slow"

test: install
	$(BIN)/pytest --numprocesses 2

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

# The tests on the lowest versions, in an environment of their own.
lowest:
	$(PYTHON) -m venv .venv-lowest
	.venv-lowest/bin/pip install --quiet --constraint constraints-lowest.txt torch --index-url https://download.pytorch.org/whl/cpu
	.venv-lowest/bin/pip install --quiet --constraint constraints-lowest.txt --editable ".[dev]"
	.venv-lowest/bin/pytest --numprocesses 2

# The docs' recipe for Spark, on a local instance. It needs a JDK, such as Debian's default-jdk-headless.
spark: install
	$(BIN)/pip install --quiet --constraint constraints.txt --editable ".[pyspark]"
	$(BIN)/python -m tests.support.recipes spark
