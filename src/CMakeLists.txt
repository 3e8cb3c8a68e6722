# One folder a layer; docs/architecture.md gives their order.

add_library(tenuis_headers INTERFACE)
target_include_directories(tenuis_headers INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
                           $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}>)
target_include_directories(tenuis_headers SYSTEM INTERFACE
                           $<BUILD_INTERFACE:${CMAKE_CURRENT_BINARY_DIR}>)

# These hold generated code or a large library, and would slow every edit to their batch.
set_source_files_properties(dialect/SparseOps.cpp dialect/Tenuis.cpp cli/Main.cpp
                            io/BinsparseHeader.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

# The layers that need no MLIR.
file(GLOB sources CONFIGURE_DEPENDS format/*.cpp runtime/*.cpp io/*.cpp abi/*.cpp syntax/*.cpp
     gradient/*.cpp invoke/*.cpp)
add_library(tenuis_runtime SHARED ${sources})
tenuis_compile_in_batches(tenuis_runtime)
add_library(tenuis_runtime_static STATIC $<TARGET_OBJECTS:tenuis_runtime>)
set_target_properties(tenuis_runtime_static PROPERTIES OUTPUT_NAME tenuis_runtime
                      LINKER_LANGUAGE CXX)
foreach(library tenuis_runtime tenuis_runtime_static)
  target_link_libraries(${library} PUBLIC tenuis_headers
                        PRIVATE ZLIB::ZLIB PkgConfig::ZIP Threads::Threads ${CMAKE_DL_LIBS} rt)
endforeach()
# Another thread may still be at work when the process exits.
target_compile_options(tenuis_runtime PRIVATE
                       $<$<CXX_COMPILER_ID:Clang>:-fc++-static-destructors=thread-local>)
# Where a CPU can fuse a product with a sum, doing so would round otherwise than elsewhere.
target_compile_options(tenuis_runtime PRIVATE -ffp-contract=off)
target_link_options(tenuis_runtime PRIVATE LINKER:-Bsymbolic-functions LINKER:--no-undefined)
set_source_files_properties(io/Hdf5File.cpp PROPERTIES COMPILE_OPTIONS "${HDF5_FLAGS};${LZF_FLAGS}")

if(NOT TENUIS_BUILD_COMPILER)
  return()
endif()
add_subdirectory(dialect)

# The compiler spends its time inside MLIR and LLVM, so our part is optimised lightly.
file(GLOB sources CONFIGURE_DEPENDS dialect/*.cpp notation/*.cpp algebra/*.cpp plan/*.cpp emit/*.cpp
     emit/levels/*.cpp lower/*.cpp engine/*.cpp cli/*.cpp)
add_library(tenuis_compiler STATIC ${sources})
tenuis_compile_in_batches(tenuis_compiler)
add_dependencies(tenuis_compiler tenuis_generated)
target_compile_options(tenuis_compiler PRIVATE $<$<CONFIG:Release>:-O1>)
target_compile_definitions(tenuis_compiler PUBLIC TENUIS_VERSION="${PROJECT_VERSION}")
target_precompile_headers(tenuis_compiler PRIVATE Precompiled.h)
target_link_libraries(tenuis_compiler PUBLIC tenuis_runtime tenuis_mlir)
# See engine/Exhaustion.cpp.
target_link_options(tenuis_compiler INTERFACE LINKER:--wrap=malloc,--wrap=calloc,--wrap=realloc)

# The C++ API. It exports what its header declares, and hides the compiler, MLIR and LLVM.
file(GLOB sources CONFIGURE_DEPENDS api/*.cpp)
add_library(tenuis_api_objects OBJECT ${sources})
tenuis_compile_in_batches(tenuis_api_objects)
set_target_properties(tenuis_api_objects PROPERTIES CXX_VISIBILITY_PRESET hidden
                      VISIBILITY_INLINES_HIDDEN ON)
target_link_libraries(tenuis_api_objects PUBLIC tenuis_compiler)
# See api/Exit.cpp.
target_link_options(tenuis_api_objects INTERFACE LINKER:--wrap=__cxa_atexit)
add_library(tenuis_api SHARED)
set_target_properties(tenuis_api PROPERTIES OUTPUT_NAME tenuis)
target_include_directories(tenuis_api INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
target_compile_features(tenuis_api PUBLIC cxx_std_20)
target_link_libraries(tenuis_api PRIVATE tenuis_api_objects)
target_link_options(tenuis_api PRIVATE LINKER:--exclude-libs,ALL LINKER:--no-undefined)
