VERSION := 0.3.0
PREFIX ?= /usr/local
CFLAGS ?= -O2 -g
ARGS ?=

LIBRARIES := glib-2.0 jansson gsl libzstd
WARNINGS := -Wall -Wextra -Wpedantic -Wconversion -Wshadow -Wundef -Wvla -Wno-missing-field-initializers
# Expanded late, since the libraries may be installed during this very run of make.
INCLUDES = -Iimpl -Ibench -Ibench/driver -Ibench/worker $(patsubst -I%,-isystem %,$(shell pkg-config --cflags $(LIBRARIES)))
DRIVER_FLAGS = -std=gnu11 -D_GNU_SOURCE -DCHURNBENCH_VERSION='"$(VERSION)"' $(WARNINGS) $(INCLUDES)
DRIVER_LIBS = $(shell pkg-config --libs $(LIBRARIES))

# The driver. It compiles the rest of bench/, and impl/, when a run needs them.
DRIVER := $(patsubst %.c,build/%.o,$(wildcard bench/driver/*/*.c) bench/worker/workloads/parameters.c)
RUNTIME_FILES := impl bench/worker bench/python bench/launch bench/cpython bench/studies scripts/charts scripts/report.html examples

# A -j on the command line still wins.
MAKEFLAGS += --no-print-directory -j$(shell nproc)

.PHONY: all bench test lint calibrate install uninstall dist clean help packages

all: build/churnbench ## build the driver

bench: build/churnbench ## run the shipped studies; takes ARGS=
	@build/churnbench run $(ARGS)

calibrate: build/churnbench ## measure the harness's own error; takes ARGS=
	@scripts/calibrate.py $(ARGS)

# Once for all the goals, since apt allows one installation at a time.
packages:
	@scripts/packages.sh $(MAKECMDGOALS)

build/churnbench: $(DRIVER)
	@echo "link $@"
	@$(CC) $(CFLAGS) $(LDFLAGS) $^ $(DRIVER_LIBS) -o $@

build/%.o: %.c Makefile | packages
	@mkdir -p $(@D)
	@$(CC) $(DRIVER_FLAGS) $(CPPFLAGS) $(CFLAGS) -MMD -MP -c $< -o $@

-include $(DRIVER:.o=.d)
include tests/tests.mk

DEST = $(DESTDIR)$(PREFIX)

install: build/churnbench ## install under PREFIX (/usr/local); takes DESTDIR=
	install -D -m 755 build/churnbench "$(DEST)/bin/churnbench"
	install -D -m 644 docs/churnbench.1 "$(DEST)/share/man/man1/churnbench.1"
	install -D -m 644 scripts/completion.bash "$(DEST)/share/bash-completion/completions/churnbench"
	rm -rf "$(DEST)/share/churnbench"
	find $(RUNTIME_FILES) -name __pycache__ -prune -o -type f -print | \
		while read -r file; do install -D -m 644 "$$file" "$(DEST)/share/churnbench/$$file" || exit; done

uninstall: ## remove what install put there
	rm -f "$(DEST)/bin/churnbench" "$(DEST)/share/man/man1/churnbench.1" \
		"$(DEST)/share/bash-completion/completions/churnbench"
	rm -rf "$(DEST)/share/churnbench"

dist: ## make build/churnbench-VERSION.tar.gz
	@mkdir -p build
	tar --create --gzip --file build/churnbench-$(VERSION).tar.gz --owner 0 --group 0 --sort name \
		--exclude __pycache__ --transform 's,^,churnbench-$(VERSION)/,' Makefile README.md CHANGELOG.md LICENSE \
		.clang-format .clang-tidy bench docs examples impl scripts tests $(wildcard results/reference)

clean: ## remove build/; results and the cache stay
	rm -rf build

help: ## list these targets
	@sed -n 's/^\([a-z]*\):.*## \(.*\)/  make \1\t\2/p' $(MAKEFILE_LIST) | expand -t 20
