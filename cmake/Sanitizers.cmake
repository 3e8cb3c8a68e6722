# TENUIS_SANITIZE takes what clang's -fsanitize does. The runtime is a shared library, so that Python
# can load it first.

set(TENUIS_SANITIZE "" CACHE STRING "The sanitizers to build with")
if(NOT TENUIS_SANITIZE)
  return()
endif()

add_compile_options(-fsanitize=${TENUIS_SANITIZE} -fno-sanitize-recover=all -gline-tables-only
                    -fno-omit-frame-pointer -D_GLIBCXX_ASSERTIONS)
if(TENUIS_SANITIZE MATCHES address)
  set(sanitizer asan)
  # The fuzzers share this build.
  add_compile_options(-fsanitize=fuzzer-no-link)
else()
  set(sanitizer tsan)
endif()
execute_process(
  COMMAND ${CMAKE_CXX_COMPILER} -print-file-name=libclang_rt.${sanitizer}-${CMAKE_SYSTEM_PROCESSOR}.so
  OUTPUT_VARIABLE SANITIZER_RUNTIME OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
cmake_path(GET SANITIZER_RUNTIME PARENT_PATH folder)
add_link_options(-fsanitize=${TENUIS_SANITIZE} -shared-libsan LINKER:-rpath,${folder})
