# How the sources are compiled, and how text files get into the program.

# Most of a file's time to compile goes to its headers. So the standard headers are precompiled, and the files of a
# target are compiled as one. Their private names must therefore differ.
if(TALUS_JOINED)
  file(CONFIGURE OUTPUT headers.cpp CONTENT "")
  add_library(talus_headers OBJECT ${PROJECT_BINARY_DIR}/headers.cpp)
  target_link_libraries(talus_headers PRIVATE talus_options fmt::fmt)
  target_precompile_headers(talus_headers PRIVATE
    <algorithm> <array> <atomic> <bit> <charconv> <chrono> <cmath> <deque> <filesystem> <fstream> <functional> <map>
    <memory> <mutex> <numbers> <numeric> <optional> <set> <span> <sstream> <string> <thread> <unordered_map> <variant>
    <vector> <fmt/format.h> "$<$<STREQUAL:${CMAKE_SYSTEM_PROCESSOR},x86_64>:<immintrin.h$<ANGLE-R>>")
endif()

function(talus_join target)
  if(TALUS_JOINED)
    get_target_property(sources ${target} SOURCES)
    list(FILTER sources EXCLUDE REGEX "^\\$<")
    set_source_files_properties(${sources} PROPERTIES UNITY_GROUP all)
    set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
    target_precompile_headers(${target} REUSE_FROM talus_headers)
  endif()
endfunction()

# Code with no hot loops gets less optimisation, which saves a third of its time to compile.
set(talus_cold $<$<OR:$<CONFIG:Release>,$<CONFIG:>>:-O1>)

# Makes a cold group of those of a joined target's files that match the patterns.
function(talus_join_cold target group)
  file(GLOB sources ${ARGN})
  set_source_files_properties(${sources} PROPERTIES UNITY_GROUP ${group})
  set_source_files_properties(${CMAKE_CURRENT_BINARY_DIR}/CMakeFiles/${target}.dir/Unity/unity_${group}_cxx.cxx
    PROPERTIES COMPILE_OPTIONS ${talus_cold})
endfunction()

# Sets `variable` to a generated C++ file that holds the files that match the patterns.
function(talus_embed variable kind)
  file(GLOB_RECURSE files CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} ${ARGN})
  set(output ${PROJECT_BINARY_DIR}/embedded_${kind}.cpp)
  add_custom_command(OUTPUT ${output} VERBATIM DEPENDS ${files} cmake/embed.cmake
    COMMAND ${CMAKE_COMMAND} -DKIND=${kind} -DROOT=${PROJECT_SOURCE_DIR} "-DFILES=${files}" -DOUTPUT=${output}
            -P ${PROJECT_SOURCE_DIR}/cmake/embed.cmake)
  set_source_files_properties(${output} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON SKIP_PRECOMPILE_HEADERS ON)
  set(${variable} ${output} PARENT_SCOPE)
endfunction()

# The linker keeps the first copy of an inline function, and one that was compiled with less optimisation rounds
# differently. With the simulator first, its own copies are kept, so the program and the module give the same bits.
function(talus_link_simulator_first target)
  target_link_options(${target} PRIVATE
    "$<$<PLATFORM_ID:Linux>:LINKER:--whole-archive,$<TARGET_FILE:talus_sim>,--no-whole-archive>")
endfunction()
