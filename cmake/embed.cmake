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

function(join_kernel_files variable)
  set_property(GLOBAL PROPERTY seen "")
  set_property(GLOBAL PROPERTY program "")
  foreach(path IN LISTS ARGN)
    append_kernel_file("${path}")
  endforeach()
  get_property(program GLOBAL PROPERTY program)
  set(${variable} "${program}" PARENT_SCOPE)
endfunction()

if(KIND STREQUAL "kernels")
  set(proximity_files ${FILES})
  list(FILTER proximity_files INCLUDE REGEX "^kernels/(geometry/(collide|search)/|plan/|scheduler/(bins|scan|sort|transfer))")
  set(solids_files ${FILES})
  list(FILTER solids_files INCLUDE REGEX "^kernels/(solvers/(rigid|cloth)/|scheduler/(bins|scan|sort|transfer))")
  set(continua_files ${FILES})
  list(FILTER continua_files INCLUDE REGEX "^kernels/(solvers/mpm/|scheduler/(scan|transfer))")
  list(FILTER FILES EXCLUDE REGEX "^kernels/(geometry|plan|solvers/(rigid|cloth|mpm))/")
  join_kernel_files(simulation ${FILES})
  join_kernel_files(proximity ${proximity_files})
  join_kernel_files(solids ${solids_files})
  join_kernel_files(continua ${continua_files})
  file(WRITE "${OUTPUT}" "#include \"scheduler/kernel_programs.hpp\"
std::string_view talus::kernels::program_source(KernelSet set) {
if (set == KernelSet::solids) return R\"talus(${solids})talus\";
if (set == KernelSet::continua) return R\"talus(${continua})talus\";
return set == KernelSet::simulation ? R\"talus(${simulation})talus\" : R\"talus(${proximity})talus\";\n}\n")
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
