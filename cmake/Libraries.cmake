# The libraries that the runtime uses. Those that are only headers are found by the compiler.

find_package(Threads REQUIRED)
find_package(ZLIB REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(ZIP REQUIRED IMPORTED_TARGET libzip)

# Finds a library that is not linked, but loaded by its name when a file needs it.
function(tenuis_find_loaded_library name module)
  pkg_check_modules(${name} REQUIRED ${module})
  list(TRANSFORM ${name}_INCLUDE_DIRS PREPEND -isystem OUTPUT_VARIABLE includes)
  list(GET ${name}_LINK_LIBRARIES 0 library)
  execute_process(COMMAND ${CMAKE_OBJDUMP} -p ${library} OUTPUT_VARIABLE headers
                  COMMAND_ERROR_IS_FATAL ANY)
  string(REGEX MATCH "SONAME +([^\n]+)" headers "${headers}")
  set(${name}_SONAME ${CMAKE_MATCH_1} PARENT_SCOPE)
  set(${name}_LIBRARY ${library} PARENT_SCOPE)
  set(${name}_FLAGS ${includes} -DTENUIS_${name}_LIBRARY="${CMAKE_MATCH_1}" PARENT_SCOPE)
endfunction()

tenuis_find_loaded_library(HDF5 hdf5>=1.10)
tenuis_find_loaded_library(LZF liblzf)
