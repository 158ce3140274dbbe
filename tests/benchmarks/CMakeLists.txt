# Built by tests/benchmarks/run. The library gets a plain -O2; mlpack gets its best flags.
set(PERCEPTRON_PEERS "" CACHE PATH "A prefix with mlpack and OpenBLAS")

set(PERCEPTRON_PEER_CPU native CACHE STRING "The CPU that mlpack is built for")

add_library(native OBJECT EXCLUDE_FROM_ALL limits.cpp mlpack.cpp)
target_compile_features(native PRIVATE cxx_std_20)
target_compile_options(native PRIVATE -O3 -march=${PERCEPTRON_PEER_CPU} -ffp-contract=fast)
target_compile_definitions(native PRIVATE NDEBUG ARMA_DONT_CHECK_CONFORMANCE ARMA_DONT_USE_WRAPPER)
target_include_directories(native SYSTEM PRIVATE ${PERCEPTRON_PEERS}/include)
target_link_libraries(native INTERFACE perceptron::perceptron ${PERCEPTRON_PEERS}/lib/libopenblas.so)

add_executable(textbook EXCLUDE_FROM_ALL textbook.cpp)
add_executable(wide EXCLUDE_FROM_ALL wide.cpp model_cases.cpp training_cases.cpp layer_cases.cpp file_cases.cpp)
target_link_libraries(textbook PRIVATE native)
target_link_libraries(wide PRIVATE native)
add_dependencies(wide classify)

foreach(name default_fit calls threads)
    add_executable(${name} EXCLUDE_FROM_ALL ${name}.cpp)
endforeach()
target_link_libraries(default_fit PRIVATE native)
target_link_libraries(calls PRIVATE perceptron::perceptron)
target_link_libraries(threads PRIVATE perceptron::perceptron Threads::Threads $<TARGET_NAME_IF_EXISTS:OpenMP::OpenMP_CXX>)
add_dependencies(calls classify)
add_dependencies(threads classify)
