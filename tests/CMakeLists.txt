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

find_program(LIT NAMES lit llvm-lit HINTS ${LLVM_TOOLS_BINARY_DIR} REQUIRED)
add_test(NAME lit COMMAND ${LIT} -sv ${CMAKE_CURRENT_SOURCE_DIR}/lit
         --param build=${PROJECT_BINARY_DIR} --param llvm=${LLVM_TOOLS_BINARY_DIR})
