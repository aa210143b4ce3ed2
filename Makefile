PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/installed

.PHONY: demo test lint

demo: $(INSTALLED)
	@printf '%s\n' 'Who rescued the sailors of the Halcyon?' 'When was that?' 'Who won the World Cup in 1966?' \
		'Who built the Skerrow Lighthouse?' 'Which birds nest on the reef?' 'Tell me more.' 'How much is a ticket?' \
		| $(BIN)/hf-kgd chat

test: $(INSTALLED)
	$(BIN)/pytest

lint: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports --no-cache --no-logo
	$(BIN)/mypy

$(INSTALLED): setup.cfg constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --constraint constraints.txt --editable '.[dev]'
	touch $@
