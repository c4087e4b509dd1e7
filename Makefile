PYTHON ?= python3
UV := .tools/bin/uv
BIN := .venv/bin
# Only people who change web/ need Node: the built app is in the repository.
NPM := $(shell command -v npm)
NODE_MODULES := web/node_modules/.package-lock.json
ASYNCAPI_PARSER := tests/asyncapi/node_modules/.package-lock.json

.PHONY: run test setup lint format web browser models

run: setup
	$(BIN)/memwarden up

# Downloads go on beside the checks, and a third process uses the time that tests spend waiting.
test:
	@$(MAKE) --no-print-directory --jobs 4 lint browser models $(if $(NPM),$(ASYNCAPI_PARSER))
	$(BIN)/pytest --numprocesses 3 --dist loadfile

lint: setup $(if $(NPM),$(NODE_MODULES))
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/mypy examples
	$(BIN)/lint-imports
	$(if $(NPM),cd web && npm run --silent check && node client.mjs --check,@echo "There is no npm, so web/ is not checked.")

format: setup $(if $(NPM),$(NODE_MODULES))
	$(BIN)/ruff format .
	$(BIN)/ruff check --fix .
	$(if $(NPM),cd web && npm run --silent format)

web: $(NODE_MODULES)
	cd web && npm run --silent build && node client.mjs

setup: $(UV)
	$(UV) sync --frozen --quiet --python $(PYTHON)
	@$(BIN)/python -m compileall -q shared/memwarden services

models: setup
	$(BIN)/python -m tests.support.models

# Without a Chromium the browser tests skip; where CI is set, they fail.
browser:
	-@sh tests/web/install-chromium.sh

# uv gets an environment of its own, so that nothing is installed system-wide.
$(UV):
	$(PYTHON) -m venv .tools
	.tools/bin/pip install --quiet uv

%/node_modules/.package-lock.json: %/package-lock.json
	cd $* && npm ci --ignore-scripts --no-audit --no-fund
