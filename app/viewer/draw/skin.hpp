// The closed surface around the particles of a fluid or a continuum, made ready to be drawn.
#pragma once

#include <map>

#include "app/viewer/draw/colours.hpp"
#include "app/viewer/look.hpp"
#include "sim/core/frame.hpp"
#include "sim/core/world_box.hpp"
#include "sim/geometry/shape/mesh.hpp"

namespace talus {

struct Skin {
    Mesh mesh;
    std::vector<Vec3> normals;
    double spacing = 0;  // of the particles
};

std::map<std::size_t, std::vector<std::uint32_t>> rows_by_material(const Frame& frame);
// Around one or more rows. It is cut off flat, and closed, at the clipping planes and the world's periodic faces.
Skin skin_of(const Frame& frame, std::span<const std::uint32_t> rows, const World& world, const Cuts& cuts);
// For each vertex, a blend of the colours of the nearest of those rows. `colours` has one for each of the frame's.
std::vector<Colour> colours_beneath(const Skin& skin, const Frame& frame, std::span<const std::uint32_t> rows,
                                    std::span<const Colour> colours);

}  // namespace talus
