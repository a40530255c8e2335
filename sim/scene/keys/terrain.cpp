// An elevation grid as a wall or as a region.
#include <fmt/format.h>

#include "sim/io/terrain_file.hpp"
#include "sim/scene/keys/sections.hpp"

namespace talus::codec {
namespace {

constexpr double most_terrain_cells = 4e6;

// In the world's coordinates, and cut to it unless it moves.
ElevationGrid placed_terrain(const Section& section, const PlacedMesh& placed, const World& world) {
    ElevationGrid whole = read_terrain(placed.file);
    Box extent{};
    for (std::size_t axis = 0; axis < 2; ++axis) {
        extent.min[axis] = whole.corner[axis] = whole.corner[axis] * placed.scale + placed.pose.shift[axis];
        whole.cell[axis] *= placed.scale;
        extent.max[axis] = extent.min[axis] + whole.cell[axis] * static_cast<double>(whole.cells[axis]);
    }
    for (double& height : whole.heights) height = height * placed.scale + placed.pose.shift[2];
    ElevationGrid part = section.find("motion") ? std::move(whole) : whole.around(world.box);
    if (std::ranges::all_of(part.heights, [](double height) { return std::isnan(height); }))
        section["terrain"].refuse(
            fmt::format("the terrain has no data within the world: it covers x from {:.10g} to {:.10g}, and y from "
                        "{:.10g} to {:.10g}",
                        extent.min[0], extent.max[0], extent.min[1], extent.max[1]),
            fmt::format("put the world there, or move its corner to the world's with position = [{:.10g}, {:.10g}, 0]",
                        placed.pose.shift[0] + world.box.min[0] - extent.min[0],
                        placed.pose.shift[1] + world.box.min[1] - extent.min[1]));
    if (static_cast<double>(part.heights.size()) > most_terrain_cells)
        section["terrain"].refuse(fmt::format("the terrain has {} cells in the world, and the limit is {:g}",
                                              part.heights.size(), most_terrain_cells),
                                  "resample it with larger cells");
    return part;
}

void load_terrain(const Section& section, const Reading& reading, PlacedMesh& placed, TerrainUse use) {
    const World& world = reading.scene.world;
    const ElevationGrid terrain = placed_terrain(section, placed, world);
    Mesh mesh = surface_of(terrain);
    const Box bounds = mesh.bounds();
    if (bounds.min[2] > world.box.max[2] || bounds.max[2] < world.box.min[2])
        section["terrain"].refuse(fmt::format("the terrain lies between the heights {:g} and {:g} m, outside the world",
                                              bounds.min[2], bounds.max[2]),
                                  "put the world there, or move the terrain with position");
    if (use == TerrainUse::region) {
        const double bottom = std::min(world.box.min[2], bounds.min[2] - 0.01 * terrain.cell[0]);
        placed.volume = 0;
        for (const double height : terrain.heights)
            placed.volume += std::isnan(height) ? 0 : (height - bottom) * terrain.cell[0] * terrain.cell[1];
        mesh = ground_under(std::move(mesh), bottom);
    } else if (const auto holes =
                   std::ranges::count_if(terrain.heights, [](double height) { return std::isnan(height); });
               holes > 0) {
        reading.notes.push_back(fmt::format("{}: the terrain has no data in {} of its cells, and is open there",
                                            section["terrain"].origin().text(), holes));
    }
    placed.surface = std::make_shared<TriangleGrid>(std::move(mesh));
}

}  // namespace

void declare_terrain_placing(Keys& keys, PlacedMesh& placed, TerrainUse use) {
    declare_scale(keys, placed.scale);
    keys.optional({"position", "m", "Where the shape's own origin is placed."}, placed.pose.shift, vector);
    keys.check([&](const Section& section) {
        placed.is_terrain = true;
        if (keys.reading().files == SceneFiles::read) load_terrain(section, keys.reading(), placed, use);
    });
}

}  // namespace talus::codec
