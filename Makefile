# Each target sets up all that it needs, given Python 3.11 or later and make.
PYTHON ?= python3
BIN := .venv/bin
PEERS := .venv-peers/bin

.PHONY: run test lint bench

run: .venv/app
	$(BIN)/streamlit run app.py

test: .venv/test
	$(BIN)/pytest --numprocesses 2 --dist worksteal

lint: .venv/lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# make bench DATA=folder ONLY="completion ratings"
bench: .venv/test .venv-peers/ready
	$(BIN)/python -m benchmarks --peers $(PEERS)/python $(if $(DATA),--data "$(DATA)") $(ONLY)

.venv/app: requirements.txt constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet "pip>=25.1"
	$(BIN)/pip install --quiet -c constraints.txt -r requirements.txt
	touch $@

.venv/test: .venv/app pyproject.toml
	$(BIN)/pip install --quiet -c constraints.txt --group test
	touch $@

.venv/lint: .venv/test
	$(BIN)/pip install --quiet -c constraints.txt --group lint
	touch $@

.venv-peers/ready: benchmarks/peers/requirements.txt
	$(PYTHON) -m venv .venv-peers
	$(PEERS)/pip install --quiet -r $<
	touch $@
