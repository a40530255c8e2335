#include "sim/engine/tuning/mode_trials.hpp"

#include <fmt/core.h>

#include "scheduler/kernel_programs.hpp"
#include "scheduler/stopwatch.hpp"
#include "sim/engine/engine.hpp"
#include "sim/engine/tuning/choice_cache.hpp"

namespace talus {
namespace {

std::string key_of_modes(const Execution& by_rule, const ExecutionRequest& request, const Scene& scene,
                         const ParticleCounts& counts) {
    std::string key = fmt::format("modes\n{} with {} threads\n{}\n", processor_name(), threads_for(request.threads),
                                  identity_of(list_devices().at(by_rule.executor.device.value_or(0))));
    for (const KernelProgram& program : kernel_programs()) key += fmt::format("{:x} ", hash_of(program.source));
    key += fmt::format("{} {} {} {} {} {} {} ", asks_for_device(request), static_cast<int>(by_rule.executor.memory),
                       request.lanes, static_cast<int>(scene.sph.method), scene.mpm.is_implicit(), scene.cloths.size(),
                       scene.walls.size());
    for (const std::size_t count : {counts.spheres, counts.bodies, counts.fluid, counts.points})
        key += fmt::format("{} ", std::lround(2 * std::log2(static_cast<double>(count) + 0.5)));
    return key;
}

// The least of a few stretches, after one that compiles and allocates.
double seconds_of_step(Engine& engine) {
    constexpr double seconds_in_trial = 0.3;
    constexpr int most_stretches = 4;
    const std::int64_t period = engine.longest_period();
    engine.advance_to(period);
    double least = HUGE_VAL;
    const Stopwatch trial;
    for (int k = 0; k < most_stretches && (k == 0 || trial.seconds() < seconds_in_trial); ++k) {
        const std::int64_t steps = period << (2 * k);
        const Stopwatch stretch;
        engine.advance_to(engine.steps() + steps);
        least = std::min(least, stretch.seconds() / static_cast<double>(steps));
    }
    return least;
}

Execution in_mode(Execution execution, Mode mode) {
    execution.mode = mode;
    if (mode != Mode::host) return execution;
    execution.executor.device.reset();
    execution.executor.memory = MemoryStrategy::shared;
    execution.device_name = Execution{}.device_name;
    return execution;
}

}  // namespace

Execution fastest_mode(const Execution& by_rule, const ExecutionRequest& request, const Model& model,
                       const InitialState& initial, const ParticleCounts& counts, Notes& notes) {
    std::vector<Mode> modes{Mode::hybrid};
    // Without uneven work the two modes are one.
    if (model.scene.has_spheres() || model.scene.has_solids()) modes.push_back(Mode::device);
    if (!asks_for_device(request)) modes.push_back(Mode::host);
    if (modes.size() == 1) return by_rule;

    const std::string key = key_of_modes(by_rule, request, model.scene, counts);
    const std::optional<std::string> recalled = recall_choices(key, request);
    Execution best = by_rule;
    for (const Mode mode : modes) {
        if (recalled != name_of(mode_names, mode)) continue;
        best = in_mode(by_rule, mode);
        best.basis = Basis::cache;
        return best;
    }
    double least = HUGE_VAL;
    bool has_failed = false;
    for (const Mode mode : modes) {
        ExecutionRequest trial = request;
        trial.mode = mode;
        trial.timeline = 0;
        Notes unused;
        try {
            Engine engine(CompiledScene{model, initial}, trial, unused);
            const double seconds = seconds_of_step(engine);
            if (seconds < least) best = in_mode(by_rule, mode);
            least = std::min(least, seconds);
        } catch (const DeviceError& error) {
            if (!std::exchange(has_failed, true))
                notes.push_back(fmt::format("{} is passed over: {}", by_rule.device_name, error.what()));
        } catch (const std::runtime_error&) {
            return by_rule;  // the run itself will say why
        }
    }
    // A device that failed gets another try next time.
    if (!has_failed) remember_choices(key, std::string(name_of(mode_names, best.mode)), notes);
    best.basis = Basis::measurement;
    return best;
}

}  // namespace talus
