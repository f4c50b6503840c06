# It links no actors, since CAF's own library is not built with ThreadSanitizer.
add_executable(threads main.cpp)
target_link_libraries(threads PRIVATE memactor_core memactor_persistence)
add_test(NAME threads COMMAND threads)
