# The linters and the other platforms. Run from the top of the project, after tests/run.

FLAGS = -std=c++20 -I include -Wall -Wextra -Wpedantic -Wconversion -Wshadow -Werror
TESTING = -DPERCEPTRON_SHARED='"../shared"' -DPERCEPTRON_TESTS='"tests"' -idirafter $(OUT)/include
EIGEN3 = -isystem /usr/include/eigen3
EIGEN5 = -isystem $(BUILD)/eigen5/include/eigen3

# Most of a test file's build goes to the library, so the unit tests are built and linted in a few groups.
core = models/textbook_test kernels/paths_test
inputs = core/inputs_test core/outputs_test
layered = workflows/layer_test workflows/table_layers_test workflows/threads_test
training = $(filter-out $(layered),$(patsubst tests/%.cpp,%,$(wildcard tests/training/*_test.cpp tests/workflows/*_test.cpp)))
files = $(patsubst tests/%.cpp,%,$(wildcard tests/io/*_test.cpp)) pinned/version1_test $(layered)
models = $(training) $(core) $(inputs)
GROUPS = files models
group = $(patsubst %,-include tests/%.cpp,$(wordlist 2,99,$($(1)))) tests/$(firstword $($(1))).cpp
windows = io/model_file_test io/formats_test io/table_test pinned/version1_test
main = support/main

# Each is made from start to end by itself, the longest first; otherwise all their tests would run last.
PLATFORMS = sanitizers wine libcxx_eigen5 old_libcxx_build headers gcc_eigen5 aarch64 cortex_m4
platforms: $(PLATFORMS:%=whole/%)
whole/%:
	$(MAKE) -f .ci/checks.mk $*

# A cross compiler must find doctest without finding the host's C library beside it.
$(OUT)/include:
	mkdir -p $@ && ln -sf /usr/include/doctest $@

# Without optimisation these take minutes. tests/run has run them.
SLOW = units that keep improving*,units on kindred inputs*

# platform NAME, COMPILER, GROUPS, LAUNCHER, MORE FLAGS, ENDING OF A PROGRAM
define platform
$(OUT)/$(1)/%.o: $(shell git ls-files '*.hpp' '*_test.cpp') | $(OUT)/include
	mkdir -p $$(@D) && $(2) $$(FLAGS) $$(TESTING) $(5) -c $$(call group,$$*) -o $$@
$(1): $(patsubst %,$(OUT)/$(1)/%.o,$(3) main)
	$(2) $$^ -pthread -o $(OUT)/$(1)/tests && $(4) $(OUT)/$(1)/tests$(6) --minimal --test-case-exclude="$$(SLOW)" && echo "$(1): passed"
endef
# Debian pairs libc++ 22 with an older shared library, hence -static. doctest itself trips -Wc2y-extensions.
SANITIZE = -fsanitize=address,undefined -fno-sanitize-recover=all
$(eval $(call platform,sanitizers,clang++-14 -O0 $(SANITIZE) $(EIGEN3),$(GROUPS)))
$(eval $(call platform,libcxx_eigen5,clang++-22 -O0 -stdlib=libc++ -static $(EIGEN5),files,,-Wno-c2y-extensions))
OLD_LIBCXX = -stdlib=libc++ -nostdinc++ -isystem $(BUILD)/libcxx14/include/c++/v1 -L $(BUILD)/libcxx14/lib -static -Wno-unused-command-line-argument
$(eval $(call platform,old_libcxx,clang++-14 -O0 $(OLD_LIBCXX) $(EIGEN3),core))
$(eval $(call platform,gcc_eigen5,g++ -O0 $(EIGEN5),inputs))
$(eval $(call platform,aarch64,aarch64-linux-gnu-g++ -O1 -static $(EIGEN3),core,qemu-aarch64))
# Without any optimisation, its objects have more sections than Windows allows.
MINGW = x86_64-w64-mingw32-g++-posix -Og -static $(EIGEN3)
WINE = WINEPREFIX=$(OUT)/wine WINEDEBUG=-all LC_ALL=C.UTF-8 wine
$(eval $(call platform,mingw,$(MINGW),windows,$(WINE),,.exe))

wine: mingw
	$(MINGW) $(FLAGS) examples/classify/main.cpp -o $(OUT)/classify.exe
	tests/examples/windows.sh env $(WINE) $(OUT)/classify.exe && echo "wine: passed"

# The build must leave out what that library cannot compile, and say so.
old_libcxx_build: old_libcxx
	CXX=clang++-14 CXXFLAGS="$(OLD_LIBCXX) -pthread" cmake --fresh -S . -B $(OUT)/old_libcxx/build 2>&1 | grep "are left out"
	! grep -E 'classify|/io/|languages' $(OUT)/old_libcxx/build/compile_commands.json

cortex_m4: | $(OUT)/include
	arm-none-eabi-g++ -Os -mcpu=cortex-m4 -mthumb -fno-exceptions -fno-rtti -DNDEBUG -ffunction-sections \
	    -fdata-sections -Wl,--gc-sections --specs=nano.specs --specs=nosys.specs $(FLAGS) $(EIGEN3) \
	    examples/embedded.cpp -o $(OUT)/embedded.elf
	arm-none-eabi-size $(OUT)/embedded.elf
	tests/embedded/exported $(BUILD)/examples/classify ../shared/data /usr/include/eigen3 cortex

headers:
	tests/consumer/check headers /usr/include/eigen3 && echo "headers: passed"

# Programs are linted in two groups, each with its main under another name.
programs = $(filter-out examples/distributed.cpp,$(wildcard examples/*.cpp)) tests/fuzz/readers.cpp tests/pinned/manual.cpp
# mlpack.cpp needs the benchmarks' peers.
benchmarks = $(filter-out %/mlpack.cpp,$(wildcard tests/benchmarks/*.cpp))
$(OUT)/%.cpp: .ci/checks.mk | $(OUT)/include
	echo '#pragma clang diagnostic ignored "-Wreturn-type"' >$@
	for file in $($*); do \
	    printf '#undef main\n#define main main_of_%s\n#include "%s"\n' $$(basename $$file .cpp) $(CURDIR)/$$file; done >>$@
tidy/programs: $(OUT)/programs.cpp
tidy/benchmarks: $(OUT)/benchmarks.cpp
programs_source = $(OUT)/programs.cpp
benchmarks_source = $(OUT)/benchmarks.cpp

GROUPED = $(foreach name,$(GROUPS),$($(name):%=tests/%.cpp)) $(programs)
TIDY = $(GROUPS) programs benchmarks $(filter-out tests/benchmarks/% $(GROUPED),$(shell git ls-files '*.cpp'))
sources = $(if $(filter %.cpp,$(1)),$(1),$(or $($(1)_source),$(call group,$(1))))
tidy: $(TIDY:%=tidy/%)
tidy/%: | $(OUT)/include
	clang-tidy-14 --quiet --config-file=.clang-tidy $(lastword $(call sources,$*)) -- $(filter-out $(lastword $(call sources,$*)),$(call sources,$*)) \
	    $(FLAGS) $(TESTING) $(EIGEN3) -isystem $(BUILD)/tests -DOMPI_SKIP_MPICXX \
	    $(addprefix -isystem ,$(shell mpicxx --showme:incdirs)) >$(OUT)/$(subst /,_,$*).log 2>&1 \
	    || { cat $(OUT)/$(subst /,_,$*).log; false; }
