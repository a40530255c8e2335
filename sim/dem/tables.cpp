#include "sim/dem/tables.hpp"

#include "sim/dem/materials.hpp"

namespace talus {
namespace {

kernels::PairConstants constants_of(const Scene::Contact& contact, const PairProperties& pair) {
    const bool linear = contact.model == ContactModel::linear;
    // Lanes that do not touch still multiply by these, so pairs that can never meet get zeros.
    if (!linear && std::isinf(pair.young)) return {};
    const double stiffness = contact.stiffness.value_or(0);
    const double normal = linear ? stiffness : 4.0 / 3 * pair.young;
    const double tangential = linear ? 2.0 / 7 * stiffness : 8 * pair.shear;
    const double normal_slope = linear ? stiffness : 2 * pair.young;
    const double damping = 2 * damping_ratio(pair.restitution) * (linear ? 1 : std::sqrt(5.0 / 6));
    return {static_cast<float>(normal),
            static_cast<float>(tangential),
            static_cast<float>(damping * std::sqrt(normal_slope)),
            static_cast<float>(damping * std::sqrt(tangential)),
            static_cast<float>(pair.friction),
            {}};
}

// Further outside the world than any sphere reaches, and well within 64 bits of quanta.
double far_margin(const Space& space) { return space.nominal_quantum() * 0x1p34; }

void add_faces(const World& world, const Space& space, const Plane& plane, kernels::Face face,
               std::vector<kernels::Face>& faces) {
    const double height = dot(world.box.min - plane.point, plane.normal);
    const double across = length(world.box.size()) + far_margin(space);
    if (std::abs(height) > across) return;
    // The scene's point may be anywhere. If it is far off, the one nearest the world's corner serves.
    const bool near = length(plane.point - world.box.min) < 2 * across;
    const kernels::Point point = space.to_point(near ? plane.point : world.box.min - plane.normal * height);
    const double unit = space.nominal_quantum() * 0x1p-30;
    face.side = PLANE_SIDE;
    face.unit = static_cast<float>(unit);
    for (std::size_t axis = 0; axis < 3; ++axis) {
        face.low[axis] = world.periodic[axis] ? 0 : point.at[axis];
        face.slope[axis] = std::lround(plane.normal[axis] * space.quantum(axis) / unit);
        face.normal[axis] = static_cast<float>(plane.normal[axis]);
    }
    faces.push_back(face);
}

void add_faces(const World& world, const Space& space, const Tank& tank, kernels::Face face,
               std::vector<kernels::Face>& faces) {
    Box box = tank.box;
    for (std::size_t axis = 0; axis < 3; ++axis) {
        const double margin = world.periodic[axis] ? 2 * world.box.size()[axis] : far_margin(space);
        const double low = world.box.min[axis] - margin;
        const double high = world.box.max[axis] + margin;
        box.min[axis] = spans_period(world, tank, axis) ? low : std::clamp(box.min[axis], low, high);
        box.max[axis] = spans_period(world, tank, axis) ? high : std::clamp(box.max[axis], low, high);
    }
    std::ranges::copy(space.to_point(box.min).at, std::begin(face.low));
    std::ranges::copy(space.to_point(box.max).at, std::begin(face.high));
    for (int side = 0; side < TANK_SIDES; ++side) {
        const auto axis = static_cast<std::size_t>(side / 2);
        if (spans_period(world, tank, axis)) continue;
        faces.push_back(face);
        faces.back().side = side;
        faces.back().normal[axis] = side % 2 == 0 ? 1 : -1;
    }
}

}  // namespace

std::vector<kernels::PairConstants> pair_table(const Scene& scene) {
    std::vector<kernels::PairConstants> table;
    for (const Material& a : scene.materials) {
        for (const Material& b : scene.materials) table.push_back(constants_of(scene.contact, pair_properties(a, b)));
    }
    return table;
}

std::vector<kernels::Face> wall_faces(const Scene& scene, const Space& space, double step) {
    std::vector<kernels::Face> faces;
    static_assert(FIRST_TANK_BIT + most_tanks <= 32);
    std::uint32_t tank_bit = FIRST_TANK_BIT;
    for (const Wall& wall : scene.walls) {
        kernels::Face face{};
        if (std::holds_alternative<Tank>(wall.shape)) face.deep_bit = 1U << tank_bit++;
        face.material = static_cast<std::uint32_t>(wall.material);
        face.until = std::lround(std::min(wall.until.value_or(HUGE_VAL) / step, 4e18));
        std::visit([&](const auto& shape) { add_faces(scene.world, space, shape, face, faces); }, wall.shape);
    }
    return faces;
}

}  // namespace talus
