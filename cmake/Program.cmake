# The front ends, and the program that is made of them.

find_package(Boost 1.81 CONFIG REQUIRED COMPONENTS url)
find_package(CLI11 CONFIG REQUIRED)
find_package(spdlog CONFIG REQUIRED)
find_package(tomlplusplus CONFIG REQUIRED)
pkg_check_modules(cmark REQUIRED IMPORTED_TARGET libcmark)
pkg_check_modules(git2 REQUIRED IMPORTED_TARGET libgit2)
pkg_check_modules(zip REQUIRED IMPORTED_TARGET libzip)

file(GLOB_RECURSE frontend_sources CONFIGURE_DEPENDS frontends/*.cpp)
list(FILTER frontend_sources EXCLUDE REGEX "/main\\.cpp$")
file(GLOB assets CONFIGURE_DEPENDS frontends/dashboard/assets/*)
add_custom_command(OUTPUT dashboard_assets.cpp DEPENDS ${assets} cmake/EmbedAssets.cmake
                   COMMAND ${CMAKE_COMMAND} -DFOLDER=${PROJECT_SOURCE_DIR}/frontends/dashboard/assets
                   -DOUTPUT=dashboard_assets.cpp -P ${PROJECT_SOURCE_DIR}/cmake/EmbedAssets.cmake)
set(plugin ${PROJECT_SOURCE_DIR}/frontends/agents/assets/opencode_plugin.js)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${plugin})
file(READ ${plugin} plugin_text)
file(CONFIGURE OUTPUT opencode_plugin.cpp @ONLY CONTENT [[
#include "frontends/agents/client_settings.hpp"
std::string_view memactor::frontend::opencode_plugin() { return R"memactor(@plugin_text@)memactor"; }
]])
add_library(memactor_frontends STATIC ${frontend_sources} dashboard_assets.cpp
            ${CMAKE_CURRENT_BINARY_DIR}/opencode_plugin.cpp)
memactor_unite(memactor_frontends ${frontend_sources})
target_link_libraries(memactor_frontends PUBLIC memactor_api
                      PRIVATE memactor_net Boost::url PkgConfig::re2 PkgConfig::utf8proc SQLite::SQLite3
                      PkgConfig::cmark PkgConfig::git2 PkgConfig::xxhash PkgConfig::zip PkgConfig::zstd
                      spdlog::spdlog tomlplusplus::tomlplusplus)

add_executable(memactor_program frontends/cli/main.cpp)
target_link_libraries(memactor_program PRIVATE memactor_frontends memactor CLI11::CLI11)
set_target_properties(memactor_program PROPERTIES OUTPUT_NAME memactor
                      INSTALL_RPATH "$ORIGIN/../${CMAKE_INSTALL_LIBDIR}")
