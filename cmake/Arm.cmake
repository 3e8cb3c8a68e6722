# The toolchain for 64-bit Arm, on an x86 Debian. clang compiles, since g++ 12 has no float16 or
# bfloat16 there; the C and C++ libraries are those of g++-aarch64-linux-gnu. The other libraries are
# in TENUIS_ARM_ROOT, which scripts/fetch-arm-libraries.sh fills.

set(CMAKE_SYSTEM_NAME Linux)
set(CMAKE_SYSTEM_PROCESSOR aarch64)
set(CMAKE_C_COMPILER_TARGET aarch64-linux-gnu)
set(CMAKE_CXX_COMPILER_TARGET aarch64-linux-gnu)

list(APPEND CMAKE_TRY_COMPILE_PLATFORM_VARIABLES TENUIS_ARM_ROOT)
set(CMAKE_FIND_ROOT_PATH ${TENUIS_ARM_ROOT})
set(CMAKE_FIND_ROOT_PATH_MODE_PROGRAM NEVER)
foreach(kind INCLUDE LIBRARY PACKAGE)
  set(CMAKE_FIND_ROOT_PATH_MODE_${kind} ONLY)
endforeach()
set(ENV{PKG_CONFIG_SYSROOT_DIR} ${TENUIS_ARM_ROOT})
set(ENV{PKG_CONFIG_LIBDIR} ${TENUIS_ARM_ROOT}/usr/lib/aarch64-linux-gnu/pkgconfig)
set(CMAKE_CROSSCOMPILING_EMULATOR qemu-aarch64 -L ${TENUIS_ARM_ROOT})
