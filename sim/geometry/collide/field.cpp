// Signed distance fields of closed meshes, and the contacts between two.
#include "sim/geometry/collide/field.hpp"

#include <fmt/core.h>

#include <map>

#include "sim/geometry/collide/convex.hpp"
#include "sim/geometry/collide/model.hpp"

namespace talus::collide {

namespace {

constexpr unsigned fewest_cells = 4;
constexpr unsigned most_cells = 512;

// One point for each cube of that size that the surface crosses. The outermost wins, which keeps corners and edges.
std::vector<float> surface_points(const Mesh& mesh, const Vec3& middle, double size) {
    std::map<Vec3, Vec3> outermost;
    for (std::size_t triangle = 0; triangle < mesh.triangles.size(); ++triangle) {
        Corners at = mesh.corners(triangle);
        // Rows run across from the shortest edge, so that a sliver has few points.
        while (length(at[2] - at[1]) > std::min(length(at[1] - at[0]), length(at[2] - at[0])))
            at = {at[1], at[2], at[0]};
        const auto steps_along = [&](const Vec3& way) { return 1 + static_cast<int>(2 * length(way) / size); };
        const int rows = std::max(steps_along(at[1] - at[0]), steps_along(at[2] - at[0]));
        for (int row = 0; row <= rows; ++row) {
            const double share = static_cast<double>(row) / rows;
            const Vec3 way = (at[2] - at[1]) * share;
            for (int k = 0, steps = steps_along(way); k <= steps; ++k) {
                const Vec3 point = at[0] - middle + (at[1] - at[0]) * share + way * (static_cast<double>(k) / steps);
                const Vec3 cube{std::floor(point[0] / size), std::floor(point[1] / size), std::floor(point[2] / size)};
                Vec3& kept = outermost.try_emplace(cube, point).first->second;
                if (length(point) > length(kept)) kept = point;
            }
        }
    }
    std::vector<float> points(3 * outermost.size());
    for (std::size_t k = 0; const auto& [cube, point] : outermost) store(point, &points[3 * k++]);
    return points;
}

kernels::Rigid<float> relation_of(const Field::Parts& a, const Field::Parts& b, const Pose& pose) {
    return rigid_of<float>(between_middles(a.middle, b.middle, pose));
}

std::uint32_t runs_in(const Field::Parts& a, const Field::Parts& b) { return runs_of(&a.shape) + runs_of(&b.shape); }

}  // namespace

Field::Field(const Engine& engine, const Model& model, unsigned cells) {
    if (cells < fewest_cells || cells > most_cells)
        throw BadInput(fmt::format("a field has {} cells along its side; it must have from {} to {}", cells,
                                   fewest_cells, most_cells));
    const Box bounds = model.mesh().bounds();
    const double cell = std::ranges::max(bounds.size()) / cells;
    if (!model.closed() || !(cell > 1e-15)) throw BadInput("a distance field needs a closed mesh; close its holes");
    Parts field;
    field.middle = bounds.centre();
    field.points = surface_points(model.mesh(), field.middle, 2 * cell);
    field.shape.cell = static_cast<float>(cell);
    field.shape.points = static_cast<std::uint32_t>(field.points.size() / 3);
    auto& nodes = field.shape.nodes;
    Vec3 first{};
    for (std::size_t axis = 0; axis < 3; ++axis) {
        nodes[axis] = static_cast<std::uint32_t>(std::lround(bounds.size()[axis] / cell)) + 3;
        first[axis] = field.middle[axis] - cell * (nodes[axis] - 1) / 2;
    }
    field.values.resize(std::size_t{nodes[0]} * nodes[1] * nodes[2]);
    for_items(engine, field.values.size(), 256, [&](std::uint32_t k) {
        const std::array<std::uint32_t, 3> at{k % nodes[0], k / nodes[0] % nodes[1], k / nodes[0] / nodes[1]};
        field.values[k] =
            static_cast<float>(signed_distance(model, first + Vec3{cell * at[0], cell * at[1], cell * at[2]}));
    });
    parts_ = std::make_shared<const Parts>(std::move(field));
}

Contacts contacts(const Field& a, const Field& b, const Pose& pose) {
    check_pose(pose);
    const Field::Parts& of_a = a.parts();
    const Field::Parts& of_b = b.parts();
    const kernels::Rigid<float> relation = relation_of(of_a, of_b, pose);
    std::vector<kernels::FourContacts<float>> of_runs(runs_in(of_a, of_b));
    kernels::FourContacts<float> four{};
    kernels::touch_fields({0, runs_in(of_a, of_b)}, of_a.shape, of_b.shape, of_a.values.data(), of_b.values.data(),
                          of_a.points.data(), of_b.points.data(), &relation, of_runs.data());
    kernels::merge_field_contacts({0, 1}, of_a.shape, of_b.shape, of_runs.data(), &four);
    return contacts_from(four, of_a.middle);
}

std::vector<Contacts> contacts(const Engine& engine, const Field& a, const Field& b, std::span<const Pose> poses) {
    for (std::size_t k = 0; k < poses.size(); ++k) check_pose(poses[k], k);
    const Field::Parts& of_a = a.parts();
    const Field::Parts& of_b = b.parts();
    Executor& executor = engine.executor();
    const std::array values{buffer_of(executor, "distances", of_a.values),
                            buffer_of(executor, "distances", of_b.values)};
    const std::array points{buffer_of(executor, "points", of_a.points), buffer_of(executor, "points", of_b.points)};
    const auto of_runs = executor.buffer<kernels::FourContacts<float>>("contacts of runs");
    const auto of_poses = executor.buffer<kernels::FourContacts<float>>("contacts");
    const std::size_t runs = runs_in(of_a, of_b);
    const std::size_t batch = (std::size_t{1} << 19U) / runs + 1;
    std::vector<Contacts> results;
    results.reserve(poses.size());
    while (results.size() < poses.size()) {
        std::vector<kernels::Rigid<float>> relations(std::min(batch, poses.size() - results.size()));
        for (std::size_t k = 0; k < relations.size(); ++k)
            relations[k] = relation_of(of_a, of_b, poses[results.size() + k]);
        of_runs.renew(relations.size() * runs);
        of_poses.renew(relations.size());
        executor.launch(engine.place(), "touch fields", TALUS_KERNEL(touch_fields), {of_runs.size(), 4}, of_a.shape,
                        of_b.shape, values[0], values[1], points[0], points[1], buffer_of(executor, "poses", relations),
                        of_runs);
        executor.launch(engine.place(), "merge contacts", TALUS_KERNEL(merge_field_contacts), {of_poses.size(), 16},
                        of_a.shape, of_b.shape, of_runs, of_poses);
        for (const auto& four : executor.read(of_poses)) results.push_back(contacts_from(four, of_a.middle));
    }
    return results;
}

}  // namespace talus::collide
