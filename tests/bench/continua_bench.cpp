// The figures of continua that need no peer: the scatter beside a plain atomic one, and the speed of each material and
// transfer. An argument gives the points along an edge of the block, by default 80.
#include <fmt/core.h>

#include "scheduler/stopwatch.hpp"
#include "sim/engine/engine.hpp"
#include "sim/scene/read_scene.hpp"
#include "sim/solvers/mpm/solver.hpp"
#include "tests/support/plain_scatter.hpp"

namespace talus {
namespace {

// A spinning block strikes a floor, so that its points are strained and out of their lattice.
Scene block_of(int edge, const std::vector<std::string>& overrides) {
    Notes notes;
    return parse_scene(fmt::format(R"(
world = {{ min = [-2, -2, -1], max = [3, 3, 3] }}
materials.stuff = {{ density = 1000, young = 1e6 }}
walls = [{{ material = "stuff", plane = {{ point = [0, 0, 0], normal = [0, 0, 1] }} }}]
[[continua]]
material = "stuff"
model = "elastic"
fill = {{ min = [0, 0, 0], max = [1, 1, 1] }}
cell = {}
velocity = [0, 0, -2]
spin = [0, 0, 2])",
                                   2.0 / edge),
                       "block", overrides, notes);
}

void compare_scatters(int edge, Mode mode) {
    Notes notes;
    Engine engine(block_of(edge, {}), {.mode = mode}, notes);
    engine.advance_to(100);
    const ContinuumState& state = engine.solvers().continua->state();
    const auto into = state.set.executor.buffer<kernels::PatchNode>("scattered");
    std::array seconds{HUGE_VAL, HUGE_VAL};
    for (std::size_t turn = 0; turn < 14; ++turn) {
        const Stopwatch watch;
        turn % 2 == 0 ? scatter_by_patch(state, into) : scatter_by_atomics(state, into);
        state.set.executor.finish();
        seconds.at(turn % 2) = std::min(seconds.at(turn % 2), watch.seconds());
    }
    fmt::print("{} | scatter of {} points | by patch {:.3f} ms | by atomics {:.3f} ms | ratio {:.1f}\n",
               engine.execution().device_name, state.set.count(), 1e3 * seconds[0], 1e3 * seconds[1],
               seconds[1] / seconds[0]);
}

void time_steps(int edge, Mode mode, const std::string& change) {
    constexpr int steps = 25;
    Notes notes;
    Engine engine(block_of(edge, {change}), {.mode = mode}, notes);
    engine.advance_to(50);
    const ContinuumTotals before = engine.solvers().continua->totals();
    const double start = engine.step_seconds();
    engine.advance_to(50 + 4 * steps);
    const ContinuumTotals& after = engine.solvers().continua->totals();
    fmt::print(
        "{} | {} | {:.1f} million point-steps a second | {} sorts in {} steps\n", engine.execution().device_name,
        change,
        static_cast<double>(after.present * (after.steps - before.steps)) / (engine.step_seconds() - start) / 1e6,
        after.sorts - before.sorts, after.steps - before.steps);
}

}  // namespace
}  // namespace talus

int main(int count, char** arguments) try {
    using namespace talus;
    const int edge = count > 1 ? std::stoi(arguments[1]) : 80;
    for (const Mode mode : {Mode::host, Mode::hybrid}) {
        if (mode != Mode::host && list_devices().empty()) continue;
        compare_scatters(edge, mode);
        for (const char* change : {"continua.0.law=corotated", "continua.0.law=neo-hookean", "continua.0.model=sand",
                                   "continua.0.model=snow", "continua.0.model=metal", "continua.0.model=fluid",
                                   "mpm.transfer=apic", "mpm.transfer=flip", "mpm.transfer=pic"})
            time_steps(edge, mode, change);
    }
} catch (const std::exception& error) {
    fmt::print(stderr, "{}\n", error.what());
    return 1;
}
