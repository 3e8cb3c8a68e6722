add_executable(tenuis-opt tenuis-opt.cpp)
target_link_libraries(tenuis-opt PRIVATE tenuis_compiler)
