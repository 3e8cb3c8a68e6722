# tenuis_add_kernel(<name> <expression or .mlir file> [FORMATS NAME=FORMAT...] [FILLS NAME=VALUE...]
#                   [SIZES INDEX=N...] [DTYPE <type>] [CPU <cpu>] [NO_DISTRIBUTE] [STATIC_RUNTIME])
#
# Compiles a kernel ahead of time into the library target <name>. What links to it can include
# <name>.h and call <name>.
function(tenuis_add_kernel name source)
  cmake_parse_arguments(PARSE_ARGV 2 kernel "NO_DISTRIBUTE;STATIC_RUNTIME" "DTYPE;CPU"
                        "FORMATS;FILLS;SIZES")
  if(DEFINED kernel_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "tenuis_add_kernel: unknown arguments: ${kernel_UNPARSED_ARGUMENTS}")
  endif()
  list(TRANSFORM kernel_FORMATS PREPEND --format=)
  list(TRANSFORM kernel_FILLS PREPEND --fill=)
  list(TRANSFORM kernel_SIZES PREPEND --size=)
  list(TRANSFORM kernel_DTYPE PREPEND --dtype=)
  list(TRANSFORM kernel_CPU PREPEND --cpu=)
  set(options ${kernel_FORMATS} ${kernel_FILLS} ${kernel_SIZES} ${kernel_DTYPE} ${kernel_CPU})
  if(kernel_NO_DISTRIBUTE)
    list(APPEND options --no-distribute)
  endif()

  set(folder ${CMAKE_CURRENT_BINARY_DIR}/${name}.kernel)
  file(MAKE_DIRECTORY ${folder})
  # A build command cannot hold a line end, so an expression goes through a file.
  if(source MATCHES "\\.mlir$")
    get_filename_component(input "${source}" ABSOLUTE)
  else()
    set(input ${folder}/${name}.expr)
    file(CONFIGURE OUTPUT ${input} CONTENT "@source@" @ONLY)
  endif()
  add_custom_command(
    OUTPUT ${folder}/${name}.o ${folder}/${name}.h
    COMMAND Tenuis::Compiler compile ${input} ${options} --emit=object --name ${name} -o
            ${folder}/${name}.o
    DEPENDS Tenuis::Compiler ${input}
    COMMENT "Compiling the Tenuis kernel ${name}"
    VERBATIM)

  add_library(${name} STATIC ${folder}/${name}.o ${folder}/${name}.h)
  get_property(languages GLOBAL PROPERTY ENABLED_LANGUAGES)
  if(C IN_LIST languages)
    set_target_properties(${name} PROPERTIES LINKER_LANGUAGE C)
  else()
    set_target_properties(${name} PROPERTIES LINKER_LANGUAGE CXX)
  endif()
  target_include_directories(${name} INTERFACE $<BUILD_INTERFACE:${folder}>)
  if(kernel_STATIC_RUNTIME)
    target_link_libraries(${name} INTERFACE Tenuis::RuntimeStatic m)
  else()
    target_link_libraries(${name} INTERFACE Tenuis::Runtime m)
  endif()
endfunction()
