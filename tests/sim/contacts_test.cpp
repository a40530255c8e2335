// The solver against the brute-force oracle.
#include "tests/support/oracle.hpp"
#include "tests/support/scenes.hpp"

namespace talus {
namespace {

std::array<std::uint64_t, 4> counts_of(const Census& census) {
    return {census.small_small, census.large_small, census.large_large, census.wall};
}

// A pair that touches to within the rounding of single precision may count either way.
void expect_oracle_contacts(Engine& engine) {
    const std::vector<Sphere> spheres = spheres_of(engine.frame({{FieldId::fixed}}));
    const double margin = 5e-7 * engine.settings().radius_max;
    const double large = engine.settings().large_radius;
    const auto least = counts_of(count_contacts(engine.scene(), spheres, large, margin));
    const auto most = counts_of(count_contacts(engine.scene(), spheres, large, -margin));
    const auto found = counts_of(census_of(engine.solvers()));
    for (std::size_t kind = 0; kind < found.size(); ++kind) {
        EXPECT_GE(found[kind], least[kind]) << "kind " << kind << " at step " << engine.steps();
        EXPECT_LE(found[kind], most[kind]) << "kind " << kind << " at step " << engine.steps();
    }
}

// Overlapping spheres of a random spread of sizes, in clumps that may be far apart or across periodic faces.
Scene random_scene(unsigned seed) {
    std::mt19937 random(seed);
    const double spread = std::pow(10, uniform(random, 0, 2));
    const double clump = 1e-3 * std::max(uniform(random, 5, 25), 4.1 * spread);
    Scene scene = empty_cube(1);
    scene.contact.max_overlap = 1;
    for (std::size_t axis = 0; axis < 3; ++axis) {
        scene.world.periodic[axis] = random() % 2 == 0;
        scene.world.box.min[axis] = uniform(random, -50, 50);
        scene.world.box.max[axis] =
            scene.world.box.min[axis] + clump * (random() % 3 == 0 ? uniform(random, 2, 9000) : 1);
    }
    if (seed % 3 == 0) scene.contact.large_radius = 1e-3 * uniform(random, 0.5, std::min(spread, 4.0));
    for (const bool fixed : {false, true}) {
        std::vector<Sphere> spheres(fixed ? 60 : 500 + random() % 64);
        for (Sphere& sphere : spheres) {
            sphere.radius = 1e-3 * std::pow(spread, std::pow(uniform(random, 0, 1), 12));
            const double reach = random() % 2 == 0 ? clump : std::min(clump, 0.012);
            for (std::size_t axis = 0; axis < 3; ++axis) {
                const double offset = uniform(random, 0, reach / 2);
                sphere.position[axis] =
                    random() % 2 == 0 ? scene.world.box.min[axis] + offset : scene.world.box.max[axis] - offset;
            }
        }
        add_spheres(scene, spheres, fixed);
    }
    return scene;
}

class Contacts : public EachVariant {};

TEST_P(Contacts, EqualTheOraclesInRandomWorldsForEveryGridBuild) {
    std::uint64_t mixed = 0;
    for (unsigned seed = 0; seed < 12; ++seed) {
        for (const GridBuild grid : {GridBuild::cells, GridBuild::sorted, GridBuild::linked}) {
            SCOPED_TRACE(testing::Message()
                         << "seed " << seed << ", grid " << grid_names.at(static_cast<std::size_t>(grid)));
            ExecutionRequest request = GetParam().request;
            request.grid = grid;
            const auto engine = talus::start(random_scene(seed), request);
            expect_oracle_contacts(*engine);
            mixed += census_of(engine->solvers()).large_small;
        }
    }
    EXPECT_GT(mixed, 1000);
}

TEST_P(Contacts, AreNeverMissedBetweenRebuilds) {
    const auto engine = start(tumbling_scene());
    std::array<std::uint64_t, 4> seen{};
    for (std::int64_t step = 7; step < 1200; step += 7) {
        engine->advance_to(step);
        expect_oracle_contacts(*engine);
        std::ranges::transform(seen, counts_of(census_of(engine->solvers())), seen.begin(), std::plus());
    }
    EXPECT_GT(std::ranges::min(seen), 20);
    EXPECT_GT(rebuilds_of(engine->solvers()), 20);
}

TEST_P(Contacts, AreNotMissedWhenEverythingDriftsTogether) {
    Scene scene = empty_cube(0.02);
    scene.world.periodic = {true, true, false};
    scene.time.step = 5e-6;
    scene.walls.push_back({"", 0, Plane{{0, 0, 0}, {0, 0, 1}}, {}, {}});
    scene.particles.push_back(
        {0, false, FilledSpheres{Box{{0, 0, 0.002}, {0.02, 0.02, 0.01}}, {1e-3, 1e-3}, 150, 1, {2, -1, -1.5}}, {}});
    const auto engine = start(scene);
    for (std::int64_t step = 5; step < 700; step += 5) {
        engine->advance_to(step);
        expect_oracle_contacts(*engine);
    }
}

TEST_P(Contacts, HaveNoLimitOnTheirNumberInACellOrARow) {
    std::mt19937 random(3);
    Scene scene = empty_cube(1);
    scene.contact.max_overlap = 1;
    std::vector<Sphere> spheres(300);
    for (Sphere& sphere : spheres)
        sphere = {{uniform(random, 0.5, 0.501), uniform(random, 0.5, 0.501), 0.5}, {}, {}, 1e-3};
    for (std::size_t i = 0; i < 40; ++i) spheres[i].radius = 0.02;
    add_spheres(scene, spheres);
    ExecutionRequest request = GetParam().request;
    request.grid = GridBuild::cells;
    const std::array<std::uint64_t, 4> all{260 * 259 / 2, 10400, 40 * 39 / 2, 0};
    EXPECT_EQ(counts_of(census_of(talus::start(scene, request)->solvers())), all);
}

// Root mean square differences, of velocity and of the speed that the spin gives the surface.
std::pair<double, double> differences(Scene scene, Engine& engine, int steps) {
    Oracle oracle(std::move(scene));
    for (int step = 0; step < steps; ++step) oracle.step();
    engine.advance_to(steps);
    double velocity = 0;
    double spin = 0;
    const Frame frame = engine.frame();
    const std::vector<Sphere> found = spheres_of(frame);
    for (std::size_t i = 0; i < found.size(); ++i) {
        const Sphere& sphere = found[i];
        const Sphere& right = oracle.spheres()[frame.ids[i]];
        velocity += std::pow(length(sphere.velocity - right.velocity), 2);
        spin += std::pow(length(sphere.spin - right.spin) * sphere.radius, 2);
    }
    return {std::sqrt(velocity / static_cast<double>(found.size())),
            std::sqrt(spin / static_cast<double>(found.size()))};
}

// Speeds are about 1 m/s. With the springs dropped at each rebuild, the differences are over 0.01 m/s.
TEST_P(Contacts, GiveTheOraclesMotionThroughManyRebuilds) {
    for (std::uint32_t model = 0; model < contact_law_names().size(); ++model) {
        SCOPED_TRACE(contact_law_names()[model]);
        Scene scene = tumbling_scene();
        scene.contact = {model, 800, {}, 4e-5, {}};
        const auto engine = start(scene);
        const auto [velocity, spin] = differences(scene, *engine, 400);
        EXPECT_LT(velocity, 1e-3);
        EXPECT_LT(spin, 1e-3);
        EXPECT_GT(rebuilds_of(engine->solvers()), 50);
    }
}

TEST_P(Contacts, GiveTheOraclesMotionWithRollingAndCohesion) {
    Scene scene = tumbling_scene();
    scene.contact.skin = 4e-5;
    scene.materials[0].rolling_friction = 0.3;
    scene.materials[1].rolling_friction = 0.1;
    scene.materials[0].surface_energy = 1;
    scene.materials[1].surface_energy = 0.3;
    const auto engine = start(scene);
    const auto [velocity, spin] = differences(scene, *engine, 400);
    EXPECT_LT(velocity, 1e-3);
    EXPECT_LT(spin, 1e-3);
    EXPECT_GT(rebuilds_of(engine->solvers()), 50);
}

// One row has more partners than a batch of slots, and they touch and let go in any order.
TEST_P(Contacts, GiveTheOraclesMotionOnLongRows) {
    Scene scene = tumbling_scene();
    for (const double large_radius : {0.0, 1.0}) {
        scene.contact.large_radius = large_radius;
        const auto [velocity, spin] = differences(scene, *start(scene), 400);
        EXPECT_LT(velocity, 1e-3);
        EXPECT_LT(spin, 1e-3);
    }
}

TALUS_RUN_IN(Contacts, all_variants());

}  // namespace
}  // namespace talus
