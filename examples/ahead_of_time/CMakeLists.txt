cmake_minimum_required(VERSION 3.25)
project(AheadOfTime LANGUAGES C)

find_package(Tenuis REQUIRED)

# Without CPU, the code is for the machine that builds it.
tenuis_add_kernel(spmv "y[i] = A[i,j] * x[j]" FORMATS A=csr)

add_executable(ahead_of_time main.c)
target_link_libraries(ahead_of_time PRIVATE spmv)
