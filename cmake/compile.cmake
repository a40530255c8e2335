# How the sources are compiled, and how text files get into the program.

# Most of a file's time to compile goes to its headers, so the files of a folder are compiled as one. Their private
# names must therefore differ.
function(talus_join_by_folder target)
  if(NOT TALUS_JOINED)
    return()
  endif()
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
  get_target_property(sources ${target} SOURCES)
  foreach(source IN LISTS sources)
    cmake_path(ABSOLUTE_PATH source)
    cmake_path(GET source PARENT_PATH folder)
    cmake_path(IS_PREFIX PROJECT_BINARY_DIR "${source}" generated)
    if(NOT generated)
      cmake_path(RELATIVE_PATH folder BASE_DIRECTORY ${PROJECT_SOURCE_DIR})
      string(MAKE_C_IDENTIFIER "${folder}" group)
      set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
    endif()
  endforeach()
endfunction()

# Gives a target's folders that have no hot loops less optimisation, which saves a third of their time to compile.
function(talus_compile_cold target level)
  foreach(folder IN LISTS ARGN)
    file(GLOB sources ${PROJECT_SOURCE_DIR}/${folder}/*.cpp)
    if(TALUS_JOINED)
      string(MAKE_C_IDENTIFIER "${folder}" group)
      set(sources ${CMAKE_CURRENT_BINARY_DIR}/CMakeFiles/${target}.dir/Unity/unity_${group}_cxx.cxx)
    endif()
    set_source_files_properties(${sources} PROPERTIES COMPILE_OPTIONS $<$<OR:$<CONFIG:Release>,$<CONFIG:>>:${level}>)
  endforeach()
endfunction()

# Sets `variable` to a generated C++ file that holds the files that match the patterns.
function(talus_embed variable kind)
  file(GLOB_RECURSE files CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} ${ARGN})
  set(output ${PROJECT_BINARY_DIR}/embedded_${kind}.cpp)
  add_custom_command(OUTPUT ${output} VERBATIM DEPENDS ${files} cmake/embed.cmake
    COMMAND ${CMAKE_COMMAND} -DKIND=${kind} -DROOT=${PROJECT_SOURCE_DIR} "-DFILES=${files}" -DOUTPUT=${output}
            -P ${PROJECT_SOURCE_DIR}/cmake/embed.cmake)
  set(${variable} ${output} PARENT_SCOPE)
endfunction()
