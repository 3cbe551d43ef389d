PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test wheel-check

demo: .venv/installed
	$(BIN)/mteqa ask "Is the bed in the bedroom bigger than the fridge in the kitchen?" --house seed:7

test: .venv/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/pytest -n 2 --dist worksteal

wheel-check:
	$(PYTHON) tools/check_install.py wheel

.venv/installed: pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "mteqa needs Python 3.11 or later; try make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint constraints.txt --editable '.[dev]'
	$(BIN)/python -m compileall -q mteqa
	touch $@
