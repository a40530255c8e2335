# The talus program, with MPI and the viewer where they are wanted and installed.
find_package(CLI11 REQUIRED)

talus_embed(embedded_page page_files app/report/page.css app/report/page.js)
file(GLOB bench_sources CONFIGURE_DEPENDS app/bench/*.cpp app/report/*.cpp)
add_library(talus_bench STATIC ${bench_sources} ${embedded_page})
target_link_libraries(talus_bench PUBLIC talus_sim PRIVATE nlohmann_json::nlohmann_json)

# What the viewer's editor does to a scene file. It needs no window, so the tests have it in any build.
file(GLOB editing_sources CONFIGURE_DEPENDS app/editing/*.cpp)
add_library(talus_editing STATIC ${editing_sources})
target_link_libraries(talus_editing PUBLIC talus_sim PRIVATE nlohmann_json::nlohmann_json)
# talus_sim holds toml++ itself.
target_compile_definitions(talus_editing PUBLIC $<TARGET_PROPERTY:talus_toml,INTERFACE_COMPILE_DEFINITIONS>)
target_include_directories(talus_editing SYSTEM PUBLIC $<TARGET_PROPERTY:talus_toml,INTERFACE_INCLUDE_DIRECTORIES>)

file(GLOB app_sources CONFIGURE_DEPENDS app/cli/*.cpp)
add_executable(talus ${app_sources})
target_compile_definitions(talus PRIVATE TALUS_VERSION="${PROJECT_VERSION}")
target_link_libraries(talus PRIVATE talus_bench CLI11::CLI11 nlohmann_json::nlohmann_json)
talus_link_simulator_first(talus)

if(TALUS_MPI)
  set(MPI_CXX_SKIP_MPICXX ON)
  find_package(MPI QUIET COMPONENTS CXX)
  if(MPI_CXX_FOUND)
    target_sources(talus PRIVATE app/mpi/mpi_ranks.cpp)
    target_compile_definitions(talus PRIVATE TALUS_MPI)
    target_link_libraries(talus PRIVATE MPI::MPI_CXX)
  else()
    message(STATUS "MPI was not found, so runs keep to one machine")
  endif()
endif()

foreach(target talus_bench talus_editing talus)
  talus_join(${target})
  target_compile_options(${target} PRIVATE ${talus_cold})
endforeach()

# It has a name that the kernels use for a macro, so it comes first.
if(TALUS_JOINED)
  set_target_properties(talus PROPERTIES UNITY_BUILD_CODE_BEFORE_INCLUDE "#include <CLI/CLI.hpp>")
else()
  target_compile_options(talus PRIVATE "SHELL:-include CLI/CLI.hpp")
endif()

if(TALUS_VIEWER)
  include(cmake/viewer.cmake)
endif()
