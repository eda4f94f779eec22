# Needs Python 3.11 or later, Node 20 or later, and make. Everything else goes into .venv.
PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/installed
BUNDLE := anticip/ui/static/workbench.js

.PHONY: lab test lint benchmarks

lab: $(BUNDLE)
	$(BIN)/anticip lab notebooks/start.ipynb $(ARGS)

test: $(BUNDLE)
	$(BIN)/pytest --numprocesses=2 --dist=loadfile $(ARGS)

lint: $(BUNDLE)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	npm --prefix widgets run lint
	npm --prefix widgets run typecheck

benchmarks: $(BUNDLE)
	$(BIN)/python benchmarks/report.py $(ARGS)

$(INSTALLED): pyproject.toml widgets/package.json
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --editable '.[dev]'
	touch $@

$(BUNDLE): $(INSTALLED) $(shell find widgets/src -type f)
	npm --prefix widgets run build
