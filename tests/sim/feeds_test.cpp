// Fills, size laws, feeds and outlets.
#include <gmock/gmock.h>

#include "sim/model/materials.hpp"
#include "tests/support/oracle.hpp"
#include "tests/support/scenes.hpp"

namespace talus {
namespace {

using testing::HasSubstr;

const std::string empty_world = R"(
world = { min = [-0.1, -0.1, -0.1], max = [0.1, 0.1, 0.1], gravity = [0, 0, 0] }
time = { step = 1e-5, probe_every = 0.005 }
materials.sand = { density = 2500, young = 1e7 }
)";

const std::string chute = empty_world + R"(
feeds = [{ material = "sand", region = { min = [-0.02, -0.02, 0.05], max = [0.02, 0.02, 0.07] }, radius = { min = 0.001, max = 0.002 }, mass_rate = 0.2, velocity = [0, 0, -2] }]
outlets = [{ name = "out", region = { ends = [[0, 0, -0.1], [0, 0, 0]], radius = 0.05 } }]
probes = [{ name = "gate", mass_flow = { point = [0, 0, 1e-4], normal = [0, 0, -1] } }, { name = "out", mass_flow = "out" }, { name = "held", mass = "world" }]
)";

std::vector<Sphere> filled(const std::string& groups, const std::vector<std::string>& overrides = {}) {
    Notes notes;
    const Scene scene = scene_from(empty_world + groups, overrides);
    std::vector<Sphere> spheres = populate(scene, notes).spheres;
    const Census overlaps = count_contacts(scene, spheres, 1, 0);
    EXPECT_EQ(overlaps.small_small + overlaps.wall, 0);
    return spheres;
}

double volume_of(const std::vector<Sphere>& spheres) {
    double volume = 0;
    for (const Sphere& sphere : spheres) volume += sphere_mass(sphere) / 2500;
    return volume;
}

std::vector<double> radii_of(const std::string& law) {
    const Scene scene = scene_from(
        empty_world + "particles = [{ material = 'sand', fill = { min = [0, 0, 0], max = [1, 1, 1] }, count = 1, " +
        law + " }]");
    std::vector<double> radii(50000);
    for (std::size_t k = 0; k < radii.size(); ++k)
        radii[k] = std::get<FilledSpheres>(scene.particles[0].source).sizes.radius_of(k, 5);
    std::ranges::sort(radii);
    return radii;
}

TEST(Sizes, NormalAndLogNormalLawsHaveTheirQuantiles) {
    // Cut off at three deviations, 15.77% lie under the first.
    const std::vector<double> normal = radii_of("radius = { mean = 0.002, deviation = 0.0002 }");
    EXPECT_NEAR(normal[25000], 0.002, 1e-7);
    EXPECT_NEAR(normal[7887], 0.0018, 1e-7);
    const std::vector<double> log_normal = radii_of("radius = { median = 0.002, geometric_deviation = 1.5 }");
    EXPECT_NEAR(log_normal[25000], 0.002, 1e-6);
    EXPECT_NEAR(log_normal[50000 - 7887], 0.003, 1e-6);
    EXPECT_GE(radii_of("radius = { mean = 0.002, deviation = 0.001, min = 0.0015, max = 0.004 }")[0], 0.0015);
}

TEST(Sizes, ASieveCurveIsMetByMass) {
    const std::vector<double> radii =
        radii_of("sieve = [[0.008, 100], [0.001, 0], [0.002, 20], [0.004, 70], [0.016, 100]]");
    const auto mass_under = [&](double diameter) {
        double sum = 0;
        for (const double radius : radii) sum += 2 * radius < diameter ? std::pow(radius, 3) : 0;
        return sum;
    };
    EXPECT_NEAR(mass_under(0.002) / mass_under(1), 0.2, 0.002);
    EXPECT_NEAR(mass_under(0.002 * std::sqrt(2)) / mass_under(1), 0.45, 0.003);
    EXPECT_NEAR(mass_under(0.004) / mass_under(1), 0.7, 0.005);
    EXPECT_LE(radii.back(), 0.004);
}

