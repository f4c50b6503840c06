# The library exports all of the API, and nothing else. INTERNALS has the same code and hides nothing.
cmake_minimum_required(VERSION 3.25)

function(symbols_of library kinds output)
  execute_process(COMMAND ${NM} --dynamic --demangle --defined-only ${library}
                  OUTPUT_VARIABLE listing COMMAND_ERROR_IS_FATAL ANY)
  string(REGEX REPLACE "[][]" "_" listing "${listing}")
  string(REGEX MATCHALL " ${kinds} [^\n]+" names "${listing}")
  list(TRANSFORM names REPLACE "^ . " "")
  set(${output} "${names}" PARENT_SCOPE)
endfunction()

symbols_of(${LIBRARY} "[A-Za-z]" exported)
# The templates of json.hpp call these.
set(behind_json "^memactor::detail::(decode|encode|parse_reply|schema|shape const& memactor::detail::shape_of)[(<]")
set(inside "^memactor::(detail|net)::")
foreach(name IN LISTS exported)
  if(NOT name MATCHES "^memactor::" OR (name MATCHES "${inside}" AND NOT name MATCHES "${behind_json}"))
    message(SEND_ERROR "exported, but not part of the API: ${name}")
  endif()
endforeach()

symbols_of(${INTERNALS} "T" defined)
list(FILTER defined INCLUDE REGEX "^memactor::")
list(FILTER defined EXCLUDE REGEX "${inside}")
if(NOT defined)
  message(FATAL_ERROR "no functions were found in ${INTERNALS}")
endif()
list(REMOVE_ITEM defined ${exported})
foreach(name IN LISTS defined)
  message(SEND_ERROR "missing from cmake/exports.map: ${name}")
endforeach()
