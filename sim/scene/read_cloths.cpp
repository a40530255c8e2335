// [[cloths]].
#include <map>

#include "sim/geometry/collide/collide.hpp"
#include "sim/scene/reading.hpp"

namespace talus {
namespace {

// Of the least height of a triangle. Over the second, a flat cloth would press against itself.
constexpr double usual_thickness = 0.35;
constexpr double most_thickness = 0.7;

Sheet read_sheet(const Value& value) {
    const Section section = value.section({"corner", "u", "v", "cells"});
    const std::vector<Value> cells = section["cells"].list();
    if (cells.size() != 2) section["cells"].refuse("a sheet has two numbers of cells", "write it like [40, 40]");
    const Sheet sheet{section["corner"].vector(),
                      section["u"].vector(),
                      section["v"].vector(),
                      {cells[0].integer(1), cells[1].integer(1)}};
    if (!(length(cross(sheet.u, sheet.v)) > 1e-3 * length(sheet.u) * length(sheet.v)))
        value.refuse("the sheet has no area", "give u and v, its two sides, lengths and different directions");
    if (2 * static_cast<double>(sheet.cells[0]) * static_cast<double>(sheet.cells[1]) > most_cloth_triangles)
        section["cells"].refuse("the sheet has too many cells",
                                fmt::format("the limit is {:.0f} triangles, two for each", most_cloth_triangles));
    return sheet;
}

Mesh mesh_of(const Sheet& sheet) {
    const auto along = static_cast<std::uint32_t>(sheet.cells[0]);
    const auto across = static_cast<std::uint32_t>(sheet.cells[1]);
    Mesh mesh;
    for (std::uint32_t j = 0, k = 0; j <= across; ++j) {
        for (std::uint32_t i = 0; i <= along; ++i, ++k) {
            mesh.vertices.push_back(sheet.corner + sheet.u * (static_cast<double>(i) / along) +
                                    sheet.v * (static_cast<double>(j) / across));
            if (i == along || j == across) continue;
            mesh.triangles.push_back({k, k + 1, k + along + 2});
            mesh.triangles.push_back({k, k + along + 2, k + along + 1});
        }
    }
    return mesh;
}

std::string describe(const Mesh& mesh, std::size_t triangle) {
    const Corners at = mesh.corners(triangle);
    const Vec3 middle = (at[0] + at[1] + at[2]) * (1.0 / 3);
    return fmt::format("[{:.6g}, {:.6g}, {:.6g}]", middle[0], middle[1], middle[2]);
}

double least_height(const Mesh& mesh, const Value& value) {
    double least = HUGE_VAL;
    for (std::size_t triangle = 0; triangle < mesh.triangles.size(); ++triangle) {
        const Corners at = mesh.corners(triangle);
        const double longest = std::max({length(at[1] - at[0]), length(at[2] - at[1]), length(at[0] - at[2])});
        const double height = 2 * length(area_vector(at)) / longest;
        if (!(height > 1e-3 * longest && height >= least_radius))
            value.refuse(
                fmt::format("triangle {} of the cloth, at {}, is a sliver", triangle, describe(mesh, triangle)),
                "mesh it again with triangles of even size");
        least = std::min(least, height);
    }
    return least;
}

}  // namespace

Cloth read_cloth(const Value& value, const Reading& reading) {
    const Section section =
        value.section({"name", "sheet", "mesh", "scale", "position", "orientation", "area_density", "stretch",
                       "bending", "damping", "thickness", "material", "pinned", "velocity"});
    const Scene& scene = reading.scene;
    Cloth cloth;
    cloth.origin = value.origin();
    cloth.name = read_name(section, scene.cloths, "cloth");
    const std::string_view source = section.one_of({"sheet", "mesh"});
    check_company(section, source, {"mesh"}, {"scale", "position", "orientation"});
    if (source == "sheet") {
        cloth.source = read_sheet(section["sheet"]);
        cloth.surface = std::make_shared<const TriangleGrid>(mesh_of(std::get<Sheet>(cloth.source)));
    } else {
        cloth.source = read_placed_mesh(section, reading);
        cloth.surface = std::get<PlacedMesh>(cloth.source).surface;
    }
    cloth.area_density =
        section.number("area_density", {1e-9, 1e9, "from 1e-9 to 1e9 kg/m^2"}).value_or(cloth.area_density);
    cloth.stretch = section.number("stretch", {1e-9, 1e12, "from 1e-9 to 1e12 N/m"}).value_or(cloth.stretch);
    cloth.bending = section.number("bending", {0, 1e9, "from 0 to 1e9 N m"}).value_or(cloth.bending);
    cloth.damping = section.number("damping", {0, 1e4, "from 0 to 10000 a second"}).value_or(cloth.damping);
    cloth.velocity = section.vector_or("velocity", {});
    cloth.thickness = section.number("thickness", radius_range).value_or(0);
    if (const auto material = section.find("material"))
        cloth.material = index_named(*material, scene.materials, "material");
    const std::vector<Value> pins = section.find("pinned") ? section["pinned"].list() : std::vector<Value>{};
    for (const Value& pin : pins) cloth.pinned.push_back(read_pin(pin));
    if (!cloth.surface) return cloth;

    const Mesh& mesh = cloth.surface->mesh();
    double triangles = static_cast<double>(mesh.triangles.size());
    for (const Cloth& other : scene.cloths) triangles += static_cast<double>(other.surface->mesh().triangles.size());
    if (triangles > most_cloth_triangles)
        value.refuse(fmt::format("the cloths have {:.0f} triangles", triangles),
                     fmt::format("the limit is {:.0f}", most_cloth_triangles));
    const double height = least_height(mesh, section[source]);
    if (cloth.thickness == 0) cloth.thickness = usual_thickness * height;
    cloth.self_thickness = std::min(cloth.thickness, most_thickness * height);
    for (const Vec3& vertex : mesh.vertices) {
        if (length(scene.world.box.clamp(scene.world.wrap(vertex)) - scene.world.wrap(vertex)) > cloth.thickness)
            value.refuse(fmt::format("the cloth's vertex at [{:.6g}, {:.6g}, {:.6g}] is outside the world", vertex[0],
                                     vertex[1], vertex[2]),
                         "enlarge the world, or check that the lengths are in metres");
    }
    return cloth;
}

void check_cloths_are_apart(const Scene& scene) {
    if (scene.cloths.empty() || (scene.cloths.size() == 1 && std::holds_alternative<Sheet>(scene.cloths[0].source)))
        return;
    Mesh all;
    std::map<std::size_t, const Cloth*> ends;
    for (const Cloth& cloth : scene.cloths) {
        all.append(cloth.surface->mesh());
        ends[all.triangles.size()] = &cloth;
    }
    const auto pairs = collide::DeformingMesh(collide::Engine::on_threads(), all).intersecting_triangles(all.vertices);
    if (pairs.empty()) return;
    const Cloth& first = *ends.upper_bound(pairs[0][0])->second;
    const Cloth& second = *ends.upper_bound(pairs[0][1])->second;
    throw BadInput(second.origin,
                   fmt::format("the cloth starts through {}, at {} and {} more places",
                               &first == &second ? "itself" : "that of " + first.origin.text(),
                               describe(all, pairs[0][1]), pairs.size() - 1),
                   &first == &second ? "move its layers apart; talus collide --self lists the triangles that cross"
                                     : "move one of them, so that there is a gap between them");
}

}  // namespace talus
