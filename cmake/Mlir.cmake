# Finds MLIR 22 and defines `tenuis_mlir`, which links it and LLVM statically.

if(NOT MLIR_DIR)
  find_program(LLVM_CONFIG NAMES llvm-config-22 llvm-config)
  if(LLVM_CONFIG)
    execute_process(COMMAND ${LLVM_CONFIG} --libdir OUTPUT_VARIABLE llvm_libdir
                    OUTPUT_STRIP_TRAILING_WHITESPACE)
  endif()
endif()
find_package(MLIR REQUIRED CONFIG HINTS ${llvm_libdir}/cmake/mlir)
if(NOT LLVM_VERSION_MAJOR EQUAL 22)
  message(FATAL_ERROR "Tenuis needs MLIR 22, but MLIR_DIR holds ${LLVM_PACKAGE_VERSION}")
endif()
find_library(ZSTD_LIBRARY zstd REQUIRED)

# The archives are named by path because their CMake targets pull in the shared LLVM. The linker
# takes only the members that we use. MLIR's sparse code and runner libraries are left out, so that
# a use of them cannot link.
file(GLOB archives ${LLVM_LIBRARY_DIR}/libMLIR*.a ${LLVM_LIBRARY_DIR}/libLLVM*.a)
list(FILTER archives EXCLUDE REGEX "SparseTensor|CAPI|Test|Fuzz|Exegesis|LLVMTableGen|TblgenLib")

add_library(tenuis_mlir INTERFACE)
target_include_directories(tenuis_mlir SYSTEM INTERFACE ${LLVM_INCLUDE_DIRS} ${MLIR_INCLUDE_DIRS})
target_link_libraries(tenuis_mlir INTERFACE ${archives} ZLIB::ZLIB ${ZSTD_LIBRARY} Threads::Threads
                      ${CMAKE_DL_LIBS})

# tenuis_tablegen(<outputs variable> <file.td> <generated file> <mlir-tblgen arguments>...)
function(tenuis_tablegen outputs source generated)
  set(output ${CMAKE_CURRENT_BINARY_DIR}/${generated})
  list(TRANSFORM MLIR_INCLUDE_DIRS PREPEND -I OUTPUT_VARIABLE includes)
  add_custom_command(
    OUTPUT ${output}
    COMMAND ${LLVM_TOOLS_BINARY_DIR}/mlir-tblgen ${ARGN} ${includes} -I${PROJECT_SOURCE_DIR}/src
            ${CMAKE_CURRENT_SOURCE_DIR}/${source} --write-if-changed -o ${output} -d ${output}.d
    DEPENDS ${source}
    DEPFILE ${output}.d)
  set(${outputs} ${${outputs}} ${output} PARENT_SCOPE)
endfunction()
