foreach(tool tenuis tenuis-opt)
  add_executable(${tool} ${tool}.cpp)
  target_link_libraries(${tool} PRIVATE tenuis_compiler)
endforeach()
