# pip builds without the Makefile or a preset, so this does their part.

find_program(TENUIS_CLANG clang++-22)
execute_process(COMMAND id -u OUTPUT_VARIABLE user OUTPUT_STRIP_TRAILING_WHITESPACE)
# pip hides a build's prompts, so there is no asking for a password.
if(user STREQUAL 0)
  execute_process(COMMAND ${CMAKE_CURRENT_LIST_DIR}/../scripts/install-packages.sh
                  COMMAND_ERROR_IS_FATAL ANY)
  find_program(TENUIS_CLANG clang++-22)
endif()
if(TENUIS_CLANG)
  string(REPLACE clang++ clang CMAKE_C_COMPILER ${TENUIS_CLANG})
  set(CMAKE_CXX_COMPILER ${TENUIS_CLANG})
elseif(NOT DEFINED ENV{MLIR_DIR})
  message(FATAL_ERROR "Building Tenuis needs clang and MLIR 22. On Debian 12, run its "
                      "scripts/install-packages.sh first; elsewhere, set MLIR_DIR, CC and CXX.")
endif()
