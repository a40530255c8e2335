// Scenes large enough for many tiles of pairs and many rods of the grid, against the oracle.
#include "app/bench/bed.hpp"
#include "tests/support/oracle.hpp"
#include "tests/support/scenes.hpp"

namespace talus {
namespace {

class Tiles : public EachVariant {};

TEST_P(Tiles, ListEveryContactOfAWideBedInADenseAndInAHashedGrid) {
    for (const bool hashed : {false, true}) {
        Scene scene = bed_scene({10000, 2, 4});
        if (hashed) {
            scene.world.box.max[2] = 100;
            add_spheres(scene, {{{0.01, 0.01, 99}, {}, {}, 1e-3}});
        }
        const auto engine = start(scene);
        engine->advance_to(130);
        const std::vector<Sphere> spheres = spheres_of(engine->frame({{FieldId::fixed}}));
        const auto oracle = [&](double margin) { return count_contacts(scene, spheres, 0.0025, margin).small_small; };
        EXPECT_GE(census_of(engine->solvers()).small_small, oracle(2e-9));
        EXPECT_LE(census_of(engine->solvers()).small_small, oracle(-2e-9));
        EXPECT_GT(census_of(engine->solvers()).small_small, 5000);
        EXPECT_GT(rebuilds_of(engine->solvers()), 1);
    }
}

// Springs have to cross from tile to tile at each rebuild. Speeds change by about 0.03 m/s.
TEST_P(Tiles, GiveTheOraclesMotionThroughManyRebuilds) {
    Scene scene = bed_scene({1200});
    scene.contact.skin = 3e-5;
    Oracle oracle(scene);
    for (int step = 0; step < 80; ++step) oracle.step();
    const auto engine = start(scene);
    engine->advance_to(80);
    const std::vector<Sphere> found = spheres_of(*engine);
    double squares = 0;
    for (std::size_t i = 0; i < found.size(); ++i) {
        const Sphere& right = oracle.spheres()[i];
        squares += std::pow(length(found[i].velocity - right.velocity), 2) +
                   std::pow(length(found[i].spin - right.spin) * right.radius, 2);
    }
    EXPECT_LT(std::sqrt(squares / static_cast<double>(found.size())), 3e-5);
    EXPECT_GT(rebuilds_of(engine->solvers()), 10);
}

TEST_P(Tiles, GiveTheSameBitsWithAnyNumberOfThreads) {
    const auto bits = [](unsigned threads) {
        ExecutionRequest request = GetParam().request;
        request.threads = threads;
        const auto engine = talus::start(bed_scene({20000, 2, 4}), request);
        engine->advance_to(70);
        return bits_of(engine->frame());
    };
    EXPECT_TRUE(bits(1) == bits(5));
}

TALUS_RUN_IN(Tiles, all_variants());

}  // namespace
}  // namespace talus
