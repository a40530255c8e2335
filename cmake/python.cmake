# The Python package. It is put together in the build's folder python, and scikit-build-core packs it as a wheel.
find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
  OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE)
find_package(nanobind CONFIG REQUIRED)

set(package ${PROJECT_BINARY_DIR}/python/talus)
nanobind_add_module(talus_python NB_SUPPRESS_WARNINGS python/core.cpp)
set_target_properties(talus_python PROPERTIES OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY ${package})
target_link_libraries(talus_python PRIVATE talus::simulator talus_options)
target_link_options(talus_python PRIVATE $<$<PLATFORM_ID:Linux>:LINKER:--exclude-libs,ALL>)
talus_link_simulator_first(talus_python)

file(MAKE_DIRECTORY ${package})
file(GLOB package_files CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}/python/talus python/talus/*.py python/talus/*.pyi python/talus/*.typed)
foreach(name IN LISTS package_files)
  file(CREATE_LINK ${PROJECT_SOURCE_DIR}/python/talus/${name} ${package}/${name} SYMBOLIC)
endforeach()

if(SKBUILD)
  install(TARGETS talus_python LIBRARY DESTINATION talus)
  install(TARGETS talus RUNTIME DESTINATION ${SKBUILD_SCRIPTS_DIR})
endif()
