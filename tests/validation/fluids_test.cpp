// Fluids against theory and experiment, by both methods. tests/validation/long has SPHERIC test 2.
#include <numbers>

#include "tests/validation/validation.hpp"

namespace talus {
namespace {

using std::numbers::pi;

class FluidValidation : public ValidationTest {
protected:
    // With the method as an override, which also starts the name of each check. The second is slow on a CPU device,
    // where tests/sim has it.
    static void for_each_method(const std::function<void(const std::string& method)>& test) {
        test("sph.method=wcsph");
        if (GetParam().request.mode == Mode::host) test("sph.method=dfsph");
    }
};

using LongFluidValidation = FluidValidation;

TEST_P(FluidValidation, ATankAtRestKeepsItsPressureAndItsWater) {
    for_each_method([](const std::string& method) {
        const auto engine = finished(load("still_tank", {method}));
        const std::vector<ProbeRow> rows = engine->take_probe_rows();
        for (const double from : {0.0, 1.5}) {
            const std::string name = fmt::format("{} still tank from {} s", method, from);
            check(name + " floor", mean_of(rows, 1, from), 9810 * 0.2, 0.03);
            check(name + " side", mean_of(rows, 2, from), 9810 * 0.15, 0.03);
            check(name + " middle", mean_of(rows, 3, from), 9810 * 0.1, 0.03);
            check(name + " level", mean_of(rows, 4, from), 0.2, 0.01);
            check(name + " load", mean_of(rows, 7, from), -9810 * 0.002, 0.01);
        }
        const Frame water = engine->solvers().fluid->frame({});
        EXPECT_EQ(water.ids.size(), 2000);
        const Box tank{{0.002, 0.002, 0.002}, {0.098, 0.098, 0.205}};
        for (const Vec3& position : water.positions) ASSERT_EQ(tank.clamp(position), position);
    });
}

TEST_P(FluidValidation, PoiseuilleFlowHasItsProfile) {
    for_each_method([](const std::string& method) {
        const Frame fluid = finished(load("poiseuille", {method}))->solvers().fluid->frame({});
        double worst = 0;
        for (std::size_t i = 0; i < fluid.ids.size(); ++i) {
            const double z = fluid.positions[i][2];
            worst =
                std::max(worst, length(fluid.vector(FieldId::velocity, i) - Vec3{0.1 * z * (0.01 - z) / 2e-4, 0, 0}));
        }
        check(method + " Poiseuille, the top speed with the worst error", 0.0125 + worst, 0.0125, 0.03);
    });
}

// Until the speed has fallen by a factor of e. The rows of a lattice run into each other at the stagnation points.
TEST_P(FluidValidation, ATaylorGreenVortexDecays) {
    for_each_method([](const std::string& method) {
        for (const auto& [reynolds, disorder] : {std::pair{10.0, 0.0}, {100.0, 0.0}, {100.0, 0.1}}) {
            Scene scene = scene_of("taylor_green", {method, fmt::format("fluids.0.viscosity={}", 1000 / reynolds)});
            scene.time.end = reynolds / (8 * pi * pi);
            std::mt19937 random(1);
            ListedFluid vortex;
            for (int k = 0; k < 1600; ++k) {
                const int row = k / 40;
                const double x = 2 * pi * (k % 40 + 0.5 + disorder * uniform(random, -1, 1)) / 40;
                const double z = 2 * pi * (row + 0.5 + disorder * uniform(random, -1, 1)) / 40;
                vortex.rows.push_back({x / (2 * pi), 0.0125, z / (2 * pi), -std::cos(x) * std::sin(z), 0,
                                       std::sin(x) * std::cos(z), -250 * (std::cos(2 * x) + std::cos(2 * z))});
            }
            scene.fluids[0].source = vortex;
            const Frame fluid = finished(start(scene))->solvers().fluid->frame({});
            double squares = 0;
            for (std::size_t i = 0; i < 1600; ++i) squares += std::pow(length(fluid.vector(FieldId::velocity, i)), 2);
            check(fmt::format("{} Taylor-Green at Re {}, disorder {}", method, reynolds, disorder),
                  std::sqrt(squares / 800), 1 / std::numbers::e, 0.05);
        }
    });
}

// The front is what 99% of the water is behind, as for a probe of the run-out. Ahead of that are single particles.
TEST_P(FluidValidation, AColumnsFrontFollowsKoshizukaAndOka) {
    for_each_method([](const std::string& method) {
        const auto engine = load("column", {method});
        for (const auto& [time, front] : std::array<std::array<double, 2>, 8>{{{0.381, 1.111},
                                                                               {0.769, 1.252},
                                                                               {1.153, 1.505},
                                                                               {1.537, 1.892},
                                                                               {1.935, 2.241},
                                                                               {2.323, 2.615},
                                                                               {2.719, 3.003},
                                                                               {3.096, 3.624}}}) {
            engine->advance_to(engine->steps_in(time / std::sqrt(2 * 9.81 / 0.146)));
            std::vector<Vec3> water = engine->solvers().fluid->frame({}).positions;
            std::ranges::sort(water);
            check(fmt::format("{} column at T {}", method, time), water[water.size() * 99 / 100][0] / 0.146, front,
                  0.15);
        }
    });
}

TEST_P(LongFluidValidation, ASphereFloatsAtArchimedesDraught) {
    for_each_method([](const std::string& method) {
        // In radii, from h^2 (3 - h) = 4 times the ratio of the densities.
        for (const auto& [density, draught] : {std::pair{250, 0.6527}, {500, 1.0}, {800, 1.4257}}) {
            const auto engine = load("floating_sphere", {method, fmt::format("materials.wood.density={}", density)});
            double height = 0;
            for (int k = 1; k <= 50; ++k) {
                engine->advance_to(engine->steps_in(1 + 0.01 * k));
                height += spheres_of(*engine)[0].position[2] / 50;
            }
            check(fmt::format("{} sphere of density {}", method, density),
                  mean_of(engine->take_probe_rows(), 1, 1) - height + 0.04, 0.04 * draught, 0.05);
        }
    });
}

TEST_P(LongFluidValidation, ABoxFloatsAtArchimedesDraught) {
    for_each_method([](const std::string& method) {
        const std::vector<ProbeRow> rows = finished(load("floating_box", {method}))->take_probe_rows();
        check(method + " box", mean_of(rows, 1, 10) - 0.08 - mean_of(rows, 4, 10), 1.6 / (9810 * 0.161 * 0.01), 0.05);
    });
}

// Of a sphere in water by Di Felice's law, at that slip and porosity, over its volume.
double drag_at(double slip, double radius, double porosity) {
    const double reynolds = 2e6 * radius * porosity * slip;
    const double exponent = 3.7 - 0.65 * std::exp(-std::pow(1.5 - std::log10(reynolds), 2) / 2);
    return 375 / radius * std::pow((0.63 + 4.8 / std::sqrt(reynolds)) * slip, 2) * std::pow(porosity, 2 - exponent);
}

double slip_for(double drag, double radius, double porosity) {
    double slip = 0;
    for (int k = 0; k < 40; ++k)
        slip += drag_at(slip + std::ldexp(1, -k), radius, porosity) < drag ? std::ldexp(1, -k) : 0;
    return slip;
}

TEST_P(FluidValidation, AGrainSinksAtItsTerminalSpeed) {
    for_each_method([](const std::string& method) {
        for (const double radius : {0.0002, 0.0005}) {
            const auto engine =
                load("settling_grain", {method, fmt::format("particles.0.spheres.0.radius={}", radius)});
            const auto height_at = [&](double time) {
                engine->advance_to(engine->steps_in(time));
                return spheres_of(*engine)[0].position[2];
            };
            const double start = height_at(0.12);
            check(fmt::format("{} grain of radius {}", method, radius), (start - height_at(0.3)) / 0.18,
                  slip_for(1500 * 9.81, radius, 1), 0.05);
        }
    });
}

// The weight of the water is borne by the drag of the grains in it.
TEST_P(LongFluidValidation, WaterSeepsThroughABedAtTheSpeedOfItsDrag) {
    for_each_method([](const std::string& method) {
        Scene scene = scene_of("seepage", {method});
        std::vector<Sphere> bed;
        for (int k = 0; k < 1000; ++k) {
            const std::array place{k % 10, k / 10 % 10, k / 100};
            bed.push_back({Vec3{place[0] + 0.5, place[1] + 0.5, place[2] + 0.5} * 0.004, {}, {}, 0.0018});
        }
        add_spheres(scene, bed, true);
        const double solid = 4 * pi / 3 * std::pow(0.45, 3);
        const std::vector<ProbeRow> rows = finished(start(scene))->take_probe_rows();
        check(method + " seepage speed", -mean_of(rows, 3, 0.2),
              slip_for(9810 * (1 - solid) / solid, 0.0018, 1 - solid), 0.05);
    });
}

TEST_P(FluidValidation, ADropHasLaplacesPressure) {
    for_each_method([](const std::string& method) {
        const auto engine = finished(load("drop", {method}));
        EXPECT_EQ(fluid_totals_of(engine->solvers()).present, 1728);
        const std::vector<ProbeRow> rows = engine->take_probe_rows();
        check(method + " Laplace", mean_of(rows, 1, 0.06), 2 * 0.07 / (0.005 * std::cbrt(3 / (4 * pi))), 0.1);
    });
}

TALUS_RUN_IN(FluidValidation, all_modes());
TALUS_RUN_IN(LongFluidValidation, host_mode());

}  // namespace
}  // namespace talus
