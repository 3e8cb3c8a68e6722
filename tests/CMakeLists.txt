find_package(GTest REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS unit/*.cpp)
add_executable(tenuis-unit-tests ${sources})
target_link_libraries(tenuis-unit-tests PRIVATE tenuis_runtime GTest::gtest_main)
target_compile_options(tenuis-unit-tests PRIVATE -O0)
add_test(NAME unit COMMAND tenuis-unit-tests --gtest_brief=1)

add_library(tenuis_probe MODULE probe.cpp)
target_link_libraries(tenuis_probe PRIVATE tenuis_compiler)
target_link_options(tenuis_probe PRIVATE LINKER:--exclude-libs,ALL LINKER:--no-undefined)

# These see only what a user of the C++ API sees.
find_package(Eigen3 REQUIRED NO_MODULE)
file(GLOB sources CONFIGURE_DEPENDS api/*.cpp)
add_executable(tenuis-api-tests ${sources})
target_link_libraries(tenuis-api-tests PRIVATE tenuis_api Eigen3::Eigen GTest::gtest_main)
target_compile_options(tenuis-api-tests PRIVATE -O0)
add_test(NAME api COMMAND tenuis-api-tests --gtest_brief=1)
set_tests_properties(api PROPERTIES ENVIRONMENT TENUIS_CACHE_DIR=)

foreach(test faults tensors types)
  add_executable(tenuis-c-${test} c/${test}.c)
  set_target_properties(tenuis-c-${test} PROPERTIES C_STANDARD 11 C_STANDARD_REQUIRED ON
                        C_EXTENSIONS OFF)
  target_compile_options(tenuis-c-${test} PRIVATE -O0 -pedantic-errors)
  add_test(NAME c-${test} COMMAND tenuis-c-${test})
endforeach()
target_link_libraries(tenuis-c-faults PRIVATE tenuis_runtime)
target_link_libraries(tenuis-c-types PRIVATE tenuis_runtime)
target_link_libraries(tenuis-c-tensors PRIVATE tenuis_runtime_static)

find_program(LIT NAMES lit llvm-lit HINTS ${LLVM_TOOLS_BINARY_DIR} REQUIRED)
add_test(NAME lit COMMAND ${LIT} -sv ${CMAKE_CURRENT_SOURCE_DIR}/lit
         --param build=${PROJECT_BINARY_DIR} --param llvm=${LLVM_TOOLS_BINARY_DIR})
add_test(NAME lit-runtime-library COMMAND ${LIT} -sv ${CMAKE_CURRENT_SOURCE_DIR}/lit/programs
         --param build=${PROJECT_BINARY_DIR} --param llvm=${LLVM_TOOLS_BINARY_DIR}
         --param lowering=--enable-runtime-library)
