# Includes run one way. Each line names a folder and the folders it may include, besides the public
# headers and itself. `caf` stands for CAF's headers.
cmake_minimum_required(VERSION 3.25)
set(rules
    "include:"
    "core:"
    "persistence:core"
    "providers:core"
    "config:core,persistence"
    "messages:core,caf"
    "trace:core,messages"
    "actors:core,net,persistence,providers,messages,trace,caf"
    "net:"
    "frontends:net"
    "python:frontends")
set(layers core net persistence providers config messages trace actors frontends python caf)

foreach(rule ${rules})
  string(REGEX REPLACE "[:,]" ";" allowed ${rule})
  list(GET allowed 0 folder)
  file(GLOB_RECURSE files ${ROOT}/${folder}/*.?pp)
  foreach(file ${files})
    file(STRINGS ${file} includes REGEX "^#include")
    foreach(line ${includes})
      if(line MATCHES "[<\"]([a-z.]+)/")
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
