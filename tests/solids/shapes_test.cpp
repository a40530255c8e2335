// The mass of shapes, and the distances to them, against closed forms and against counting points.
#include "tests/solids/solids.hpp"

namespace talus {
namespace {

using std::numbers::pi;

Vec3 sorted(Vec3 values) {
    std::ranges::sort(values);
    return values;
}

TEST(BodyShapes, AClumpHasTheMassAndInertiaOfItsUnion) {
    std::mt19937 random(1);
    for (int round = 0; round < 5; ++round) {
        std::vector<Ball> spheres(2 + 3 * static_cast<std::size_t>(round));
        for (Ball& ball : spheres)
            ball = {{uniform(random, -1, 1), uniform(random, -0.6, 0.6), uniform(random, -0.3, 0.3)},
                    uniform(random, 0.3, 0.9)};
        const MassProperties mass = mass_of_union(spheres);
        constexpr int sites = 120;
        const double cube = std::pow(4.0 / sites, 3);
        double volume = 0;
        Vec3 offset{};
        Vec3 moments{};
        for (int k = 0; k < sites * sites * sites; ++k) {
            const std::array<int, 3> site{k % sites, k / sites % sites, k / sites / sites};
            const Vec3 point = Vec3{site[0] + 0.5, site[1] + 0.5, site[2] + 0.5} * (4.0 / sites) - Vec3{2, 2, 2};
            if (std::ranges::none_of(spheres,
                                     [&](const Ball& ball) { return length(point - ball.centre) < ball.radius; }))
                continue;
            const Vec3 own = mass.frame.rotation.inverse()(point - mass.frame.shift);
            volume += cube;
            offset = offset + own * cube;
            for (std::size_t axis = 0; axis < 3; ++axis)
                moments[axis] += (dot(own, own) - own[axis] * own[axis]) * cube;
        }
        EXPECT_NEAR(mass.volume / volume, 1, 0.002);
        EXPECT_LT(length(offset), 0.002 * volume);
        for (std::size_t axis = 0; axis < 3; ++axis) EXPECT_NEAR(mass.moments[axis] / moments[axis], 1, 0.004);
    }
}

TEST(BodyShapes, TwoSpheresLessTheirLens) {
    const MassProperties mass = mass_of_union(std::array{Ball{{0, 0, 0}, 1}, Ball{{1, 0, 0}, 1}});
    const double volume = 8 * pi / 3 - 5 * pi / 12;
    // Twice the integral of pi/2 (1 - x^2)^2 from -1 to 1/2.
    const double about_axis = pi * (1.5 - 2 * 1.125 / 3 + 1.03125 / 5);
    fmt::print("measured | two spheres | volume {:+.4f}% | least moment {:+.4f}%\n", 100 * (mass.volume / volume - 1),
               100 * (sorted(mass.moments)[0] / about_axis - 1));
    EXPECT_NEAR(mass.volume / volume, 1, 1e-3);
    EXPECT_NEAR(sorted(mass.moments)[0] / about_axis, 1, 1e-3);
}

TEST(BodyShapes, ATemplateFileHasItsPublishedMass) {
    const std::filesystem::path file = TALUS_TESTS_FOLDER "/../../shared/data/particle-files/3_clump.csv";
    if (!std::filesystem::exists(file)) GTEST_SKIP() << "there is no " << file;
    const Scene scene =
        scene_with(fmt::format("bodies = [{{ material = 'sand', clump = '{}', position = [0, 0, 0] }}]", file.string()),
                   {"world.min=[-9,-9,-9]", "world.max=[9,9,9]"});
    const MassProperties& mass = scene.bodies[0].form->mass;
    fmt::print("measured | template | volume {:.5f} | moments {:.5f}\n", mass.volume,
               fmt::join(sorted(mass.moments), ", "));
    EXPECT_NEAR(mass.volume, 5.5886717, 0.01 * 5.5886717);
    // The file gives the means of x^2, y^2 and z^2 times the volume, of which a moment is the sum of two.
    const Vec3 right{1.8327927 + 0.77010059, 2.1580013 + 0.77010059, 1.8327927 + 2.1580013};
    for (std::size_t axis = 0; axis < 3; ++axis)
        EXPECT_NEAR(sorted(mass.moments)[axis], right[axis], 0.01 * right[axis]);
}

TEST(BodyShapes, AMeshHasItsMassHoweverItLiesAndFaces) {
    Mesh mesh = box_form({1, 2, 3}).surface;
    const Pose pose{Rotation::about({0.3, -1, 0.5}), {10, 20, 30}};
    for (Vec3& vertex : mesh.vertices) vertex = pose(vertex);
    for (const std::size_t k : {0, 3, 4, 5, 7, 8, 11}) std::swap(mesh.triangles[k][0], mesh.triangles[k][1]);
    face_outwards(mesh);
    const MassProperties mass = mass_of_mesh(mesh);
    EXPECT_NEAR(mass.volume, 6, 1e-9);
    EXPECT_THAT(mass.frame.shift, IsWithin(1e-9, pose.shift));
    EXPECT_THAT(sorted(mass.moments), IsWithin(1e-9, Vec3{2.5, 5, 6.5}));
}

TEST(BodyShapes, ABoxIsTheSameAsAHullAndAsAField) {
    const Form box = box_form({1, 2, 3});
    std::mt19937 random(2);
    for (const Form& form : {hull_form(box.surface, 40), field_form(box.surface, 40)}) {
        for (int k = 0; k < 2000; ++k) {
            const Vec3 point{uniform(random, -0.6, 0.6), uniform(random, -1.1, 1.1), uniform(random, -1.6, 1.6)};
            ASSERT_NEAR(form.boundary_at(form.mass.frame.rotation.inverse()(point)).distance,
                        box.boundary_at(point).distance, form.shape.kind == HULL_SHAPE ? 1e-5 : 0.5 * 3 / 40);
        }
    }
}

TEST(BodyShapes, TheSpheresOfAFilledBodyLieWithinItAndCoverIt) {
    for (const char* shape : {"box = [0.1, 0.2, 0.05]", "mesh = 'shipped:cross.obj', scale = 0.1",
                              "capsule = { radius = 0.03, length = 0.2 }"}) {
        const Scene scene = scene_with(
            fmt::format("bodies = [{{ material = 'sand', shape = 'particles', {}, position = [0, 0, 0] }}]", shape));
        const Form& form = *scene.bodies[0].form;
        const double radius = std::ranges::max(form.spheres, {}, &Ball::radius).radius;
        for (const Ball& ball : form.spheres)
            ASSERT_LT(form.boundary_at(ball.centre).distance + ball.radius, 0.05 * radius) << shape;
        for (const Vec3& vertex : form.surface.vertices) {
            const auto gap = [&](const Ball& ball) { return length(vertex - ball.centre) - ball.radius; };
            ASSERT_LT(gap(std::ranges::min(form.spheres, {}, gap)), radius) << shape;
        }
    }
}

}  // namespace
}  // namespace talus
