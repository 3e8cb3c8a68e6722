# The libraries that the runtime uses. Those that are only headers are found by the compiler.

find_package(Threads REQUIRED)
find_package(ZLIB REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(ZIP REQUIRED IMPORTED_TARGET libzip)

pkg_check_modules(HDF5 REQUIRED hdf5>=1.10)
list(TRANSFORM HDF5_INCLUDE_DIRS PREPEND -isystem OUTPUT_VARIABLE hdf5_includes)
list(GET HDF5_LINK_LIBRARIES 0 HDF5_LIBRARY)
execute_process(COMMAND ${CMAKE_OBJDUMP} -p ${HDF5_LIBRARY} OUTPUT_VARIABLE hdf5_headers
                COMMAND_ERROR_IS_FATAL ANY)
string(REGEX MATCH "SONAME +([^\n]+)" hdf5_headers "${hdf5_headers}")
set(HDF5_SONAME ${CMAKE_MATCH_1})
