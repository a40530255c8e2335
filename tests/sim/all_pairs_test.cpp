// Each kind of matter strikes each other kind in empty space, and neither passes through.
#include <fmt/format.h>

#include "tests/support/scenes.hpp"

namespace talus {
namespace {

const std::vector<std::string> matter_kinds{"sphere", "grains", "body", "cloth", "fluid", "solid", "porous"};

// A lump about 4 cm wide of that mass, on that side of x = 0 and on its way there.
std::string lump_of(const std::string& kind, double side, double mass) {
    const std::string name = side < 0 ? "left" : "right";
    const auto box = [&](double depth, double half) {
        const auto [low, high] = std::minmax({side * 0.012, side * (0.012 + depth)});
        return fmt::format("fill = {{ min = [{}, -{}, -{}], max = [{}, {}, {}] }}", low, half, half, high, half, half);
    };
    const auto material = [&](double volume) {
        // All have one speed of sound.
        return fmt::format("[materials.{}]\ndensity = {}\nyoung = {}\n", name, mass / volume, 300 * mass / volume);
    };
    const std::string speed = fmt::format("velocity = [{}, {}, 0]", -0.3 * side, side < 0 ? 0.05 : 0.0);
    const std::string own = fmt::format("material = '{}'\n", name);
    if (kind == "sphere")
        return material(3.351e-5) +
               fmt::format("[[particles]]\n{}spheres = [{{ position = [{}, 0, 0], radius = 0.02, {} }}]\n", own,
                           side * 0.032, speed);
    if (kind == "grains") {
        std::string spheres;
        for (int k = 0; k < 9; ++k)
            spheres += fmt::format("{{ position = [{}, {}, {}], radius = 0.004, {} }},", side * 0.016,
                                   0.009 * (k % 3 - 1), 0.009 * (std::floor(k / 3.0) - 1), speed);
        return material(9 * 2.681e-7) + fmt::format("[[particles]]\n{}spheres = [{}]\n", own, spheres);
    }
    if (kind == "body")
        return material(4.8e-5) + fmt::format("[[bodies]]\n{}box = [0.03, 0.04, 0.04]\nposition = [{}, 0, 0]\n{}\n",
                                              own, side * 0.027, speed);
    if (kind == "cloth")
        return fmt::format(
            "[[cloths]]\nsheet = {{ corner = [{}, -0.025, -0.025], u = [0, 0.05, 0], v = [0, 0, 0.05], cells = [5, 5] "
            "}}\n"
            "area_density = {}\nstretch = {}\ndamping = 0\n{}\n",
            side * 0.013, mass / 0.0025, 100 * mass / 0.0025, speed);
    if (kind == "fluid")
        return fmt::format("[[fluids]]\n{}\nspacing = 0.01\ndensity = {}\nviscosity = {}\n{}\n", box(0.03, 0.02),
                           mass / 4.8e-5, 1e-6 * mass / 4.8e-5, speed);
    return material(4.8e-5) + fmt::format("[[continua]]\n{}model = 'elastic'\n{}\ncell = 0.01\n{}\n{}", own,
                                          box(0.03, 0.02), speed,
                                          kind == "porous" ? "porosity = 0.5\npermeability = 1e-10\n" : "");
}

struct PairMotion {
    Vec3 momentum{};
    double size = 0;  // the sum of the momenta's magnitudes
    double energy = 0;
    std::array<double, 2> speeds{};  // of the two lumps along x
};

// `sides` gets each particle's lump from the first call.
PairMotion motion_in(Engine& engine, std::map<std::uint32_t, std::size_t>& sides) {
    PairMotion motion;
    std::array<double, 2> masses{};
    for (const Frame& frame : engine.frames({{FieldId::velocity, FieldId::mass}})) {
        for (std::size_t i = 0; frame.kind != "surface" && frame.kind != "wall" && i < frame.ids.size(); ++i) {
            const std::size_t side = sides.try_emplace(frame.ids[i], frame.positions[i][0] > 0 ? 1 : 0).first->second;
            const double mass = frame.find(FieldId::mass)[i];
            const Vec3 velocity = frame.vector(FieldId::velocity, i);
            motion.momentum = motion.momentum + velocity * mass;
            motion.size += mass * length(velocity);
            motion.energy += mass * dot(velocity, velocity) / 2;
            motion.speeds.at(side) += mass * velocity[0];
            masses.at(side) += mass;
        }
    }
    motion.speeds = {motion.speeds[0] / masses[0], motion.speeds[1] / masses[1]};
    return motion;
}

class AllPairs : public testing::TestWithParam<std::string> {};

TEST_P(AllPairs, KeepTheirMomentumAndGainNoEnergy) {
    const std::string& first = GetParam();
    for (auto second = std::ranges::find(matter_kinds, first); second != matter_kinds.end(); ++second) {
        for (const double ratio : {1e-3, 1.0, 1e3}) {
            if (*second == first && ratio < 1) continue;
            SCOPED_TRACE(fmt::format("{} and {} at {}", first, *second, ratio));
            const auto engine = start(
                scene_from("world = { min = [-0.5, -0.5, -0.5], max = [0.5, 0.5, 0.5], gravity = [0, 0, 0] }\n" +
                           lump_of(first, -1, 0.03 * std::sqrt(ratio)) + lump_of(*second, 1, 0.03 / std::sqrt(ratio))),
                {.mode = Mode::host, .threads = 1});
            std::map<std::uint32_t, std::size_t> sides;
            const PairMotion before = motion_in(*engine, sides);
            PairMotion now = before;
            double most = 0;
            for (int look = 1; look <= 10; ++look) {
                const std::int64_t period = engine->longest_period();
                engine->advance_to((engine->steps_in(0.02 * look) + period - 1) / period * period);
                now = motion_in(*engine, sides);
                most = std::max(most, now.energy);
            }
            const double lost = length(now.momentum - before.momentum) / before.size;
            const double closing = now.speeds[0] - now.speeds[1];
            fmt::print("measured | {} and {} at {} | momentum {:.1e} | energy {:.5f} | closing {:.2f}\n", first,
                       *second, ratio, lost, most / before.energy, closing / 0.6);
            EXPECT_LT(lost, 1e-3);
            EXPECT_LT(most, before.energy * 1.001);
            // Much of a fluid goes round.
            EXPECT_LT(closing, first == "fluid" || *second == "fluid" ? 0.95 * 0.6 : 0.1 * 0.6);
        }
    }
}

INSTANTIATE_TEST_SUITE_P(Of, AllPairs, testing::ValuesIn(matter_kinds), [](const auto& info) { return info.param; });

}  // namespace
}  // namespace talus
