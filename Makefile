PYTHON ?= python3
BIN := .venv/bin
BENCH_HOME ?= .venv/bench-home
OFFLINE := PYTHONPATH=core:training$${PYTHONPATH:+:$$PYTHONPATH} $(or $(wildcard $(BIN)/python),$(PYTHON))
CPU_TORCH := torch==2.13.0+cpu

.PHONY: demo test test-gpu test-vscode bench bench-gpu lock lint browser

demo: .venv/installed
	$(BIN)/reviewbot demo

test: lint browser
	$(BIN)/reviewbot download
	OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses 2 --dist loadfile

# Installs and downloads nothing. tests/gpu/test_gpu.py lists the packages that it needs.
test-gpu:
	$(OFFLINE) -m pytest --confcutdir tests/gpu -m gpu tests/gpu

bench-gpu:
	$(OFFLINE) benchmarks/gpu.py

# Needs code-server on the PATH, with the Node.js that it was built for.
test-vscode: browser
	$(BIN)/pytest -m vscode tests/extension/test_vscode.py

# DATA is the folder of real reviews that docs/quality.md describes.
bench: .venv/installed
	PYTHONPATH=benchmarks $(BIN)/python -m speed "$(DATA)" "$(BENCH_HOME)" $(PARTS)

lint: .venv/installed node_modules/.package-lock.json
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	npx eslint .
	npx prettier --check extension tests/support/console
	npx tsc

# Branded Chrome cannot load an extension from the command line, so the tests need Chromium.
browser: .venv/installed
	@command -v chromium >/dev/null || command -v chromium-browser >/dev/null \
		|| { [ "$$(id -u)" = 0 ] && apt-get update && apt-get install -y chromium; } \
		|| $(BIN)/playwright install chromium
	@command -v firefox-esr >/dev/null || command -v firefox >/dev/null \
		|| { [ "$$(id -u)" = 0 ] && apt-get update && apt-get install -y firefox-esr; } \
		|| { echo "The tests need Firefox on the PATH."; false; }

# On Linux, PyPI's torch brings 3 GB of CUDA. Without a GPU, take a CPU build from pip's own
# sources or from PyTorch's; only if neither has one does the last line take PyPI's.
.venv/installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	@if [ "$$(uname)" = Linux ] && ! nvidia-smi >/dev/null 2>&1; then \
		$(BIN)/pip install --quiet "$(CPU_TORCH)" 2>/dev/null \
		|| $(BIN)/pip install --quiet torch --index-url https://download.pytorch.org/whl/cpu \
		|| echo "No CPU build of torch was found."; \
	fi
	$(BIN)/pip install --quiet --constraint constraints.txt --editable ".[dev]"
	touch $@

# Needs uv. torch and its CUDA libraries are left out, since their build depends on the machine.
lock:
	uv pip compile --universal --extra dev --python-version 3.11 --no-annotate --no-header \
		pyproject.toml | grep -Ev '^(torch|triton|nvidia-|cuda-)' > constraints.new
	mv constraints.new constraints.txt

node_modules/.package-lock.json: package-lock.json
	npm ci --no-audit --no-fund
