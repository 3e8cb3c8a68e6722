# Flags that every target shares, most of them chosen to keep builds short.

add_compile_options(-Wall -Wextra -Wno-unused-parameter -Wno-missing-field-initializers
                    -ffunction-sections -fdata-sections)
# The kernel cache tells one build of the compiler from another by its ID.
add_link_options(-fuse-ld=lld LINKER:--gc-sections LINKER:--build-id)

if(CMAKE_CXX_COMPILER_ID STREQUAL Clang)
  # Without a timestamp in the precompiled header, ccache can reuse what was built with it.
  add_compile_options("SHELL:-Xclang -fno-pch-timestamp")
endif()

find_program(CCACHE ccache)
if(CCACHE AND NOT CMAKE_CXX_COMPILER_LAUNCHER)
  # With relative paths, build folders that lie side by side share their results.
  set(CMAKE_CXX_COMPILER_LAUNCHER ${CMAKE_COMMAND} -E env CCACHE_BASEDIR=${PROJECT_SOURCE_DIR}
      CCACHE_SLOPPINESS=pch_defines,time_macros,include_file_mtime,include_file_ctime ${CCACHE})
endif()
