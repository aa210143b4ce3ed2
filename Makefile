PYTHON ?= python3
WORKERS ?= 2
BIN := .venv/bin
INSTALLED := .venv/installed

.PHONY: demo test lint

demo: $(INSTALLED)
	@printf '%s\n' 'Who rescued the sailors of the Halcyon?' 'When was that?' 'How do I book a visit?' \
		'Can I get my deposit back?' 'Which birds nest on the reef?' 'Tell me more.' 'Who won the World Cup?' \
		| $(BIN)/hf-kgd chat

# Tiny models gain nothing from a second thread, so each core runs its own files. A file's tests share their fixtures.
test: $(INSTALLED)
	OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses $(WORKERS) --dist loadfile --no-loadscope-reorder

lint: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports --no-cache --no-logo
	$(BIN)/mypy

$(INSTALLED): setup.cfg constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --constraint constraints.txt --editable '.[dev]'
	touch $@
