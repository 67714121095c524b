PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --constraint requirements.lock --editable
# Or each of the many commands that tests start would compile its imports again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo test lint pytest gpu benchmark lock

demo: .venv/installed
	$(BIN)/seqloom run --pipeline=names --env=sample
	$(BIN)/seqloom classify --env=sample Nakashima Kowalewski "O'Hagan" Papadakos Schäffler 42
	$(BIN)/seqloom run --pipeline=translation --env=sample
	$(BIN)/seqloom translate --env=sample "Hello, Zbigniew! Where is the church?"
	$(BIN)/seqloom run --pipeline=embeddings --env=sample
	$(BIN)/seqloom vectors analogy --env=sample --top=3 man king woman France Paris Italy
	$(BIN)/seqloom run --pipelines=reviews,entities --env=sample
	$(BIN)/seqloom segment --pos 房间很干净，早餐也不错
	$(BIN)/seqloom classify --env=sample --model=reviews 房间很干净，早餐也不错
	$(BIN)/seqloom entities --env=sample 有人说鲁迅曾在北京大学任教。

test: .venv/installed-dev
	$(MAKE) --no-print-directory --jobs=2 lint pytest

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

pytest: .venv/installed-dev
	OMP_WAIT_POLICY=passive $(BIN)/pytest --numprocesses=auto --maxprocesses=4 --dist=loadfile \
		--no-loadscope-reorder

# With the Python that already has torch for CUDA, seqloom and pytest: nothing is installed.
gpu:
	$(PYTHON) -m pytest tests/training/test_gpu.py
	$(PYTHON) benchmarks/page.py gpu

BENCHMARKS ?= names dates translation embeddings embeddings_scale segment reviews entities \
	augmentation preparation faults serving interfaces airflow_dags gpu
NEEDS_translation := build/eole/bin/eole
NEEDS_airflow_dags := build/airflow/bin/airflow

benchmark: .venv/installed-benchmarks $(foreach name,$(BENCHMARKS),$(NEEDS_$(name)))
	$(BIN)/python benchmarks/page.py $(BENCHMARKS)

benchmark-%: .venv/installed-benchmarks
	$(BIN)/python benchmarks/$*.py $(ARGS)

benchmark-translation: $(NEEDS_translation)
benchmark-airflow_dags: $(NEEDS_airflow_dags)

build/airflow/bin/airflow:
	$(PYTHON) -m venv --clear build/airflow
	build/airflow/bin/python -m pip install --quiet apache-airflow==3.4.1

# A peer whose requirements would change ours.
build/eole/bin/eole:
	$(PYTHON) -m venv --clear build/eole
	build/eole/bin/python -m pip install --quiet torch==2.13.0 eole==0.6.4 aiohttp

# Takes the newest versions that pyproject.toml allows, except for torch.
lock:
	$(PYTHON) -m venv --clear build/lock
	build/lock/bin/python -m pip install --quiet torch==2.13.0 ".[dev,benchmarks]"
	echo "# Exact versions, for pip's --constraint. Made by 'make lock'." > requirements.lock
	build/lock/bin/python -m pip freeze --exclude seqloom | sed 's/+cpu$$//' >> requirements.lock

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml requirements.lock | $(BIN)/python
	$(INSTALL) .
	touch $@

# Most of these files are never imported, and compiling them is half of the installation's time.
.venv/installed-%: pyproject.toml requirements.lock | $(BIN)/python
	$(INSTALL) ".[$*]" --no-compile
	touch $@
