# Tests check behaviour, not speed, and compile several times faster without optimisation.
add_compile_options(-O0)

file(GLOB support CONFIGURE_DEPENDS support/*.cpp)
file(GLOB suites CONFIGURE_DEPENDS suites/*.cpp)
add_library(test_support OBJECT ${support})
target_link_libraries(test_support PUBLIC memactor_frontends memactor_internals SQLite::SQLite3
                      CAF::core PostgreSQL::PostgreSQL OpenSSL::Crypto ZLIB::ZLIB)
target_compile_definitions(test_support PRIVATE MEMACTOR_PROGRAM="$<TARGET_FILE:memactor_program>")
add_executable(tests ${suites})
target_link_libraries(tests PRIVATE test_support memactor_gateway CAF::io)
add_executable(remote_peer remote/peer.cpp)
target_link_libraries(remote_peer PRIVATE memactor::actors CAF::io)
add_dependencies(tests memactor_program remote_peer)
set_source_files_properties(suites/remote.cpp PROPERTIES
                            COMPILE_DEFINITIONS MEMACTOR_PEER="$<TARGET_FILE:remote_peer>")
set_source_files_properties(support/main.cpp suites/protocols.cpp PROPERTIES
                            SKIP_UNITY_BUILD_INCLUSION ON)

file(GLOB storage_sources CONFIGURE_DEPENDS soak/storage/*.cpp)
add_executable(storage_soak ${storage_sources})
target_link_libraries(storage_soak PRIVATE test_support)
set_target_properties(test_support tests storage_soak PROPERTIES UNITY_BUILD ON
                      UNITY_BUILD_BATCH_SIZE 6 UNITY_BUILD_CODE_BEFORE_INCLUDE "#undef CAF_SUITE")

# One entry for each suite, since a failed CAF_REQUIRE ends the process. CAF exits with 0 when its
# filter matches nothing, so that is caught from its summary.
# The suite that needs a language model is run by `./dev test-model`.
list(FILTER suites EXCLUDE REGEX "/real_model\\.cpp$")
function(add_suite name suite)
  # With Clang and libstdc++, CAF's filters are whole names and not patterns.
  if(NOT CMAKE_CXX_COMPILER_ID STREQUAL "Clang")
    set(suite ^${suite}$)
  endif()
  cmake_parse_arguments(PARSE_ARGV 2 given "" "UNDER;PROGRAM" "")
  if(NOT given_PROGRAM)
    set(given_PROGRAM tests)
  endif()
  add_test(NAME ${name} COMMAND ${given_UNDER} $<TARGET_FILE:${given_PROGRAM}> --no-colors
           --max-runtime=600 --suites=${suite} ${given_UNPARSED_ARGUMENTS})
  set_tests_properties(${name} PROPERTIES FAIL_REGULAR_EXPRESSION "tests: +0[^0-9]"
                       SKIP_RETURN_CODE 77 LABELS ${given_PROGRAM})
endfunction()

set(with_postgres UNDER ${CMAKE_CURRENT_SOURCE_DIR}/with-postgres)
foreach(file ${suites})
  cmake_path(GET file STEM suite)
  if(suite MATCHES "^(postgres|nodes)$")
    add_suite(${suite} ${suite} ${with_postgres})
  else()
    add_suite(${suite} ${suite})
  endif()
endforeach()

# These do not look inside a SQLite file, so they run on PostgreSQL too.
add_suite(store_on_postgres store ${with_postgres}
          "--tests=the contract holds")
foreach(suite model rights facts sync corrections filters erasure teams transactions)
  add_suite(${suite}_on_postgres ${suite} ${with_postgres})
endforeach()

# The short forms. `./dev soak` runs the long ones.
foreach(suite crashes failures damage overload)
  add_suite(${suite} ${suite} PROGRAM storage_soak)
endforeach()

add_test(NAME layers COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR}
         -P ${CMAKE_CURRENT_SOURCE_DIR}/layers.cmake)
add_test(NAME exports COMMAND ${CMAKE_COMMAND} -DNM=${CMAKE_NM} -DLIBRARY=$<TARGET_FILE:memactor>
         -DINTERNALS=$<TARGET_FILE:memactor_internals> -P ${CMAKE_CURRENT_SOURCE_DIR}/exports.cmake)
add_test(NAME package COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR}
         -DBUILD=${PROJECT_BINARY_DIR} -P ${CMAKE_CURRENT_SOURCE_DIR}/package/run.cmake)
add_subdirectory(soak/simulation)
add_subdirectory(soak/fuzz)
add_subdirectory(soak/threads)
