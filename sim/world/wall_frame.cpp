#include "sim/world/wall_frame.hpp"

namespace talus {
namespace {

// What each triangle has of some amounts, over its area. Those with one heir share what they have.
std::vector<float> per_area(const PlacedMesh& placed, std::span<const double> amounts) {
    const Mesh& mesh = placed.stated_surface()->mesh();
    const auto heir_of = [&](std::size_t triangle) {
        return placed.stated ? placed.stated->heirs[triangle] : triangle;
    };
    std::vector<double> sums(mesh.triangles.size());
    std::vector<double> areas(sums.size());
    for (std::size_t k = 0; k < sums.size(); ++k) {
        sums[heir_of(k)] += amounts[k];
        areas[heir_of(k)] += length(area_vector(mesh.corners(k)));
    }
    std::vector<float> values(sums.size());
    for (std::size_t k = 0; k < sums.size(); ++k)
        values[k] = areas[heir_of(k)] > 0 ? static_cast<float>(sums[heir_of(k)] / areas[heir_of(k)]) : 0.0F;
    return values;
}

}  // namespace

bool is_in_frames(const Wall& wall) {
    const auto moves = [](const WallMotion& motion) { return !std::holds_alternative<Belt>(motion.kind); };
    return std::holds_alternative<Cylinder>(wall.shape) || std::holds_alternative<PlacedMesh>(wall.shape) ||
           std::ranges::any_of(wall.motions, moves);
}

Frame wall_frame(const Scene& scene, const WallPoses& poses, std::span<const FieldId> fields,
                 const std::array<std::span<const double>, 3>& amounts) {
    Frame frame{"wall", 0,
                0,      {},
                {},     {{FieldId::pressure, {}}, {FieldId::wear, {}}, {FieldId::impact_wear, {}}, {FieldId::wall, {}}},
                3};
    std::size_t first_triangle = 0;
    for (std::size_t index = 0; index < scene.walls.size(); ++index) {
        const Wall& wall = scene.walls[index];
        if (!is_in_frames(wall)) continue;
        const auto* placed = std::get_if<PlacedMesh>(&wall.shape);
        const Mesh mesh = placed != nullptr ? placed->stated_surface()->mesh() : surface_of(wall, scene.world);
        const std::size_t first =
            std::exchange(first_triangle, first_triangle + (placed != nullptr ? mesh.triangles.size() : 0));
        const std::optional<Pose>& present = poses[index];
        if (!present) continue;
        Pose pose = *present;
        // A wall that has run along a periodic axis is shown where it acts.
        const Vec3 middle = bounds_of(wall, scene.world).centre();
        pose.shift = pose.shift + (middle + scene.world.separation(pose(middle), middle) - pose(middle));
        const auto first_vertex = static_cast<std::uint32_t>(frame.positions.size());
        for (const Vec3& vertex : mesh.vertices) frame.positions.push_back(pose(vertex));
        for (std::uint32_t k = 0; k < mesh.triangles.size(); ++k) {
            for (const std::uint32_t corner : mesh.triangles[k]) frame.cells.push_back(first_vertex + corner);
            frame.ids.push_back(k);
        }
        for (std::size_t k = 0; k < amounts.size(); ++k) {
            std::vector<float>& values = frame.fields[k].values;
            if (placed != nullptr)
                std::ranges::copy(per_area(*placed, amounts.at(k).subspan(first)), std::back_inserter(values));
            values.resize(frame.ids.size());
        }
        frame.fields.back().values.resize(frame.ids.size(), static_cast<float>(index));
    }
    std::erase_if(frame.fields, [&](const Field& field) {
        // It is summed only where the scene records it.
        if (field.id == FieldId::impact_wear && !scene.records(field.id)) return true;
        return field.id != FieldId::wall && std::ranges::count(fields, field.id) == 0;
    });
    return frame;
}

}  // namespace talus
