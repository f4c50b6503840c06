set(work ${BUILD}/package-test)
file(REMOVE_RECURSE ${work})

function(run)
  execute_process(COMMAND ${ARGN} COMMAND_ERROR_IS_FATAL ANY)
endfunction()

run(${CMAKE_COMMAND} --install ${BUILD} --prefix ${work}/prefix)
run(${CMAKE_COMMAND} -S ${ROOT}/tests/package -B ${work}/build -G Ninja
    -DCMAKE_PREFIX_PATH=${work}/prefix -DEXAMPLES=${ROOT}/examples)
run(${CMAKE_COMMAND} --build ${work}/build)
run(${work}/build/orchestrator)
run(${work}/build/own_actors)
run(${work}/prefix/bin/memactor doctor --store :memory:)
