# A front for CMake. The targets that need Debian packages install those that are missing.
#
#   make                 an optimized build/belay, and the libraries
#   make demo            compiles a program with statepoints, shows its map, and runs it under a moving collector
#   make test            every test, optimized and under the sanitizers; TESTS=test/gc runs fewer
#   make lint            clang-format, clang-tidy, flake8 and mypy
#   make self-host       builds belay with itself, and has the result write the same objects
#   make bench           real programs, against llc-22; BENCH='--only sqlite' passes options to bench/run.py
#   make bench-library   the JIT against LLVM's, and the stack walker against _Unwind_Backtrace
#   make install         under PREFIX
#   make package         a .deb and a tarball, in build/

JOBS ?= $(shell nproc)
PREFIX ?= /usr/local
TESTS ?= test
MAKEFLAGS += --no-print-directory

LLVM = llvm-22 llvm-22-tools clang-22 lld-22
CROSS = qemu-user g++-aarch64-linux-gnu g++-arm-linux-gnueabihf
OTHERS = llvm-22-dev binutils-gold mold musl-tools libc++-22-dev libc++abi-22-dev libunwind-22-dev
WINDOWS = g++-mingw-w64-x86-64-win32 wine wine64
HOSTS = aarch64-linux-gnu arm-linux-gnueabihf
MACOS_TOOLS = $(HOME)/.cache/belay-platforms/conda
C_FILES = $(shell find include src runtime examples test bench -name '*.[ch]' -not -path 'bench/programs/*')
FOREIGN_FILES = test/host/Inputs/replay.c test/tools/windows/% src/host/macos/% src/host/windows/% test/platform/Inputs/programs/%
PYTHON_TOOLS = $(shell find bench scripts -name '*.py')

.PHONY: all macos windows demo test lint self-host bench bench-library install package clean

all: build/CMakeCache.txt
	@cmake --build build -j$(JOBS)

build/CMakeCache.txt:
	@command -v cmake >/dev/null && command -v $(CC) >/dev/null || scripts/require cmake gcc libc6-dev
	cmake -S . -B build -DCMAKE_BUILD_TYPE=Release $(CMAKE_OPTIONS)

build-sanitize/CMakeCache.txt:
	cmake -S . -B build-sanitize -DCMAKE_BUILD_TYPE=Sanitize

build-threads/CMakeCache.txt:
	cmake -S . -B build-threads -DCMAKE_BUILD_TYPE=None -DCMAKE_C_FLAGS='-g1 -fsanitize=thread'

# belay for other hosts, unoptimized, to be tested under qemu.
build/%/CMakeCache.txt:
	cmake -S . -B $(@D) -DCMAKE_BUILD_TYPE=None -DCMAKE_SYSTEM_NAME=Linux -DCMAKE_C_COMPILER=$*-gcc

# Likewise for macOS, whose programs run in test/tools/macos. That has none of the fortified functions.
build/macos-%/CMakeCache.txt:
	CC="$(MACOS_TOOLS)/bin/zig cc -target $(subst arm64,aarch64,$*)-macos" cmake -S . -B $(@D) -DCMAKE_BUILD_TYPE=None \
	  -DCMAKE_SYSTEM_NAME=Darwin -DCMAKE_C_FLAGS='-O0 -g0 -fno-sanitize=undefined -D_FORTIFY_SOURCE=0' \
	  -DCMAKE_AR=/usr/bin/llvm-ar-22 -DCMAKE_RANLIB=/usr/bin/llvm-ranlib-22 \
	  -DCMAKE_INSTALL_NAME_TOOL=/usr/bin/llvm-install-name-tool-22

macos: build/macos-arm64/CMakeCache.txt build/macos-x86_64/CMakeCache.txt
	for host in $(^D); do cmake --build $$host -j$(JOBS) || exit; done

# And for Windows, under Wine.
build/windows/CMakeCache.txt:
	cmake -S . -B $(@D) -DCMAKE_BUILD_TYPE=None -DCMAKE_SYSTEM_NAME=Windows -DCMAKE_C_COMPILER=x86_64-w64-mingw32-gcc \
	  -DCMAKE_EXE_LINKER_FLAGS=-static

