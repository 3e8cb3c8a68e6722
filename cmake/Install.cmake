# The installed tree. Every path in it is relative, so it can be moved.

include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/Tenuis)
file(RELATIVE_PATH bin_to_lib ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
file(RELATIVE_PATH lib_to_include ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})

# A project that adds Tenuis as a subdirectory sees the same names as one that finds the package.
set_target_properties(tenuis_runtime PROPERTIES EXPORT_NAME Runtime)
set_target_properties(tenuis_runtime_static PROPERTIES EXPORT_NAME RuntimeStatic)
set_target_properties(tenuis_headers PROPERTIES EXPORT_NAME Headers)
add_library(Tenuis::Runtime ALIAS tenuis_runtime)
add_library(Tenuis::RuntimeStatic ALIAS tenuis_runtime_static)
set(targets tenuis_runtime tenuis_headers)
set(packages tenuis-runtime)

if(TENUIS_BUILD_COMPILER)
  set_target_properties(tenuis tenuis-opt PROPERTIES INSTALL_RPATH $ORIGIN/${bin_to_lib})
  set_target_properties(tenuis PROPERTIES EXPORT_NAME Compiler)
  set_target_properties(tenuis_api PROPERTIES EXPORT_NAME Tenuis INSTALL_RPATH $ORIGIN)
  add_executable(Tenuis::Compiler ALIAS tenuis)
  add_library(Tenuis::Tenuis ALIAS tenuis_api)
  include(cmake/TenuisAddKernel.cmake)
  install(TARGETS tenuis-opt)
  list(APPEND targets tenuis tenuis_api)
  list(APPEND packages tenuis)
endif()

install(TARGETS ${targets} EXPORT TenuisTargets INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(TARGETS tenuis_runtime_static EXPORT TenuisStaticTargets)
install(FILES LICENSE NOTICES.txt DESTINATION ${CMAKE_INSTALL_DATAROOTDIR}/doc/tenuis)
install(DIRECTORY include/tenuis TYPE INCLUDE)
install(EXPORT TenuisTargets NAMESPACE Tenuis:: DESTINATION ${package_dir})
install(EXPORT TenuisStaticTargets NAMESPACE Tenuis:: DESTINATION ${package_dir})

write_basic_package_version_file(TenuisConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(FILES cmake/TenuisConfig.cmake cmake/TenuisAddKernel.cmake
              ${PROJECT_BINARY_DIR}/TenuisConfigVersion.cmake DESTINATION ${package_dir})

foreach(package IN LISTS packages)
  configure_file(cmake/${package}.pc.in ${package}.pc @ONLY)
  install(FILES ${PROJECT_BINARY_DIR}/${package}.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endforeach()
