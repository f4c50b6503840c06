add_executable(simulation main.cpp run.cpp team_run.cpp world.cpp ../../support/prompt_rules.cpp)
target_include_directories(simulation PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(simulation PRIVATE memactor_internals CAF::core)
target_compile_options(simulation PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>)
# Its clock and random bytes must replace those of the libraries that it loads.
set_target_properties(simulation PROPERTIES UNITY_BUILD ON ENABLE_EXPORTS ON)
add_test(NAME simulation COMMAND simulation 250)
add_test(NAME bugs_can_be_planted COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/plant-bugs --check)
