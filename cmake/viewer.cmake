# The viewer, as a part of the talus program.
set(TALUS_IMGUI_BACKENDS /usr/share/doc/libimgui-dev/examples/backends
  CACHE PATH "The folder of Dear ImGui's imgui_impl_glfw.cpp and imgui_impl_opengl3.cpp")
find_package(glfw3 QUIET)
find_package(glm QUIET)
find_package(PkgConfig QUIET)
if(PkgConfig_FOUND)
  pkg_check_modules(TALUS_DRAWING QUIET IMPORTED_TARGET imgui stb epoxy)
endif()
if(NOT glfw3_FOUND OR NOT glm_FOUND OR NOT TALUS_DRAWING_FOUND OR NOT EXISTS ${TALUS_IMGUI_BACKENDS}/imgui_impl_glfw.cpp)
  message(WARNING "The viewer is left out. It needs GLFW, glm, epoxy, stb, and Dear ImGui with its back ends in "
                  "TALUS_IMGUI_BACKENDS; scripts/run installs them. -DTALUS_VIEWER=OFF silences this.")
  return()
endif()

find_path(TALUS_IMGUI_BACKEND_HEADERS imgui_impl_glfw.h
  HINTS ${TALUS_IMGUI_BACKENDS} ${TALUS_DRAWING_INCLUDE_DIRS} PATH_SUFFIXES backends REQUIRED)
add_library(talus_imgui_backends STATIC
  ${TALUS_IMGUI_BACKENDS}/imgui_impl_glfw.cpp ${TALUS_IMGUI_BACKENDS}/imgui_impl_opengl3.cpp)
target_include_directories(talus_imgui_backends SYSTEM PUBLIC ${TALUS_IMGUI_BACKEND_HEADERS})
target_compile_definitions(talus_imgui_backends PRIVATE GLFW_INCLUDE_NONE)
target_link_libraries(talus_imgui_backends PUBLIC PkgConfig::TALUS_DRAWING glfw ${CMAKE_DL_LIBS})

# An object library, so that the renderers, which register themselves, are not dropped by the linker.
talus_embed(embedded_shaders shader_files shaders/*)
talus_embed(embedded_pictures gallery_pictures docs/gallery/*.jpg)
file(GLOB_RECURSE viewer_sources CONFIGURE_DEPENDS app/viewer/*.cpp)
add_library(talus_viewer OBJECT ${viewer_sources} ${embedded_shaders} ${embedded_pictures})
talus_join(talus_viewer)
talus_join_cold(talus_viewer windows app/viewer/*.cpp app/viewer/collide/* app/viewer/plan/* app/viewer/source/*
  app/viewer/editor/* app/viewer/ui/*)
target_compile_definitions(talus_viewer INTERFACE TALUS_VIEWER)
target_link_libraries(talus_viewer PUBLIC talus_bench talus_editing talus_imgui_backends glm::glm nlohmann_json::nlohmann_json)
target_link_libraries(talus PRIVATE talus_viewer)
