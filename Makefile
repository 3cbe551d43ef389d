PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test lint docs wheel-check

demo: .venv/runnable
	$(BIN)/mteqa ask "Is the bed in the bedroom bigger than the fridge in the kitchen?" --house seed:7

# The demo compiles most kernels once, which each of pytest's processes would do for itself.
test: .venv/installed
	$(MAKE) --jobs 2 demo lint
	$(BIN)/pytest -n 2 --dist worksteal

lint: docs
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

docs: .venv/installed
	$(BIN)/mkdocs build --strict

wheel-check:
	$(PYTHON) tools/check_install.py wheel

# Only what the package itself needs.
.venv/runnable: pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "mteqa needs Python 3.11 or later; try make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --no-compile --constraint constraints.txt --editable .
	touch $@

# The extras and the tools of development too.
.venv/installed: .venv/runnable
	$(BIN)/pip install --quiet --constraint constraints.txt --editable '.[dev]'
	@# Where PYTHONDONTWRITEBYTECODE is set, every command would otherwise compile torch anew.
	$(BIN)/python -m compileall -qq -j 0 mteqa .venv/lib || true
	touch $@
