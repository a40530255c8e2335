#include "app/viewer/draw/skin.hpp"

#include <unordered_map>

#include "app/viewer/draw/cells.hpp"
#include "sim/solvers/sph/surface.hpp"

namespace talus {
namespace {

// So that the surface does not round off towards a periodic face.
void add_periodic_images(std::vector<Vec3>& points, const World& world, double spacing, double reach) {
    for (std::size_t axis = 0; axis < 3; ++axis) {
        const double width = world.box.size()[axis];
        if (!world.periodic[axis] || width < spacing / 4) continue;
        // A plane problem has one layer of points, however many spacings its world is wide.
        const bool is_layer = width < 8 * spacing && std::ranges::all_of(points, [&](const Vec3& point) {
                                  return std::abs(point[axis] - points[0][axis]) < 0.1 * spacing;
                              });
        const double period = is_layer ? spacing : width;
        const auto most = static_cast<int>(std::ceil((reach + (is_layer ? width : 0)) / period));
        for (std::size_t i = 0, count = points.size(); i < count; ++i) {
            for (int shift = -most; shift <= most; ++shift) {
                Vec3 image = points[i];
                image[axis] += shift * period;
                if (shift != 0 && std::abs(image[axis] - world.box.centre()[axis]) < width / 2 + reach)
                    points.push_back(image);
            }
        }
    }
}

// Single particles dent the surface, and the light would show each dent.
std::vector<Vec3> calm_normals(const Mesh& mesh) {
    constexpr int rounds = 3;
    std::vector<Vec3> normals = mesh.vertex_normals();
    for (int round = 0; round < rounds; ++round) {
        std::vector<Vec3> sums(normals.size());
        for (const auto& [a, b, c] : mesh.triangles) {
            const Vec3 sum = normals[a] + normals[b] + normals[c];
            for (const std::uint32_t vertex : {a, b, c}) sums[vertex] = sums[vertex] + sum;
        }
        for (std::size_t k = 0; k < sums.size(); ++k) {
            if (length(sums[k]) > 0) normals[k] = unit(sums[k]);
        }
    }
    return normals;
}

}  // namespace

std::map<std::size_t, std::vector<std::uint32_t>> rows_by_material(const Frame& frame) {
    std::map<std::size_t, std::vector<std::uint32_t>> groups;
    const float* material = frame.find(FieldId::material);
    for (std::uint32_t i = 0; i < frame.ids.size(); ++i)
        groups[material != nullptr && material[i] > 0 ? static_cast<std::size_t>(material[i]) : 0].push_back(i);
    return groups;
}

Skin skin_of(const Frame& frame, std::span<const std::uint32_t> rows, const World& world, const Cuts& cuts) {
    Skin skin;
    std::vector<Vec3> points;
    const float* radius = frame.find(FieldId::radius);
    for (const std::uint32_t row : rows) {
        points.push_back(frame.positions[row]);
        skin.spacing = std::max(skin.spacing, 2.0 * radius[row]);
    }
    const double reach = 2 * skin.spacing;
    add_periodic_images(points, world, skin.spacing, reach);
    Box room = cuts.part_of(Box::about({}, HUGE_VAL));
    for (std::size_t axis = 0; axis < 3; ++axis) {
        // A hair within the planes, which would otherwise hide the faces that lie in them.
        room.min[axis] += 0.01 * skin.spacing;
        room.max[axis] -= 0.01 * skin.spacing;
        if (world.periodic[axis]) {
            room.min[axis] = std::max(room.min[axis], world.box.min[axis]);
            room.max[axis] = std::min(room.max[axis], world.box.max[axis]);
        }
        if (room.min[axis] > room.max[axis]) return skin;
    }
    if (std::ranges::none_of(points, [&](const Vec3& point) { return room.contains(point); })) return skin;
    std::erase_if(points, [&](const Vec3& point) { return length(point - room.clamp(point)) > reach; });
    skin.mesh = surface_of(points, skin.spacing, 0.8 * skin.spacing);
    skin.normals = calm_normals(skin.mesh);
    // What stands out of the room is pressed flat against its side.
    for (std::size_t k = 0; k < skin.normals.size(); ++k) {
        Vec3& vertex = skin.mesh.vertices[k];
        const Vec3 beyond = vertex - room.clamp(vertex);
        vertex = room.clamp(vertex);
        if (length(beyond) > 0.8 * skin.spacing) skin.normals[k] = unit(beyond);
    }
    return skin;
}

std::vector<Colour> colours_beneath(const Skin& skin, const Frame& frame, std::span<const std::uint32_t> rows,
                                    std::span<const Colour> colours) {
    if (std::ranges::all_of(rows, [&](std::uint32_t row) { return colours[row] == colours[rows[0]]; }))
        return {skin.mesh.vertices.size(), colours[rows[0]]};
    const double side = 2.5 * skin.spacing;
    std::unordered_map<std::uint64_t, std::vector<std::uint32_t>> cells;
    for (const std::uint32_t row : rows) cells[cell_key(in_cells(frame.positions[row], side))].push_back(row);
    std::vector<Colour> blends;
    for (const Vec3& vertex : skin.mesh.vertices) {
        glm::dvec4 sum(0);
        double weights = 0;
        for_cells_around(in_cells(vertex, side), [&](std::uint64_t key, double /*weight*/) {
            const auto cell = cells.find(key);
            if (cell == cells.end()) return;
            for (const std::uint32_t row : cell->second) {
                const Vec3 way = (frame.positions[row] - vertex) * (1 / skin.spacing);
                const double square = 0.5 + dot(way, way);
                const double weight = 1 / (square * square * square * square);
                sum += glm::dvec4(colours[row]) * weight;
                weights += weight;
            }
        });
        blends.push_back(weights > 0 ? Colour(glm::round(sum / weights)) : colours[rows[0]]);
    }
    return blends;
}

}  // namespace talus
