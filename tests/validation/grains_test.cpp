// The granular solver against theory and experiment.
#include <numbers>

#include "tests/support/meshes.hpp"
#include "tests/validation/validation.hpp"

namespace talus {
namespace {

constexpr double degree = std::numbers::pi / 180;

class Validation : public ValidationTest {
protected:
    static std::vector<Sphere> run(const std::string& name, const std::vector<std::string>& overrides = {}) {
        const auto engine = load(name, overrides);
        engine->advance_to(last_step(*engine));
        return spheres_of(*engine);
    }

    // The first sphere falls along z on something whose surface is at z = 0, or on its mirror image.
    static void check_impact(const std::string& name, double mirrored, double overlap, double force, double duration) {
        const auto engine = load(name);
        double deepest = 0;
        double strongest = 0;
        double touching = 0;
        for (std::int64_t step = 1; step <= last_step(*engine); ++step) {
            engine->advance_to(step);
            const Frame frame = engine->frame({{FieldId::force}});
            deepest = std::max(deepest, mirrored * (*frame.find(FieldId::radius) - frame.positions[0][2]));
            strongest = std::max(strongest, frame.vector(FieldId::force, 0)[2]);
            if (frame.vector(FieldId::force, 0)[2] > 0) touching += engine->settings().step;
        }
        check(name + " overlap", deepest, overlap, 0.005);
        check(name + " force", strongest, force, 0.005);
        check(name + " duration", touching, duration, 0.005);
    }
};

using LongValidation = Validation;

TEST_P(Validation, TwoGlassSpheresMeetAsHertzSays) { check_impact("chung_ooi_1", 2, 274.1e-6, 10697, 40.34e-6); }

TEST_P(Validation, AnAluminiumSphereHitsARigidPlaneAsHertzSays) {
    check_impact("chung_ooi_2", 1, 49.72e-6, 11370, 731.7e-6);
}

TEST_P(Validation, AnObliqueImpactSlidesThroughout) {
    const Sphere after = run("chung_ooi_4")[0];
    check("chung_ooi_4 tangential ratio", after.velocity[0] / (3.9 * std::sin(60 * degree)), 0.8948, 0.01);
    check("chung_ooi_4 spin", after.spin[1], 355.2, 0.01);
}

TEST_P(Validation, TheReboundIsTheRestitutionAtTheDefaultStep) {
    for (const char* model : {"hertz-mindlin", "linear"}) {
        double worst = 1;
        for (const double restitution : {0.1, 0.2, 0.35, 0.5, 0.7, 0.9, 1.0}) {
            for (const double ratio : {1.0, 2.0, 10.0, 100.0}) {
                const auto after = run("rebound", {fmt::format("contact.model={}", model),
                                                   fmt::format("materials.sand.restitution={}", restitution),
                                                   fmt::format("particles.0.spheres.2.radius={}", 1e-3 * ratio),
                                                   fmt::format("particles.0.spheres.2.position.2={}", -1e-3 * ratio)});
                for (const double rebound : {after[0].velocity[2], after[1].velocity[2] - after[2].velocity[2]}) {
                    if (!(std::abs(rebound / restitution - 1) <= std::abs(worst - 1))) worst = rebound / restitution;
                }
            }
        }
        check(fmt::format("worst rebound over restitution, {}", model), worst, 1, 0.01);
    }
}

TEST_P(Validation, TheReboundFromAMeshsFaceEdgeAndVertexIsTheRestitution) {
    // A roof and a spire beside a flat sheet, each with its top at z = 0.
    Mesh mesh = joined(
        sheet({-2, -1, 0}, {2, 0, 0}, {0, 2, 0}, 4),
        joined(sheet({1, -1, 0}, {-0.5, 0, -0.5}, {0, 2, 0}, 2), sheet({1, -1, 0}, {0.5, 0, -0.5}, {0, 2, 0}, 2)));
    mesh =
        joined(mesh, {{{2, 0, 0}, {1.8, -0.2, -1}, {2.2, -0.2, -1}, {2, 0.3, -1}}, {{0, 1, 2}, {0, 2, 3}, {0, 3, 1}}});
    const std::vector<Vec3> targets{{-1.3, 0.1, 0}, {-1.5, -0.7, 0}, {-0.5, 0.5, 0}, {1, 0.3, 0}, {2, 0, 0}};
    double worst = 1;
    for (const double restitution : {0.1, 0.2, 0.35, 0.5, 0.7, 0.9, 1.0}) {
        for (const double radius : {1e-3, 0.1}) {
            Scene scene = empty_cube(3);
            scene.world.box.min = {-3, -3, -3};
            scene.materials[0].restitution = restitution;
            scene.walls = {mesh_wall(mesh)};
            for (const Vec3& target : targets)
                add_spheres(scene, {{target + Vec3{0, 0, 1.001 * radius}, {0, 0, -1}, {}, radius}});
            const auto engine = start(scene);
            engine->advance_to(engine->steps_in(0.6 * radius));
            for (const Sphere& after : spheres_of(*engine)) {
                if (!(std::abs(after.velocity[2] / restitution - 1) <= std::abs(worst - 1)))
                    worst = after.velocity[2] / restitution;
            }
        }
    }
    check("worst rebound over restitution, mesh", worst, 1, 0.01);
}

TEST_P(Validation, ASlidingSphereEndsUpRollingAtFiveSevenths) {
    const Sphere after = run("sliding_to_rolling")[0];
    check("rolling speed", after.velocity[0], 0.5 * 5 / 7, 0.005);
    check("rolling spin", after.spin[1] * after.radius, 0.5 * 5 / 7, 0.005);
}

// Measured by Kharaz, Gorham and Salman, Powder Technology 120 (2001), and read off their figures.
TEST_P(Validation, ObliqueImpactsFollowKharazsCurves) {
    using Curve = std::vector<std::pair<double, double>>;
    const auto follow = [](const char* what, const Curve& curve, const auto& measure) {
        for (const auto& [angle, right] : curve) {
            const Vec3 velocity{3.9 * std::sin(angle * degree), 0, -3.9 * std::cos(angle * degree)};
            const Sphere after =
                run("oblique_impact",
                    {fmt::format("particles.0.spheres.0.velocity=[{}, 0, {}]", velocity[0], velocity[2])})[0];
            check(fmt::format("{} at {:.0f} degrees", what, angle), measure(after, velocity), right, 0.1);
        }
    };
    follow("tangential restitution", {{20.0, 0.597}, {30.1, 0.688}, {39.4, 0.771}, {49.7, 0.848}, {60.0, 0.901}},
           [](const Sphere& after, const Vec3& before) { return after.velocity[0] / before[0]; });
    follow("spin", {{21.3, 578}, {31.2, 613}, {39.1, 595}, {50.3, 453}, {60.3, 382}},
           [](const Sphere& after, const Vec3&) { return after.spin[1]; });
    follow("rebound angle", {{20.6, 12.2}, {30.3, 21.7}, {39.5, 32.6}, {49.7, 45.1}, {60.2, 57.5}},
           [](const Sphere& after, const Vec3&) { return std::atan2(after.velocity[0], after.velocity[2]) / degree; });
}

// The reference is LAMMPS with its synchronized_verlet option.
TEST_P(LongValidation, AFineGrainRollsOffTwoBoulders) {
    const Sphere grain = run("fine_grain")[0];
    check("fine grain y", grain.position[1], 4.30e-3, 0.1);
    check("fine grain z", grain.position[2], -3.20e-2, 0.1);
}

TEST_P(LongValidation, FrictionlessSpheresSettleToRandomClosePacking) {
    // The slab keeps four diameters from the floor and from the surface.
    constexpr double low = 0.008;
    constexpr double high = 0.032;
    double volume = 0;
    for (const Sphere& sphere : run("frictionless_packing")) {
        const double r = sphere.radius;
        const auto below = [&](double level) {
            const double h = std::clamp(level - sphere.position[2] + r, 0.0, 2 * r);
            return std::numbers::pi * h * h * (r - h / 3);
        };
        volume += below(high) - below(low);
    }
    check("packing fraction", volume / (0.024 * 0.024 * (high - low)), 0.64, 0.015 / 0.64);
}

TALUS_RUN_IN(Validation, all_modes());
TALUS_RUN_IN(LongValidation, host_mode());

}  // namespace
}  // namespace talus
