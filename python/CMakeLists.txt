find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir OUTPUT_VARIABLE nanobind_ROOT
                OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
find_package(nanobind CONFIG REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS native/*.cpp)
nanobind_add_module(memactor_python NOMINSIZE NB_SUPPRESS_WARNINGS NB_DOMAIN memactor ${sources})
memactor_unite(memactor_python ${sources})
target_link_libraries(memactor_python PRIVATE memactor_frontends memactor)
set_target_properties(memactor_python PROPERTIES OUTPUT_NAME _native INSTALL_RPATH $ORIGIN/lib)
# This keeps nanobind's own sources from the linter.
set_target_properties(nanobind-static PROPERTIES EXPORT_COMPILE_COMMANDS OFF)

if(SKBUILD)
  # A wheel cannot hold links, so the library gets a single name.
  set_property(TARGET memactor PROPERTY VERSION)
  set_property(TARGET memactor PROPERTY SOVERSION)
  set_target_properties(memactor_program PROPERTIES INSTALL_RPATH $ORIGIN/../lib)
  install(TARGETS memactor_python LIBRARY DESTINATION memactor COMPONENT python)
  install(TARGETS memactor memactor_program LIBRARY DESTINATION memactor/lib COMPONENT python
          RUNTIME DESTINATION memactor/bin COMPONENT python)
  install(FILES _memactor_program.py DESTINATION . COMPONENT python)
endif()
