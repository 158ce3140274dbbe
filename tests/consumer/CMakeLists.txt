# A user's project. WAY picks how it gets the library; WHERE is the checkout, for the ways that need one.
cmake_minimum_required(VERSION 3.21)
project(consumer LANGUAGES CXX)

if(WAY STREQUAL "package")
    find_package(perceptron 0.1 REQUIRED)
elseif(WAY STREQUAL "fetch")
    include(FetchContent)
    FetchContent_Declare(perceptron GIT_REPOSITORY ${WHERE} GIT_TAG main)
    FetchContent_MakeAvailable(perceptron)
else()
    add_subdirectory(${WHERE} perceptron)
endif()

if(TARGET letters OR TARGET unit_tests OR CMAKE_BUILD_TYPE)
    message(FATAL_ERROR "perceptron has added its own targets or settings to this project")
endif()

add_executable(consumer main.cpp)
target_link_libraries(consumer PRIVATE perceptron::perceptron)
