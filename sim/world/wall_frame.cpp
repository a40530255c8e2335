#include "sim/world/wall_frame.hpp"

namespace talus {

bool is_in_frames(const Wall& wall) {
    const auto moves = [](const WallMotion& motion) { return !std::holds_alternative<Belt>(motion.kind); };
    return std::holds_alternative<Cylinder>(wall.shape) || std::holds_alternative<PlacedMesh>(wall.shape) ||
           std::ranges::any_of(wall.motions, moves);
}

Frame wall_frame(const Scene& scene, const WallPoses& poses, std::span<const FieldId> fields,
                 const std::vector<double>& pressing, const std::vector<double>& work) {
    Frame frame{"wall", 0, 0, {}, {}, {{FieldId::pressure, {}}, {FieldId::wear, {}}, {FieldId::wall, {}}}, 3};
    std::size_t first_triangle = 0;
    for (std::size_t index = 0; index < scene.walls.size(); ++index) {
        const Wall& wall = scene.walls[index];
        if (!is_in_frames(wall)) continue;
        const Mesh mesh = surface_of(wall, scene.world);
        const bool measured = std::holds_alternative<PlacedMesh>(wall.shape);
        const std::size_t first =
            std::exchange(first_triangle, first_triangle + (measured ? mesh.triangles.size() : 0));
        const std::optional<Pose>& present = poses[index];
        if (!present) continue;
        Pose pose = *present;
        // A wall that has run along a periodic axis is shown where it acts.
        const Vec3 middle = bounds_of(wall, scene.world).centre();
        pose.shift = pose.shift + (middle + scene.world.separation(pose(middle), middle) - pose(middle));
        const auto first_vertex = static_cast<std::uint32_t>(frame.positions.size());
        for (const Vec3& vertex : mesh.vertices) frame.positions.push_back(pose(vertex));
        for (std::uint32_t k = 0; k < mesh.triangles.size(); ++k) {
            const double area = length(area_vector(mesh.corners(k)));
            const auto per_area = [&](const std::vector<double>& all) {
                return static_cast<float>(measured && area > 0 ? all[first + k] / area : 0);
            };
            for (const std::uint32_t corner : mesh.triangles[k]) frame.cells.push_back(first_vertex + corner);
            frame.ids.push_back(k);
            frame.fields[0].values.push_back(per_area(pressing));
            frame.fields[1].values.push_back(per_area(work));
            frame.fields[2].values.push_back(static_cast<float>(index));
        }
    }
    std::erase_if(frame.fields, [&](const Field& field) {
        return field.id != FieldId::wall && std::ranges::count(fields, field.id) == 0;
    });
    return frame;
}

}  // namespace talus
