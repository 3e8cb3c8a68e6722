# The libraries that the runtime uses. Those that are only headers are found by the compiler.

find_package(Threads REQUIRED)
find_package(ZLIB REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(ZIP REQUIRED IMPORTED_TARGET libzip)

# Finds a library that is not linked, but loaded by its name when a file needs it.
function(tenuis_find_loaded_library name header folder)
  find_path(${name}_INCLUDE_DIR ${header} PATH_SUFFIXES ${folder} REQUIRED)
  find_library(${name}_LIBRARY NAMES ${ARGN} NAMES_PER_DIR REQUIRED)
  execute_process(COMMAND ${CMAKE_OBJDUMP} -p ${${name}_LIBRARY} OUTPUT_VARIABLE headers
                  COMMAND_ERROR_IS_FATAL ANY)
  string(REGEX MATCH "SONAME +([^\n]+)" headers "${headers}")
  set(${name}_SONAME ${CMAKE_MATCH_1} PARENT_SCOPE)
  set(${name}_FLAGS -isystem${${name}_INCLUDE_DIR} -DTENUIS_${name}_LIBRARY="${CMAKE_MATCH_1}"
      PARENT_SCOPE)
endfunction()

tenuis_find_loaded_library(HDF5 hdf5.h hdf5/serial hdf5_serial hdf5)
tenuis_find_loaded_library(LZF lzf.h liblzf lzf)
