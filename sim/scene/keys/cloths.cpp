// [[cloths]].
#include <map>

#include "sim/geometry/collide/collide.hpp"
#include "sim/scene/keys/sections.hpp"

namespace talus::codec {
namespace {

// Of the least height of a triangle. Over the second, a flat cloth would press against itself.
constexpr double usual_thickness = 0.35;
constexpr double most_thickness = 0.7;

void declare_sheet(Keys& keys, Sheet& sheet) {
    keys.required({"corner", "m", "One corner of the parallelogram."}, sheet.corner, vector);
    keys.required({"u", "m", "One side, from that corner. Vertices are numbered along it first."}, sheet.u, vector);
    keys.required({"v", "m", "The other side."}, sheet.v, vector);
    keys.required({"cells", "", "The numbers of cells along the sides. A cell has two triangles."}, sheet.cells,
                  Array{Whole{1}, 2, "[nu, nv]"});
    keys.check([&](const Section& section) {
        if (!(length(cross(sheet.u, sheet.v)) > 1e-3 * length(sheet.u) * length(sheet.v)))
            section.whole().refuse("the sheet has no area",
                                   "give u and v, its two sides, lengths and different directions");
        if (2 * static_cast<double>(sheet.cells[0]) * static_cast<double>(sheet.cells[1]) > most_cloth_triangles)
            section["cells"].refuse("the sheet has too many cells",
                                    fmt::format("the limit is {:.0f} triangles, two for each", most_cloth_triangles));
    });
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

void settle_thickness(const Value& value, const Value& source, Cloth& cloth, const Scene& scene) {
    const Mesh& mesh = cloth.surface->mesh();
    double triangles = static_cast<double>(mesh.triangles.size());
    for (const Cloth& other : scene.cloths) triangles += static_cast<double>(other.surface->mesh().triangles.size());
    if (triangles > most_cloth_triangles)
        value.refuse(fmt::format("the cloths have {:.0f} triangles", triangles),
                     fmt::format("the limit is {:.0f}", most_cloth_triangles));
    const double height = least_height(mesh, source);
    if (cloth.thickness == 0) cloth.thickness = usual_thickness * height;
    cloth.self_thickness = std::min(cloth.thickness, most_thickness * height);
    for (const Vec3& vertex : mesh.vertices) {
        if (length(scene.world.box.clamp(scene.world.wrap(vertex)) - scene.world.wrap(vertex)) > cloth.thickness)
            value.refuse(fmt::format("the cloth's vertex at [{:.6g}, {:.6g}, {:.6g}] is outside the world", vertex[0],
                                     vertex[1], vertex[2]),
                         "enlarge the world, or check that the lengths are in metres");
    }
}

}  // namespace

void declare_cloth(Keys& keys, Cloth& cloth) {
    declare_origin(keys, cloth.origin);
    declare_name(keys, cloth, &Scene::cloths, "cloth");
    keys.form<Sheet>({"sheet", "", "A flat parallelogram."}, cloth.source, table(declare_sheet, "sheet"));
    keys.form<PlacedMesh>({"mesh", "", "Any [mesh](files.md#meshes), which is the cloth's shape at rest."},
                          cloth.source, MeshFile{});
    keys.with({"mesh"}, [&] { declare_placing(keys, as<PlacedMesh>(cloth.source)); });
    keys.optional({"area_density", "kg/m²", "The mass per area."}, cloth.area_density, Number{{1e-9, 1e9}});
    keys.optional({"stretch", "N/m", "Young's modulus times the thickness. There is no Poisson effect."}, cloth.stretch,
                  Number{{1e-9, 1e12}});
    keys.optional({"bending", "N m", "The bending stiffness: the moment per width and curvature."}, cloth.bending,
                  Number{{0, 1e9}});
    keys.optional(
        {"damping", "1/s", "The drag of air, which is still for a pinned cloth and moves along with a free one."},
        cloth.damping, Number{{0, 1e4}});
    if (!keys.is_writing() || cloth.thickness > 0)
        keys.optional({"thickness", "m", "The thickness for contacts. Against cloth it is at most twice the default.",
                       "0.35 of the least height of a triangle"},
                      cloth.thickness, size);
    keys.optional({"material", "", "The material, of which only the friction counts.", "a friction of 0.5"},
                  cloth.material, material_name);
    declare_pinned(keys, cloth.pinned, "Boxes in which the vertices never move. Two rows of vertices make a clamp.");
    keys.optional({"velocity", "m/s", "The velocity that it starts with."}, cloth.velocity, vector);
    keys.check([&](const Section& section) {
        const auto* sheet = std::get_if<Sheet>(&cloth.source);
        cloth.surface = sheet != nullptr ? std::make_shared<const TriangleGrid>(mesh_of(*sheet))
                                         : std::get<PlacedMesh>(cloth.source).surface;
        if (cloth.surface) settle_thickness(section.whole(), section[keys.chosen()], cloth, keys.scene());
    });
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

}  // namespace talus::codec
