PYTHON ?= python3
BIN := .venv/bin

# What each dependency is used for, in about a minute.
QUICK_TESTS := tests/test_released.py tests/test_privacy.py tests/kernels/test_chain.py tests/cli/test_formats.py \
	tests/cli/test_tagging.py tests/classifier/test_commands.py tests/readers/test_formats.py \
	tests/crf/test_stand_in.py

.PHONY: demo test test-oldest lint

demo: .venv/installed
	$(BIN)/python examples/addresses.py

test: .venv/installed-for-tests
	$(BIN)/python -m pytest

test-oldest: build/oldest/installed
	build/oldest/bin/python -m pytest -q $(QUICK_TESTS)

lint: .venv/installed-for-tests
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --disable-pip-version-check --editable .
	touch $@

.venv/installed-for-tests: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --disable-pip-version-check --editable '.[test]'
	touch $@ .venv/installed

# Every dependency at the lower bound that pyproject.toml gives it.
build/oldest/installed: pyproject.toml
	$(PYTHON) -m venv --clear build/oldest
	$(PYTHON) -c "import tomllib; print(*tomllib.load(open('pyproject.toml', 'rb'))['project']['dependencies'], sep='\n')" \
		| sed 's/>=/==/' > build/oldest/pins.txt
	build/oldest/bin/pip install --quiet --disable-pip-version-check --no-compile -r build/oldest/pins.txt --editable . \
		hypothesis openpyxl pytest seqeval sklearn-crfsuite
	touch $@
