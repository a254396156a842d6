PYTHON ?= python3
BIN := .venv/bin
# uv, if it is in the environment, installs the same packages a minute sooner.
INSTALL = $(if $(wildcard $(BIN)/uv),$(BIN)/uv pip install -q --python $(1),$(1) -m pip install -q)
PORTAL := xsession/portal/static/portal/dist
# The tests mostly wait for other processes, so more of them than cores can run at once.
PYTEST := $(BIN)/pytest -q -n 3 --dist worksteal

# Runs a command of xsession on a data folder that is thrown away.
SCRATCH = (folder=$$(mktemp -d); XSESSION_DATA_DIR=$$folder $(BIN)/xsession $(1); \
	status=$$?; rm -r $$folder; exit $$status)
API_TYPES = $(call SCRATCH,spectacular --format openapi-json) | node xsession/portal/api-types.js

.PHONY: run test test-scaled-out test-core lint api-types bench bench-memory faults fuzz

run: .venv/.run $(PORTAL)
	$(BIN)/xsession serve

test: .venv/.dev .venv/local-shell-mcp $(PORTAL)
	npm test
	$(PYTEST)

test-scaled-out: .venv/.dev $(PORTAL)
	$(PYTEST) --scaled-out

# The core's tests on the system's Python, which on Debian 12 is 3.11.2, with faults of its own in `re`.
test-core: .venv/system-python
	$</bin/python -m pytest -q -c /dev/null --rootdir . --confcutdir tests/chat/core -p no:cacheprovider tests/chat/core

lint: .venv/.dev node_modules
	$(BIN)/ruff format --check .
	$(BIN)/ruff check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(call SCRATCH,makemigrations --check --dry-run)
	$(API_TYPES) --check
	npm run check

api-types: .venv/.dev node_modules
	$(API_TYPES)

bench: .venv/.dev $(PORTAL)
	$(BIN)/python -m bench.speed $(if $(PEER),--peer $(PEER))

bench-memory: .venv/.dev
	$(BIN)/python -m bench.memory $(DATA) $(if $(EMBEDDINGS),--embeddings $(EMBEDDINGS))

faults: .venv/.dev
	$(BIN)/python -m bench.faults --faults $(or $(FAULTS),100) --seed $(or $(SEED),1)
	$(BIN)/python -m bench.faults --faults $(or $(FAULTS),100) --seed $(or $(SEED),1) --scaled-out

fuzz: .venv/.dev
	$(BIN)/python -m bench.fuzz --cases $(or $(CASES),2000) --seed $(or $(SEED),1)

$(BIN)/python:
	$(PYTHON) -c 'import sys; sys.exit(not (3, 11) <= sys.version_info < (3, 15) and "xsession needs Python 3.11 to 3.14: make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv

.venv/.run: pyproject.toml constraints.txt | $(BIN)/python node_modules
	$(call INSTALL,$(BIN)/python) -c constraints.txt -e .
	touch $@

.venv/.dev: pyproject.toml constraints.txt | $(BIN)/python node_modules
	$(call INSTALL,$(BIN)/python) -c constraints.txt -e '.[dev]'
	touch .venv/.run $@

.venv/system-python: constraints.txt | $(BIN)/python
	/usr/bin/python3 -m venv --clear --without-pip $@
	$(BIN)/python -m pip --python $@/bin/python install -q -c constraints.txt pytest hypothesis || { rm -r $@; exit 1; }

# A tool server that the browser tests work against.
.venv/local-shell-mcp: | $(BIN)/python
	$(PYTHON) -m venv $@
	$(call INSTALL,$@/bin/python) local-shell-mcp==5.1.4 || { rm -r $@; exit 1; }

node_modules: package-lock.json
	npm ci --ignore-scripts --no-audit --no-fund
	touch $@

$(PORTAL): node_modules xsession/portal/build.js $(shell find xsession/portal/src -type f)
	npm run --silent build
	touch $@
