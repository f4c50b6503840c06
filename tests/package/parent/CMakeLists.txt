# A project that has memactor's sources as a folder of its own. It is only configured, since
# building the library again would take minutes.
cmake_minimum_required(VERSION 3.25)
project(parent LANGUAGES CXX)

add_subdirectory(${MEMACTOR} memactor)
add_executable(conversions ../conversions.cpp)
target_link_libraries(conversions PRIVATE memactor::memactor)

if(TARGET memactor_program OR TARGET memactor_frontends OR TARGET tests OR CMAKE_BUILD_TYPE)
  message(FATAL_ERROR "memactor brought in more than its libraries")
endif()
