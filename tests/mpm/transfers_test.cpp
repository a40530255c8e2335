// The sparse grid, the sort and the transfers, against a plain solver in double precision.
#include <map>
#include <set>

#include "tests/mpm/continua.hpp"
#include "tests/support/plain_scatter.hpp"

namespace talus {
namespace {

using Columns = std::array<Vec3, 3>;

Vec3 applied(const Columns& matrix, const Vec3& v) { return matrix[0] * v[0] + matrix[1] * v[1] + matrix[2] * v[2]; }

// A neo-Hookean solid on a grid that is a map, with the whole deformation gradient.
class PlainSolver {
public:
    PlainSolver(const Scene& scene, const Frame& start) : scene_(scene), cell_(scene.continua[0].cell) {
        for (std::size_t i = 0; i < start.ids.size(); ++i) {
            const Vec3 spin = start.vector(FieldId::spin, i);
            points.push_back({start.positions[i],
                              start.vector(FieldId::velocity, i),
                              {cross(spin, {1, 0, 0}), cross(spin, {0, 1, 0}), cross(spin, {0, 0, 1})}});
        }
    }

    void step(double duration) {
        std::map<std::array<std::int64_t, 3>, Node> grid;
        for (const Point& point : points) {
            const Columns& f = point.deformation;
            const double swelling = std::log(dot(f[0], cross(f[1], f[2])));
            for_each_node(point, grid, [&](Node& node, double weight, const Vec3& arm, const Vec3& slope) {
                // Both of Lame's constants are 4e4 Pa, and the density is 1000.
                const Vec3 traction =
                    applied(f, {dot(f[0], slope), dot(f[1], slope), dot(f[2], slope)}) + slope * (swelling - 1);
                node.mass += weight;
                node.momentum = node.momentum + (point.velocity + applied(point.affine, arm)) * weight;
                node.force = node.force + scene_.world.gravity * weight - traction * 40;
            });
        }
        for (Point& point : points) {
            Point next{point.position, {}, {}, point.deformation};
            Vec3 gain{};
            for_each_node(point, grid, [&](const Node& node, double weight, const Vec3& arm, const Vec3& slope) {
                const Vec3 velocity = (node.momentum + node.force * duration) * (1 / node.mass);
                gain = gain + node.force * (weight * duration / node.mass);
                next.velocity = next.velocity + velocity * weight;
                for (std::size_t k = 0; k < 3; ++k) {
                    if (scene_.mpm.is_affine())
                        next.affine[k] = next.affine[k] + velocity * (4 * weight * arm[k] / (cell_ * cell_));
                    next.deformation[k] =
                        next.deformation[k] + velocity * (duration * dot(slope, point.deformation[k]));
                }
            });
            next.position = next.position + next.velocity * duration;
            if (scene_.mpm.transfer == Transfer::flip || scene_.mpm.flip)
                next.velocity = next.velocity * 0.05 + (point.velocity + gain) * 0.95;
            point = next;
        }
    }

    struct Point {
        Vec3 position;
        Vec3 velocity;
        Columns affine;
        Columns deformation{{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};
    };
    std::vector<Point> points;

private:
    struct Node {
        double mass = 0;
        Vec3 momentum{};
        Vec3 force{};
    };

    template <class Grid, class Visit>
    void for_each_node(const Point& point, Grid& grid, const Visit& visit) const {
        const Vec3 place = (point.position - scene_.world.box.min) * (1 / cell_);
        for (std::int64_t number = 0; number < 27; ++number) {
            std::array node{number % 3 - 1, number / 3 % 3 - 1, number / 9 - 1};
            Vec3 arm{};
            Vec3 w{};
            Vec3 rate{};
            for (std::size_t k = 0; k < 3; ++k) {
                node[k] += std::llround(place[k]);
                arm[k] = static_cast<double>(node[k]) - place[k];
                const double rest = 1.5 - std::abs(arm[k]);
                w[k] = rest > 1 ? 0.75 - arm[k] * arm[k] : 0.5 * rest * rest;
                rate[k] = rest > 1 ? 2 * arm[k] : std::copysign(rest, arm[k]);
            }
            const double weight = w[0] * w[1] * w[2];
            const Vec3 exact{rate[0] * w[1] * w[2], w[0] * rate[1] * w[2], w[0] * w[1] * rate[2]};
            if (weight > 0)
                visit(grid[node], weight, arm * cell_,
                      (scene_.mpm.transfer == Transfer::mls ? arm * (4 * weight) : exact) * (1 / cell_));
        }
    }

