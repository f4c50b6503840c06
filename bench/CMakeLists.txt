file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(bench ${sources})
memactor_unite(bench ${sources})
target_link_libraries(bench PRIVATE memactor_frontends memactor_internals SQLite::SQLite3 PkgConfig::re2)
