# The wheel runs on systems whose C++ library is too old for it, so it brings one. The extension and
# the runtime pass exceptions and streams to each other, so they must share a single copy. Its
# symbols have a version of their own, which keeps them apart from the system's.

set(versions ${PROJECT_BINARY_DIR}/tenuis_cxx.map)
file(CONFIGURE OUTPUT ${versions} CONTENT "TENUIS_CXX { global: *; };")
file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/empty.c CONTENT "")
add_library(tenuis_cxx SHARED ${PROJECT_BINARY_DIR}/empty.c)
target_link_libraries(tenuis_cxx PRIVATE "$<LINK_LIBRARY:WHOLE_ARCHIVE,${TENUIS_GCC_DIR}/libstdc++.a>"
                      m Threads::Threads)
# A unique symbol is bound by its name alone, whatever its version.
target_link_options(tenuis_cxx PRIVATE -shared-libgcc LINKER:--version-script=${versions}
                    LINKER:--no-gnu-unique LINKER:--no-undefined)

add_link_options($<$<LINK_LANGUAGE:CXX>:-nostdlib++>)
# libgcc's archive comes before its shared library, whose old versions cannot convert float16.
link_libraries(tenuis_cxx ${TENUIS_GCC_DIR}/libgcc.a)
