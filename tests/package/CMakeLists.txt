# An outside project, which knows memactor only as an installed package.
cmake_minimum_required(VERSION 3.25)
project(outside LANGUAGES CXX)

find_package(memactor QUIET COMPONENTS actor)
if(memactor_FOUND OR NOT memactor_NOT_FOUND_MESSAGE MATCHES "no component 'actor'")
  message(FATAL_ERROR "a misspelt component was not refused by name")
endif()

find_package(memactor 0.1 REQUIRED)
add_executable(trace_subscriber ${EXAMPLES}/trace_subscriber.cpp)
target_link_libraries(trace_subscriber PRIVATE memactor::memactor)

find_package(PkgConfig REQUIRED)
pkg_check_modules(by_pkg_config REQUIRED IMPORTED_TARGET memactor)
add_executable(conversions conversions.cpp)
target_compile_features(conversions PRIVATE cxx_std_20)
target_link_libraries(conversions PRIVATE PkgConfig::by_pkg_config)

add_executable(own_struct EXCLUDE_FROM_ALL conversions.cpp)
target_compile_definitions(own_struct PRIVATE OWN_STRUCT)
target_link_libraries(own_struct PRIVATE memactor::memactor)

find_package(memactor REQUIRED COMPONENTS actors)
add_executable(own_actors ${EXAMPLES}/own_actors.cpp)
target_link_libraries(own_actors PRIVATE memactor::actors)