windows: build/windows/CMakeCache.txt
	cmake --build $(<D) -j$(JOBS)

demo: all
	@mkdir -p build/demo
	build/belay -O2 -filetype=obj -relocation-model=pic examples/demo/list.ll -o build/demo/list.o
	build/belay --dump-maps build/demo/list.o
	$(CC) -O2 -Iinclude build/demo/list.o examples/demo/collector.c build/libbelay_runtime.a -o build/demo/list
	build/demo/list

test: all
	@scripts/require $(LLVM) $(CROSS) $(OTHERS) csmith g++ gdb gdb-multiarch git libcmocka-dev libcsmith-dev pkg-config \
	  python3 $(WINDOWS)
	@if scripts/require-macos; then $(MAKE) macos; fi
	@if command -v x86_64-w64-mingw32-gcc >/dev/null; then $(MAKE) windows; fi
	@$(MAKE) -s build-sanitize/CMakeCache.txt build-threads/CMakeCache.txt $(HOSTS:%=build/%/CMakeCache.txt)
	cmake --build build -j$(JOBS) --target test_programs
	cmake --build build-sanitize -j$(JOBS) --target test_programs
	cmake --build build-threads -j$(JOBS) --target belay builder_test type_test jit_test tiers_test piton
	for host in $(HOSTS); do cmake --build build/$$host -j$(JOBS) --target belay || exit; done
	@python3 test/tools/suite.py -j$(JOBS) $(TESTS)

lint: build/CMakeCache.txt
	@scripts/require clang-format clang-tidy flake8 mypy llvm-22-dev g++-aarch64-linux-gnu
	@echo clang-format; clang-format --dry-run --Werror $(C_FILES)
	python3 scripts/check_includes.py
	flake8
	for file in $(PYTHON_TOOLS); do mypy $$file || exit; done
	@python3 test/dag/legalize/Inputs/exact.py plain build/lint
	@echo clang-tidy; echo $(filter-out $(FOREIGN_FILES),$(filter %.c,$(C_FILES))) | xargs -P$(JOBS) -n8 \
	  clang-tidy -p build --quiet --extra-arg=-I$(CURDIR)/build/lint --extra-arg=-isystem/usr/lib/llvm-22/include \
	  --extra-arg=-I$(CURDIR)/include --extra-arg=-I$(CURDIR)/test/gc/Inputs/suite/runtime \
	  --extra-arg=-Wno-error --extra-arg=-Wno-ignored-optimization-argument --extra-arg=-fno-caret-diagnostics
	@if scripts/require-macos; then clang-tidy --quiet src/host/macos/*.c runtime/*.c -- -D_GNU_SOURCE -Iinclude -Isrc \
	  -fno-caret-diagnostics -target arm64-apple-macos13 -isystem $(MACOS_TOOLS)/lib/zig/libc/include/any-macos-any; fi
	@if command -v x86_64-w64-mingw32-gcc >/dev/null; then clang-tidy --quiet src/host/windows/*.c runtime/*windows*.c -- \
	  -D_GNU_SOURCE -Iinclude -Isrc -fno-caret-diagnostics -target x86_64-w64-windows-gnu; fi

self-host: all
	@scripts/require clang-22
	JOBS=$(JOBS) test/self-host/run

bench: all
	@scripts/require $(LLVM) g++ python3
	@command -v npm >/dev/null || scripts/require npm
	@command -v rustc >/dev/null || scripts/require rustc
	python3 bench/run.py --compiler 'build/belay -j1' --bench $(BENCH)

bench-library: all
	@scripts/require $(LLVM) llvm-22-dev g++ python3
	$(CC) -O2 -I/usr/lib/llvm-22/include bench/library/build.c -lLLVM-22 -o build/build-module
	build/build-module && LD_LIBRARY_PATH=build/llvm/lib build/build-module
	python3 bench/jit/run.py
	python3 bench/walk/run.py --compiler build/belay

install: all
	cmake --install build --prefix $(PREFIX)

package: all
	@scripts/require dpkg-dev file
	cd build && cpack

clean:
	rm -rf build build-sanitize build-threads build-self
