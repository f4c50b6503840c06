cmake_minimum_required(VERSION 3.25)
project(memactor VERSION 0.1.0 LANGUAGES CXX)

option(MEMACTOR_DEVELOP "Build the tests, examples and benchmarks; make warnings errors" OFF)
option(MEMACTOR_PROGRAM "Build and install the program too" ${PROJECT_IS_TOP_LEVEL})
option(MEMACTOR_PYTHON "Build the compiled part of the Python package" OFF)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")
# Without the checkout's path in them, objects are the same anywhere, and ccache can share them.
add_compile_options(-Wall -Wextra -fno-semantic-interposition -ffile-prefix-map=${PROJECT_SOURCE_DIR}/=
                    $<$<BOOL:${MEMACTOR_DEVELOP}>:-Werror>)

list(APPEND CMAKE_MODULE_PATH ${PROJECT_SOURCE_DIR}/cmake)
include(GNUInstallDirs)
include(Dependencies)

# Each folder is one object library, and together they make the one shared library.
add_library(memactor SHARED)
add_library(memactor::memactor ALIAS memactor)
set_target_properties(memactor PROPERTIES VERSION ${PROJECT_VERSION}
                      SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
target_compile_features(memactor PUBLIC cxx_std_20)
target_include_directories(memactor PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
                           $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_link_libraries(memactor PUBLIC Boost::json Threads::Threads)
target_link_options(memactor PRIVATE -Wl,-Bsymbolic-functions -Wl,--no-undefined
                    -Wl,--version-script=${PROJECT_SOURCE_DIR}/cmake/exports.map)
set_target_properties(memactor PROPERTIES LINK_DEPENDS ${PROJECT_SOURCE_DIR}/cmake/exports.map)

# What code that uses the API needs to compile. A program then links one of the two libraries.
add_library(memactor_api INTERFACE)
target_include_directories(memactor_api INTERFACE ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(memactor_api INTERFACE Boost::json fmt::fmt Threads::Threads)

if(MEMACTOR_DEVELOP)
  # The same objects with every symbol exported, for the tests that reach inside.
  add_library(memactor_internals SHARED)
  target_link_libraries(memactor_internals PUBLIC memactor_api)
  target_link_options(memactor_internals PRIVATE -Wl,-Bsymbolic-functions)
endif()

# Parsing headers is most of the work of building and linting, so each folder is compiled as one
# unit. Names in anonymous namespaces must therefore be distinct within a folder.
function(memactor_unite target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
  foreach(file ${ARGN})
    cmake_path(GET file PARENT_PATH folder)
    cmake_path(GET folder FILENAME group)
    set_source_files_properties(${file} PROPERTIES UNITY_GROUP ${group})
  endforeach()
endfunction()

function(memactor_layer name)
  cmake_parse_arguments(PARSE_ARGV 1 layer "" "" "SOURCES;USES")
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${layer_SOURCES})
  add_library(memactor_${name} OBJECT ${sources})
  memactor_unite(memactor_${name} ${sources})
  target_include_directories(memactor_${name} PUBLIC ${PROJECT_SOURCE_DIR}
                             ${PROJECT_SOURCE_DIR}/include)
  target_link_libraries(memactor_${name} PUBLIC ${layer_USES})
  target_link_libraries(memactor PRIVATE $<BUILD_INTERFACE:memactor_${name}>)
  if(MEMACTOR_DEVELOP)
    target_link_libraries(memactor_internals PRIVATE memactor_${name})
  endif()
endfunction()

memactor_layer(core SOURCES core/*.cpp USES Boost::json fmt::fmt OpenSSL::Crypto PkgConfig::pcre2 ZLIB::ZLIB
               PkgConfig::re2 PkgConfig::utf8proc PkgConfig::xxhash PkgConfig::zstd ${STEMMER_LIBRARY} PkgConfig::hwy)
set_source_files_properties(core/vectors/dot.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
memactor_layer(persistence SOURCES persistence/*.cpp USES memactor_core SQLite::SQLite3)
if(PostgreSQL_FOUND)
  target_link_libraries(memactor_persistence PUBLIC PostgreSQL::PostgreSQL)
  target_compile_definitions(memactor_persistence PRIVATE MEMACTOR_POSTGRES)
else()
  file(GLOB postgres_sources persistence/postgres/*.cpp)
  set_source_files_properties(${postgres_sources} PROPERTIES HEADER_FILE_ONLY ON)
endif()
memactor_layer(config SOURCES config/*.cpp USES memactor_persistence yaml-cpp)
memactor_layer(providers SOURCES providers/*.cpp USES memactor_core CURL::libcurl
               ${DNNL_LIBRARY} ${GOMP_LIBRARY})
set_source_files_properties(providers/local/kernels.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
target_include_directories(memactor_providers SYSTEM PRIVATE ${PROTOZERO_INCLUDE_DIR})
target_compile_definitions(memactor_providers PRIVATE MEMACTOR_VERSION="${PROJECT_VERSION}")
memactor_layer(net SOURCES net/*.cpp USES fmt::fmt Boost::headers OpenSSL::SSL)
memactor_layer(trace SOURCES trace/*.cpp USES memactor_core)
memactor_layer(actors_inside SOURCES actors/*.cpp USES memactor_persistence memactor_providers
               memactor_trace CAF::core)
# It uses `answer`, whose specialisations must not come after that use in one unit.
set_source_files_properties(actors/retriever/retriever.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
memactor_layer(runtime SOURCES runtime/*.cpp USES memactor_actors_inside)
memactor_layer(cluster SOURCES cluster/*.cpp client/*.cpp USES memactor_runtime memactor_net CAF::io)
# GCC takes every source of a unity build for a header, and warns of each lambda in a coroutine.
target_compile_options(memactor_actors_inside PUBLIC $<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>)
set_source_files_properties(runtime/facade/runtime.cpp PROPERTIES
                            COMPILE_DEFINITIONS MEMACTOR_VERSION="${PROJECT_VERSION}")

# Opt-in, for programs with CAF actors of their own.
file(GLOB gateway_sources CONFIGURE_DEPENDS gateway/*.cpp)
add_library(memactor_gateway OBJECT ${gateway_sources})
target_include_directories(memactor_gateway PUBLIC ${PROJECT_SOURCE_DIR}/gateway)
target_link_libraries(memactor_gateway PUBLIC memactor_api CAF::core)
add_library(memactor_actors STATIC $<TARGET_OBJECTS:memactor_gateway>)
add_library(memactor::actors ALIAS memactor_actors)
set_target_properties(memactor_actors PROPERTIES EXPORT_NAME actors)
target_include_directories(memactor_actors PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/gateway>)
target_link_libraries(memactor_actors PUBLIC memactor CAF::core)

# These hold tables and glue, and are slow to optimise in full. Not -O0: the linker keeps one copy of
# each template's code, and an unoptimised copy would slow every other file that uses it.
set_source_files_properties(frontends/cli/main.cpp runtime/facade/runtime.cpp frontends/operations.cpp
                            frontends/http/openapi.cpp cluster/link_system.cpp PROPERTIES COMPILE_OPTIONS -O1)
# These are linked after a program's own files, whose copies so come first.
set_source_files_properties(gateway/gateway.cpp gateway/message_types.cpp PROPERTIES COMPILE_OPTIONS -O0)

# With `add_subdirectory`, a project gets the libraries alone.
if(MEMACTOR_PROGRAM)
  include(Program)
  include(Install)
else()
  set_target_properties(memactor_gateway memactor_actors PROPERTIES EXCLUDE_FROM_ALL ON)
endif()

if(MEMACTOR_PYTHON)
  add_subdirectory(python)
endif()

if(MEMACTOR_DEVELOP)
  enable_testing()
  add_subdirectory(tests)
  add_subdirectory(examples)
  add_subdirectory(bench)
endif()
