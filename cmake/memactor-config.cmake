include(CMakeFindDependencyMacro)
find_dependency(Threads)
find_dependency(Boost 1.81 CONFIG COMPONENTS json)
include(${CMAKE_CURRENT_LIST_DIR}/memactor-targets.cmake)

# Only those who ask for the `actors` component need CAF's headers.
if("actors" IN_LIST memactor_FIND_COMPONENTS)
  list(PREPEND CMAKE_MODULE_PATH ${CMAKE_CURRENT_LIST_DIR})
  find_dependency(CAF)
  list(POP_FRONT CMAKE_MODULE_PATH)
  include(${CMAKE_CURRENT_LIST_DIR}/memactor-actor-targets.cmake)
endif()
