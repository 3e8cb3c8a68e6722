# The toolchain of `make wheel`: the usual clang and MLIR, on the glibc 2.28 and the libraries of
# the conda environment that TENUIS_MANYLINUX names.

list(APPEND CMAKE_TRY_COMPILE_PLATFORM_VARIABLES TENUIS_MANYLINUX)
set(CMAKE_SYSROOT_COMPILE ${TENUIS_MANYLINUX}/x86_64-conda-linux-gnu/sysroot)
set(CMAKE_SYSROOT_LINK ${CMAKE_SYSROOT_COMPILE})
list(PREPEND CMAKE_PREFIX_PATH ${TENUIS_MANYLINUX})

# Of this machine's headers, only those of the libraries that are nothing but headers are seen.
set(headers ${CMAKE_BINARY_DIR}/header-libraries)
file(MAKE_DIRECTORY ${headers})
foreach(library CLI fast_float nlohmann stb)
  file(CREATE_LINK /usr/include/${library} ${headers}/${library} SYMBOLIC)
endforeach()

file(GLOB TENUIS_GCC_DIR ${TENUIS_MANYLINUX}/lib/gcc/*/*)
set(CMAKE_C_FLAGS_INIT "--gcc-install-dir=${TENUIS_GCC_DIR}")
set(CMAKE_CXX_FLAGS_INIT "${CMAKE_C_FLAGS_INIT} -isystem ${headers}")
foreach(kind EXE SHARED MODULE)
  set(CMAKE_${kind}_LINKER_FLAGS_INIT "-fuse-ld=lld")
endforeach()
