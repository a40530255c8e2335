// Bonds, breakage, liquid bridges, plastic contacts, heat and air, against their closed forms.
#include "sim/solvers/dem/sphere_system.hpp"
#include "tests/validation/validation.hpp"

namespace talus::industrial {
namespace {

class IndustrialValidation : public ValidationTest {
protected:
    static Vec3 field_of(Engine& engine, FieldId field, std::size_t row) {
        return engine.frame({{field}}).vector(field, row);
    }

    static double temperature_at(Engine& engine, double time, std::size_t row) {
        engine.advance_to(engine.steps_in(time));
        return engine.frame({{FieldId::temperature}}).find(FieldId::temperature)[row];
    }

    struct Failure {
        double stiffness;
        double load;
    };

    // The second sphere of the scene "bond" is too heavy to slow down. It moves or turns by 1e-8 m or 1e-5 rad in a
    // step.
    static Failure strain_bond(const std::string& motion, FieldId load, std::size_t axis) {
        const auto engine = ValidationTest::load("bond", {"particles.0.spheres.1" + motion});
        const double per_step = load == FieldId::force ? 1e-8 : 1e-5;
        Failure failure{};
        while (!engine->solvers().spheres()->bonds().empty()) {
            failure.load = -field_of(*engine, load, 1).at(axis);
            failure.stiffness = failure.load / (per_step * static_cast<double>(engine->steps()));
            engine->advance_to(engine->steps() + 1);
            if (engine->steps() > 2000) break;
        }
        return failure;
    }
};

TEST_P(IndustrialValidation, ABondHasTheStiffnessesAndTheStrengthsOfARod) {
    const Failure pulled = strain_bond(".velocity=[0.01,0,0]", FieldId::force, 0);
    check("bond pulled: stiffness", pulled.stiffness, 1.571e6, 0.01);
    check("bond pulled: strength", pulled.load, 3.142, 0.01);
    const Failure sheared = strain_bond(".velocity=[0,0.01,0]", FieldId::force, 1);
    check("bond sheared: stiffness", sheared.stiffness, 6.283e5, 0.01);
    check("bond sheared: strength", sheared.load, 6.283, 0.01);
    const Failure twisted = strain_bond(".spin=[10,0,0]", FieldId::torque, 0);
    check("bond twisted: stiffness", twisted.stiffness, 0.3142, 0.01);
    check("bond twisted: strength", twisted.load, 3.142e-3, 0.01);
    // It rolls on the other, so that the bond's middle is not sheared.
    const Failure bent =
        strain_bond("={position=[0.002,0,0], radius=0.001, spin=[0,0,10], velocity=[0,0.01,0]}", FieldId::torque, 2);
    check("bond bent: stiffness", bent.stiffness, 0.3927, 0.01);
    check("bond bent: strength", bent.load, 7.854e-4, 0.01);
}

TEST_P(IndustrialValidation, ABridgePullsAsWillettSaysUntilLiansLength) {
    const auto engine = load("bridge");
    const auto pull_at = [&](double gap) {
        engine->advance_to(engine->steps_in((gap + 1e-7) / 0.01));
        return -field_of(*engine, FieldId::force, 1)[0];
    };
    check("bridge at contact", pull_at(0), 0.4524e-3, 0.01);
    check("bridge at 0.1 mm", pull_at(1e-4), 0.0994e-3, 0.01);
    double gap = 2e-4;
    while (gap < 3e-4 && pull_at(gap) > 0) gap += 5e-7;
    check("bridge snaps", gap, 0.215e-3, 0.03);

    const auto thick = load("bridge", {"materials.glass.liquid={bridge_volume=1e-11, surface_tension=0, viscosity=1}"});
    thick->advance_to(1000);
    check("bridge: viscous force", -field_of(*thick, FieldId::force, 1)[0],
          6 * std::numbers::pi * 0.25e-6 * 0.01 / 0.999e-4, 0.01);

    const auto nearing =
        load("bridge", {"particles.0.spheres.1={position=[0.0021,0,0], radius=0.001, velocity=[-0.01,0,0]}"});
    nearing->advance_to(nearing->steps_in(0.0099));
    EXPECT_EQ(field_of(*nearing, FieldId::force, 1), Vec3{});
}

TEST_P(IndustrialValidation, APlasticContactFollowsLudingsLoop) {
    const auto engine = load("powder", {"materials.powder.density=1e12", "particles.0.spheres.0.velocity=[0,0,0]",
                                        "materials.powder.plasticity.adhesion_ratio=0.5", "time.step=1e-6",
                                        "walls.0.motion.table=[[0,0,0,0], [0.001,0,0,1e-5], [0.002,0,0,0]]"});
    const auto force_at = [&](std::int64_t step) {
        engine->advance_to(step);
        return field_of(*engine, FieldId::force, 0)[2];
    };
    check("plastic contact: peak", force_at(1000), 0.1, 0.005);
    EXPECT_NEAR(force_at(1200), 0, 0.005 * 0.1);
    check("plastic contact: strongest pull", -force_at(1273), 0.0364, 0.005);
    check("plastic contact: pull at 4 um", -force_at(1600), 0.02, 0.005);
}

TEST_P(IndustrialValidation, APlasticSphereReboundsOrSticks) {
    const auto rebound = [](double speed, double pull_off) {
        const auto engine = load("powder", {fmt::format("particles.0.spheres.0.velocity=[0,0,{}]", -speed),
                                            fmt::format("materials.powder.plasticity.pull_off={}", pull_off)});
        engine->advance_to(engine->steps_in(2e-3));
        const Sphere sphere = spheres_of(*engine)[0];
        return sphere.position[2] > 1e-3 ? sphere.velocity[2] / speed : 0;
    };
    check("plastic rebound", rebound(0.3, 0), 0.447, 0.01);
    double speed = 0.26;
    while (speed < 0.3 && rebound(speed, 0.01) == 0) speed += 0.002;
    check("sticking speed", speed, 0.276, 0.02);
}

TEST_P(IndustrialValidation, TwoSpheresShareTheirHeatThroughTheirContact) {
    const auto engine = load("warm");
    const double hot = temperature_at(*engine, 12, 0);
    const double cold = temperature_at(*engine, 12, 1);
    check("conduction: time constant", 12 / std::log(100 / (hot - cold)), 14.81, 0.005);
    check("conduction: mean", (hot + cold) / 2, 350, 1e-6);
}

TEST_P(IndustrialValidation, ASphereCoolsInAirAsRanzAndMarshallSay) {
    for (const auto& [speed, constant] : {std::pair(5, 3.261), std::pair(0, 25.64)}) {
        const auto engine = load("warm", {fmt::format("air={{temperature=300, velocity=[{},0,0]}}", speed),
                                          "particles.1.spheres.0.position=[0.05,0,0]"});
        check(fmt::format("cooling at {} m/s", speed), 6 / std::log(100 / (temperature_at(*engine, 6, 0) - 300)),
              constant, 0.01);
    }
}

TEST_P(IndustrialValidation, ABlowBreaksTavaressShareOfTenThousandGrains) {
    for (const auto& [speed, share] : {std::pair(14.14, 0.193), std::pair(20.0, 0.5), std::pair(28.28, 0.807)}) {
        Scene scene = scene_of("blow");
        auto& grains = std::get<ListedSpheres>(scene.particles[0].source).spheres = {};
        for (int x = 0; x < 100; ++x) {
            for (int y = 0; y < 100; ++y)
                grains.push_back({.position = {0.004 + 0.0079 * x, 0.004 + 0.0079 * y, 0.00101},
                                  .velocity = {1, 0, -speed},
                                  .radius = 0.001});
        }
        const auto engine = start(scene);
        engine->advance_to(288);
        check(fmt::format("broken at {} m/s", speed), static_cast<double>(engine->particle_counts().broken) / 1e4,
              share, 0.015 / share);
        double volume = 0;
        Vec3 momentum{};
        for (const Sphere& sphere : spheres_of(*engine)) {
            volume += std::pow(sphere.radius / 0.001, 3) / 1e4;
            momentum = momentum + sphere.velocity * (std::pow(sphere.radius / 0.001, 3) / 1e4);
        }
        EXPECT_NEAR(volume, 1, 1e-6);
        EXPECT_NEAR(momentum[0], 1, 1e-6);
        EXPECT_LE(momentum[2], speed * 1.001);
    }
}

TEST_P(IndustrialValidation, AHardBlowGivesTavaressFines) {
    const auto engine =
        load("blow", {"particles.0.spheres.0.velocity=[0,0,-63.25]", "materials.ore.breakage.deviation=0",
                      "materials.ore.breakage.smallest_radius=7e-5"});
    engine->advance_to(960);
    double fines = 0;
    for (const Sphere& sphere : spheres_of(*engine))
        fines += sphere.radius < 1e-4 ? std::pow(sphere.radius / 0.001, 3) : 0;
    check("t10 at 10 times the median", fines, 0.156, 0.02 / 0.156);
}

TALUS_RUN_IN(IndustrialValidation, all_modes());

class SlowIndustrialValidation : public IndustrialValidation {};

TEST_P(SlowIndustrialValidation, AChainOfBondsIsABeam) {
    std::string spheres = "particles.0.spheres=[{position=[0,0,0], radius=0.001, fixed=true}";
    for (int k = 1; k <= 20; ++k) spheres += fmt::format(", {{position=[{},0,0], radius=0.001}}", 0.002 * k);
    const auto engine =
        load("bond", {spheres + "]", "materials.rock.density=2500", "particles.0.bonds.damping=0.05", "time={}"});
    // Each rise is smooth, and takes eight periods of the first mode.
    const auto raise = [&](double from, double to) {
        for (int k = 1; k <= 600; ++k) {
            engine->advance_to(engine->steps() + engine->steps_in(1e-4));
            const double load = from + (to - from) * std::pow(std::sin(std::numbers::pi * k / 1200), 2);
            engine->hold_loads({{20, {0, static_cast<float>(load), 0}, {}}});
            if (engine->solvers().spheres()->bonds().size() < 20) return load;
        }
        return 0.0;
    };
    raise(0, 0.01);
    check("chain of bonds: deflection", spheres_of(*engine)[20].position[1], 0.2716e-3, 0.01);
    check("chain of bonds: breaking load", raise(0.01, 0.022), 0.0201, 0.02);
}

TEST_P(SlowIndustrialValidation, GlassFallsThroughAirAtItsTerminalSpeed) {
    for (const auto& [radius, speed] : {std::pair(5e-5, 0.553), std::pair(1e-3, 11.1)}) {
        const auto engine = load("falling", {fmt::format("particles.0.spheres.0.radius={}", radius)});
        engine->advance_to(engine->steps_in(0.6 * speed));
        check(fmt::format("terminal speed at a radius of {} m", radius), -spheres_of(*engine)[0].velocity[2], speed,
              0.04);
    }
}

TEST_P(SlowIndustrialValidation, ABedHasTheStressOfItsWeightAndLiftsAtErgunsSpeed) {
    const auto settled = load("bed");
    settled->advance_to(settled->steps_in(0.3));
    const ProbeRow row = settled->take_probe_rows().back();
    const std::vector<Sphere> spheres = spheres_of(settled->frame({{FieldId::mass}}));
    double weight = 0;
    double moment = 0;
    double above = 0;
    for (const Sphere& sphere : spheres) {
        const double own = 9.81 * sphere_mass(sphere);
        weight += own;
        moment += own * sphere.position[2];
        above += own * std::clamp((sphere.position[2] - 0.0075) / 0.001, 0.0, 1.0);
    }
    check("stress of a bed", row[7] * 0.006 * 0.006 * 0.05, moment, 0.005);
    check("stress in a slab", row[13], above / (0.006 * 0.006), 0.03);

    const auto borne_at = [&](double speed, double time) {
        Scene scene = scene_of("bed", {fmt::format("air.velocity=[0,0,{}]", speed)});
        scene.particles[0].source = ListedSpheres{spheres};
        const auto engine = talus::start(scene, GetParam().request);
        engine->advance_to(engine->steps_in(time));
        return 1 - mean_of(engine->take_probe_rows(), 3, time / 3) / -weight;
    };
    const double porosity = 1 - row[4];
    const double viscous = 150 * 1.8e-5 * (1 - porosity) / 1e-6;
    const double inertial = 1.75 * 1.2 / 1e-3;
    const double ergun =
        (std::sqrt(viscous * viscous + 4 * inertial * 2500 * 9.81 * std::pow(porosity, 3)) - viscous) / (2 * inertial);
    // Until the bed lifts, the share that the air bears is a quadratic in the speed, with no constant term.
    const double slower = borne_at(0.4 * ergun, 0.06) / 0.4;
    const double square = (borne_at(0.8 * ergun, 0.06) / 0.8 - slower) / 0.4;
    const double linear = slower - 0.4 * square;
    check(fmt::format("a bed of porosity {:.3f} lifts", porosity),
          ergun * (std::sqrt(linear * linear + 4 * square) - linear) / (2 * square), ergun, 0.1);
    check("share that the air bears at 1.2 times that", borne_at(1.2 * ergun, 0.5), 1, 0.03);
}

TEST_P(SlowIndustrialValidation, ABallLeavesTheShellOfAMillBelowTheCriticalSpeed) {
    // In degrees before the top, or 0.
    const auto leaves_at = [](double rpm) {
        const double spin = rpm * std::numbers::pi / 30;
        const auto engine = load("mill", {fmt::format("walls.1.motion.spin=[0,{},0]", spin),
                                          fmt::format("particles.0.spheres.0.velocity=[{},0,0]", -0.245 * spin)});
        for (int degrees = 1; degrees < 1800; ++degrees) {
            engine->advance_to(engine->steps_in(degrees * 0.1 * radians_in_degree / spin));
            bool is_on_shell = degrees < 900;
            engine->solvers().spheres()->for_each_contact(
                Partners::walls, [&](const Contact& contact) { is_on_shell |= contact.partner == 0; });
            if (!is_on_shell) return 180 - 0.1 * degrees;
        }
        return 0.0;
    };
    EXPECT_EQ(leaves_at(60.4 * 1.01), 0);
    EXPECT_GT(leaves_at(60.4 * 0.99), 0);
    check("mill: angle of departure", leaves_at(60.4 * 0.75), 55.8, 2 / 55.8);
}

TALUS_RUN_IN(SlowIndustrialValidation, host_mode());

}  // namespace
}  // namespace talus::industrial
