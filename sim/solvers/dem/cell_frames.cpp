#include "sim/solvers/dem/cell_frames.hpp"

namespace talus {

bool is_in_frames(const Wall& wall) {
    const auto moves = [](const WallMotion& motion) { return !std::holds_alternative<Belt>(motion.kind); };
    return std::holds_alternative<Cylinder>(wall.shape) || std::holds_alternative<PlacedMesh>(wall.shape) ||
           std::ranges::any_of(wall.motions, moves);
}

Frame wall_frame(GranularSolver& solver, const Scene& scene, double step, std::span<const FieldId> fields,
                 std::vector<double> pressing, std::vector<double> work) {
    std::ranges::transform(solver.wear(), work, work.begin(), std::plus());
    solver.for_each_contact(Partners::walls, [&](const Contact& contact) {
        if (std::holds_alternative<PlacedMesh>(scene.walls[contact.partner].shape))
            pressing[contact.triangle] += dot(contact.force, contact.normal);
    });
    solver.ranks().reduce(pressing, Reduction::sum);
    Frame frame{"wall", solver.steps(), 0, {}, {}, {{FieldId::pressure, {}}, {FieldId::wear, {}}, {FieldId::wall, {}}},
                3};
    std::size_t first_triangle = 0;
    for (std::size_t index = 0; index < scene.walls.size(); ++index) {
        const Wall& wall = scene.walls[index];
        if (!is_in_frames(wall)) continue;
        const Mesh mesh = surface_of(wall, scene.world);
        const bool measured = std::holds_alternative<PlacedMesh>(wall.shape);
        const std::size_t first =
            std::exchange(first_triangle, first_triangle + (measured ? mesh.triangles.size() : 0));
        if (frame.step < steps_in(wall.from, step) || frame.step >= steps_in(wall.until.value_or(HUGE_VAL), step))
            continue;
        Pose pose = solver.wall_pose(index);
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

Frame contact_frame(GranularSolver& solver) {
    Frame frame{"contact", solver.steps(), 0, {}, {}, {{FieldId::force, {}}, {FieldId::wall, {}}}, 2};
    solver.for_each_contact(Partners::all, [&](const Contact& contact) {
        for (const Vec3& end : {contact.centre, contact.partner_centre}) {
            frame.cells.push_back(static_cast<std::uint32_t>(frame.positions.size()));
            frame.positions.push_back(end);
        }
        frame.ids.push_back(contact.sphere);
        frame.partners.push_back(contact.with_wall ? UINT32_MAX : contact.partner);
        for (const double part : contact.force) frame.fields[0].values.push_back(static_cast<float>(part));
        frame.fields[1].values.push_back(contact.with_wall ? static_cast<float>(contact.partner) : -1);
    });
    return frame;
}

}  // namespace talus
