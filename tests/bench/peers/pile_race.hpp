// Times the pile of 10,000 boxes in several programs, at the same step and with none asleep. They take turns, a
// simulated second each, and one measure gives the overlaps of all.
#pragma once

#include "scheduler/stopwatch.hpp"
#include "sim/model/bodies.hpp"
#include "tests/bench/pile.hpp"

namespace talus {

struct Entrant {
    std::string name;
    std::function<void()> step;
    std::function<std::vector<Pose>()> poses;
    double falling = 0;  // seconds, over the first four simulated
    double piled = 0;    // over the two after
    double deepest_falling = 0;
};

inline Entrant entrant_of(unsigned threads, const std::vector<std::string>& overrides) {
    Notes notes;
    const auto engine =
        std::make_shared<Engine>(pile_of_boxes(25, overrides), ExecutionRequest{.threads = threads}, notes);
    return {fmt::format("talus, {} threads, {}", engine->execution().executor.threads,
                        overrides.empty() ? "defaults" : overrides[0]),
            [engine] { engine->advance_to(engine->steps() + 1); }, [engine] { return poses_in(*engine); }};
}

// The peer comes first.
inline void race_piles(std::vector<Entrant> all) {
    for (int second = 0; second < 6; ++second) {
        for (Entrant& each : all) {
            for (int step = 1; step <= 60; ++step) {
                const Stopwatch watch;
                each.step();
                (second < 4 ? each.falling : each.piled) += watch.seconds();
                if (step % 10 == 0)
                    each.deepest_falling = std::max(each.deepest_falling, overlaps_of_cubes(each.poses()).deepest);
            }
        }
    }
    for (const Entrant& each : all) {
        const Overlaps overlaps = overlaps_of_cubes(each.poses());
        fmt::print(
            "{} | {} boxes | falling {:.1f} ms a step, {:.2f} times the peer, deepest {:.1f} mm | piled {:.1f} ms, "
            "{:.2f} times, deepest {:.2f} mm, mean {:.3f} mm\n",
            each.name, each.poses().size(), each.falling / 0.24, all[0].falling / each.falling,
            1e3 * each.deepest_falling, each.piled / 0.12, all[0].piled / each.piled, 1e3 * overlaps.deepest,
            1e3 * overlaps.mean);
    }
}

}  // namespace talus
