include(CMakePackageConfigHelpers)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/memactor)
install(TARGETS memactor EXPORT core_targets)
install(TARGETS memactor_actors EXPORT actor_targets)
install(TARGETS memactor_program)
install(DIRECTORY include/memactor gateway/memactor DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(EXPORT core_targets NAMESPACE memactor:: FILE memactor-targets.cmake
        DESTINATION ${package_folder})
install(EXPORT actor_targets NAMESPACE memactor:: FILE memactor-actor-targets.cmake
        DESTINATION ${package_folder})
write_basic_package_version_file(memactor-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES cmake/memactor-config.cmake cmake/FindCAF.cmake
        ${PROJECT_BINARY_DIR}/memactor-config-version.cmake DESTINATION ${package_folder})
install(FILES LICENSE DESTINATION ${CMAKE_INSTALL_DOCDIR})

# It names its prefix by its own place, so that an installation can be moved.
file(RELATIVE_PATH prefix_from_pkgconfig ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_PREFIX})
configure_file(cmake/memactor.pc.in memactor.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/memactor.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
