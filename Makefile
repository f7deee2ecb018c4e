PYTHON ?= python3
BIN := .venv/bin

# Without cached bytecode, each process that the tests start compiles the source again.
unexport PYTHONDONTWRITEBYTECODE
# There are more workers than cores, because many tests wait for a server or a timeout.
QUICK_TESTS := -q -n 3 --dist loadfile --ignore tests/servers --ignore tests/local

.PHONY: demo test coverage test-servers test-local lint docs docs-serve studio pictures commands schema

demo: .venv/.base
	$(BIN)/rolegraph ask "What is the refund policy?" examples/handbook
	$(BIN)/rolegraph ask "请帮我总结退款政策的关键条件。" examples/handbook

test: .venv/.test
	$(BIN)/pytest $(QUICK_TESTS)

coverage: .venv/.test
	$(BIN)/pytest $(QUICK_TESTS) --cov

# Starts PostgreSQL and Temporal itself. docs/guides/temporal.md says where to get them.
test-servers: .venv/.test
	$(BIN)/pytest -q -n 2 tests/servers

# Installs PyTorch, and downloads a model.
test-local: .venv/.test .venv/.local
	$(BIN)/pytest -q tests/local

lint: .venv/.test
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/pyright

docs: .venv/.docs
	NO_MKDOCS_2_WARNING=1 $(BIN)/mkdocs build --strict

docs-serve: .venv/.docs
	NO_MKDOCS_2_WARNING=1 $(BIN)/mkdocs serve

studio: .venv/.studio
	$(BIN)/langgraph dev

commands: .venv/.base
	$(BIN)/python docs/write_commands.py > docs/reference/commands.md

schema: .venv/.base
	$(BIN)/rolegraph new --schema > docs/reference/team.schema.json

pictures: .venv/.base
	for name in pipeline parallel map_reduce review_loop vote debate orchestrate router swarm group_chat; do \
		$(BIN)/rolegraph draw examples/patterns.py:$$name -o docs/pictures/$$name.svg; \
	done
	$(BIN)/rolegraph draw examples/incident_board.py:graph -o docs/pictures/blackboard.svg
	$(BIN)/rolegraph draw examples/newsroom.py:graph -o docs/pictures/event_bus.svg

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "rolegraph needs Python 3.11 or later. Try: make demo PYTHON=python3.12")'
	$(PYTHON) -m venv .venv

.venv/.base: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install -q -e .
	@touch $@

# One stamp for each extra, so that each is installed again only when pyproject.toml changes.
.venv/.%: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install -q -e '.[$*]'
	@touch $@
