PYTHON ?= python3
BIN := .venv/bin
CPU_TORCH := torch==2.13.0+cpu

.PHONY: demo test lint browser

demo: .venv/installed
	$(BIN)/reviewbot demo

test: lint browser
	$(BIN)/reviewbot download
	$(BIN)/pytest

lint: .venv/installed node_modules/.package-lock.json
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	npx eslint .
	npx prettier --check extension tests/console
	npx tsc

# Branded Chrome cannot load an extension from the command line, so the tests need Chromium.
browser: .venv/installed
	@command -v chromium >/dev/null || command -v chromium-browser >/dev/null \
		|| { [ "$$(id -u)" = 0 ] && apt-get update && apt-get install -y chromium; } \
		|| $(BIN)/playwright install chromium

# On Linux, PyPI's torch brings 3 GB of CUDA. Without a GPU, take a CPU build from pip's own
# sources or from PyTorch's; only if neither has one does the last line take PyPI's.
.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	@if [ "$$(uname)" = Linux ] && ! nvidia-smi >/dev/null 2>&1; then \
		$(BIN)/pip install --quiet "$(CPU_TORCH)" 2>/dev/null \
		|| $(BIN)/pip install --quiet torch --index-url https://download.pytorch.org/whl/cpu \
		|| echo "No CPU build of torch was found."; \
	fi
	$(BIN)/pip install --quiet --editable ".[dev]"
	touch $@

node_modules/.package-lock.json: package-lock.json
	npm ci --no-audit --no-fund
