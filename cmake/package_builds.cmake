# cpack runs this for a build that has its own machine's instructions. It packs builds that run anywhere in its place.
if(CPACK_TALUS_AS_BUILT)
  return()
endif()
cmake_host_system_information(RESULT cores QUERY NUMBER_OF_LOGICAL_CORES)
set(CPACK_INSTALL_CMAKE_PROJECTS "")

function(talus_pack_build name component)
  set(folder "@PROJECT_BINARY_DIR@/package/${name}")
  message(STATUS "Building talus for ${name} processors")
  execute_process(COMMAND_ERROR_IS_FATAL ANY COMMAND "@CMAKE_COMMAND@" -S "@PROJECT_SOURCE_DIR@" -B ${folder}
    -G "@CMAKE_GENERATOR@" --log-level=WARNING -DCMAKE_BUILD_TYPE=Release "-DCMAKE_CXX_COMPILER=@CMAKE_CXX_COMPILER@"
    "-DCMAKE_PREFIX_PATH=@CMAKE_PREFIX_PATH@" "-DTALUS_IMGUI_BACKENDS=@TALUS_IMGUI_BACKENDS@" -DTALUS_NATIVE=OFF
    -DTALUS_TESTS=OFF -DTALUS_VIEWER=@TALUS_VIEWER@ -DTALUS_MPI=@TALUS_MPI@ ${ARGN})
  execute_process(COMMAND_ERROR_IS_FATAL ANY COMMAND "@CMAKE_COMMAND@" --build ${folder} --parallel ${cores})
  set(CPACK_INSTALL_CMAKE_PROJECTS ${CPACK_INSTALL_CMAKE_PROJECTS} ${folder} talus ${component} / PARENT_SCOPE)
endfunction()

if("@CMAKE_SYSTEM_PROCESSOR@" STREQUAL "x86_64")
  talus_pack_build(x86-64 ALL -DCMAKE_CXX_FLAGS=-march=x86-64)
  talus_pack_build(x86-64-v3 wider -DCMAKE_CXX_FLAGS=-march=x86-64-v3 -DTALUS_IS_WIDER_BUILD=ON)
else()
  talus_pack_build(@CMAKE_SYSTEM_PROCESSOR@ ALL)
endif()
