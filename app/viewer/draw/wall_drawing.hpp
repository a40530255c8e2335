// How walls are drawn, whether they come from the scene or from a frame: solid faces, glass and lines.
#pragma once

#include "app/viewer/draw/renderer.hpp"
#include "app/viewer/draw/triangles.hpp"

namespace talus {

inline constexpr Colour obstacle_colour{150, 158, 172, 170};
inline constexpr Colour panel_colour{128, 136, 150, 255};
inline constexpr Colour glass_colour{168, 182, 204, 56};
inline constexpr Colour edge_colour{205, 215, 232, 110};

struct WallShapes {
    Triangles solid;  // seen only from the front
    Triangles glass;  // all but clear from the back
    Triangles lines;

    bool operator==(const WallShapes&) const = default;
};

class WallDrawing {
public:
    void upload(const WallShapes& shapes);
    void draw(const Viewpoint& viewpoint);
    void draw_see_through(Layer layer, const Viewpoint& viewpoint);

private:
    LazyProgram solid_program_{"mesh.vert", "solid.frag"};
    LazyProgram glass_program_{"mesh.vert", "glass.frag"};
    LazyProgram line_program_{"mesh.vert", "line.frag"};
    TriangleBuffers solid_;
    TriangleBuffers glass_;
    TriangleBuffers lines_;
};

}  // namespace talus
