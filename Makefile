PYTHON ?= python3
BIN := .venv/bin
PROTOS := $(wildcard protos/counterplay_api/v1/*.proto)
PROTOC = $(BIN)/python -m grpc_tools.protoc -Iprotos --python_out=$(1) --pyi_out=$(1) --grpc_python_out=$(1) $(PROTOS)

.PHONY: demo test lint bench stubs system-packages

demo: .venv/installed
	$(BIN)/counterplay train leduc_poker --plot leduc_poker.png
	$(BIN)/counterplay portfolio 'random(n=15,seed=42)' -k 4

test: .venv/installed-dev system-packages
	$(BIN)/pytest -n 2 --dist loadgroup

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/buf lint protos
	rm -rf build/stubs && mkdir -p build/stubs && $(call PROTOC,build/stubs)
	diff -r -x '*.proto' -x '__*' build/stubs/counterplay_api/v1 protos/counterplay_api/v1

bench: .venv/installed-bench
	$(BIN)/python -m benchmarks

stubs:
	$(call PROTOC,protos)

system-packages:
	@sh tests/system-packages.sh

.venv/installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint constraints.txt --editable .
	$(BIN)/python -m counterplay_services.warm
	touch $@

.venv/installed-%: .venv/installed
	$(BIN)/pip install --quiet --constraint constraints.txt --editable '.[$*]'
	touch $@
