// Rigid bodies and cloth against theory.
#include <numbers>

#include "tests/validation/validation.hpp"

namespace talus {
namespace {

class SolidValidation : public ValidationTest {
protected:
    static Vec3 three_in(const ProbeRow& row, std::size_t first) {
        return {row[first], row[first + 1], row[first + 2]};
    }
};

using LongSolidValidation = SolidValidation;

TEST_P(SolidValidation, ABoxHoldsOnASlopeOrSlides) {
    for (const std::string choice : {"rigid.solver=gauss-seidel", "rigid.solver=jacobi", "bodies.0.shape=particles"}) {
        if (GetParam().request.mode == Mode::device && choice.ends_with("particles"))
            continue;  // hybrid has its kernels there
        const auto box_at = [&](double degrees, double time) {
            const double angle = degrees * radians_in_degree;
            const auto engine = load(
                "box_on_slope",
                {choice, fmt::format("world.gravity=[{}, 0, {}]", 9.81 * std::sin(angle), -9.81 * std::cos(angle))});
            engine->advance_to(engine->steps_in(time / 2));
            const BodyView half_way = engine->bodies().at(0);
            engine->advance_to(engine->steps_in(time));
            const BodyView last = engine->bodies().at(0);
            return std::pair(last.pose.shift[0] - half_way.pose.shift[0],
                             (last.velocity[0] - half_way.velocity[0]) / (time / 2));
        };
        // The angle of friction is 26.57 degrees.
        EXPECT_LT(std::abs(box_at(26, 0.4).first), 1e-6) << choice;
        for (const double degrees : {28, 40}) {
            const double angle = degrees * radians_in_degree;
            check(fmt::format("{} box on {} degrees", choice, degrees), box_at(degrees, 0.4).second,
                  9.81 * (std::sin(angle) - 0.5 * std::cos(angle)), 0.02);
        }
    }
}

TEST_P(SolidValidation, ABodySpunAboutItsMiddleAxisFlips) {
    for (const std::string shape : {"convex", "particles"}) {
        const std::vector<ProbeRow> rows =
            finished(load("middle_axis", {"bodies.0.shape=" + shape, "time.end=4", "materials.wood.young=1e6"}))
                ->take_probe_rows();
        double drift = 0;
        double lowest = 1;
        for (const ProbeRow& row : rows) {
            drift = std::max(drift, length(three_in(row, 1) - three_in(rows[0], 1)));
            lowest = std::min(lowest, Rotation::about(three_in(row, 4))({0, 1, 0})[1]);
        }
        EXPECT_LT(lowest, -0.999) << shape;
        check(shape + " angular momentum, with its worst drift", length(three_in(rows[0], 1)) + drift,
              3.6 * 0.1 / 12 * 10, 0.001);
        check(shape + " energy after the flips", rows.back()[7], rows[0][7], 0.001);
    }
}

TEST_P(SolidValidation, StacksStand) {
    const std::string heavy_on_light =
        "bodies=[{material='wood', box=[0.1,0.1,0.1], position=[0,0,0.05]}, {material='lead', box=[0.1,0.1,0.1], "
        "position=[0,0,0.15]}]";
    // On a CPU device each pass over a few boxes waits for its launch.
    const std::string end = GetParam().request.mode == Mode::device ? "time.end=0.5" : "time.end=10";
    for (const std::string solver : {"rigid.solver=gauss-seidel", "rigid.solver=jacobi"}) {
        for (const bool tall : {true, false}) {
            const BodyView top = finished(load("stack", {solver, end, tall ? end : heavy_on_light}))->bodies().back();
            const double sunk = (tall ? 1.95 : 0.15) - top.pose.shift[2];
            check(fmt::format("{} {}, a box and what it has sunk", solver, tall ? "20 boxes" : "100 on 1"), 0.1 + sunk,
                  0.1, 0.01);
            EXPECT_LT(std::hypot(top.pose.shift[0], top.pose.shift[1]), 1e-3) << solver;
            EXPECT_LT(length(top.velocity), 1e-2) << solver;
        }
    }
}

// Peirce's cantilever test.
TEST_P(SolidValidation, AClampedStripDroops) {
    // The same with cells twice as fine, and with a shorter step.
    for (const std::string change : {"time.end=2", "cloths.0.sheet.cells=[44,8]", "time.step=1e-5"}) {
        if (GetParam().request.mode != Mode::host && change != "time.end=2") continue;
        const auto engine = finished(load("cantilever", {"time.end=2", "cloths.0.damping=20", change}));
        const Vec3 tip = engine->solvers().cloth->positions().back();
        check("droop in degrees, " + change, std::atan2(-tip[2], tip[0]) / radians_in_degree, 41.5, 2 / 41.5);
    }
}

TEST_P(LongSolidValidation, AClothHoldsSandAndThenWater) {
    const auto engine = finished(load("hammock"));
    const std::vector<ProbeRow> rows = engine->take_probe_rows();
    EXPECT_EQ(engine->outlet_totals()[0].count + engine->outlet_totals(Matter::fluids)[0].count, 0);
    // The load still swings, so the mean fades in and out.
    const auto pins_between = [&](double from, double until) {
        double sum = 0;
        double weights = 0;
        for (const ProbeRow& row : rows) {
            const double weight =
                std::pow(std::sin(std::numbers::pi * std::clamp((row[0] - from) / (until - from), 0.0, 1.0)), 2);
            sum += weight * row[3];
            weights += weight;
        }
        return sum / weights;
    };
    const double dry = 0.2 * 0.24 * 0.24 + rows.back()[4];
    EXPECT_GT(rows.back()[5], 0.15);
    check("pins under sand", pins_between(0.7, 1.4), -9.81 * dry, 0.03);
    check("pins under sand and water", pins_between(2.1, 2.6), -9.81 * (dry + rows.back()[5]), 0.03);
}

TALUS_RUN_IN(SolidValidation, all_modes());
TALUS_RUN_IN(LongSolidValidation, host_mode());

}  // namespace
}  // namespace talus
