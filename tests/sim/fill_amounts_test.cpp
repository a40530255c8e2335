// A fill or a feed delivers what it was asked for, or names a value with which it does.
#include <gmock/gmock.h>

#include <regex>

#include "sim/model/materials.hpp"
#include "sim/scene/difference.hpp"
#include "sim/scene/write_scene.hpp"
#include "tests/support/oracle.hpp"
#include "tests/support/scenes.hpp"

namespace talus {
namespace {

using testing::AllOf;
using testing::HasSubstr;

const std::string quarry = R"(
world = { min = [-0.1, -0.1, -0.1], max = [0.3, 0.3, 0.3] }
materials.stone = { density = 2500, young = 1e6 }
)";

Scene batch_of(const std::string& keys) {
    return scene_from(quarry +
                      "particles = [{ material = 'stone', fill = { min = [0, 0, 0], max = [0.2, 0.2, 0.2] }, " + keys +
                      " }]");
}

// Each with the radius of the sphere of its volume.
std::vector<Sphere> grains_made_by(const Scene& scene) {
    Notes notes;
    Population made = populate(scene, notes);
    EXPECT_THAT(notes, testing::IsEmpty());
    for (const Clump& clump : made.clumps)
        made.spheres.push_back({.radius = std::cbrt(clump.mass / 2500 * 0.75 / std::numbers::pi), .density = 2500});
    return made.spheres;
}

double mass_passing(const std::vector<Sphere>& grains, double diameter = HUGE_VAL) {
    double mass = 0;
    for (const Sphere& grain : grains) mass += 2 * grain.radius <= diameter ? sphere_mass(grain) : 0;
    return mass;
}

double stone_of(double radius) { return sphere_mass({.radius = radius, .density = 2500}); }

// The value that a message gives for a key, as an override.
std::string suggested(const std::string& message, const std::string& key) {
    std::smatch found;
    EXPECT_TRUE(std::regex_search(message, found, std::regex(key + R"( = (\[[^\]]*\]|[-+.e0-9]+))"))) << message;
    return key + "=" + found.str(1);
}

TEST(Weighing, AMassIsMetToHalfOfTheLastGrainUnderEveryLaw) {
    std::mt19937 random(3);
    for (const char* law :
         {"radius = 0.005", "radius = { min = 0.002, max = 0.02 }", "radius = { mean = 0.006, deviation = 0.0015 }",
          "radius = { mean = 0.006, deviation = 1e-5, min = 1e-4, max = 0.05 }",
          "radius = { median = 0.004, geometric_deviation = 1.8 }",
          "sieve = [[0.006, 10], [0.01, 40], [0.02, 40], [0.04, 100]]",
          "radius = { min = 0.003, max = 0.012 }, clump = [[0, 0, 0, 1], [1, 0, 0, 0.8]]"}) {
        for (int round = 0; round < 4; ++round) {
            const double mass = uniform(random, 0.05, 1.5);
            const auto grains = grains_made_by(batch_of(fmt::format("{}, mass = {}, seed = {}", law, mass, round)));
            EXPECT_NEAR(mass_passing(grains), mass,
                        0.501 * stone_of(std::ranges::min(grains, {}, &Sphere::radius).radius))
                << law;
        }
    }
}

TEST(Weighing, ALawByNumberHasItsGradingByMass) {
    // The mass of uniform radii grows as their fourth power.
    const auto grains = grains_made_by(batch_of("radius = { min = 0.002, max = 0.02 }, mass = 3"));
    for (const double radius : {0.005, 0.01, 0.015})
        EXPECT_NEAR(mass_passing(grains, 2 * radius), 3 * (std::pow(radius / 0.002, 4) - 1) / 9999, stone_of(radius));
    // The median by mass of a log-normal law lies three variances higher. The cuts are five deviations from it.
    const auto sand = grains_made_by(
        batch_of("radius = { median = 0.003, geometric_deviation = 1.3, min = 0.001, max = 0.014 }, mass = 1"));
    EXPECT_NEAR(mass_passing(sand, 0.006 * std::exp(3 * std::pow(std::log(1.3), 2))), 0.5, stone_of(0.0037));
}

TEST(Weighing, SievingGivesTheCurveBackWithItsFinesAndItsGap) {
    const auto grains =
        grains_made_by(batch_of("sieve = [[0.004, 25], [0.008, 25], [0.016, 70], [0.032, 100]], mass = 1"));
    EXPECT_EQ(mass_passing(grains, 0.00199), 0);
    for (const auto& [opening, share] : {std::pair(0.004, 0.25), {0.00799, 0.25}, {0.016, 0.7}, {0.032, 1}})
        EXPECT_NEAR(mass_passing(grains, 1.0001 * opening), share, stone_of(std::max(opening, 0.008) / 2));
    EXPECT_NEAR(mass_passing(grains, 0.00799), mass_passing(grains, 0.004001), 1e-12);
}

TEST(Weighing, AStoredSceneWithACountAndWithoutFinesIsStillTheSame) {
    Scene now = batch_of("sieve = [[0.004, 25], [0.008, 100]], mass = 1");
    Scene again = now;
    const Scene stored = scene_from(scene_to_toml(now));
    adopt_choices(again, stored);
    EXPECT_EQ(difference_between(again, stored), std::nullopt);
    EXPECT_EQ(grains_made_by(stored).size(), grains_made_by(now).size());

    // The mean volume between 4 and 8 mm is pi / 6 times 3 ln 2 over (4^-3 - 8^-3), or 79.64 mm^3.
    const Scene older = batch_of("sieve = [[0.004, 25], [0.008, 100]], count = 5023");
    Scene heavier = batch_of("sieve = [[0.004, 25], [0.008, 100]], mass = 1.1");
    for (Scene* scene : {&now, &heavier}) adopt_choices(*scene, older);
    EXPECT_EQ(difference_between(now, older), std::nullopt);
    EXPECT_EQ(std::get<FilledSpheres>(now.particles[0].source).sizes.min, 0.002);
    EXPECT_NE(difference_between(heavier, older), std::nullopt);
}

TEST(Weighing, AFillThatDoesNotFitNamesAnAmountThatDoes) {
    for (const auto& [key, keys] :
         {std::pair("count", "radius = 0.025, count = 110"),
          {"mass", "radius = { min = 0.018, max = 0.02 }, mass = 40"},
          {"solid_fraction", "radius = 0.014, solid_fraction = 0.5, clump = [[0, 0, 0, 1], [2, 0, 0, 1]]"}}) {
        const Scene scene = batch_of(keys);
        const std::string message = refusal_of([&] { grains_made_by(scene); });
        EXPECT_GT(grains_made_by(scene_from(scene_to_toml(scene), {"particles.0." + suggested(message, key)})).size(),
                  40);
    }
}

const std::string pouring = quarry + R"(
time = { step = 5e-5, end = 0.3 }
feeds = [{ name = "spout", material = "stone", region = { min = [0, 0, 0.1], max = [0.05, 0.05, 0.12] }, radius = { min = 0.003, max = 0.004 }, mass_rate = 1.6, until = 0.25 }]
)";

