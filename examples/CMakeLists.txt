function(add_example name source)
    add_executable(${name} ${source})
    target_link_libraries(${name} PRIVATE perceptron::perceptron ${ARGN})
endfunction()

foreach(name embedded fashion_mnist intrusion_detection keystroke_login languages letters logic_gates spirals)
    add_example(${name} ${name}.cpp)
endforeach()
target_compile_options(embedded PRIVATE $<$<CXX_COMPILER_ID:GNU,Clang>:-fno-exceptions -fno-rtti>)

find_package(OpenMP QUIET COMPONENTS CXX)
add_example(classify classify/main.cpp $<TARGET_NAME_IF_EXISTS:OpenMP::OpenMP_CXX>)

set(MPI_CXX_SKIP_MPICXX ON)
find_package(MPI QUIET COMPONENTS CXX)
if(MPI_CXX_FOUND)
    add_example(distributed distributed.cpp MPI::MPI_CXX)
endif()
