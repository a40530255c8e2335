# Writes OUTPUT, a C++ file that holds files of the source tree ROOT. Run with cmake -P.
#   KIND=kernels  FILES as the OpenCL programs of scheduler/kernel_programs.hpp, with each include of the project's put in place once
#   KIND=wide     the table of scheduler/wide_kernels.hpp, which includes its kernels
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

function(add_program name is_wide)
  set_property(GLOBAL PROPERTY seen "")
  set_property(GLOBAL PROPERTY program "")
  foreach(path IN LISTS ARGN)
    append_kernel_file("${path}")
  endforeach()
  get_property(program GLOBAL PROPERTY program)
  set_property(GLOBAL APPEND_STRING PROPERTY programs "{\"${name}\", {R\"talus(${program})talus\"sv}, ${is_wide}},\n")
endfunction()

function(kernel_program name)
  list(JOIN ARGN "|" folders)
  list(FILTER FILES INCLUDE REGEX "^kernels/(scheduler|${folders})/[^/]*\\.cl$")
  add_program(${name} false ${FILES})
endfunction()

function(wide_program name)
  list(TRANSFORM ARGN PREPEND kernels/)
  add_program("wide ${name}" true ${ARGN})
  set(wide_files ${wide_files} ${ARGN} PARENT_SCOPE)
endfunction()

if(KIND STREQUAL "kernels")
  include(${ROOT}/kernels/programs.cmake)
  get_property(entries GLOBAL PROPERTY programs)
  file(WRITE "${OUTPUT}" "#include \"scheduler/kernel_programs.hpp\"
using namespace std::literals;
std::span<const talus::KernelProgram> talus::kernel_programs() {
static constexpr KernelProgram all[] = {\n${entries}};\nreturn all;\n}\n")
elseif(KIND STREQUAL "wide")
  include(${ROOT}/kernels/programs.cmake)
  foreach(path IN LISTS wide_files)
    string(APPEND includes "#include \"${path}\"\n")
    file(STRINGS "${ROOT}/${path}" headings REGEX "^KERNEL ")
    list(TRANSFORM headings REPLACE "^KERNEL ([a-z_]+).*" "{\"\\1\", reinterpret_cast<void (*)()>(&kernels::wide::\\1)},\n")
    string(APPEND entries ${headings})
  endforeach()
  file(WRITE "${OUTPUT}" "#include \"scheduler/wide_kernels.hpp\"
#ifdef LANES\n${includes}#endif
const talus::WideKernel talus::wide_kernels[] = {\n#ifdef LANES\n${entries}#endif\n{nullptr, nullptr}};\n")
else()
  set(entries "")
  foreach(path IN LISTS FILES)
    get_filename_component(name "${path}" NAME)
    if(name MATCHES "\\.jpg$")
      file(READ "${ROOT}/${path}" bytes HEX)
      string(REGEX REPLACE "(..)" "\\\\x\\1" bytes "${bytes}")
      string(APPEND entries "{\"${name}\", \"${bytes}\"sv},\n")
      continue()
    endif()
    file(READ "${ROOT}/${path}" text)
    string(REGEX REPLACE "\\.toml$" "" name "${name}")
    string(APPEND entries "{\"${name}\", R\"talus(${text})talus\"},\n")
  endforeach()
  file(WRITE "${OUTPUT}" "#include <span>
#include \"sim/core/embedded.hpp\"
using namespace std::literals;
namespace talus {
std::span<const EmbeddedFile> ${KIND}() {
static constexpr EmbeddedFile all[] = {\n${entries}};\nreturn all;\n}\n}\n")
endif()
