set(work ${BUILD}/package-test)
file(REMOVE_RECURSE ${work})

function(run)
  execute_process(COMMAND ${ARGN} COMMAND_ERROR_IS_FATAL ANY)
endfunction()

run(${CMAKE_COMMAND} --install ${BUILD} --prefix ${work}/prefix)
run(${CMAKE_COMMAND} -S ${ROOT}/tests/package -B ${work}/build -G Ninja
    -DCMAKE_PREFIX_PATH=${work}/prefix -DEXAMPLES=${ROOT}/examples)
run(${CMAKE_COMMAND} --build ${work}/build)
run(${work}/build/trace_subscriber)
run(${work}/build/conversions)
run(${work}/build/own_actors)
run(${work}/prefix/bin/memactor doctor --store :memory:)

execute_process(COMMAND ${CMAKE_COMMAND} --build ${work}/build --target own_struct
                OUTPUT_VARIABLE complaint ERROR_VARIABLE complaint)
if(NOT complaint MATCHES "are for memactor's own types")
  message(FATAL_ERROR "to_json of a user's struct gave no clear error: ${complaint}")
endif()

run(${CMAKE_COMMAND} -S ${ROOT}/tests/package/parent -B ${work}/parent -G Ninja -DMEMACTOR=${ROOT}
    -DCMAKE_DISABLE_FIND_PACKAGE_CLI11=ON)

