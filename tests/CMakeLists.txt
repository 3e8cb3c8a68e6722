find_package(GTest REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS unit/*.cpp)
add_executable(tenuis-unit-tests ${sources})
tenuis_compile_in_batches(tenuis-unit-tests)
target_link_libraries(tenuis-unit-tests PRIVATE tenuis_runtime GTest::gtest_main)
target_compile_options(tenuis-unit-tests PRIVATE -O0)
add_test(NAME unit COMMAND tenuis-unit-tests --gtest_brief=1)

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

add_executable(tenuis-kernel-runner arm/Runner.cpp)
target_link_libraries(tenuis-kernel-runner PRIVATE tenuis_runtime ${CMAKE_DL_LIBS})

if(NOT TENUIS_BUILD_COMPILER)
  return()
endif()

add_executable(tenuis-planner-tests planner/VerifyTest.cpp)
target_link_libraries(tenuis-planner-tests PRIVATE tenuis_compiler GTest::gtest_main)
target_compile_options(tenuis-planner-tests PRIVATE -O0)
add_test(NAME planner COMMAND tenuis-planner-tests --gtest_brief=1)

add_library(tenuis_probe MODULE probe.cpp)
target_link_libraries(tenuis_probe PRIVATE tenuis_compiler)
target_link_options(tenuis_probe PRIVATE LINKER:--exclude-libs,ALL LINKER:--no-undefined)

# These see only what a user of the C++ API sees.
find_package(Eigen3 REQUIRED NO_MODULE)
file(GLOB sources CONFIGURE_DEPENDS api/*.cpp)
add_executable(tenuis-api-tests ${sources})
tenuis_compile_in_batches(tenuis-api-tests)
target_link_libraries(tenuis-api-tests PRIVATE tenuis_api Eigen3::Eigen GTest::gtest_main)
target_compile_options(tenuis-api-tests PRIVATE -O0)
add_test(NAME api COMMAND tenuis-api-tests --gtest_brief=1)
set_tests_properties(api PROPERTIES ENVIRONMENT TENUIS_CACHE_DIR=)

if(NOT TENUIS_SANITIZE)
  add_executable(tenuis-allocation-tests faults/AllocationTest.cpp)
  target_link_libraries(tenuis-allocation-tests PRIVATE tenuis_api tenuis_runtime GTest::gtest_main)
  add_test(NAME allocation COMMAND tenuis-allocation-tests --gtest_brief=1)
  set_tests_properties(allocation PROPERTIES ENVIRONMENT TENUIS_CACHE_DIR=)
endif()

find_program(LIT NAMES lit llvm-lit HINTS ${LLVM_TOOLS_BINARY_DIR} REQUIRED)
set(lit ${LIT} -sv --param build=${PROJECT_BINARY_DIR} --param llvm=${LLVM_TOOLS_BINARY_DIR}
        --param sanitizer=${SANITIZER_RUNTIME})
add_test(NAME lit COMMAND ${lit} ${CMAKE_CURRENT_SOURCE_DIR}/lit)
add_test(NAME lit-runtime-library COMMAND ${lit} ${CMAKE_CURRENT_SOURCE_DIR}/lit/programs
         --param lowering=--enable-runtime-library)

if(TENUIS_BUILD_PYTHON)
  add_test(NAME python COMMAND ${Python_EXECUTABLE} -m pytest --numprocesses auto --dist worksteal
           WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  set(environment TENUIS_BUILD_DIR=${PROJECT_BINARY_DIR} PYTHONPATH=${PROJECT_BINARY_DIR}/python)
  if(TENUIS_SANITIZE)
    # The sanitizer must find the C++ library when it starts. Python itself frees little at exit.
    list(APPEND environment LD_PRELOAD=${SANITIZER_RUNTIME}:libstdc++.so.6
         LSAN_OPTIONS=detect_leaks=0)
  endif()
  set_tests_properties(python PROPERTIES ENVIRONMENT "${environment}" TIMEOUT 7200)
endif()

# The file tests without building the compiler again: the plain build, on this build's runtime.
if(TENUIS_BUILD_PYTHON AND TENUIS_SANITIZE MATCHES address)
  file(GLOB file_tests CONFIGURE_DEPENDS python/test_*_files.py python/test_fixtures.py)
  add_test(NAME files COMMAND ${Python_EXECUTABLE} -m pytest --numprocesses auto --dist worksteal
           ${file_tests} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  set(environment LD_PRELOAD=${SANITIZER_RUNTIME}:libtenuis_runtime.so LSAN_OPTIONS=detect_leaks=0
      LD_LIBRARY_PATH=${CMAKE_LIBRARY_OUTPUT_DIRECTORY})
  set_tests_properties(files PROPERTIES ENVIRONMENT "${environment}")
endif()

add_subdirectory(fuzz EXCLUDE_FROM_ALL)
