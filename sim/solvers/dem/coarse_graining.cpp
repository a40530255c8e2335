#include "sim/solvers/dem/coarse_graining.hpp"

#include "sim/solvers/dem/branches.hpp"

namespace talus {
namespace {

// Shares each point among the eight nearest centres of cells. Within the grid the shares add up to 1.
class TentWeights {
public:
    TentWeights(const FieldGrid& grid, const Scene& scene, const World& world)
        : box(grid.box.value_or(world.box)), world_(world) {
        const Vec3 stated = grid.box.value_or(scene.world.box).size();
        for (std::size_t axis = 0; axis < 3; ++axis) {
            counts.at(axis) = std::max<std::int64_t>(std::llround(stated[axis] / grid.cell), 1);
            edges[axis] = box.size()[axis] / static_cast<double>(counts.at(axis));
        }
    }

    std::size_t cells() const { return static_cast<std::size_t>(counts[0] * counts[1] * counts[2]); }

    template <class Visit>
    void spread(const Vec3& point, const Visit& visit) const {
        const Vec3 at = box.centre() + world_.separation(point, box.centre()) - box.min;
        std::array<std::array<std::int64_t, 2>, 3> sides{};
        Vec3 shares{};
        for (std::size_t axis = 0; axis < 3; ++axis) {
            const std::int64_t count = counts.at(axis);
            const bool wraps = spans_period(world_, box, axis);
            if (!wraps && !(at[axis] >= 0 && at[axis] <= box.size()[axis])) return;
            const double place = at[axis] / edges[axis] - 0.5;
            shares[axis] = place - std::floor(place);
            for (const std::int64_t side : {0, 1}) {
                const std::int64_t index = static_cast<std::int64_t>(std::floor(place)) + side;
                sides.at(axis).at(static_cast<std::size_t>(side)) =
                    wraps ? (index + count) % count : std::clamp<std::int64_t>(index, 0, count - 1);
            }
        }
        for (std::size_t corner = 0; corner < 8; ++corner) {
            std::int64_t cell = 0;
            double weight = 1;
            for (std::size_t axis = 3; axis-- > 0;) {
                const std::size_t side = corner >> axis & 1U;
                cell = cell * counts.at(axis) + sides.at(axis).at(side);
                weight *= side != 0 ? shares[axis] : 1 - shares[axis];
            }
            visit(static_cast<std::size_t>(cell), weight);
        }
    }

    Box box;
    std::array<std::int64_t, 3> counts{};
    Vec3 edges{};

private:
    const World& world_;
};

// With x fastest, for the cells and for their corners.
Frame empty_grid_frame(const TentWeights& tents) {
    Frame frame{"grid", 0, 0, {}, {}, {}, 8};
    const auto [nx, ny, nz] = tents.counts;
    for (std::int64_t z = 0; z <= nz; ++z) {
        for (std::int64_t y = 0; y <= ny; ++y) {
            for (std::int64_t x = 0; x <= nx; ++x) {
                const auto first = std::ssize(frame.positions);
                frame.positions.push_back(tents.box.min + Vec3{static_cast<double>(x) * tents.edges[0],
                                                               static_cast<double>(y) * tents.edges[1],
                                                               static_cast<double>(z) * tents.edges[2]});
                if (x == nx || y == ny || z == nz) continue;
                frame.ids.push_back(static_cast<std::uint32_t>(frame.ids.size()));
                for (std::int64_t corner = 0; corner < 8; ++corner)
                    frame.cells.push_back(static_cast<std::uint32_t>(
                        first + corner % 2 + (nx + 1) * (corner / 2 % 2 + (ny + 1) * (corner / 4))));
            }
        }
    }
    return frame;
}

}  // namespace

Frame coarse_grained(const FieldGrid& grid, const Scene& scene, const World& world, SphereSystem& spheres) {
    const TentWeights tents(grid, scene, world);
    Frame grains = spheres.frame({{FieldId::velocity, FieldId::mass}});
    add_as_spheres(grains, spheres.clumps());
    const float* masses = grains.find(FieldId::mass);

    std::vector<double> motion(4 * tents.cells());  // the momentum, and the mass
    for (std::size_t i = 0; i < grains.ids.size(); ++i) {
        const Vec3 velocity = grains.vector(FieldId::velocity, i);
        tents.spread(grains.positions[i], [&](std::size_t cell, double weight) {
            for (std::size_t k = 0; k < 4; ++k) motion[4 * cell + k] += weight * masses[i] * (k < 3 ? velocity[k] : 1);
        });
    }
    spheres.ranks().reduce(motion, Reduction::sum);
    const auto velocity_in = [&](std::size_t cell) {
        const double* own = &motion[4 * cell];
        return own[3] > 0 ? Vec3{own[0], own[1], own[2]} * (1 / own[3]) : Vec3{};
    };

    std::vector<double> moments(6 * tents.cells());
    const auto add_moment = [&](const Vec3& point, const std::array<double, 6>& moment, double share) {
        tents.spread(point, [&](std::size_t cell, double weight) {
            for (std::size_t k = 0; k < 6; ++k) moments[6 * cell + k] += share * weight * moment.at(k);
        });
    };
    for (std::size_t i = 0; i < grains.ids.size(); ++i) {
        // Against the mean flow at its own place, or a steady shear would count as agitation.
        Vec3 fluctuation = grains.vector(FieldId::velocity, i);
        tents.spread(grains.positions[i],
                     [&](std::size_t cell, double weight) { fluctuation = fluctuation - velocity_in(cell) * weight; });
        add_moment(grains.positions[i], Branch::symmetric_product(fluctuation, fluctuation), masses[i]);
    }
    for_each_branch(spheres, world, Partners::all_and_bonded, [&](const Branch& branch) {
        const std::array<double, 6> moment = branch.moment();
        const int points = 2 + static_cast<int>(std::min(4 * length(branch.way) / grid.cell, 1e3));
        for (int k = 0; k < points; ++k)
            add_moment(branch.from + branch.way * ((k + 0.5) / points), moment, 1.0 / points);
    });
    spheres.ranks().reduce(moments, Reduction::sum);

    Frame frame = empty_grid_frame(tents);
    frame.fields = {
        {FieldId::velocity, {}}, {FieldId::density, {}}, {FieldId::normal_stress, {}}, {FieldId::shear_stress, {}}};
    const double volume = tents.box.volume() / static_cast<double>(tents.cells());
    for (std::size_t cell = 0; cell < tents.cells(); ++cell) {
        std::ranges::copy(narrowed(velocity_in(cell)), std::back_inserter(frame.fields[0].values));
        frame.fields[1].values.push_back(static_cast<float>(motion[4 * cell + 3] / volume));
        for (std::size_t k = 0; k < 6; ++k)
            frame.fields[2 + k / 3].values.push_back(static_cast<float>(moments[6 * cell + k] / volume));
    }
    return frame;
}

}  // namespace talus
