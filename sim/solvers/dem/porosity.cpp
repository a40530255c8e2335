#include "sim/solvers/dem/porosity.hpp"

#include <unordered_map>

#include "sim/model/fill/obstacles.hpp"
#include "sim/solvers/dem/set_on_host.hpp"
#include "sim/solvers/dem/state.hpp"

namespace talus {
namespace {

constexpr double packed_fraction = 0.6;
constexpr double densest_fraction = 0.8;
constexpr int most_porosity_grids = 5;

using Cell = std::array<std::int64_t, 3>;
using Corners = std::array<double, 8>;

struct CellHash {
    std::size_t operator()(const Cell& cell) const {
        return static_cast<std::size_t>(cell[0]) + static_cast<std::size_t>(cell[1]) * 0x9e3779b1U +
               static_cast<std::size_t>(cell[2]) * 0xc2b2ae3d27d4eb4fU;
    }
};

struct Occupant {
    Vec3 centre;
    double radius;
    float* porosity;
    bool is_copy = false;  // of what another rank adds
};

class SolidGrid {
public:
    SolidGrid(const World& world, Obstacles& walls, double width) : world_(world), walls_(walls) {
        for (std::size_t axis = 0; axis < 3; ++axis) {
            const double size = world.box.size()[axis];
            counts_.at(axis) = world.periodic[axis] ? std::max<std::int64_t>(std::llround(size / width), 1) : INT64_MAX;
            per_cell_[axis] = world.periodic[axis] ? static_cast<double>(counts_.at(axis)) / size : 1 / width;
        }
    }

    void add(const Occupant& sphere) {
        const auto [cell, weights] = place_of(sphere);
        const auto [entry, is_new] = cells_.try_emplace(cell);
        if (is_new) entry->second.rooms = rooms_seen_from(cell, sphere.centre);
        if (sphere.is_copy) return;
        Corners& sums = entry->second.sums;
        for (std::size_t corner = 0; corner < 8; ++corner) sums.at(corner) += weights.at(corner) * share_of(sphere);
    }

    // Gives each cell's corners the sums of their nodes.
    void join(Ranks& ranks) {
        struct CellSums {
            Cell cell;
            Corners sums;
        };
        std::vector<CellSums> own;
        for (const auto& [cell, held] : cells_) own.push_back({cell, held.sums});
        std::unordered_map<Cell, double, CellHash> nodes(2 * own.size());
        for (const auto& [cell, sums] : ranks.gather(own)) {
            for (std::size_t corner = 0; corner < 8; ++corner) nodes[node_of(cell, corner)] += sums.at(corner);
        }
        for (auto& [cell, held] : cells_) {
            for (std::size_t corner = 0; corner < 8; ++corner) held.sums.at(corner) = nodes[node_of(cell, corner)];
        }
    }

    // Beside a free surface the outer nodes see half a bed, so the denser ones count for much more.
    double solid_fraction_at(const Occupant& sphere) const {
        const auto [cell, weights] = place_of(sphere);
        const auto& [sums, rooms] = cells_.at(cell);
        double sum = 0;
        double all = 1e-300;
        for (std::size_t corner = 0; corner < 8; ++corner) {
            // Its own volume counts in a packed bed, and not at all where it is alone.
            const double own = weights.at(corner) * share_of(sphere) / rooms.at(corner);
            const double fraction =
                std::max(sums.at(corner) / rooms.at(corner) - own, 0.0) / std::max(1 - own / packed_fraction, 0.1);
            const double fourth = (fraction * fraction) * (fraction * fraction);
            sum += weights.at(corner) * fourth * fourth * fraction;
            all += weights.at(corner) * fourth * fourth;
        }
        return std::min(sum / all, densest_fraction);
    }

private:
    struct Held {
        Corners sums{};
        Corners rooms{};  // the share of each node's reach that walls leave free
    };

    // The nearest wall counts, as a plane. A node behind it is left to read low, since it sees too few spheres.
    Corners rooms_seen_from(const Cell& cell, const Vec3& point) {
        const double width = 1 / std::ranges::min(per_cell_);
        Corners rooms;
        rooms.fill(1);
        for (const auto& [distance, normal] : walls_.near(point, 2 * width, nullptr)) {
            for (std::size_t corner = 0; corner < 8; ++corner) {
                double height = distance;
                for (std::size_t axis = 0; axis < 3; ++axis)
                    height +=
                        normal[axis] *
                        (world_.box.min[axis] +
                         static_cast<double>(cell.at(axis) + ((corner >> axis & 1U) != 0 ? 1 : 0)) / per_cell_[axis] -
                         point[axis]);
                const double beyond = std::clamp(1 - height / width, 0.0, 1.0);
                rooms.at(corner) = std::min(rooms.at(corner), 1 - beyond * beyond / 2);
            }
        }
        return rooms;
    }

