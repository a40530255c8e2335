// The field that fluids and fine grains read, against sums over all points.
#include "sim/solvers/mpm/volume_grid.hpp"

#include "sim/solvers/mpm/state.hpp"
#include "tests/mpm/continua.hpp"

namespace talus {
namespace {

double bell_at(double way) {
    way = std::abs(way);
    return way < 0.5 ? 0.75 - way * way : way < 1.5 ? 0.5 * std::pow(1.5 - way, 2) : 0;
}

// What a probe reads of a point's volume, for a unit of it.
double weight_between(const kernels::VolumeLayout& grid, const World& world, const Vec3& probe, const Vec3& point,
                      double spacing, int parts) {
    double product = 1;
    for (std::size_t axis = 0; axis < 3; ++axis) {
        const double per_cell = grid.per_cell[axis];
        const double at = (probe[axis] - world.box.min[axis]) * per_cell + 0.5;
        double sum = 0;
        for (int image = -2; image <= 2; ++image) {
            for (int k = 0; k < 3 * parts && (image == 0 || world.periodic[axis]); ++k) {
                const double node = std::round(at) + k % 3 - 1;
                const double way = point[axis] - probe[axis] + image * world.box.size()[axis] +
                                   spacing * ((std::floor(k / 3.0) + 0.5) / parts - 0.5);
                sum += bell_at(at - node) * bell_at(at + way * per_cell - node) * per_cell / parts;
            }
        }
        product *= per_cell > 0 ? sum : 1 / world.box.size()[axis];
    }
    return product;
}

class VolumeGrids : public EachVariant {};

TEST_P(VolumeGrids, ReadAndPushAsSumsOverAllPointsDo) {
    std::mt19937 random(3);
    // Along y: open, plane, and periods of 2, 5, 9 and 21 cells of the grid.
    for (const auto& [period, width] :
         {std::pair{0.0, 0.004}, {0.01, 0.006}, {0.04, 0.014}, {0.04, 0.0056}, {0.04, 0.0031}, {0.04, 0.00135}}) {
        SCOPED_TRACE(fmt::format("{} {}", period, width));
        const double depth = period > 0 ? period : 0.02;
        std::vector<std::string> slabs;
        std::vector<VolumeMatter> matters;
        for (int k = 0; k < 6; ++k) {
            slabs.push_back(
                fmt::format("{{material='stuff', model='elastic', cell=0.01, velocity=[{}, 0, 0.1], "
                            "fill={{min=[{},0,0], max=[{},{},0.02]}}}}",
                            0.01 * k, 0.01 * k, 0.01 * (k + 1), depth));
            matters.push_back({k == 3 ? 0 : 1 - 0.1 * k, {std::pow(100.0F, static_cast<float>(k))}});
        }
        const auto engine =
            start(cube_scene({fmt::format("continua=[{}]", fmt::join(slabs, ",")),
                              period > 0 ? fmt::format("world={{min=[-1,0,-1], max=[1,{},1], periodic=['y']}}", period)
                                         : without_gravity}));
        ContinuumSolver& continua = *engine->solvers().continua;
        const PointSet& set = continua.state().set;
        const World& world = engine->scene().world;
        const double quantum = 2 / 0x1p30;
        VolumeGrid grid(continua, {"test", LoadSource::grains, width, quantum, 0, 1e-7}, matters);

        std::vector<kernels::VolumeProbe> probes(40);
        std::vector<kernels::VolumePush> pushes(probes.size());
        for (kernels::VolumeProbe& probe : probes) {
            const Vec3 at =
                (Vec3{uniform(random, -0.01, 0.07), uniform(random, 0, depth), uniform(random, -0.005, 0.025)} -
                 world.box.min) *
                (1 / quantum);
            probe = {{static_cast<int>(at[0]), static_cast<int>(at[1]), static_cast<int>(at[2])}, 1};
        }
        const auto probe_buffer = set.executor.buffer<kernels::VolumeProbe>("probes");
        const auto push_buffer = set.executor.buffer<kernels::VolumePush>("pushes");

        set.executor.assign(probe_buffer, probes);

        grid.spread(probe_buffer, 0);

        const Frame points = points_of(*engine);
        const int parts = static_cast<int>(std::ceil(0.005 / (std::numbers::sqrt2 * width)));
        std::vector<Vec3> forces(points.ids.size());
        for (std::size_t k = 0; k < probes.size(); ++k) {
            const kernels::VolumeReading reading = kernels::reading_of(
                &grid.layout, set.executor.read(grid.slots).data(), set.executor.read(grid.bricks).data(),
                set.executor.read(grid.kinds).data(), set.executor.read(grid.words).data(), &probes[k], LEAST_SHARE);
            const int* fixed = probes[k].at;
            const Vec3 at = world.box.min + Vec3{1.0 * fixed[0], 1.0 * fixed[1], 1.0 * fixed[2]} * quantum;
            if (reading.share > 0) pushes[k] = {{1, 0, static_cast<float>(uniform(random, -1, 1))}, 0.005F};
            double share = 0;
            double property = 0;
            Vec3 momentum{};
            Vec3 gradient{};
            for (std::size_t i = 0; i < points.ids.size(); ++i) {
                const VolumeMatter& matter = matters[set.continuum_of(points.ids[i])];
                const auto share_at = [&](const Vec3& way) {
                    return matter.solid * continua.point_of(0).volume *
                           weight_between(grid.layout, world, at + way, points.positions[i], 0.005, parts);
                };
                const double own = share_at({});
                if (own == 0) continue;
                const double h = 1e-7;
                const Vec3 slope =
                    Vec3{share_at({h, 0, 0}) - own, share_at({0, h, 0}) - own, share_at({0, 0, h}) - own} * (1 / h);
                share += own;
                property += own * matter.properties[0];
                momentum = momentum + points.vector(FieldId::velocity, i) * own;
                gradient = gradient + slope;
                forces[i] = forces[i] + vec_at(pushes[k].along_value) * own + slope * pushes[k].along_gradient;
            }
            EXPECT_NEAR(reading.share, share, 2e-4);
            if (share < 0.01) continue;
            EXPECT_LT(length(vec_at(reading.gradient) - gradient) * width, 2e-4);
            EXPECT_LT(length(vec_at(reading.velocity) - momentum * (1 / share)), 1e-5);
            EXPECT_NEAR(reading.mean[0] / (property / share), 1, 0.01);
        }
        set.executor.assign(push_buffer, pushes);
        grid.push(probe_buffer, push_buffer, 1, false);
        const auto loads = set.executor.read(set.loads);
        const double most = length(std::ranges::max(forces, {}, [](const Vec3& force) { return length(force); }));
        double worst = 0;
        for (std::size_t i = 0; i < forces.size(); ++i)
            worst = std::max(worst, length(vec_at(loads[points.ids[i] - set.first_id].force) - forces[i]));
        EXPECT_GT(most, 0);
        EXPECT_LT(worst, 1e-3 * most);
    }
}

TALUS_RUN_IN(VolumeGrids, main_variants());

}  // namespace
}  // namespace talus
