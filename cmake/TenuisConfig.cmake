# Tenuis::Tenuis          the C++ API, with the compiler inside
# Tenuis::Runtime         the C interface, and all that a kernel compiled ahead of time needs
# Tenuis::RuntimeStatic   the same as an archive; ask for it with COMPONENTS RuntimeStatic
# Tenuis::Compiler        the `tenuis` command

include(${CMAKE_CURRENT_LIST_DIR}/TenuisTargets.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/TenuisAddKernel.cmake)

if(RuntimeStatic IN_LIST Tenuis_FIND_COMPONENTS)
  include(CMakeFindDependencyMacro)
  find_dependency(Threads)
  find_dependency(ZLIB)
  find_dependency(PkgConfig)
  pkg_check_modules(ZIP REQUIRED IMPORTED_TARGET libzip)
  include(${CMAKE_CURRENT_LIST_DIR}/TenuisStaticTargets.cmake)
endif()

foreach(tenuis_component IN LISTS Tenuis_FIND_COMPONENTS)
  if(Tenuis_FIND_REQUIRED_${tenuis_component} AND NOT TARGET Tenuis::${tenuis_component})
    set(Tenuis_FOUND FALSE)
    set(Tenuis_NOT_FOUND_MESSAGE "Tenuis has no component ${tenuis_component}")
  endif()
endforeach()
