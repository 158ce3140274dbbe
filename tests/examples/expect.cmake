# Runs PROGRAM, which must succeed and print something that matches EXPECTED.
execute_process(COMMAND ${PROGRAM} OUTPUT_VARIABLE output COMMAND_ERROR_IS_FATAL ANY)
if(NOT output MATCHES "${EXPECTED}")
    message(FATAL_ERROR "The output does not match '${EXPECTED}':\n${output}")
endif()
