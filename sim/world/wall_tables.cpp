#include "sim/world/wall_tables.hpp"

#include <bit>

namespace talus {
namespace {

// In quanta: further than any world reaches, and within what the kernels' sums hold.
constexpr double endless = 0x1p59;

long quanta_in(double metres, const Space& space) {
    return std::lround(std::clamp(metres / space.nominal_quantum(), -endless, endless));
}

void set_direction(int* to, const Vec3& direction) {
    for (std::size_t axis = 0; axis < 3; ++axis)
        to[axis] =
            static_cast<int>(std::lround(std::clamp(std::ldexp(direction[axis], DIRECTION_BITS), -0x1p31, 0x1p31 - 1)));
}

// Without the parts that no sphere can reach, which would cost the rest its precision.
Box reachable(const Wall& wall, const Tank& tank, const World& world, const Space& space) {
    const double margin =
        space.nominal_quantum() * 0x1p34 + length(world.box.size()) * (wall.motions.empty() ? 2 : 1e4);
    const Box around{world.box.min - Vec3{margin, margin, margin}, world.box.max + Vec3{margin, margin, margin}};
    return {around.clamp(tank.box.min), around.clamp(tank.box.max)};
}

kernels::Triangle triangle_of(const Corners& at, const Vec3& origin, const Space& space) {
    kernels::Triangle triangle{};
    if (is_degenerate(at)) return triangle;
    const Vec3 normal = unit(area_vector(at));
    set_direction(triangle.normal, normal);
    for (std::size_t k = 0; k < 3; ++k) {
        set_direction(triangle.outward[k], unit(cross(at[(k + 1) % 3] - at[k], normal)));
        for (std::size_t axis = 0; axis < 3; ++axis)
            triangle.corners[k][axis] = quanta_in(at[k][axis] - origin[axis], space);
    }
    return triangle;
}

void add_mesh(const TriangleGrid& grid, const Space& space, kernels::WallShape& shape, WallTables& tables) {
    const auto first_listed = static_cast<std::uint32_t>(tables.listed.size());
    const auto first_triangle = static_cast<std::uint32_t>(tables.triangles.size());
    for (const std::uint32_t start : grid.starts()) tables.starts.push_back(first_listed + start);
    shape.first_void = static_cast<std::uint32_t>(tables.starts.size());
    tables.starts.insert(tables.starts.end(), grid.voids().begin(), grid.voids().end());
    for (const std::uint32_t triangle : grid.listed()) tables.listed.push_back(first_triangle + triangle);
    for (std::size_t k = 0; k < grid.mesh().triangles.size(); ++k)
        tables.triangles.push_back(triangle_of(grid.mesh().corners(k), grid.bounds().centre(), space));
    for (std::size_t axis = 0; axis < 3; ++axis) shape.cells[axis] = static_cast<int>(grid.cells()[axis]);
    shape.per_cell = static_cast<float>(space.nominal_quantum() / grid.cell_size());
    tables.slots = MOST_WALL_CONTACTS;
}

// Returns its facets.
std::vector<std::uint32_t> describe(const Wall& wall, const World& world, const Space& space,
                                    kernels::WallShape& shape) {
    std::vector<std::uint32_t> facets;
    if (const auto* tank = std::get_if<Tank>(&wall.shape)) {
        const Vec3 size = reachable(wall, *tank, world, space).size();
        for (std::uint32_t side = 0; side < 5; ++side) {
            const bool spans = spans_period(world, tank->box, side / 2);
            shape.extent[side / 2] = quanta_in(spans ? HUGE_VAL : size[side / 2] / 2, space);
            if (!spans) facets.push_back(side);
        }
        return facets;
    }
    facets.push_back(0);
    if (const auto* cylinder = std::get_if<Cylinder>(&wall.shape)) {
        const bool has_ends = !is_endless(world, *cylinder);
        shape.extent[0] = shape.extent[1] = quanta_in(cylinder->radius, space);
        shape.extent[2] = quanta_in(has_ends ? cylinder->half_length() : HUGE_VAL, space);
        shape.coarseness =
            static_cast<std::uint32_t>(std::bit_width(static_cast<std::uint64_t>(shape.extent[0]) >> 29U));
        // A page is over 16 of the largest radii.
        if (shape.extent[0] < (std::int64_t{1} << 28U)) facets.push_back(FAR_SIDE);
        for (std::uint32_t end = 0; end < 2 && has_ends; ++end) {
            if (cylinder->caps[end]) facets.push_back(1 + end);
        }
    }
    return facets;
}

}  // namespace

WallTables wall_tables(const Scene& scene, const Space& space, double step, std::uint32_t poses_each) {
    static_assert(FIRST_TANK_BIT + most_tanks <= 32);
    static_assert(std::is_same_v<std::variant_alternative_t<TANK_WALL, decltype(Wall::shape)>, Tank> &&
                  std::is_same_v<std::variant_alternative_t<MESH_WALL, decltype(Wall::shape)>, PlacedMesh>);
    WallTables tables;
    std::uint32_t tank_bit = FIRST_TANK_BIT;
    std::uint32_t poses = 0;
    for (const Wall& wall : scene.walls) {
        kernels::WallShape& shape = tables.shapes.emplace_back();
        shape.from = steps_in(wall.from, step);
        shape.until = steps_in(wall.until.value_or(HUGE_VAL), step);
        shape.kind = static_cast<std::uint32_t>(wall.shape.index());
        shape.material = static_cast<std::uint32_t>(wall.material);
        if (shape.kind == TANK_WALL) shape.deep_bit = 1U << tank_bit++;
        shape.moves = wall.motions.empty() ? 0 : 1;
        shape.first_pose = std::exchange(poses, poses + (wall.motions.empty() ? 1 : poses_each));
        shape.first_cell = static_cast<std::uint32_t>(tables.starts.size());
        if (const auto* mesh = std::get_if<PlacedMesh>(&wall.shape)) {
            add_mesh(*mesh->surface, space, shape, tables);
            continue;
        }
        const std::vector<std::uint32_t> facets = describe(wall, scene.world, space, shape);
        std::ranges::fill(shape.cells, 1);
        tables.starts.push_back(static_cast<std::uint32_t>(tables.listed.size()));
        tables.listed.insert(tables.listed.end(), facets.begin(), facets.end());
        tables.starts.push_back(static_cast<std::uint32_t>(tables.listed.size()));
        tables.slots = std::max(tables.slots, static_cast<std::uint32_t>(facets.size()));
    }
    return tables;
}

kernels::Outlet kernel_region(const Region& region, const World& world, const Space& space) {
    // What lies far outside the world would only cost precision.
    const Vec3 margin = world.box.size() * 2;
    const Box around{world.box.min - margin, world.box.max + margin};
    const auto* cylinder = std::get_if<Cylinder>(&region);
    const Box box{around.clamp(bounds_of(region).min), around.clamp(bounds_of(region).max)};
    kernels::Outlet entry{};
    std::ranges::copy(space.to_point(world.wrap(cylinder != nullptr ? cylinder->centre() : box.centre())).at,
                      std::begin(entry.centre));
    std::ranges::copy(narrowed(cylinder != nullptr ? cylinder->axis() : box.size() * 0.5), std::begin(entry.extent));
    entry.radius = cylinder != nullptr ? static_cast<float>(cylinder->radius) : 0.0F;
    entry.half_length = cylinder != nullptr ? static_cast<float>(cylinder->half_length()) : 0.0F;
    return entry;
}

std::vector<kernels::Outlet> outlet_table(const Scene& scene, const Space& space, double step) {
    std::vector<kernels::Outlet> table;
    for (const Outlet& outlet : scene.outlets) {
        kernels::Outlet& entry = table.emplace_back(kernel_region(outlet.region, scene.world, space));
        entry.from = steps_in(outlet.span.from, step);
        entry.until = steps_in(outlet.span.until, step);
    }
    return table;
}

std::vector<std::uint32_t> walls_with_servos(const Scene& scene) {
    const auto is_servo = [](const WallMotion& motion) { return std::holds_alternative<Servo>(motion.kind); };
    std::vector<std::uint32_t> steered;
    for (std::uint32_t wall = 0; wall < scene.walls.size(); ++wall) {
        if (std::ranges::any_of(scene.walls[wall].motions, is_servo)) steered.push_back(wall);
    }
    return steered;
}

Pose frame_of(const Wall& wall, const World& world, const Space& space) {
    if (const auto* plane = std::get_if<Plane>(&wall.shape)) {
        // The scene's point may be anywhere. If it is far off, the one nearest the world's corner serves.
        const Vec3 way = world.box.min - plane->point;
        const bool near = length(way) < 2 * length(world.box.size());
        return {Rotation::from_z_to(plane->normal),
                near ? plane->point : world.box.min - plane->normal * dot(way, plane->normal)};
    }
    if (const auto* tank = std::get_if<Tank>(&wall.shape)) return {{}, reachable(wall, *tank, world, space).centre()};
    if (const auto* cylinder = std::get_if<Cylinder>(&wall.shape))
        return {Rotation::from_z_to(cylinder->axis()), cylinder->centre()};
    return {{}, bounds_of(wall, world).centre()};
}

kernels::WallPose kernel_pose(const Pose& frame, const World& world, const Space& space) {
    kernels::WallPose pose{};
    const Vec3 far = Vec3{endless, endless, endless} * space.nominal_quantum();
    std::ranges::copy(space.to_point(Box{world.box.min - far, world.box.min + far}.clamp(world.wrap(frame.shift))).at,
                      std::begin(pose.centre));
    for (std::size_t k = 0; k < 3; ++k) {
        Vec3 axis{};
        axis[k] = 1;
        axis = frame.rotation(axis);
        for (std::size_t part = 0; part < 3; ++part) {
            // An axis that lies along one of the world's does so exactly.
            pose.axes[k][part] = std::abs(axis[part]) < 1e-15 ? 0.0F : static_cast<float>(axis[part]);
            axis[part] *= space.quantum(part) / space.nominal_quantum();
        }
        set_direction(pose.to_frame[k], axis);
    }
    return pose;
}

kernels::WallGauge kernel_gauge(const WallProbe& probe, const Vec3& centre, const World& world, const Space& space) {
    kernels::WallGauge gauge{
        {}, static_cast<std::uint32_t>(probe.wall), probe.quantity == WallProbe::Quantity::torque ? 1U : 0U};
    if (gauge.is_torque != 0)
        std::ranges::copy(kernel_pose({{}, centre}, world, space).centre, std::begin(gauge.centre));
    return gauge;
}

}  // namespace talus