TEST(Sizes, ASieveFileReadsAsALaboratoryWritesIt) {
    const Folder folder;
    const std::vector<double> right = radii_of("sieve = [[0.001, 0], [0.002, 20], [0.004, 70], [0.008, 100]]");
    for (const char* text :
         {"0.001,0\n0.002,0.2\n0.004,0.7\n0.008,1\n",
          "\xef\xbb\xbfSample 7\r\n\r\nSieve (mm);Passing (%)\r\n8,0;100 %\r\n4;70\r\n2;20\r\n1;0\r\n",
          "size [\xc2\xb5m]\tretained (g)\n8000\t0\n4000\t150\n2000\t250\n1000\t100\nPan\t0\n",
          "mm,Retained,Percent finer\n8,0,100\n4,30,70\n2,50,20\n1,20,0\n",
          "Name,Passing,Aperture,Remark\n,%,mm,\nA,100,8,ok\nB,70,4\nC,20,2,wet\nD,0,1\n",
          "mm,cumulative retained\n8,0\n4,30\n2,80\n1,100\n"}) {
        EXPECT_THAT(radii_of(fmt::format("sieve = '{}'", folder.write("sieve.csv", text).string())),
                    testing::Pointwise(testing::DoubleNear(1e-9), right))
            << text;
    }
    for (const auto& [text, cause] : {std::pair("d,p\n1,0\n200,100\n", "in metres"),
                                      {"mm,passing\n1,50\n2,40\n4,100\n", "sieve.csv:3: less passes"},
                                      {"mm,p\n1,0\n2,4O\n", "sieve.csv:3: a value is '4O'"},
                                      {"mm,p\nn/a,0\n2,40\n4,100\n", "sieve.csv:2: the size is 'n/a'"},
                                      {"mm,retained\n1,5\n2,5\n", "coarsest sieve"}}) {
        const std::string law = fmt::format("sieve = '{}'", folder.write("sieve.csv", text).string());
        EXPECT_THAT(refusal_of([&] { radii_of(law); }), HasSubstr(cause));
    }
}

TEST(Fills, DenseOnesReachTheirFractionWithoutOverlapInsideTheirRegion) {
    const Folder folder;
    // An L, with one face turned round.
    const auto mesh = folder.write(
        "l.obj",
        "v 0 0 0\nv 2 0 0\nv 2 1 0\nv 1 1 0\nv 1 2 0\nv 0 2 0\nv 0 0 1\nv 2 0 1\nv 2 1 1\nv 1 1 1\nv 1 2 1\nv 0 2 1\n"
        "f 3 2 1 6 5 4\nf 9 10 11 12 7 8\nf 1 2 8 7\nf 2 3 9 8\nf 3 4 10 9\nf 10 11 5 4\nf 5 6 12 11\nf 6 1 7 12\n");
    const std::string group =
        "particles = [{ material = 'sand', radius = { min = 0.0009, max = 0.0011 }, solid_fraction = 0.55, velocity = "
        "[1, 2, 3], fill = ";
    const auto box = filled(group + "{ min = [0, 0, 0], max = [0.024, 0.024, 0.024] } }]");
    EXPECT_NEAR(volume_of(box) / std::pow(0.024, 3), 0.55, 0.01);
    for (const Sphere& sphere : box)
        EXPECT_GE(std::min(std::ranges::min(sphere.position), 0.024 - std::ranges::max(sphere.position)),
                  sphere.radius);
    EXPECT_EQ(box[0].velocity, (Vec3{1, 2, 3}));

    const auto cylinder = filled(group + "{ ends = [[0, 0, 0], [0, 0.02, 0]], radius = 0.014 } }]");
    EXPECT_NEAR(volume_of(cylinder) / (std::numbers::pi * 0.014 * 0.014 * 0.02), 0.55, 0.01);
    for (const Sphere& sphere : cylinder)
        EXPECT_LE(std::hypot(sphere.position[0], sphere.position[2]) + sphere.radius, 0.014);

    const auto bent = filled(group + fmt::format("{{ mesh = '{}', scale = 0.018 }} }}]", mesh.string()),
                             {"particles.0.solid_fraction=0.52"});
    EXPECT_NEAR(volume_of(bent) / (3 * std::pow(0.018, 3)), 0.52, 0.01);
    for (const Sphere& sphere : bent) {
        EXPECT_GE(std::hypot(std::max(0.018 - sphere.position[0], 0.0), std::max(0.018 - sphere.position[1], 0.0)),
                  sphere.radius);
        EXPECT_GE(std::ranges::min(sphere.position), sphere.radius);
    }

    const auto periodic = filled(
        group + "{ min = [0, 0, 0], max = [0.02, 0.02, 0.02] } }]",
        {"world={min=[0,0,0], max=[0.02,0.02,0.02], periodic=['x','y','z']}", "particles.0.solid_fraction=0.61"});
    EXPECT_NEAR(volume_of(periodic) / std::pow(0.02, 3), 0.61, 0.01);
}

TEST(Fills, TwoGroupsShareARegionAndGoRoundABoulderAndAPlane) {
    const auto spheres = filled(R"(
walls = [{ material = "sand", plane = { point = [0, 0, 0.004], normal = [0.2, 0, 1] } }]
particles = [{ material = "sand", spheres = [{ position = [0.012, 0.012, 0.012], radius = 0.005 }] },
             { material = "sand", fill = { min = [0, 0, 0], max = [0.024, 0.024, 0.024] }, radius = 0.0012, mass = 0.008 },
             { material = "sand", fill = { min = [0, 0, 0], max = [0.024, 0.024, 0.024] }, radius = 0.001, mass = 0.008 }])");
    EXPECT_EQ(spheres[0].position, (Vec3{0.012, 0.012, 0.012}));
    EXPECT_NEAR(2500 * volume_of(spheres) - sphere_mass(spheres[0]), 0.016, 2e-5);
}

