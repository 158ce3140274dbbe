find_package(doctest QUIET)
if(NOT doctest_FOUND)
    message(STATUS "doctest was not found, so the tests are left out")
    return()
endif()
find_package(Threads REQUIRED)
find_package(OpenMP QUIET COMPONENTS CXX)
set(MPI_CXX_SKIP_MPICXX ON)
find_package(MPI QUIET COMPONENTS CXX)

set(PERCEPTRON_SHARED ${PROJECT_SOURCE_DIR}/../shared CACHE PATH "The folder with the public data/ and oracles/")
option(PERCEPTRON_OTHER_BUILDS "Also run the tests in other_builds.cmake" OFF)
get_target_property(eigen_include Eigen3::Eigen INTERFACE_INCLUDE_DIRECTORIES)

add_library(doctest_main OBJECT support/main.cpp)
target_link_libraries(doctest_main PUBLIC doctest::doctest)

# Eigen's own assertions stay on. The unit tests take far longer to build than to run.
add_library(test_settings INTERFACE)
target_link_libraries(test_settings INTERFACE perceptron::perceptron doctest::doctest)
target_compile_options(test_settings INTERFACE $<IF:$<STREQUAL:$<TARGET_PROPERTY:NAME>,unit_tests>,-Og,-O1> -UNDEBUG)
target_compile_definitions(test_settings INTERFACE PERCEPTRON_SHARED="${PERCEPTRON_SHARED}"
                                                   PERCEPTRON_TESTS="${CMAKE_CURRENT_SOURCE_DIR}")

# A program that links this shares one build of the training code.
add_library(instances STATIC support/instances.cpp)
target_link_libraries(instances PUBLIC test_settings Threads::Threads $<TARGET_NAME_IF_EXISTS:OpenMP::OpenMP_CXX>)
target_compile_options(instances INTERFACE "SHELL:-include ${CMAKE_CURRENT_SOURCE_DIR}/support/instances.hpp")

function(add_test_program name)
    add_executable(${name} ${ARGN})
    target_link_libraries(${name} PRIVATE instances)
endfunction()

function(add_skipped_test name reason)
    add_test(NAME ${name} COMMAND ${CMAKE_COMMAND} -E echo "skipped: ${reason}")
    set_tests_properties(${name} PROPERTIES SKIP_REGULAR_EXPRESSION skipped)
endfunction()

file(GLOB unit_sources CONFIGURE_DEPENDS */*_test.cpp)
list(FILTER unit_sources EXCLUDE REGEX "/(fast_math|allocation|ranks)_test.cpp$")
if(NOT PERCEPTRON_READS_FILES)
    list(FILTER unit_sources EXCLUDE REGEX "/((io|pinned|public)/[a-z0-9_]+|layer|table_layers|threads)_test.cpp$")
    add_skipped_test(files "this standard library cannot read them")
endif()
add_test_program(unit_tests ${unit_sources})
target_link_libraries(unit_tests PRIVATE doctest_main)
# Most of a test file's build goes to the same headers, so the files are built in two groups. Each has its own namespace.
set_target_properties(unit_tests PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
foreach(source ${unit_sources})
    set(group models)
    if(source MATCHES "/(io|pinned|public|workflows)/[a-z0-9_]+_test.cpp$")
        set(group files)
    endif()
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
endforeach()
add_test(NAME unit COMMAND unit_tests --test-suite-exclude=public)
if(NOT PERCEPTRON_READS_FILES)
    add_skipped_test(public_data "this standard library cannot read it")
elseif(EXISTS ${PERCEPTRON_SHARED}/data)
    add_test(NAME public_data COMMAND unit_tests --test-suite=public)
    # Tests run side by side, and threads that wait for a busy core are slower than none.
    set_tests_properties(public_data PROPERTIES ENVIRONMENT OMP_NUM_THREADS=1)
else()
    add_skipped_test(public_data "there is no ${PERCEPTRON_SHARED}/data")
endif()

if(PERCEPTRON_OTHER_BUILDS)
    include(other_builds.cmake)
else()
    add_skipped_test(other_builds "the manual, the larger examples, -ffast-math, no exceptions, MPI, export, misuse and installing need tests/run --all")
endif()

# What tests/run builds without --all: the programs of the tests that are not labelled "more".
add_custom_target(quick_tests DEPENDS unit_tests)

if(PERCEPTRON_EXAMPLES)
    add_subdirectory(examples)
endif()
if(PERCEPTRON_EXAMPLES AND PERCEPTRON_READS_FILES)
    add_subdirectory(benchmarks)
endif()
