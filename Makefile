PYTHON ?= python3
BIN := .venv/bin

.PHONY: verify test test-full lint tree

verify: .venv/base
	@$(BIN)/regretcheck verify

test: .venv/test
	$(BIN)/pytest -n 2

test-full: .venv/test .venv/cluster .venv/peers .venv/browser
	$(BIN)/pytest -m full

lint: .venv/test .venv/lint tree
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy -p regretcheck
	PYTHONPATH=build/tree $(BIN)/lint-imports --no-cache

# The five source folders laid out as the one package they install as, for the static checkers.
tree:
	@rm -rf build/tree && mkdir -p build/tree
	@cp -R app build/tree/regretcheck
	@cp -R core proofs adversaries property_tests build/tree/regretcheck

.venv/base: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --editable .
	@touch $@

.venv/%: .venv/base
	$(BIN)/pip install --quiet --editable '.[$*]'
	@touch $@
