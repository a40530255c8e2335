// The page that the window starts with: unsaved work, recent files, and the shipped scenes with their pictures.
#pragma once

#include <epoxy/gl.h>

#include <map>

#include "app/viewer/editor/unsaved_copy.hpp"
#include "sim/core/embedded.hpp"

namespace talus {

struct Viewer;

// The files of docs/gallery, embedded at build time.
std::span<const EmbeddedFile> gallery_pictures();

class Gallery {
public:
    // It fills the window.
    void draw(Viewer& viewer);

private:
    // 0 for none. The textures go with the window.
    GLuint picture_of(std::string_view scene);
    void draw_unsaved(Viewer& viewer);
    void draw_card(Viewer& viewer, const EmbeddedFile& scene, double width);

    std::map<std::string_view, GLuint> textures_;
    std::optional<std::vector<LeftUnsaved>> unsaved_;
};

}  // namespace talus
