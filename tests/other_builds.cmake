# The tests that build the library in some other way. Each takes a compilation of its own.

add_executable(fast_math_test core/fast_math_test.cpp)
target_link_libraries(fast_math_test PRIVATE perceptron::perceptron doctest_main)
target_compile_options(fast_math_test PRIVATE -O2 -ffast-math)
add_test(NAME fast_math COMMAND fast_math_test)

include(CheckCXXSymbolExists)
check_cxx_symbol_exists(__GLIBC__ cstdlib PERCEPTRON_HAS_GLIBC)
if(PERCEPTRON_HAS_GLIBC AND PERCEPTRON_READS_FILES)
    add_test_program(write_model embedded/write_model.cpp)
    add_custom_command(OUTPUT compiled_model.hpp COMMAND write_model compiled_model.hpp DEPENDS write_model)
    add_executable(allocation_test embedded/allocation_test.cpp compiled_model.hpp)
    target_link_libraries(allocation_test PRIVATE test_settings)
    target_include_directories(allocation_test PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
    target_compile_options(allocation_test PRIVATE -fno-exceptions -fno-rtti -fno-builtin)
    add_test(NAME allocation COMMAND allocation_test)
else()
    add_skipped_test(allocation "it counts requests through glibc, and reads a table")
endif()

if(MPI_CXX_FOUND)
    add_test_program(ranks_test mpi/ranks_test.cpp)
    target_link_libraries(ranks_test PRIVATE MPI::MPI_CXX)
    add_test(NAME mpi COMMAND ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} 3 $<TARGET_FILE:ranks_test>)
    set_tests_properties(mpi PROPERTIES TIMEOUT 120 RUN_SERIAL ON ENVIRONMENT
        "OMP_NUM_THREADS=1;OMPI_MCA_rmaps_base_oversubscribe=1;PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe;OMPI_ALLOW_RUN_AS_ROOT=1;OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1")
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

if(TARGET classify)
    add_test(NAME exported COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/embedded/exported $<TARGET_FILE:classify>
                                   ${PERCEPTRON_SHARED}/data ${eigen_include})
    set_tests_properties(exported PROPERTIES SKIP_RETURN_CODE 77 ENVIRONMENT CXX=${CMAKE_CXX_COMPILER})
endif()
