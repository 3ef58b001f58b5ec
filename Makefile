PYTHON ?= python3
TORCH ?= torch==2.13.0
BIN := .venv/bin

.PHONY: setup demo test tests lint format quick bytecode

setup: .venv/.base

.venv/.base: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --editable '.[dev]'
	touch $@

# The extras are kept apart from setup, so that the demo waits for neither llama.cpp nor torch.
.venv/.local: .venv/.base
	@echo "Installing llama-cpp-python. The first build takes about ten minutes on two cores."
	$(BIN)/pip install --quiet --editable '.[local]'
	touch $@

.venv/.entail: .venv/.base
	@echo "Installing torch and transformers."
	$(BIN)/pip install --quiet '$(TORCH)'
	$(BIN)/pip install --quiet --editable '.[entail]'
	touch $@

demo: setup
	$(BIN)/kgbot demo

lint: .venv/.local .venv/.entail
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-logo

format: setup
	$(BIN)/ruff format .

# A sandboxed child cannot write bytecode, and the tests start thousands of them.
bytecode: setup
	$(BIN)/python -m compileall -q bot

test: .venv/.local .venv/.entail bytecode
	$(MAKE) --no-print-directory --jobs 2 lint tests

tests: .venv/.local .venv/.entail
	$(BIN)/pytest -q --numprocesses auto --dist worksteal

quick: .venv/.local .venv/.entail bytecode
	$(BIN)/pytest -q --numprocesses auto --dist worksteal -m 'not slow'
