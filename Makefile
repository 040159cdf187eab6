PYTHON ?= python3
BIN := .venv/bin
READY := .venv/.ready

.PHONY: setup verify verify-cluster test lint mutants soundness bench errata api clean

setup: $(READY)

$(READY): pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --disable-pip-version-check --constraint constraints.txt --editable '.[cluster,dev]'
	$(BIN)/python -m compileall -q derivations numerics verify src/derivata/*.py
	touch $@

verify: $(READY)
	$(BIN)/derivata verify --json build/results.json --report build/report $(ARGS)

verify-cluster: $(READY)
	$(BIN)/python -m derivata.verify.run.local_cluster verify --json build/results.json --report build/report $(ARGS)

test: $(READY)
	$(BIN)/pytest --numprocesses auto --maxprocesses 4 $(ARGS)

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

mutants: $(READY)
	$(BIN)/python -m derivata.verify.mutants $(ARGS)

soundness: $(READY)
	$(BIN)/python -m derivata.verify.soundness $(ARGS)

bench: $(READY)
	$(BIN)/python -m benchmarks $(ARGS)

errata: $(READY)
	$(BIN)/python -m derivata.verify.report.errata docs/errata.md

api: $(READY)
	$(BIN)/python -m derivata.verify.report.api_reference docs/api.md

clean:
	rm -rf build .venv
