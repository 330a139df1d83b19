PYTHON ?= python3
# Much of a test's time goes on waiting, so this pays even on two cores.
WORKERS ?= 3
VENV := .venv
BIN := $(VENV)/bin
export PATH := $(CURDIR)/$(BIN):$(PATH)
# The tests start Python thousands of times, and pip compiles nothing ahead.
unexport PYTHONDONTWRITEBYTECODE

# For the tests only: the lab installs what it needs on a host by itself.
TEST_PACKAGES := podman runc iproute2 mmdebstrap debian-archive-keyring openssh-client chromium \
	git gnupg cmake g++ dpkg-dev bzip2 xz-utils linux-perf sysbench mariadb-client libjemalloc2 libtcmalloc-minimal4 \
	dnf dnf-plugins-core rpm createrepo-c
VM_PACKAGES := qemu-system-x86 mmdebstrap debian-archive-keyring e2fsprogs openssh-client

# Ansible has no terminal on which sudo could ask for a password.
ASK_FOR_SUDO = $(shell [ "$$(id -u)" = 0 ] || sudo -kn true 2>/dev/null || echo --ask-become-pass)

.PHONY: install install-dev demo test test-all test-vm lint unit bench test-tools pins

install: $(VENV)/installed
install-dev: $(VENV)/installed-dev

# Compiling all of Ansible's collections ahead of time would double the wait.
PIP_INSTALL = $(BIN)/pip install --quiet --no-compile --constraint requirements-dev.txt

$(VENV)/installed: pyproject.toml galaxy.yml requirements-dev.txt
	$(PYTHON) -c 'import ensurepip' 2>/dev/null || scripts/apt-install python3-venv
	$(PYTHON) -m venv $(VENV)
	$(PIP_INSTALL) hatchling editables
	$(PIP_INSTALL) --no-build-isolation --editable .
	touch $@

$(VENV)/installed-dev: $(VENV)/installed
	$(PIP_INSTALL) --requirement requirements-dev.txt
	touch $@

demo: install
	$(BIN)/benchlab run demo -- $(ASK_FOR_SUDO)

test: lint test-tools
	$(BIN)/molecule test
	$(BIN)/pytest -n $(WORKERS) -m 'not slow'

test-all: lint test-tools
	$(BIN)/molecule test --all
	$(BIN)/pytest -n $(WORKERS)

# Not in CI: the machine is emulated in software.
test-vm: install-dev
	scripts/apt-install $(VM_PACKAGES)
	$(BIN)/pytest --verbose tests/vm

lint: install-dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/ansible-lint

unit: install-dev
	$(BIN)/pytest -n auto -m 'not slow' tests/unit

bench: install-dev
	scripts/apt-install mysqltuner
	$(BIN)/python -m benchmarks

test-tools:
	scripts/apt-install $(TEST_PACKAGES)

# Needs uv. The file names versions only, and no download address.
pins:
	uv pip compile pyproject.toml --extra dev --universal --python-version 3.11 \
		--no-header --no-annotate --output-file requirements-dev.txt
