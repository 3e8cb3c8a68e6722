cmake_minimum_required(VERSION 3.25)
project(ConjugateGradient LANGUAGES CXX)

find_package(Tenuis REQUIRED)

add_executable(conjugate_gradient main.cpp)
target_link_libraries(conjugate_gradient PRIVATE Tenuis::Tenuis)
