# Includes run one way. Each line names a folder and the folders it may include, besides the public
# headers and itself. `caf` stands for CAF's headers, and `asio` for those of Asio and Beast.
cmake_minimum_required(VERSION 3.25)
set(rules
    "include:"
    "core:"
    "net:asio"
    "persistence:core"
    "providers:core"
    "config:core,persistence"
    "messages:core,persistence,caf"
    "trace:core,messages"
    "actors:core,persistence,providers,messages,trace,caf"
    "runtime:core,persistence,providers,messages,trace,actors,caf"
    "cluster:core,net,persistence,messages,actors,runtime,caf,asio"
    "client:core,providers,trace,runtime,cluster"
    "gateway:messages,caf"
    "frontends:net,asio"
    "python:frontends")
list(TRANSFORM rules REPLACE ":.*" "" OUTPUT_VARIABLE layers)
list(APPEND layers caf asio)
# These need no symbol from the library, so the front ends may share them.
set(shared_with_frontends "core/base/(ascii|failure|fair_share|stop|time|user_folder)\\.hpp")

# A new folder of code needs a rule.
file(GLOB code RELATIVE ${ROOT} ${ROOT}/*/*.?pp)
list(TRANSFORM code REPLACE "/.*" "")
list(REMOVE_ITEM code ${layers} bench examples)
list(FILTER code EXCLUDE REGEX "^build")
if(code)
  message(SEND_ERROR "these folders have no rule: ${code}")
endif()

foreach(rule ${rules})
  string(REGEX REPLACE "[:,]" ";" allowed ${rule})
  list(GET allowed 0 folder)
  file(GLOB_RECURSE files ${ROOT}/${folder}/*.?pp)
  foreach(file ${files})
    file(STRINGS ${file} includes REGEX "^#include")
    foreach(line ${includes})
      string(REGEX REPLACE "<boost/(asio|beast)[/.]" "<asio/" line ${line})
      if(file MATCHES "include/memactor/asio.hpp$" AND line MATCHES "<asio/")
        # It is for programs that use Asio anyway, and no other header includes it.
        continue()
      elseif(folder STREQUAL frontends AND line MATCHES ${shared_with_frontends})
        continue()
      elseif(line MATCHES "[<\"]([a-z.]+)/")
        set(used ${CMAKE_MATCH_1})
        if(used STREQUAL ".." OR (used IN_LIST layers AND NOT used IN_LIST allowed))
          message(SEND_ERROR "${file}: ${line}")
        endif()
      endif()
      math(EXPR checked "${checked} + 1")
    endforeach()
  endforeach()
endforeach()
if(NOT checked)
  message(FATAL_ERROR "no includes were found under ${ROOT}")
endif()

# Within core, a folder includes only itself and those before it.
set(core_order base secrets tokenizer ledger search codec formats write tiers read vectors summary lifecycle
               recall prompt tools)
file(GLOB files RELATIVE ${ROOT}/core ${ROOT}/core/*/*.?pp)
foreach(file ${files})
  cmake_path(GET file PARENT_PATH folder)
  list(FIND core_order ${folder} own_place)
  file(STRINGS ${ROOT}/core/${file} includes REGEX "^#include \"core/")
  foreach(line ${includes})
    string(REGEX MATCH "core/([a-z]+)/" used ${line})
    list(FIND core_order ${CMAKE_MATCH_1} place)
    if(place EQUAL -1 OR place GREATER own_place)
      message(SEND_ERROR "core/${file}: ${line}")
    endif()
  endforeach()
endforeach()

# Two types of one name compile, and the linker then mixes up their inline functions.
foreach(folder core persistence providers config messages trace actors runtime cluster client)
  file(GLOB_RECURSE headers ${ROOT}/${folder}/*.hpp)
  foreach(header ${headers})
    file(STRINGS ${header} definitions REGEX "^(struct|class) [a-z_]+ (final )?[:{]")
    string(REGEX MATCHALL "(struct|class) [a-z_]+ (final )?[:{]" definitions "${definitions}")
    foreach(definition ${definitions})
      string(REGEX REPLACE "^[a-z]+ ([a-z_]+).*" "\\1" type "${definition}")
      if(DEFINED header_of_${type} AND NOT header_of_${type} STREQUAL header)
        message(SEND_ERROR "${type} is defined in ${header_of_${type}} and in ${header}")
      endif()
      set(header_of_${type} ${header})
    endforeach()
  endforeach()
endforeach()