    double share_of(const Occupant& sphere) const {
        return 4 * std::numbers::pi / 3 * (sphere.radius * per_cell_[0]) * (sphere.radius * per_cell_[1]) *
               (sphere.radius * per_cell_[2]);
    }

    Cell node_of(Cell cell, std::size_t corner) const {
        for (std::size_t axis = 0; axis < 3; ++axis) {
            if ((corner >> axis & 1U) != 0 && ++cell.at(axis) == counts_.at(axis)) cell.at(axis) = 0;
        }
        return cell;
    }

    std::pair<Cell, Corners> place_of(const Occupant& sphere) const {
        Cell cell{};
        Corners weights{1};
        for (std::size_t axis = 0; axis < 3; ++axis) {
            const double at = std::max(sphere.centre[axis] - world_.box.min[axis], 0.0) * per_cell_[axis];
            cell.at(axis) = std::min(static_cast<std::int64_t>(at), counts_.at(axis) - 1);
            const double share = counts_.at(axis) == 1 ? 0 : at - static_cast<double>(cell.at(axis));
            for (std::size_t corner = 0; corner < 1U << axis; ++corner) {
                weights.at(corner + (1U << axis)) = weights.at(corner) * share;
                weights.at(corner) *= 1 - share;
            }
        }
        return {cell, weights};
    }

    const World& world_;
    Obstacles& walls_;
    Cell counts_{};
    Vec3 per_cell_{};
    std::unordered_map<Cell, Held, CellHash> cells_;
};

}  // namespace

void measure_porosity(GranularState& state) {
    const std::vector<Clump> clumps = observe_clumps(state, true);
    std::vector<float> of_clumps(clumps.size(), 1);
    std::vector<std::pair<float*, const float*>> members;  // and their clumps'
    std::vector<Occupant> spheres;
    double largest = state.settings.radius_max;
    for (std::size_t k = 0; k < clumps.size(); ++k) {
        spheres.push_back({clumps[k].pose.shift, view_of(clumps[k], *state.forms[clumps[k].source]).radius(),
                           &of_clumps[k], state.is_copy(clumps[k])});
        largest = std::max(largest, spheres.back().radius);
    }
    for (const SizeClass* each : state.classes()) {
        const SetOnHost set(each->set);
        const std::span<float> porosities = state.executor.write(*each->attributes.find(FieldId::porosity));
        std::ranges::fill(porosities, 1.0F);
        for (std::uint32_t i = 0; i < each->set.count; ++i) {
            if ((set.motions[i].tag & (GHOST_BIT | MEMBER_BIT)) == 0)
                spheres.push_back({set.centre(i, state.space), set.positions[i].radius, &porosities[i]});
            if ((set.motions[i].tag & MEMBER_BIT) == 0) continue;
            const auto clump = std::ranges::lower_bound(clumps, state.clump_with(set.ids[i])->id, {}, &Clump::id);
            members.emplace_back(&porosities[i], &of_clumps[static_cast<std::size_t>(clump - clumps.begin())]);
        }
    }
    largest = state.ranks.most(largest);
    Obstacles walls(state.scene, state.walls.poses(state.step.number), {state.scene.world, {}, {}});
    for (int level = 0; level < most_porosity_grids && largest >= state.settings.radius_min; ++level, largest /= 3) {
        std::erase_if(spheres, [&](const Occupant& sphere) { return is_large(sphere.radius, largest); });
        SolidGrid grid(state.scene.world, walls, 4 * largest);
        for (const Occupant& sphere : spheres) grid.add(sphere);
        grid.join(state.ranks);
        for (const Occupant& sphere : spheres)
            *sphere.porosity = std::min(*sphere.porosity, static_cast<float>(1 - grid.solid_fraction_at(sphere)));
    }
    for (const auto& [own, of_clump] : members) *own = *of_clump;
}

}  // namespace talus