std::unique_ptr<Engine> poured(const std::vector<std::string>& overrides) {
    return finished(start(scene_from(pouring, overrides), {.mode = Mode::host, .threads = 1}));
}

std::string failure_of_pouring(const std::vector<std::string>& overrides) {
    try {
        poured(overrides);
    } catch (const FeedBehind& behind) {
        return behind.what();
    }
    return "delivered";
}

void expect_delivered(const std::vector<std::string>& overrides) {
    const auto engine = poured(overrides);
    const Feed& feed = engine->scene().feeds[0];
    EXPECT_NEAR(feed_totals_of(engine->solvers())[0].mass, feed.rate * feed.span.until, stone_of(feed.sizes.max));
}

TEST(Pouring, AFeedThatFallsBehindEndsTheRunAndNamesAVelocityAndARateThatWork) {
    const std::string message = failure_of_pouring({});
    EXPECT_THAT(message,
                AllOf(HasSubstr("the feed 'spout' cannot keep its rate of 1.6 kg/s"), HasSubstr("too slowly")));
    for (const char* key : {"velocity", "mass_rate"}) expect_delivered({"feeds.0." + suggested(message, key)});
}

TEST(Pouring, ARateThatNoPackingCarriesIsRefusedAtTheStart) {
    const std::string message = refusal_of([] { poured({"world.gravity=[0,0,0]"}); });
    EXPECT_THAT(message, HasSubstr("'spout' cannot keep its rate"));
    expect_delivered({"world.gravity=[0,0,0]", "feeds.0." + suggested(message, "velocity")});
}

TEST(Pouring, ABuriedFeedNamesAnEndThatWorks) {
    std::vector<std::string> bin{"walls=[{material='stone', tank={min=[0,0,0.08], max=[0.05,0.05,0.2]}}]",
                                 "feeds.0.mass_rate=0.4", "feeds.0.velocity=[0,0,-1]", "feeds.0.until=1",
                                 "time.end=0.7"};
    const std::string message = failure_of_pouring(bin);
    EXPECT_THAT(message, HasSubstr("keep its region from clearing"));
    bin.push_back("feeds.0." + suggested(message, "until"));
    expect_delivered(bin);
}

TEST(Pouring, BatchesThatTheRegionCannotHoldFollowAsItClears) {
    expect_delivered({"feeds.0.velocity=[0,0,-4]", "feeds.0.mass_rate=3.5"});
    expect_delivered({"feeds.0.velocity=[0,0,-4]", "feeds.0.every=0.05"});
}

TEST(Pouring, StonesFindRoomAmongFines) {
    expect_delivered(
        {"feeds=[{material='stone', region={min=[0,0,0.1], max=[0.05,0.05,0.14]}, velocity=[0,0,-2], "
         "sieve=[[0.005,15],[0.02,100]], mass_rate=1.2, until=0.1}]",
         "time={end=0.12, step=2.5e-5}"});
}

TEST(Pouring, StonesFindRoomAmongFinesThatStartAtRest) {
    expect_delivered(
        {"feeds=[{material='stone', region={ends=[[0,0,0.1],[0,0,0.15]], radius=0.05}, "
         "sieve=[[0.006,20],[0.012,60],[0.024,100]], mass_rate=1.6, until=0.25}]"});
}

TEST(Pouring, WhereverARunEndsItHasTheRateToAPercent) {
    const auto engine = poured({"feeds.0.velocity=[0,0,-2]", "time.end=0.1399"});
    EXPECT_NEAR(feed_totals_of(engine->solvers())[0].mass / (1.6 * 0.1399), 1, 0.01);
}

TEST(Pouring, ACountOfClumpsThatIsLeftWaitingEndsTheRun) {
    EXPECT_THAT(
        failure_of_pouring({"world.gravity=[0,0,0]",
                            "feeds=[{material='stone', region={min=[0,0,0], max=[0.03,0.03,0.03]}, radius=0.004, "
                            "clump=[[0,0,0,1],[1,0,0,1]], count_rate=400, count=30, until=0.1}]"}),
        HasSubstr("400 spheres a second"));
}

}  // namespace
}  // namespace talus
