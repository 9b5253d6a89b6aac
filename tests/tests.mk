# `make test` and `make lint`. Included by the Makefile.

SANITIZE := -O1 -g -fsanitize=address,undefined -fno-sanitize-recover=all
UNIT_TESTS := $(patsubst tests/unit/%.c,build/tests/%,$(wildcard tests/unit/*.c))
HEADERS := $(wildcard impl/*.h impl/*/*.h bench/*/*.h bench/*/*/*.h tests/unit/*.h)

# What each unit test is linked with.
build/tests/model: $(wildcard impl/*.c) impl/alloc/malloc.c impl/alloc/pymalloc.c
build/tests/model: TEST_FLAGS := -DCOUNTING_BUILD=1
build/tests/pymalloc: impl/alloc/malloc.c impl/alloc/pymalloc.c
build/tests/tuned: $(wildcard impl/tuned/*.c)
build/tests/tuned: TEST_FLAGS := -DTUNED_HEAP_BYTES='(64<<20)' -DTUNED_WATCH=0
build/tests/tuned_threads: $(wildcard impl/tuned/*.c)
build/tests/tuned_threads: TEST_FLAGS := -DCORE_THREADS=1 -DTUNED_WATCH=0
build/tests/crew: $(wildcard impl/*.c bench/worker/workloads/*.c) impl/alloc/malloc.c impl/alloc/pymalloc.c
build/tests/crew: TEST_FLAGS := -DCORE_THREADS=1 -DPOLICY_POOL=0
build/tests/crew: SANITIZE := -O1 -g -fsanitize=thread
build/tests/statistics: $(addprefix bench/driver/analysis/,statistics.c corrections.c)
build/tests/engine: $(wildcard bench/driver/analysis/*.c bench/driver/common/*.c) \
	$(addprefix bench/driver/,run/timing.c run/rounds.c measure/engine.c measure/pace.c store/results.c plan/spec.c)
build/tests/answers: $(wildcard bench/driver/analysis/*.c bench/driver/common/*.c bench/driver/plan/*.c bench/driver/trace/*.c) \
	$(addprefix bench/driver/report/,answer.c differences.c notes.c shape.c) \
	bench/driver/store/results.c bench/worker/workloads/parameters.c
build/tests/turn_length: bench/driver/program/turn_length.c
build/tests/trace: $(wildcard bench/driver/trace/*.c) $(wildcard bench/driver/common/*.c)

build/tests/%: tests/unit/%.c $(HEADERS) | packages
	@mkdir -p $(@D)
	@$(CC) $(DRIVER_FLAGS) $(SANITIZE) $(TEST_FLAGS) $(filter %.c,$^) $(DRIVER_LIBS) -lcmocka -o $@

test: build/churnbench $(UNIT_TESTS) ## run the unit and end-to-end tests
	@set -e; for test in $(UNIT_TESTS); do XDG_CACHE_HOME="$$PWD/build/cache" $$test; done
	@MAKEFLAGS= bats --print-output-on-failure tests

C_SOURCES := $(wildcard impl/*.c impl/*/*.c bench/*/*.c bench/*/*/*.c examples/*.c examples/*/*.c tests/*/*.c \
	scripts/*/*.c)
CXX_SOURCES := $(wildcard impl/*/*.cc bench/*/*.cc examples/*.cc)
PYTHON_SOURCES := $(wildcard bench/*/*.py scripts/*.py scripts/*/*.py)
LINTED := $(patsubst %,build/lint/%.ok,$(C_SOURCES) $(CXX_SOURCES))
PYTHON_INCLUDE = $(shell /usr/bin/python3 -c 'import sysconfig; print(sysconfig.get_path("include"))')

build/lint/%.c.ok: LINT_FLAGS = $(DRIVER_FLAGS) -isystem $(PYTHON_INCLUDE)
build/lint/%.cc.ok: LINT_FLAGS = -std=c++17 $(WARNINGS) $(INCLUDES)
build/lint/%.ok: % $(HEADERS) .clang-tidy | packages
	@mkdir -p $(@D)
	@gcc $(LINT_FLAGS) -Werror -O2 -S $< -o /dev/null
	@clang $(LINT_FLAGS) -Werror -fsyntax-only $<
	@$(if $(filter impl/% bench/worker/%,$<),clang $(LINT_FLAGS) -Werror -fsyntax-only -DCORE_THREADS=1 -DPOLICY_POOL=0 $<)
	@clang-tidy --quiet $< -- $(LINT_FLAGS) 2>$@.log || { cat $@.log; exit 1; }
	@touch $@

lint: $(LINTED) $(DRIVER) ## check format, warnings and types
	@clang-format --dry-run --Werror $(C_SOURCES) $(CXX_SOURCES) $(HEADERS)
	scripts/check_layers.py
	shellcheck .ci/run $(wildcard bench/*/*.sh) scripts/*.sh scripts/*.bash tests/*.bats tests/*.bash tests/*/*.sh
	/usr/bin/python3 -m flake8 --max-line-length 100 bench scripts tests
	MYPYPATH=scripts /usr/bin/python3 -m mypy --strict --explicit-package-bases --cache-dir build/mypy $(PYTHON_SOURCES)
