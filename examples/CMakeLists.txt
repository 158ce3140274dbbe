foreach(name letters logic_gates)
    add_executable(${name} ${name}.cpp)
    target_link_libraries(${name} PRIVATE perceptron::perceptron)
endforeach()
