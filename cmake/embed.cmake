# Writes OUTPUT, a C++ file that holds text files of the source tree ROOT. Run with cmake -P.
#   KIND=kernels  FILES as the OpenCL programs of scheduler/kernel_programs.hpp, with each include of the project's put in place once
#   any other     FILES by name, from a function called KIND
cmake_minimum_required(VERSION 3.22)

function(append_kernel_file path)
  get_property(seen GLOBAL PROPERTY seen)
  if(path IN_LIST seen)
    return()
  endif()
  set_property(GLOBAL APPEND PROPERTY seen "${path}")
  file(READ "${ROOT}/${path}" text)
  string(REGEX MATCHALL "#include \"[^\"]+\"" includes "${text}")
  foreach(include IN LISTS includes)
    string(REGEX REPLACE "#include \"([^\"]+)\"" "\\1" included "${include}")
    append_kernel_file("${included}")
  endforeach()
  string(REGEX REPLACE "#include \"[^\"]+\"|#pragma once" "" text "${text}")
  set_property(GLOBAL APPEND_STRING PROPERTY program "#line 1 \"${path}\"\n${text}")
endfunction()

function(kernel_program name)
  set_property(GLOBAL PROPERTY seen "")
  set_property(GLOBAL PROPERTY program "")
  list(JOIN ARGN "|" folders)
  list(FILTER FILES INCLUDE REGEX "^kernels/(scheduler|${folders})/.*\\.cl$")
  foreach(path IN LISTS FILES)
    append_kernel_file("${path}")
  endforeach()
  get_property(program GLOBAL PROPERTY program)
  set(entries "${entries}{\"${name}\", {R\"talus(${program})talus\"sv}},\n" PARENT_SCOPE)
endfunction()

if(KIND STREQUAL "kernels")
  include(${ROOT}/kernels/programs.cmake)
  file(WRITE "${OUTPUT}" "#include \"scheduler/kernel_programs.hpp\"
using namespace std::literals;
std::span<const talus::KernelProgram> talus::kernel_programs() {
static constexpr KernelProgram all[] = {\n${entries}};\nreturn all;\n}\n")
else()
  set(entries "")
  foreach(path IN LISTS FILES)
    file(READ "${ROOT}/${path}" text)
    get_filename_component(name "${path}" NAME)
    string(REGEX REPLACE "\\.toml$" "" name "${name}")
    string(APPEND entries "{\"${name}\", R\"talus(${text})talus\"},\n")
  endforeach()
  file(WRITE "${OUTPUT}" "#include <span>
#include \"sim/core/embedded.hpp\"
namespace talus {
std::span<const EmbeddedFile> ${KIND}() {
static constexpr EmbeddedFile all[] = {\n${entries}};\nreturn all;\n}\n}\n")
endif()
