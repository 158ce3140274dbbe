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
get_target_property(eigen_include Eigen3::Eigen INTERFACE_INCLUDE_DIRECTORIES)

add_library(doctest_main OBJECT support/main.cpp)
target_link_libraries(doctest_main PUBLIC doctest::doctest)

# Eigen's own assertions stay on.
add_library(test_settings INTERFACE)
target_link_libraries(test_settings INTERFACE perceptron::perceptron doctest::doctest)
target_compile_options(test_settings INTERFACE -O1 -UNDEBUG)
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
add_test_program(unit_tests ${unit_sources})
target_link_libraries(unit_tests PRIVATE doctest_main)
add_test(NAME unit COMMAND unit_tests --test-suite-exclude=public)
if(EXISTS ${PERCEPTRON_SHARED}/data)
    add_test(NAME public_data COMMAND unit_tests --test-suite=public)
else()
    add_skipped_test(public_data "there is no ${PERCEPTRON_SHARED}/data")
endif()

add_executable(fast_math_test core/fast_math_test.cpp)
target_link_libraries(fast_math_test PRIVATE perceptron::perceptron doctest_main)
target_compile_options(fast_math_test PRIVATE -O2 -ffast-math)
add_test(NAME fast_math COMMAND fast_math_test)

include(CheckCXXSymbolExists)
check_cxx_symbol_exists(__GLIBC__ cstdlib PERCEPTRON_HAS_GLIBC)
if(PERCEPTRON_HAS_GLIBC)
    add_test_program(write_model embedded/write_model.cpp)
    add_custom_command(OUTPUT compiled_model.hpp COMMAND write_model compiled_model.hpp DEPENDS write_model)
    add_executable(allocation_test embedded/allocation_test.cpp compiled_model.hpp)
    target_link_libraries(allocation_test PRIVATE test_settings)
    target_include_directories(allocation_test PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
    target_compile_options(allocation_test PRIVATE -fno-exceptions -fno-rtti -fno-builtin)
    add_test(NAME allocation COMMAND allocation_test)
else()
    add_skipped_test(allocation "it counts requests through glibc")
endif()

if(MPI_CXX_FOUND)
    add_test_program(ranks_test mpi/ranks_test.cpp)
    target_link_libraries(ranks_test PRIVATE MPI::MPI_CXX)
    add_test(NAME mpi COMMAND ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} 3 $<TARGET_FILE:ranks_test>)
    set_tests_properties(mpi PROPERTIES TIMEOUT 120 RUN_SERIAL ON ENVIRONMENT
        "OMPI_MCA_rmaps_base_oversubscribe=1;PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe;OMPI_ALLOW_RUN_AS_ROOT=1;OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1")
else()
    add_skipped_test(mpi "MPI was not found")
endif()

add_executable(mixed_exceptions embedded/with_exceptions.cpp embedded/without_exceptions.cpp)
target_link_libraries(mixed_exceptions PRIVATE perceptron::perceptron)
target_compile_options(mixed_exceptions PRIVATE -O0)
set_source_files_properties(embedded/without_exceptions.cpp PROPERTIES COMPILE_OPTIONS -fno-exceptions)
add_test(NAME mixed_exceptions COMMAND mixed_exceptions)

add_test(NAME misuse COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/rejected/check ${CMAKE_CXX_COMPILER} -std=c++20
                             -I${PROJECT_SOURCE_DIR}/include -isystem ${eigen_include})
add_test(NAME consumer COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/consumer/check ways ${eigen_include})

if(PERCEPTRON_EXAMPLES)
    add_subdirectory(examples)
    add_subdirectory(benchmarks)
endif()
