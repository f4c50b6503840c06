# Writes OUTPUT, a source file that holds each file of FOLDER and defines `find_asset`.
cmake_minimum_required(VERSION 3.25)
set(type.html "text/html; charset=utf-8")
set(type.css "text/css; charset=utf-8")
set(type.js "text/javascript; charset=utf-8")
set(type.svg "image/svg+xml")

file(GLOB files ${FOLDER}/*)
set(rows "")
foreach(file ${files})
  cmake_path(GET file FILENAME name)
  cmake_path(GET file EXTENSION LAST_ONLY extension)
  if(DEFINED type${extension})
    file(READ ${file} text)
    string(APPEND rows "{\"${name}\", \"${type${extension}}\", R\"memactor(${text})memactor\"},\n")
  endif()
endforeach()

file(WRITE ${OUTPUT} "#include \"frontends/dashboard/assets.hpp\"

#include <vector>

const memactor::frontend::dashboard_asset* memactor::frontend::find_asset(std::string_view name) {
  static const std::vector<dashboard_asset> assets{
${rows}};
  for (const auto& each : assets) {
    if (each.name == name) {
      return &each;
    }
  }
  return nullptr;
}
")
