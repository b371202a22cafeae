# Needs only make and Python 3.11 or later; `make lint` also needs Node.js 18 or later, with npm.
# Each target installs what it needs into .venv, at the versions in constraints.txt.
PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/pip install --disable-pip-version-check -qq -c constraints.txt

.PHONY: help run test lint bench openapi lock clean

help:
	@sed -n 's/^\([a-z]*\):.*## /make \1: /p' Makefile

run: .venv/run.installed ## serve on http://127.0.0.1:8000 (ARGS="--port 9000")
	exec $(BIN)/cutwise serve $(ARGS)

# The workers fill the cores, so threads of BLAS would only spin in each other's way.
test: .venv/test.installed ## run the tests in parallel (ARGS="tests/cli -x -n0")
	OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 $(BIN)/pytest -rfEs -n auto --maxprocesses 4 --dist worksteal $(ARGS)

lint: .venv/lint.installed node_modules/.package-lock.json ## check style, types and the direction of imports
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/python .ci/circles.py
	npm run --silent lint

bench: .venv/bench.installed ## time cutwise beside its peers (ARGS="solve --write")
	$(BIN)/python -m benchmarks $(ARGS)

openapi: .venv/run.installed ## write openapi/openapi.json afresh
	$(BIN)/python -m cutwise.api.openapi > .venv/openapi.json
	mv .venv/openapi.json openapi/openapi.json

lock: .venv/lint.installed ## pin the versions after a change to pyproject.toml (ARGS=--upgrade)
	$(BIN)/uv pip compile pyproject.toml --all-extras --universal --python-version 3.11 \
		--no-header --no-annotate --quiet --output-file constraints.txt $(ARGS)

clean: ## remove the environment
	rm -rf .venv node_modules

node_modules/.package-lock.json: package-lock.json
	npm ci --silent

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("cutwise needs Python 3.11 or later: try make PYTHON=python3.11")'
	$(PYTHON) -m venv --clear .venv

.venv/run.installed: pyproject.toml constraints.txt | $(BIN)/pip
	@echo 'Installing cutwise into .venv. The first time takes about a minute.'
	$(INSTALL) -e '.[postgres,pictures]'
	$(BIN)/python -m compileall -q service
	touch $@

.venv/%.installed: .venv/run.installed
	$(INSTALL) -e '.[$*]'
	touch $@
