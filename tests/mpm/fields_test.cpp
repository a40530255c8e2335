// Continua against each other, and on the two sides of thin walls.
#include "tests/mpm/continua.hpp"

namespace talus {
namespace {

// An entry of `continua`.
std::string block(const Box& box, const std::string& more = "", const std::string& model = "elastic") {
    return fmt::format("{{material='stuff', model='{}', cell=0.01, fill={{min=[{}], max=[{}]}}{}}}", model,
                       fmt::join(box.min, ","), fmt::join(box.max, ","), more);
}

std::string both(const std::string& first, const std::string& second) {
    return fmt::format("continua=[{},{}]", first, second);
}

// Of the points that were in the box at the start.
Bulk bulk_from(const Box& box, const Frame& start, Engine& engine) {
    return bulk_of(engine, [&](std::size_t i) { return box.clamp(start.positions[i]) == start.positions[i]; });
}

const Box everywhere{{-1, -1, -1}, {1, 1, 1}};

// A sudden load bends a beam twice as far as it rests, by Timoshenko. A clamp that is a cell off changes that by 10%.
TEST(Continua, AreClampedAtTheFaceOfAPin) {
    const double bending = 1400 * 3 * 12 * std::pow(0.3, 4) / (8 * 5e7 / 0.91 * 0.03 * 0.03);
    const double shearing = 1400 * 3 * 0.3 * 0.3 / (2 * 5.0 / 6 * 5e7 / 2.6);
    for (const double nodes_below : {0.0, 0.2, 0.5, 0.8}) {
        for (const double root : {0.0, -0.03}) {
            const auto engine = start(
                scene_from(fmt::format(
                    "world = {{ min = [0, 0, {0}], max = [0.6, 0.01, 0.45], periodic = ['y'], gravity = [3, 0, 0] }}\n"
                    "time.end = 0.09\nmaterials.pvc = {{ density = 1400, young = 5e7, poisson = 0.3 }}\n"
                    "[[continua]]\nmaterial = 'pvc'\nmodel = 'elastic'\ncell = 0.0075\n"
                    "fill = {{ min = [0.4, 0, {1}], max = [0.43, 0.01, 0.3] }}\n"
                    "pinned = [{{ min = [0.4, 0, {2}], max = [0.43, 0.01, 0] }}]",
                    -0.06 - 0.0075 * nodes_below, root, nodes_below == 0 ? root : root - 0.0075)),
                {.mode = Mode::host, .threads = 1});
            const Frame first = points_of(*engine);
            double most = 0;
            for (int look = 1; look <= 45; ++look) {
                engine->advance_to(engine->steps_in(0.002 * look));
                most = std::max(most, bulk_from({{0, 0, 0.297}, {1, 1, 1}}, first, *engine).centre[0] - 0.415);
            }
            EXPECT_NEAR(most / (2 * (bending + shearing)), 1, 0.06) << nodes_below << " " << root;
        }
    }
}

TEST(Continua, HoldAndSlideOnEachOtherByCoulombsLaw) {
    std::mt19937 random(5);
    for (const char* stepping : {"explicit", "implicit"}) {
        for (const double tangent : {0.25, 0.7}) {
            // Anywhere on the grid, and sliding any way over the lattice.
            const Vec3 corner{uniform(random, 0.01, 0.02), uniform(random, 0.01, 0.02), uniform(random, 0.02, 0.03)};
            const Box upper{corner, corner + Vec3{0.04, 0.04, 0.015}};
            const double heading = uniform(random, 0, 1.5);
            const Vec3 down{std::cos(heading), std::sin(heading), 0};
            const auto engine = start(
                cube_scene({both(block(upper), block({{0, 0, 0}, {0.09, 0.09, corner[2]}},
                                                     ", pinned=[{min=[-1,-1,-1], max=[1,1,0]}]")),
                            fmt::format("world.gravity=[{}]", fmt::join(down * (10 * tangent) - Vec3{0, 0, 10}, ",")),
                            "materials.stuff={density=1000, young=3e5, friction=0.35}", "time.end=0.1",
                            fmt::format("mpm.stepping={}", stepping)}),
                {Mode::host});
            const Frame first = points_of(*engine);
            engine->advance_to(last_step(*engine));
            const Bulk bulk = bulk_from(upper, first, *engine);
            const double gain = 10 * std::max(tangent - 0.35, 0.0) * engine->time();
            EXPECT_LT(length(bulk.velocity() - down * gain), 0.02) << stepping << " " << tangent;
            EXPECT_LT(length(bulk.centre - upper.centre() - down * (gain * engine->time() / 2)), 0.001) << stepping;
        }
    }
}

using ContinuaThatMeet = EachVariant;

// Like bars exchange their velocities.
TEST_P(ContinuaThatMeet, ReboundUnlessTheyAreJoined) {
    const Box left{{0, 0, 0}, {0.1, 0.02, 0.02}};
    const Box right{{0.1, 0, 0}, {0.2, 0.02, 0.02}};
    for (const bool joined : {false, true}) {
        const auto engine = start(cube_scene(
            {both(block(left, ", name='left', velocity=[0.2,0,0]"), block(right, joined ? ", joins='left'" : "")),
             without_gravity, "materials.stuff.poisson=0"}));
        const Frame first = points_of(*engine);
        // The sound of a joined bar has then gone there and back.
        engine->advance_to(engine->steps_in(0.04));
        EXPECT_NEAR(bulk_of(*engine).velocity()[0], 0.1, 1e-5);
        EXPECT_NEAR(bulk_from(right, first, *engine).velocity()[0], joined ? 0 : 0.2, 0.025);
    }
}

// One continuum lies on both sides of a wall that pushes half of it away.
TEST_P(ContinuaThatMeet, FeelNothingThroughAThinWall) {
    const auto engine = start(
        cube_scene({without_gravity, "continua.0.fill.max=[0.06,0.02,0.02]",
                    "walls=[{material='stuff', tank={min=[0.03,-1,-1], max=[1,1,1]}, motion.velocity=[0.3,0,0]}]"}));
    const Frame first = points_of(*engine);
    engine->advance_to(engine->steps_in(0.03));
    EXPECT_LT(length(bulk_from({everywhere.min, {0.03, 1, 1}}, first, *engine).velocity()), 1e-6);
    EXPECT_GT(bulk_from({{0.03, -1, -1}, everywhere.max}, first, *engine).velocity()[0], 0.3);
}

TALUS_RUN_IN(ContinuaThatMeet, main_variants());

// The rails have no thickness. One lies between two rows of points, and the other anywhere.
TEST(Continua, RestOnTheEdgesOfSheets) {
    const Folder folder;
    const std::string sheet = folder.write("sheet.obj", "v 0 -1 -1\nv 0 1 -1\nv 0 1 0\nv 0 -1 0\nf 1 2 3 4\n");
    for (const char* model : {"model='elastic'", "model='metal', yield_stress=1e5"}) {
        for (const double second : {0.06, 0.0612, 0.0625}) {
            const auto engine = start(
                cube_scene(
                    {"materials.stuff.young=1e6",
                     fmt::format(
                         "continua=[{{material='stuff', fill={{min=[0,0,0], max=[0.08,0.02,0.03]}}, cell=0.01, {}}}]",
                         model),
                     fmt::format("walls=[{{material='stuff', mesh='{0}', position=[0.02,0,0]}},"
                                 "{{material='stuff', mesh='{0}', position=[{1},0,0]}}]",
                                 sheet, second)}),
                {Mode::host});
            engine->advance_to(engine->steps_in(0.3));
            EXPECT_NEAR(bulk_of(*engine).centre[2], 0.015, 0.0005) << model << " " << second;
        }
    }
}

TEST(Continua, FeelNothingThroughASheetAtAnyAngle) {
    const Folder folder;
    const std::string sheet = folder.write("sheet.obj", "v 0 -1 -1\nv 0 1 -1\nv 0 1 1\nv 0 -1 1\nf 1 2 3 4\n");
    std::mt19937 random(3);
    for (const std::string_view model : continuum_model_names) {
        const Rotation turn = Rotation::about({uniform(random, -2, 2), uniform(random, -2, 2), uniform(random, -2, 2)});
        const Vec3 normal = turn({1, 0, 0});
        const Vec3 middle{0.02, uniform(random, 0.015, 0.025), 0.02};
        const auto engine =
            start(cube_scene({without_gravity, fmt::format("continua.0.model={}", model),
                              fmt::format("walls=[{{material='stuff', mesh='{}', position=[{}], orientation=[{},{}], "
                                          "motion.velocity=[{}]}}]",
                                          sheet, fmt::join(middle, ","), turn.w, fmt::join(turn.v, ","),
                                          fmt::join(normal * 0.5, ","))}),
                  {Mode::host});
        const Frame first = points_of(*engine);
        engine->advance_to(engine->steps_in(0.03));
        const auto is_behind = [&](std::size_t i) { return dot(first.positions[i] - middle, normal) < 0; };
        EXPECT_LT(length(bulk_of(*engine, is_behind).velocity()), 1e-3) << model;
        EXPECT_GT(dot(bulk_of(*engine, std::not_fn(is_behind)).velocity(), normal), 0.45) << model;
    }
}

TEST(Continua, PressOnEachSideOfAPartitionWithTheirOwnDepth) {
    const auto engine = finished(start(
        cube_scene({"world={min=[0,0,0], max=[0.1,0.04,0.1], periodic=['y']}", "time={end=0.4, probe_every=0.01}",
                    both(block({{0, 0, 0}, {0.05, 0.04, 0.06}}, ", viscosity=5", "fluid"),
                         block({{0.05, 0, 0}, {0.1, 0.04, 0.03}}, ", viscosity=5", "fluid")),
                    ("walls=[{material='stuff', tank={min=[0,0,0], max=[0.1,0.04,0.1]}}, {name='wall', "
                     "material='stuff', cylinder={ends=[[0.05,0.02,0],[1,0.02,0]], radius=0.5, caps=[true,false]}}]"),
                    load_probe}),
        {Mode::host}));
    const double right = 9810 * (0.06 * 0.06 - 0.03 * 0.03) / 2 * 0.04;
    EXPECT_NEAR(mean_of(engine->take_probe_rows(), 1, 0.2), right, 0.03 * right);
}

TEST(Continua, InLayersBearOnEachOther) {
    const Box upper{{0, 0, 0.03}, {0.04, 0.04, 0.06}};
    for (const char* model : {"sand", "fluid"}) {
        const auto engine = start(
            cube_scene(
                {"world={min=[0,0,0], max=[0.04,0.04,1], periodic=['x','y']}", with_floor,
                 both(block({{0, 0, 0}, {0.04, 0.04, 0.03}}, ", friction_angle=40", "sand"), block(upper, "", model)),
                 "materials.stuff.young=1e6", "mpm.stepping=implicit",
                 "probes=[{name='p', pressure=[0.02,0.02,0.015]}]", "time.end=0.2"}),
            {Mode::host});
        const Frame first = points_of(*engine);
        engine->advance_to(last_step(*engine));
        // At rest, the stress across is v / (1 - v) of that from above.
        EXPECT_NEAR(engine->take_probe_rows().back()[1], 9810 * 0.045 * (1 + 2.0 / 3) / 3, 5) << model;
        EXPECT_NEAR(bulk_from(upper, first, *engine).centre[2], 0.045, 1e-4) << model;
    }
}

}  // namespace
}  // namespace talus
