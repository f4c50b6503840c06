# An outside project, which knows memactor only as an installed package.
cmake_minimum_required(VERSION 3.25)
project(outside LANGUAGES CXX)

find_package(memactor QUIET COMPONENTS actor)
if(memactor_FOUND OR NOT memactor_NOT_FOUND_MESSAGE MATCHES "no component 'actor'")
  message(FATAL_ERROR "a misspelt component was not refused by name")
endif()

find_package(memactor 0.1 REQUIRED)
add_executable(orchestrator ${EXAMPLES}/orchestrator.cpp)
target_link_libraries(orchestrator PRIVATE memactor::memactor)

find_package(memactor REQUIRED COMPONENTS actors)
add_executable(own_actors ${EXAMPLES}/own_actors.cpp)
target_link_libraries(own_actors PRIVATE memactor::actors)
