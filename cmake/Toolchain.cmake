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

set(TENUIS_BATCH_SIZE 8 CACHE STRING "How many files of a folder are compiled as one")

# Headers take longer to compile than most of our files, so a few files of a folder share them.
function(tenuis_compile_in_batches target)
  if(TENUIS_BATCH_SIZE LESS 2)
    return()
  endif()
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
  get_target_property(sources ${target} SOURCES)
  foreach(source IN LISTS sources)
    cmake_path(GET source PARENT_PATH folder)
    cmake_path(GET folder FILENAME folder)
    list(LENGTH earlier_in_${folder} place)
    list(APPEND earlier_in_${folder} ${source})
    math(EXPR batch "${place} / ${TENUIS_BATCH_SIZE}")
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${folder}_${batch})
  endforeach()
endfunction()
