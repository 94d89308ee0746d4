PYTHON ?= python3
BIN := $(CURDIR)/.venv/bin
export PATH := $(BIN):$(PATH)
export DVC_NO_ANALYTICS := 1
export HF_HUB_DISABLE_TELEMETRY := 1

.PHONY: all install test lint lock bench

all: install
	"$(BIN)/dvc" repro
	@echo && cat metrics/answer.txt
	@echo
	@echo "Next:  open metrics/report.html in a browser"
	@echo "       source .venv/bin/activate"
	@echo "       tickertone dashboard"
	@echo "       dvc exp run -S variant=no_sentiment"
	@echo "       dvc exp run -S variant=sentiment"
	@echo "       dvc exp show --drop '.*' --keep '^(Experiment|State|variant|(ridge|lstm)\.(rmse|gain|verdict))$$'"

install: .venv/installed

.venv/installed: pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Python 3.11 or later is needed: make PYTHON=...")'
	test -x .venv/bin/pip || $(PYTHON) -m venv .venv
	"$(BIN)/pip" install --constraint constraints.txt --editable '.[dev]'
	touch $@

test: install
	"$(BIN)/pytest" --numprocesses 2 --dist loadscope

lint: install
	"$(BIN)/ruff" check .
	"$(BIN)/ruff" format --check .
	"$(BIN)/mypy"
	"$(BIN)/lint-imports"

# The peers go into an environment of their own, on top of this one. OpenVINO comes without its telemetry package.
bench: .venv/peers/installed
	.venv/peers/bin/python benchmarks/speed.py $(CONTESTS)

.venv/peers/installed: .venv/installed
	"$(BIN)/python" -m venv .venv/peers
	"$(BIN)/python" -c 'import site; print(f"import site; site.addsitedir({site.getsitepackages()[0]!r})")' \
		> "$$(.venv/peers/bin/python -c 'import site; print(site.getsitepackages()[0])')/project.pth"
	.venv/peers/bin/python -m pip install sentence-transformers==6.3.0 tensorflow-cpu==2.22.1
	.venv/peers/bin/python -m pip install --no-deps openvino==2026.5.1
	touch $@

# Record the installed versions, after upgrading or adding a dependency.
lock:
	"$(BIN)/pip" freeze --exclude-editable | sed 's/+cpu$$//' > constraints.txt
