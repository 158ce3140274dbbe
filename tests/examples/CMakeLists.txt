# The program must succeed, and its output match.
function(add_example_test name expected)
    add_test(NAME ${name} COMMAND ${CMAKE_COMMAND} -DPROGRAM=$<TARGET_FILE:${name}> -DEXPECTED=${expected}
                                  -P ${CMAKE_CURRENT_SOURCE_DIR}/expect.cmake)
endfunction()

# Where the tests are built, the examples that print no timing share their build of the training code.
foreach(name distributed intrusion_detection keystroke_login languages letters logic_gates spirals)
    if(TARGET ${name})
        target_link_libraries(${name} PRIVATE instances)
    endif()
endforeach()

add_example_test(logic_gates "10   0  0  -4  -1  -1 .   2   3  -4.*no linear boundary separates")
add_example_test(letters "new letters: 9[5-9]")
add_example_test(spirals "units: 100% right.*, (99|100).[0-9]% with")
add_test(NAME embedded COMMAND embedded)
if(EXISTS /usr/share/datasets/fashion-mnist)
    add_example_test(fashion_mnist "default +test accuracy: 84.[4-9].*units test accuracy: (87.[5-9]|88)")
else()
    add_skipped_test(fashion_mnist "dataset-fashion-mnist is not installed")
endif()

add_dependencies(quick_tests embedded letters logic_gates spirals)
set_tests_properties(fashion_mnist PROPERTIES LABELS more)

if(NOT PERCEPTRON_READS_FILES)
    return()
endif()
add_example_test(languages "^English.*Deutsch: Ich.*ais: Nous.*ol: No")
add_example_test(intrusion_detection "simulated.*accuracy: 9[0-9].* 1.0% +[01].[0-9]+% +[5-9][0-9]")
add_example_test(keystroke_login "simulated.*other users +0.[2-8].*never in training.*is refused")

set(pages README.md include/README.md examples/README.md)
list(TRANSFORM pages PREPEND ${PROJECT_SOURCE_DIR}/)
add_custom_command(OUTPUT manual.cpp DEPENDS ${pages} manual.awk
                   COMMAND awk -f ${CMAKE_CURRENT_SOURCE_DIR}/manual.awk ${pages} > manual.cpp)
add_test_program(manual manual.cpp)
file(WRITE ${CMAKE_CURRENT_BINARY_DIR}/flowers.csv "5,3,1,0.2,setosa\n5,4,2,0.1,setosa\n7,3,6,2,virginica\n6,3,5,2,virginica\n")
file(WRITE ${CMAKE_CURRENT_BINARY_DIR}/payments.csv "amount,place,kind\n")
foreach(row RANGE 100 220)
    file(APPEND ${CMAKE_CURRENT_BINARY_DIR}/payments.csv "${row},home,fine\n${row}.5,abroad,fine\n${row}0,abroad,fraud\n")
endforeach()
add_test(NAME manual_model COMMAND classify train flowers.csv --model iris.model)
set_tests_properties(manual_model PROPERTIES FIXTURES_SETUP iris_model)
add_example_test(manual "[)].*.1 -1.setosa.spam.*all ran")

add_test_program(pinned_manual ../pinned/manual.cpp)
add_example_test(pinned_manual "[)].*.1 -1.setosa.all ran")
set_source_files_properties(manual.cpp ../pinned/manual.cpp PROPERTIES COMPILE_OPTIONS -O0)
set_tests_properties(manual pinned_manual PROPERTIES FIXTURES_REQUIRED iris_model RESOURCE_LOCK manual_files)

add_test(NAME classify COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/classify.sh $<TARGET_FILE:classify>)
add_test(NAME classify_public_data COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/classify.sh $<TARGET_FILE:classify> ${PERCEPTRON_SHARED}/data)
set_tests_properties(classify_public_data PROPERTIES SKIP_RETURN_CODE 77 ENVIRONMENT OMP_NUM_THREADS=1)

add_dependencies(quick_tests classify)
set_tests_properties(intrusion_detection keystroke_login languages manual manual_model pinned_manual classify_public_data PROPERTIES LABELS more)
