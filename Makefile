PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/$(if $(filter Windows_NT,$(OS)),Scripts,bin)

.PHONY: run demo test lint

run: $(VENV)/has-app
	$(BIN)/vmem-tui $(ARGS)

demo: $(VENV)/has-app
	$(BIN)/vmem-tui --demo

test: $(VENV)/has-test
	$(BIN)/pytest -n auto $(ARGS)

lint: $(VENV)/has-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

$(VENV)/pyvenv.cfg:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "vmem needs Python 3.11 or later. Name one: make PYTHON=python3.12")'
	$(PYTHON) -m venv $(VENV)

$(VENV)/has-app $(VENV)/has-test $(VENV)/has-lint: $(VENV)/has-%: pyproject.toml | $(VENV)/pyvenv.cfg
	@echo "Installing into $(VENV). The first time takes a minute."
	$(BIN)/python -m pip install --quiet --editable ".$(if $(filter app,$*),,[$*])"
	@touch $@
