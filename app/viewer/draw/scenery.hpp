// What is drawn from the scene and not from frames: the ground, planes and tanks at rest, and the outlines of regions.
#pragma once

#include "app/viewer/draw/camera.hpp"
#include "app/viewer/draw/wall_drawing.hpp"

namespace talus {

// A level floor of the scene, or else a surface under it that only catches its shadows. It hides nothing.
struct Backdrop {
    double height = 0;
    double square = 0;  // the side of those that a floor is marked with

    bool operator==(const Backdrop&) const = default;
};

class Scenery {
public:
    // Uploads only if something has changed. Planes are drawn as far as `extent`.
    bool update(const Snapshot& snapshot, const Look& look, const Box& contents, const Box& extent, const Vec3& origin);
    // Before all else.
    void draw(const Viewpoint& viewpoint, const Camera& camera);
    void draw_see_through(Layer layer, const Viewpoint& viewpoint) { drawing_.draw_see_through(layer, viewpoint); }

private:
    LazyProgram ground_program_{"screen.vert", "ground.frag"};
    WallDrawing drawing_;
    WallShapes uploaded_;
    std::optional<Backdrop> ground_;
};

}  // namespace talus
