cmake_minimum_required(VERSION 3.22)
project(talus VERSION 0.1.0 LANGUAGES CXX
  DESCRIPTION "Particle simulator for sand, boulders, water, rigid bodies, cloth and soft matter")

option(TALUS_PROGRAM "Build the talus program, and not the libraries alone" ${PROJECT_IS_TOP_LEVEL})
option(TALUS_TESTS "Build the tests, where GoogleTest is installed" ${PROJECT_IS_TOP_LEVEL})
option(TALUS_VIEWER "Build the viewer, where its libraries are installed" ON)
option(TALUS_MPI "Let runs span several machines, where MPI is installed" ON)
option(TALUS_PYTHON "Build the Python module, which needs nanobind" OFF)
option(TALUS_WARNINGS_AS_ERRORS "Fail on a compiler warning" OFF)
option(TALUS_NATIVE "Use the vector instructions of this machine on the host's threads" ON)
option(TALUS_JOINED "Compile the files of a target as one, which is quicker for a whole build" ON)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)

find_package(OpenCL REQUIRED)
find_package(TBB REQUIRED)
find_package(Threads REQUIRED)
find_package(ZLIB REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(pugixml REQUIRED)
find_package(tomlplusplus REQUIRED)
find_package(urdfdom REQUIRED)

add_library(talus_options INTERFACE)
target_include_directories(talus_options INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}>)
# No fast-math: the kernels carry rounding remainders, which reassociation would cancel.
target_compile_options(talus_options INTERFACE
  "$<BUILD_INTERFACE:-Wall;-Wextra;-Wno-psabi;-fno-math-errno;-ffp-contract=fast>"
  $<BUILD_INTERFACE:$<$<BOOL:${TALUS_WARNINGS_AS_ERRORS}>:-Werror>>)
# The same objects go into the program and into the Python module.
target_compile_options(talus_options INTERFACE "$<BUILD_INTERFACE:-fPIC;-fno-semantic-interposition>")
# A project that names no build type would otherwise get a simulator too slow to use.
target_compile_options(talus_options INTERFACE $<BUILD_INTERFACE:$<$<CONFIG:>:-O3>>)
include(CheckCXXCompilerFlag)
check_cxx_compiler_flag(-march=native TALUS_HAS_NATIVE)
if(TALUS_NATIVE AND TALUS_HAS_NATIVE)
  target_compile_options(talus_options INTERFACE $<BUILD_INTERFACE:-march=native>)
endif()

include(cmake/compile.cmake)

talus_embed(embedded_kernels kernels kernels/*.cl kernels/*.h kernels/*.cmake)
talus_embed(embedded_wide wide kernels/*.cl kernels/*.cmake)
if(CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
  # Always optimised: a library function that was not inlined here could stand in for that of the other files.
  # GCC 12 warns of its own header of intrinsics.
  set_source_files_properties(${embedded_wide} PROPERTIES COMPILE_OPTIONS
    "-DLANES=16;-march=x86-64-v4;-O3;-Wno-uninitialized;$<$<CXX_COMPILER_ID:GNU>:-Wno-maybe-uninitialized>")
endif()
file(GLOB scheduler_sources CONFIGURE_DEPENDS scheduler/*.cpp)
add_library(talus_scheduler STATIC ${scheduler_sources} ${embedded_kernels} ${embedded_wide})
target_link_libraries(talus_scheduler PUBLIC talus_options
  PRIVATE OpenCL::OpenCL TBB::tbb fmt::fmt nlohmann_json::nlohmann_json)

talus_embed(embedded_scenes shipped_scenes scenes/*.toml)
talus_embed(embedded_problems shipped_problems problems/*.toml)
talus_embed(embedded_meshes shipped_meshes scenes/meshes/*)
# A fused product would spoil the exact sums.
set_source_files_properties(sim/geometry/collide/exact.cpp PROPERTIES COMPILE_OPTIONS -ffp-contract=off
  SKIP_UNITY_BUILD_INCLUSION ON SKIP_PRECOMPILE_HEADERS ON)

# Debian's build of toml++ prints 0.1 as 0.10000000000000001, so its headers are compiled here with std::to_chars.
file(CONFIGURE OUTPUT toml.cpp CONTENT "#define TOML_IMPLEMENTATION\n#include <toml++/toml.h>\n")
add_library(talus_toml OBJECT ${PROJECT_BINARY_DIR}/toml.cpp)
target_compile_definitions(talus_toml PUBLIC TOML_HEADER_ONLY=0 TOML_FLOAT_CHARCONV=1)
target_compile_options(talus_toml PRIVATE -O1 -fPIC)
target_include_directories(talus_toml SYSTEM PUBLIC
  $<TARGET_PROPERTY:tomlplusplus::tomlplusplus,INTERFACE_INCLUDE_DIRECTORIES>)

include(cmake/layers.cmake)
add_library(talus_sim STATIC ${talus_layer_objects} $<TARGET_OBJECTS:talus_toml>
  ${embedded_scenes} ${embedded_problems} ${embedded_meshes})
target_link_libraries(talus_sim PUBLIC talus_scheduler fmt::fmt
  PRIVATE Threads::Threads ZLIB::ZLIB nlohmann_json::nlohmann_json pugixml::pugixml
    urdfdom::urdfdom_model console_bridge::console_bridge)

talus_join(talus_scheduler)
include(cmake/install.cmake)

if(TALUS_PROGRAM)
  include(cmake/program.cmake)
  if(NOT SKBUILD)
    include(cmake/package.cmake)
  endif()
endif()

if(TALUS_PYTHON)
  include(cmake/python.cmake)
endif()

if(TALUS_PROGRAM AND TALUS_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
