PYTHON ?= python3
BIN := $(CURDIR)/.venv/bin
export PATH := $(BIN):$(PATH)
export DVC_NO_ANALYTICS := 1
export HF_HUB_DISABLE_TELEMETRY := 1

.PHONY: all install test lint lock

all: install
	"$(BIN)/dvc" repro
	@echo && cat metrics/answer.txt
	@echo
	@echo "Next:  source .venv/bin/activate"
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

# Record the installed versions, after upgrading or adding a dependency.
lock:
	"$(BIN)/pip" freeze --exclude-editable | sed 's/+cpu$$//' > constraints.txt
