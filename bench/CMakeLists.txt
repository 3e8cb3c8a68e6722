# The C-callable libraries that `python -m bench` loads.

add_custom_target(tenuis_bench_libraries)

add_library(tenuis_bench SHARED tenuis_peer.cpp)
target_link_libraries(tenuis_bench PRIVATE tenuis_compiler)
target_link_options(tenuis_bench PRIVATE LINKER:--exclude-libs,ALL LINKER:--no-undefined)
add_dependencies(tenuis_bench_libraries tenuis_bench)

find_package(Eigen3 QUIET NO_MODULE)
find_package(OpenMP QUIET COMPONENTS CXX)
if(Eigen3_FOUND AND OpenMP_CXX_FOUND)
  add_library(eigen_bench SHARED eigen_peer.cpp)
  target_compile_options(eigen_bench PRIVATE -O3 -march=native)
  target_compile_definitions(eigen_bench PRIVATE NDEBUG)
  target_link_libraries(eigen_bench PRIVATE Eigen3::Eigen OpenMP::OpenMP_CXX)
  add_dependencies(tenuis_bench_libraries eigen_bench)
else()
  message(STATUS "The benchmark's Eigen peer is left out: it needs Eigen 3 and OpenMP")
endif()