    const Scene& scene_;
    double cell_;
};

Scene thrown_cube(std::vector<std::string> overrides = {}) {
    overrides.insert(overrides.begin(), {"continua.0.law=neo-hookean", "continua.0.velocity=[3,-2,1]",
                                         "continua.0.spin=[20,50,-30]", "time.step=3e-4"});
    return cube_scene(overrides);
}

using Transfers = EachVariant;

TEST_P(Transfers, GiveThePlainSolversMotionThroughSorts) {
    for (const char* transfer :
         {"mpm.transfer=mls", "mpm.transfer=apic", "mpm.transfer=flip", "mpm.transfer=pic", "mpm.flip=0.95"}) {
        const Scene scene = thrown_cube({transfer});
        const auto engine = start(scene);
        PlainSolver plain(scene, points_of(*engine));
        engine->advance_to(50);
        for (int step = 0; step < 50; ++step) plain.step(3e-4);
        ASSERT_EQ(engine->solvers().continua->totals().steps, 50);
        EXPECT_GE(engine->solvers().continua->totals().sorts, 3);
        const Frame found = points_of(*engine);
        ASSERT_EQ(found.ids.size(), 512);
        for (std::size_t i = 0; i < found.ids.size(); ++i) {
            ASSERT_LT(length(found.positions[i] - plain.points[i].position), 1e-6) << transfer << " " << i;
            ASSERT_LT(length(found.vector(FieldId::velocity, i) - plain.points[i].velocity), 2e-4)
                << transfer << " " << i;
        }
    }
}

TEST_P(Transfers, GiveTheSameBitsOnAnyNumberOfThreads) {
    std::set<std::string> results;
    for (const unsigned threads : {1U, 2U, 5U}) {
        ExecutionRequest request = GetParam().request;
        request.threads = threads;
        const auto engine = talus::start(
            cube_scene({with_floor, "continua.0.model=sand", "continua.0.velocity=[3,0,-1]",
                        "continua.0.spin=[20,50,-30]", "time.step=3e-4", "continua.0.fill.max=[0.12,0.12,0.02]"}),
            request);
        engine->advance_to(30);
        results.insert(bits_of(points_of(*engine)));
    }
    EXPECT_EQ(results.size(), 1);
}

TEST_P(Transfers, AreTheSameAcrossPeriodicFacesAndFarFromTheOrigin) {
    const auto after = [&](const std::string& world) {
        const auto engine = start(thrown_cube({world}));
        engine->advance_to(100);
        return std::pair(points_of(*engine), engine->solvers().continua->state().set.executor.memory_use().peak);
    };
    const auto [open, memory] = after("world={min=[-1,-1,-1], max=[1,1,1]}");
    const auto [wide, wide_memory] = after("world={min=[-40000,-40000,-40001], max=[40000,40000,40000]}");
    const Frame wrapped = after("world={min=[0,-0.04,-1], max=[0.12,0.08,1], periodic=['x','y']}").first;
    const World world{{{0, -0.04, -1}, {0.12, 0.08, 1}}, {true, true, false}};
    EXPECT_LE(wide_memory, memory);
    for (std::size_t i = 0; i < 512; ++i) {
        ASSERT_EQ(wrapped.ids.size(), 512);
        ASSERT_LT(length(world.separation(wrapped.positions[i], wide.positions[i])), 2e-6) << i;
        ASSERT_LT(length(open.positions.at(i) - wide.positions[i]), 2e-6) << i;
    }
}

TEST_P(Transfers, GoOnInAnotherModeAndLoseEveryPointThatLeavesTheWorld) {
    const auto engine = start(cube_scene({"world.min=[-1,-1,-0.05]", "time.step=2e-4"}));
    engine->advance_to(250);
    Notes notes;
    engine->set_execution(main_variants()[GetParam().request.mode == Mode::host ? 0 : 1].request, notes);
    engine->advance_to(500);
    EXPECT_NEAR(bulk_of(*engine).centre[2], 0.02 - 9.81 * 0.1 * 0.1002 / 2, 2e-6);
    engine->advance_to(620);
    EXPECT_THAT(engine->particle_counts().removed, testing::AllOf(testing::Gt(100), testing::Lt(400)));
    EXPECT_EQ(points_of(*engine).ids.size(), engine->particle_counts().points);
    engine->advance_to(800);
    EXPECT_EQ(engine->particle_counts().removed, 512);
    EXPECT_TRUE(points_of(*engine).ids.empty());
}

TALUS_RUN_IN(Transfers, main_variants());

using Scatter = EachVariant;

TEST_P(Scatter, GivesWhatPlainAtomicsGive) {
    const auto engine = start(thrown_cube({"continua.0.fill.max=[0.04,0.02,0.02]"}));
    engine->advance_to(2);
    const ContinuumState& state = engine->solvers().continua->state();
    Executor& executor = state.set.executor;
    const auto ours = executor.buffer<kernels::PatchNode>("by patch");
    const auto plain = executor.buffer<kernels::PatchNode>("by atomics");
    scatter_by_patch(state, ours);
    scatter_by_atomics(state, plain);
    const auto found = executor.read(ours.as<float>());
    const auto right = executor.read(plain.as<float>());
    double mass = 0;
    for (std::size_t k = 0; k < right.size(); ++k) {
        ASSERT_NEAR(found[k], right[k], 1e-4) << k;
        mass += k % 4 == 3 ? found[k] : 0;
    }
    EXPECT_NEAR(mass, 128, 1e-4);
}

TALUS_RUN_IN(Scatter, main_variants());

}  // namespace
}  // namespace talus
