add_compile_options(-O0)

file(GLOB examples CONFIGURE_DEPENDS *.cpp)
foreach(file ${examples})
  cmake_path(GET file STEM name)
  add_executable(${name} ${file})
  target_link_libraries(${name} PRIVATE memactor::memactor)
  # remote_agent needs a cluster, and is run by tests/python/cluster.
  if(NOT name STREQUAL remote_agent)
    add_test(NAME example_${name} COMMAND ${name})
  endif()
endforeach()
target_link_libraries(own_actors PRIVATE memactor::actors)
target_link_libraries(remote_agent PRIVATE memactor::actors)