using Feeds = EachVariant;

TEST_P(Feeds, KeepTheirRateAndEveryGramIsAccountedFor) {
    const Scene scene = scene_from(chute, {"feeds.0.from=0.01", "feeds.0.until=0.0915"});
    const auto engine = start(scene);
    EXPECT_EQ(census_of(engine->solvers()).spheres, 0);
    engine->advance_to(5000);
    EXPECT_NEAR(feed_totals_of(engine->solvers())[0].mass, 0.2 * 0.04, 5e-5);
    EXPECT_EQ(count_contacts(scene, spheres_of(*engine), 1, 0).small_small, 0);
    const ProbeRow row = engine->take_probe_rows().back();
    EXPECT_GT(row[4], 0);
    EXPECT_NEAR(row[4] + row[5], feed_totals_of(engine->solvers())[0].mass, 1e-9);

    engine->advance_to(14000);
    const FeedTotal fed = feed_totals_of(engine->solvers())[0];
    EXPECT_NEAR(fed.mass, 0.2 * 0.0815, 5e-5);
    EXPECT_EQ(engine->outlet_totals()[0].count, fed.count);
    EXPECT_EQ(engine->id_count(), fed.count);
    EXPECT_EQ(census_of(engine->solvers()).spheres, 0);
    // Most spheres cross the gate and leave between two samples.
    double integral = 0;
    const std::vector<ProbeRow> rows = engine->take_probe_rows();
    for (const ProbeRow& each : rows) integral += each[1] * 0.005;
    EXPECT_NEAR(rows.back()[2], fed.mass, 1e-9);
    EXPECT_NEAR(row[2] + integral, fed.mass, 1e-9);
    EXPECT_THAT(engine->take_notes(), testing::IsEmpty());
}

TEST_P(Feeds, StopAtTheirCountAndBringBouldersToo) {
    Scene scene = scene_from(chute, {"feeds.0.count=40", "outlets.0.until=0.001"});
    scene.feeds.push_back(scene.feeds[0]);
    scene.feeds[1].sizes = {0.008, 0.008};
    scene.feeds[1].count = 2;
    scene.feeds[1].by_mass = false;
    scene.feeds[1].rate = 50;
    const auto engine = start(scene);
    engine->advance_to(4500);
    const Frame frame = engine->frame({{FieldId::large}});
    EXPECT_EQ(frame.ids.size(), 42);
    EXPECT_EQ(std::count(frame.find(FieldId::large), frame.find(FieldId::large) + frame.ids.size(), 1.0F), 2);
}

TEST_P(Feeds, FollowATableOfRates) {
    const auto engine = start(scene_from(chute, {"feeds.0.mass_rate=[[0.01,0.2], [0.02,0], [0.03,0], [0.04,0.1]]"}));
    for (const auto& [time, mass] :
         {std::pair(0.01, 0.002), {0.02, 0.003}, {0.03, 0.003}, {0.04, 0.0035}, {0.06, 0.0055}}) {
        engine->advance_to(engine->steps_in(time));
        // Within half of the largest sphere.
        EXPECT_NEAR(feed_totals_of(engine->solvers())[0].mass, mass, 4.2e-5) << time;
    }
}

// Each sphere goes on in a straight line from where the turning nozzle let go of it.
TEST_P(Feeds, ThatMoveGiveTheirSpheresTheirPlaceAndTheirVelocity) {
    const auto engine = start(scene_from(empty_world + R"(
        [[feeds]]
        material = "sand"
        region = { min = [0.04, -0.002, -0.002], max = [0.044, 0.002, 0.002] }
        motion = { spin = [0, 0, 50], centre = [0, 0, 0] }
        velocity = [2, 0, 0]
        radius = 0.001
        count_rate = 500)"));
    engine->advance_to(2000);
    const Frame frame = engine->frame({{FieldId::velocity, FieldId::entry_time}});
    ASSERT_EQ(frame.ids.size(), 10);
    for (std::size_t k = 0; k < frame.ids.size(); ++k) {
        const double entered = frame.find(FieldId::entry_time)[k];
        const Vec3 velocity = frame.vector(FieldId::velocity, k);
        const Vec3 start = frame.positions[k] - velocity * (0.02 - entered);
        const Rotation turn = Rotation::about({0, 0, 50 * entered});
        const Vec3 own = turn.inverse()(start);
        EXPECT_LT(length(Box{{0.041, -0.001, -0.001}, {0.043, 0.001, 0.001}}.clamp(own) - own), 1e-7);
        EXPECT_LT(length(velocity - turn({2, 0, 0}) - cross({0, 0, 50}, start)), 1e-3);
    }
}

TALUS_RUN_IN(Feeds, main_variants());

}  // namespace
}  // namespace talus
