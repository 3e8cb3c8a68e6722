foreach(tool tenuis tenuis-opt)
  add_executable(${tool} ${tool}.cpp)
  target_link_libraries(${tool} PRIVATE tenuis_compiler)
endforeach()

add_custom_target(
  reference
  COMMAND python3 scripts/reference.py ${LLVM_TOOLS_BINARY_DIR} $<TARGET_FILE:tenuis-opt> >
          docs/reference.md
  WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
