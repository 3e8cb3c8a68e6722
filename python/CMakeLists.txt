# The Python package. Its extension holds the C++ API, the compiler and the command line.

find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module NumPy
             OPTIONAL_COMPONENTS Development.SABIModule)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir OUTPUT_VARIABLE nanobind_ROOT
                OUTPUT_STRIP_TRAILING_WHITESPACE)
find_package(nanobind CONFIG REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS bindings/*.cpp)
# nanobind takes the stable ABI from Python 3.12 on.
set(options STABLE_ABI NOMINSIZE NB_SUPPRESS_WARNINGS NB_DOMAIN tenuis)
if(TENUIS_SANITIZE)
  list(APPEND options NOSTRIP)
endif()
nanobind_add_module(tenuis_python ${options} ${sources})
tenuis_compile_in_batches(tenuis_python)
get_target_property(nanobind_library tenuis_python LINK_LIBRARIES)
list(FILTER nanobind_library INCLUDE REGEX ^nanobind)
tenuis_compile_in_batches(${nanobind_library})
set(package ${CMAKE_CURRENT_BINARY_DIR}/tenuis)
set_target_properties(tenuis_python PROPERTIES OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY ${package})
target_link_libraries(tenuis_python PRIVATE tenuis_api_objects Python::NumPy)

# LLVM's symbols stay hidden from numba's and PyTorch's. OpenMP is linked only so that threadpoolctl
# has a count to limit. It is GNU's, since LLVM's aborts the process if MKL then loads Intel's.
set(exports ${CMAKE_CURRENT_BINARY_DIR}/exports.map)
file(CONFIGURE OUTPUT ${exports} CONTENT "{ global: PyInit__core; local: *; };")
target_link_options(tenuis_python PRIVATE LINKER:--version-script=${exports}
                    LINKER:--no-as-needed,-l:libgomp.so.1)

# Every build compiles this, so that the linters see it.
add_library(tenuis_newer_glibc OBJECT manylinux/NewerGlibc.cpp)

if(NOT SKBUILD)
  file(MAKE_DIRECTORY ${package}/dask ${package}/scipy ${package}/torch)
  file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/tenuis tenuis/*.py*
       tenuis/dask/*.py tenuis/scipy/*.py tenuis/torch/*.py)
  foreach(source IN LISTS sources)
    file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/tenuis/${source} ${package}/${source} SYMBOLIC)
  endforeach()
  return()
endif()

set_target_properties(tenuis_python tenuis_runtime PROPERTIES INSTALL_RPATH $ORIGIN)
install(TARGETS tenuis_python tenuis_runtime DESTINATION tenuis)
if(NOT TENUIS_MANYLINUX)
  return()
endif()

target_link_libraries(tenuis_python PRIVATE tenuis_newer_glibc)
target_link_directories(tenuis_python PRIVATE ${TENUIS_MANYLINUX}/lib)
foreach(symbol __libc_single_threaded arc4random mallinfo2 pthread_cond_clockwait)
  target_link_options(tenuis_python PRIVATE LINKER:--wrap=${symbol})
endforeach()
install(TARGETS tenuis_cxx DESTINATION tenuis)
# auditwheel bundles only what is linked.
foreach(loaded HDF5 LZF)
  file(REAL_PATH ${${loaded}_LIBRARY} library)
  install(PROGRAMS ${library} DESTINATION tenuis RENAME ${${loaded}_SONAME})
endforeach()
install(CODE "execute_process(
  COMMAND ${Python_EXECUTABLE} ${PROJECT_SOURCE_DIR}/scripts/bundled_notices.py ${TENUIS_MANYLINUX}
          \${CMAKE_INSTALL_PREFIX}/tenuis ${SKBUILD_METADATA_DIR}/licenses/BUNDLED-NOTICES.txt
  COMMAND_ERROR_IS_FATAL ANY)")
