// Surface tension has no resultant on a closed surface, and on one that meets walls squarely none along them. The
// curvature of particles is too rough for that, and a drop would push itself about. So each connected surface gives
// back what it got.
#include "sim/core/disjoint_sets.hpp"
#include "sim/solvers/sph/state.hpp"

namespace talus {
namespace {

// In spacings. Particles of a surface are never further apart than two such cells that touch.
constexpr double surface_cell = 1.5;

// A substance, and a cell.
using SurfaceKey = std::array<std::int32_t, 4>;

// A piece of a surface, or a whole one.
struct SurfacePart {
    SurfaceKey key{};
    Vec3 force{};
    double area = 0;
    std::array<Vec3, 3> held{};  // the directions in which walls bear its tension, square to each other; or zeros

    Vec3 free_part_of(Vec3 vector) const {
        for (const Vec3& direction : held) vector = vector - direction * dot(direction, vector);
        return vector;
    }

    void hold(const Vec3& normal) {
        const Vec3 rest = free_part_of(normal);
        if (length(rest) > 0.01) *std::ranges::find(held, Vec3{}) = unit(rest);
    }

    void operator+=(const SurfacePart& more) {
        force = force + more.force;
        area += more.area;
        for (const Vec3& direction : more.held) hold(direction);
    }
};

class SurfaceGrid {
public:
    explicit SurfaceGrid(const FluidState& s) : world_(s.space.world) {
        for (std::size_t axis = 0; axis < 3; ++axis)
            cells_[axis] = std::max(static_cast<int>(world_.box.size()[axis] / (surface_cell * s.settings.spacing)), 1);
    }

    SurfaceKey key_of(std::uint32_t substance, const Vec3& position) const {
        SurfaceKey key{0, 0, 0, static_cast<std::int32_t>(substance)};
        const Vec3 way = world_.wrap(position) - world_.box.min;
        for (std::size_t axis = 0; axis < 3; ++axis)
            key[axis] =
                std::clamp(static_cast<int>(way[axis] / world_.box.size()[axis] * cells_[axis]), 0, cells_[axis] - 1);
        return key;
    }

    // For numbers below 13, half of those around it.
    SurfaceKey beside(SurfaceKey key, int number) const {
        for (std::size_t axis = 0; axis < 3; ++axis, number /= 3) {
            key[axis] += number % 3 - 1;
            if (world_.periodic[axis]) key[axis] = (key[axis] + cells_[axis]) % cells_[axis];
        }
        return key;
    }

private:
    const World& world_;
    std::array<int, 3> cells_{};
};

// One for each key, in their order.
std::vector<SurfacePart> merged(std::vector<SurfacePart> parts) {
    std::ranges::stable_sort(parts, {}, &SurfacePart::key);
    std::vector<SurfacePart> cells;
    for (const SurfacePart& part : parts) {
        if (cells.empty() || cells.back().key != part.key) cells.push_back({part.key});
        cells.back() += part;
    }
    return cells;
}

std::optional<std::uint32_t> place_of(std::span<const SurfacePart> cells, const SurfaceKey& key) {
    const auto found = std::ranges::lower_bound(cells, key, {}, &SurfacePart::key);
    if (found == cells.end() || found->key != key) return std::nullopt;
    return static_cast<std::uint32_t>(found - cells.begin());
}

}  // namespace

void balance_surface_tension(FluidState& s) {
    const auto positions = s.executor.read(s.cloud.positions);
    const auto tensions = s.executor.read(s.tensions);
    const SurfaceGrid grid(s);
    const auto liquid_at = [&](std::size_t i) { return s.liquids[kernels::tag_of(&positions[i]) & FLUID_BITS]; };
    const auto key_at = [&](std::size_t i) {
        return grid.key_of(liquid_at(i).substance, s.space.position_of(positions[i].at));
    };
    std::vector<std::size_t> places;
    std::vector<SurfacePart> parts;
    for (std::size_t i = 0; i < positions.size(); ++i) {
        if (!(tensions[i].at[3] > 0)) continue;
        places.push_back(i);
        if (s.is_ghost(i)) continue;
        parts.push_back(
            {key_at(i), vec_at(tensions[i].at) * positions[i].volume, tensions[i].at[3] * positions[i].volume});
        for_each_face(s, i, [&](const Vec3& normal, double distance) {
            if (distance < s.settings.support - s.settings.spacing / 2) parts.back().hold(normal);
        });
    }
    const std::vector<SurfacePart> cells = merged(s.ranks.gather(merged(std::move(parts))));
    DisjointSets sets(cells.size());
    for (std::uint32_t cell = 0; cell < cells.size(); ++cell) {
        for (int number = 0; number < 13; ++number) {
            if (const auto other = place_of(cells, grid.beside(cells[cell].key, number))) sets.join(cell, *other);
        }
    }
    std::vector<SurfacePart> surfaces(cells.size());
    for (std::uint32_t cell = 0; cell < cells.size(); ++cell) surfaces[sets.of(cell)] += cells[cell];
    const auto flows = s.executor.write(s.flows);
    double most = 0;
    for (const std::size_t i : places) {
        const std::optional<std::uint32_t> cell = place_of(cells, key_at(i));
        if (!cell) continue;
        const SurfacePart& surface = surfaces[sets.of(*cell)];
        const double share = tensions[i].at[3] * positions[i].volume / surface.area;
        const Vec3 change =
            surface.free_part_of(surface.force) * (-share * s.step.kick / (liquid_at(i).density * liquid_at(i).volume));
        std::ranges::copy(narrowed(vec_at(flows[i].velocity) + change), std::begin(flows[i].velocity));
        most = std::max(most, length(change));
    }
    s.allow_for_push(most);
}

}  // namespace talus
