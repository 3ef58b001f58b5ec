PYTHON ?= python3
BIN := .venv/bin

.PHONY: setup demo test lint format quick

setup: .venv/.base

.venv/.base: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --editable '.[dev]'
	touch $@

# Kept apart from setup, so that the demo does not wait for llama.cpp to compile.
.venv/.local: .venv/.base
	@echo "Installing llama-cpp-python. The first build takes about ten minutes on two cores."
	$(BIN)/pip install --quiet --editable '.[local]'
	touch $@

demo: setup
	$(BIN)/kgbot demo

lint: .venv/.local
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-logo

format: setup
	$(BIN)/ruff format .

test: lint
	$(BIN)/pytest -q --numprocesses auto --dist worksteal

quick: .venv/.local
	$(BIN)/pytest -q --numprocesses auto --dist worksteal -m 'not slow'
