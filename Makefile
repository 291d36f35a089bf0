PYTHON ?= python3
TORCH ?= cpu
BIN := .venv/bin
INSTALL := $(BIN)/uv pip install --quiet --compile-bytecode --python $(BIN)/python
COMPILE := $(BIN)/uv pip compile --quiet --universal --python-version 3.11 --no-header --no-annotate pyproject.toml

.PHONY: demo serve install deep dev test lint docs pins

demo: install
	$(BIN)/nextbag demo

serve: install
	$(BIN)/nextbag serve

install: .venv/installed

# Pretrained features. TORCH=auto takes the build of PyTorch that suits this machine's GPU.
# Where PyTorch's own index is out of reach, as behind a mirror, pip takes the build that the mirror has.
deep: install
	$(INSTALL) --torch-backend $(TORCH) --constraint .ci/deep.txt torch || \
		$(BIN)/pip install --quiet --constraint .ci/deep.txt torch
	$(INSTALL) --constraint requirements.txt --constraint .ci/deep.txt --editable '.[deep]'

dev: .venv/installed-dev

test: dev
	$(BIN)/pytest

lint: dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

docs: install
	$(BIN)/python -m nextbag_service > openapi.yaml
	$(BIN)/python -m nextbag_cli.reference > docs/cli.md

pins: $(BIN)/uv
	$(COMPILE) --group dev --output-file requirements-dev.txt
	$(COMPILE) --constraint requirements-dev.txt --output-file requirements.txt

$(BIN)/uv:
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet uv==0.14.0

.venv/installed: pyproject.toml requirements.txt | $(BIN)/uv
	$(INSTALL) --requirement requirements.txt --editable .
	touch $@

.venv/installed-dev: .venv/installed requirements-dev.txt
	$(INSTALL) --requirement requirements-dev.txt
	touch $@
