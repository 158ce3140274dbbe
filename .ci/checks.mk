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
GROUPS = training files core inputs
group = $(patsubst %,-include tests/%.cpp,$(wordlist 2,99,$($(1)))) tests/$(firstword $($(1))).cpp
main = support/main

# Each is made from start to end by itself, the longest first; otherwise all their tests would run last.
PLATFORMS = sanitizers libcxx_eigen5 mingw headers gcc_eigen5 aarch64 cortex_m4
platforms: $(PLATFORMS:%=whole/%)
whole/%:
	$(MAKE) -f .ci/checks.mk $*

# A cross compiler must find doctest without finding the host's C library beside it.
$(OUT)/include:
	mkdir -p $@ && ln -sf /usr/include/doctest $@

# platform NAME, COMPILER, GROUPS, LAUNCHER, MORE FLAGS
define platform
$(OUT)/$(1)/%.o: $(shell git ls-files '*.hpp' '*_test.cpp') | $(OUT)/include
	mkdir -p $$(@D) && $(2) $$(FLAGS) $$(TESTING) $(5) -c $$(call group,$$*) -o $$@
$(1): $(patsubst %,$(OUT)/$(1)/%.o,$(3) main)
	$(2) $$^ -pthread -o $(OUT)/$(1)/tests && $(4) $(OUT)/$(1)/tests --minimal && echo "$(1): passed"
endef
# Debian pairs libc++ 22 with an older shared library, hence -static. doctest itself trips -Wc2y-extensions.
SANITIZE = -fsanitize=address,undefined -fno-sanitize-recover=all
$(eval $(call platform,sanitizers,clang++-14 -O0 $(SANITIZE) $(EIGEN3),$(GROUPS)))
$(eval $(call platform,libcxx_eigen5,clang++-22 -O0 -stdlib=libc++ -static $(EIGEN5),$(GROUPS),,-Wno-c2y-extensions))
$(eval $(call platform,gcc_eigen5,g++ -O1 $(EIGEN5),inputs))
$(eval $(call platform,aarch64,aarch64-linux-gnu-g++ -O1 -static $(EIGEN3),core,qemu-aarch64))

mingw: | $(OUT)/include
	x86_64-w64-mingw32-g++-posix -O1 $(FLAGS) $(EIGEN3) examples/classify/main.cpp -o $(OUT)/classify.exe
	echo "mingw: compiled"

cortex_m4: | $(OUT)/include
	arm-none-eabi-g++ -Os -mcpu=cortex-m4 -mthumb -fno-exceptions -fno-rtti -DNDEBUG -ffunction-sections \
	    -fdata-sections -Wl,--gc-sections --specs=nano.specs --specs=nosys.specs $(FLAGS) $(EIGEN3) \
	    examples/embedded.cpp -o $(OUT)/embedded.elf
	arm-none-eabi-size $(OUT)/embedded.elf
	tests/embedded/exported $(BUILD)/examples/classify ../shared/data /usr/include/eigen3 cortex

headers:
	tests/consumer/check headers /usr/include/eigen3 && echo "headers: passed"

# The programs that use a Classifier are linted as one, each with its main under another name.
PROGRAMS = examples/intrusion_detection.cpp examples/keystroke_login.cpp examples/languages.cpp \
    tests/benchmarks/calls.cpp tests/fuzz/readers.cpp tests/pinned/manual.cpp
$(OUT)/programs.cpp: .ci/checks.mk | $(OUT)/include
	echo '#pragma clang diagnostic ignored "-Wreturn-type"' >$@
	for file in $(PROGRAMS); do \
	    printf '#undef main\n#define main main_of_%s\n#include "%s"\n' $$(basename $$file .cpp) $(CURDIR)/$$file; done >>$@
tidy/programs: $(OUT)/programs.cpp
programs_source = $(OUT)/programs.cpp

# mlpack.cpp needs the benchmarks' peers.
GROUPED = $(foreach name,$(GROUPS),$($(name):%=tests/%.cpp))
TIDY = $(GROUPS) programs $(filter-out tests/benchmarks/mlpack.cpp $(GROUPED) $(PROGRAMS),$(shell git ls-files '*.cpp'))
sources = $(if $(filter %.cpp,$(1)),$(1),$(or $($(1)_source),$(call group,$(1))))
tidy: $(TIDY:%=tidy/%)
tidy/%: | $(OUT)/include
	clang-tidy-14 --quiet --config-file=.clang-tidy $(lastword $(call sources,$*)) -- $(filter-out $(lastword $(call sources,$*)),$(call sources,$*)) \
	    $(FLAGS) $(TESTING) $(EIGEN3) -isystem $(BUILD)/tests -DOMPI_SKIP_MPICXX \
	    $(addprefix -isystem ,$(shell mpicxx --showme:incdirs)) >$(OUT)/$(subst /,_,$*).log 2>&1 \
	    || { cat $(OUT)/$(subst /,_,$*).log; false; }
