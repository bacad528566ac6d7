PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin

.PHONY: demo test test-package lint lab site figures weights wheel-check

demo: $(VENV)/notebooks.installed
	$(BIN)/tweetsent reproduce --profile sample

test: $(VENV)/dev.installed
	$(BIN)/pytest --numprocesses 2 --dist loadfile

lint: $(VENV)/dev.installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

lab: $(VENV)/notebooks.installed
	$(BIN)/jupyter lab notebooks

SITE := build/site
site: $(VENV)/site.installed
	rm -rf "$(SITE)/html" "$(SITE)/doctrees"
	$(BIN)/python -m sphinx -M html . "$(SITE)" --conf-dir site --fail-on-warning --quiet
	@echo "To read it: $(BIN)/python -m http.server --bind 127.0.0.1 --directory $(SITE)/html"

figures: $(VENV)/notebooks.installed
	$(BIN)/tweetsent redraw

CHECKPOINT ?= FacebookAI/roberta-base
WORK ?= runs/$(notdir $(CHECKPOINT))
weights: $(VENV)/recipes.installed $(VENV)/vectors.installed
	$(BIN)/python -c "import en_core_web_lg" || $(BIN)/python -m spacy download en_core_web_lg
	$(BIN)/python -m recipes.pos_tagger
	[ -f recipes/teacher-labels.npz ] || $(BIN)/python -m recipes.teacher $(WORK) --checkpoint $(CHECKPOINT)
	$(BIN)/python -m recipes.student $(WORK)
	$(BIN)/python -m recipes.score $(WORK) $(if $(EARLIER),--earlier $(EARLIER))

# What Colab users run. The wheel's check runs the notebooks.
test-package: $(VENV)/test.installed
	$(BIN)/pytest $(foreach name,notebooks browser redraw site,--ignore tests/test_$(name).py)

wheel-check: $(VENV)/test.installed
	bash tests/check_wheel.sh $(BIN)/python

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

$(VENV)/%.installed: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable ".[$*]"
	touch $@
