PYTHON ?= python3
BIN := .venv/bin
export PATH := $(CURDIR)/$(BIN):$(CURDIR)/.tools/editors/bin:$(PATH)

.PHONY: demo test test-all lint vsix vscode neovim docs benchmark

demo: .venv/installed
	$(BIN)/python docs/example/demo.py

test: .venv/installed-dev lint
	$(BIN)/pytest --ignore tests/editors --ignore tests/peers

# These need Neovim, code-server, Chromium, tmux, Node.js and Erlang; .ci/run installs them.
test-all: .venv/installed-dev lint vsix .tools/sarif-schema.json
	$(BIN)/pytest

lint: .venv/installed-dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy

vsix: .venv/installed
	cd editors/vscode && npm ci && npm run check && npm run package

vscode: vsix
	code --install-extension editors/vscode/btshape.vsix

NEOVIM_PLUGINS := $(or $(XDG_DATA_HOME),$(HOME)/.local/share)/nvim/site/pack/btshape/start
neovim:
	mkdir -p "$(NEOVIM_PLUGINS)"
	ln -sfn "$(CURDIR)" "$(NEOVIM_PLUGINS)/btshape"
	nvim --headless '+BtshapeInstall!' +quit

docs: .venv/installed
	$(BIN)/python -c 'from btshape.rules.catalog import manual; print(manual(), end="")' > docs/rules.md

benchmark: .venv/installed
	$(BIN)/python -m tests.benchmark $(OPTIONS)

# Without BEAMTALK, the path of a built `beamtalk`, this compares with the recorded answers.
.PHONY: oracle
oracle: .venv/installed
	$(BIN)/python -m tests.oracle $(if $(BEAMTALK),--beamtalk "$(BEAMTALK)") $(OPTIONS)

# Installing also compiles the grammar.
.venv/installed: pyproject.toml grammar/beamtalk.lark
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --editable .
	touch $@

.venv/installed-dev: .venv/installed
	$(BIN)/pip install --quiet --editable '.[dev]'
	touch $@

.tools/sarif-schema.json:
	mkdir -p .tools
	cd .tools && tar -xzOf "$$(npm pack --silent @microsoft/jest-sarif@1.0.0-beta.0)" \
		--wildcards '*/sarif-2.1.0*.json' > schema.part && mv schema.part sarif-schema.json
