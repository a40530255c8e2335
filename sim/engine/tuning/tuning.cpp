#include "sim/engine/tuning/tuning.hpp"

#include <fmt/format.h>

#include <sstream>

#include "scheduler/kernel_programs.hpp"
#include "sim/engine/tuning/choice_cache.hpp"
#include "sim/engine/tuning/mode_trials.hpp"
#include "sim/engine/tuning/trials.hpp"
#include "sim/model/fill/feeder.hpp"
#include "sim/model/materials.hpp"

namespace talus {
namespace {

// All that the measurements depend on. A sweep of friction or of the seed keeps it.
std::string key_of(const GranularSettings& settings, const ExecutionRequest& request, const Scene& scene,
                   const Population& population, const std::vector<DeviceInfo>& devices) {
    std::string key = fmt::format("{}\n{} with {} threads\n",
                                  std::ranges::find(kernel_programs(), "dem", &KernelProgram::name)->source,
                                  processor_name(), threads_for(request.threads));
    for (const DeviceInfo& device : devices) key += identity_of(device) + "\n";
    const auto number = [](const auto& choice) { return choice ? static_cast<int>(*choice) : -1; };
    key += fmt::format("{} {} {} {} {} {}\n", static_cast<int>(mode_of(request, scene)), number(request.memory),
                       number(request.grid), request.lanes, request.work_group, request.device);
    key += fmt::format("{} {} {} {}\n", scene.contact.skin.value_or(-1), scene.contact.large_radius.value_or(-1),
                       scene.walls.size(), fmt::join(scene.world.box.size(), " "));
    for (const Wall& wall : scene.walls) key += fmt::format("{} {} ", wall.shape.index(), wall.motions.size());
    key += needs_full_law(scene) || settings.resolution > 0 ? "full\n" : "plain\n";
    for (const double value :
         {static_cast<double>(population.spheres.size()), static_cast<double>(settings.large_count),
          settings.typical_radius, settings.radius_max, settings.step * expected_speed(scene, population)})
        key += fmt::format("{} ", std::lround(2 * std::log2(value + 1e-30)));
    return key;
}

// Lengths are kept as shares of the rule's, since the key holds the radii only roughly.
std::string text_of(const Choices& choices, const Choices& by_rule) {
    const ExecutorOptions& options = choices.execution.executor;
    return fmt::format("{} {} {} {} {} {} {} {}", static_cast<int>(choices.execution.mode), options.device.value_or(0),
                       static_cast<int>(options.memory), static_cast<int>(choices.execution.grid),
                       options.grouping.work_group, options.grouping.runs_per_core,
                       choices.settings.skin / by_rule.settings.skin,
                       choices.settings.large_radius / by_rule.settings.large_radius);
}

Choices from_text(const std::string& text, const Choices& by_rule, const OpenChoices& open,
                  const Population& population) {
    int mode = 0;
    std::size_t device = 0;
    int memory = 0;
    int grid = 0;
    Grouping grouping;
    double skin = 1;
    double threshold = 1;
    std::istringstream(text) >> mode >> device >> memory >> grid >> grouping.work_group >> grouping.runs_per_core >>
        skin >> threshold;
    Choices choices = open.placed(by_rule, Mode{mode}, Mode{mode} == Mode::host ? std::nullopt : std::optional(device),
                                  MemoryStrategy{memory});
    choices.execution.grid = GridBuild{grid};
    choices.execution.executor.grouping = grouping;
    choices.settings.skin *= skin;
    if (threshold != 1) set_threshold(choices.settings, population, by_rule.settings.large_radius * threshold);
    return choices;
}

// One choice after another, the weightiest first. Nothing if the scene cannot be stepped.
std::optional<Choices> measure(Choices best, const OpenChoices& open, Trials& trials) {
    best.execution.executor.timeline = 0;
    for (const auto stage : {&OpenChoices::places, &OpenChoices::thresholds, &OpenChoices::skins, &OpenChoices::grids,
                             &OpenChoices::groupings}) {
        const std::vector<Choices> candidates = (open.*stage)(best);
        if (candidates.size() == 1) continue;
        const std::optional<std::size_t> fastest = trials.fastest(candidates);
        if (!fastest) return std::nullopt;
        best = candidates[*fastest];
    }
    return best;
}

Choices tune(const Choices& by_rule, const ExecutionRequest& request, const Scene& scene, const Population& population,
             Notes& notes) {
    if (request.tuning == Tuning::off || population.spheres.size() < fewest_spheres_for_device) return by_rule;
    const OpenChoices open(request, scene, population);
    const std::string key = key_of(by_rule.settings, request, scene, population, open.devices());
    std::optional<std::string> text = recall_choices(key, request);
    const Basis basis = text ? Basis::cache : Basis::measurement;
    if (!text) {
        Trials trials(scene, population, threads_for(request.threads));
        const std::optional<Choices> best = measure(by_rule, open, trials);
        if (!best) return by_rule;
        for (const auto& [device, cause] : trials.failures())
            notes.push_back(fmt::format("{} is passed over: {}", open.devices()[device].name, cause));
        text = text_of(*best, by_rule);
        // A device that failed gets another try next time.
        if (trials.failures().empty()) remember_choices(key, *text, notes);
    }
    // Through the text in either case, so that the first run and the later ones have the same bits.
    Choices choices = from_text(*text, by_rule, open, population);
    choices.execution.basis = basis;
    return choices;
}

// The trials of spheres step them on one rank, which says nothing of any other run.
bool is_timed(const Scene& scene, const ExecutionRequest& request) {
    return has_only_loose_spheres(scene) && !request.ranks->are_several();
}

// Of this rank. The vertices of cloth count as spheres.
ParticleCounts counts_at_start(const Model& model, const InitialState& initial, const Ranks& ranks) {
    ParticleCounts counts{.bodies = model.scene.has_exact_bodies() ? model.scene.body_count() : 0,
                          .fluid = initial.fluid.size()};
    std::size_t others = initial.ids.all - counts.bodies;
    for (const ContinuumFill& fill : initial.points) {
        counts.points += fill.positions.size();
        others -= fill.count;
    }
    counts.spheres = others / ranks.count();
    return counts;
}

}  // namespace

// A CPU device has to earn its place, and for all but spheres it takes long to compile its kernels. So that matter, and
// what the feeds will bring, counts only towards a GPU.
bool may_gain_on_device(const Scene& scene, const ExecutionRequest& request, const ParticleCounts& counts) {
    if (mode_of(request, scene) == Mode::host) return false;
    auto count = static_cast<double>(counts.present());
    if (std::ranges::count(list_devices(), DeviceKind::gpu, &DeviceInfo::kind) == 0)
        return is_timed(scene, request) && count >= fewest_spheres_for_device;
    for (const Feed& feed : scene.feeds) count += expected_count(feed, scene);
    return count >= fewest_spheres_for_device;
}

Choices choose(const ExecutionRequest& request, const Model& model, const InitialState& initial, Notes& notes) {
    const Scene& scene = model.scene;
    const ParticleCounts counts = counts_at_start(model, initial, *request.ranks);
    const bool may_gain = may_gain_on_device(scene, request, counts);
    Choices by_rule{choose_execution(request, scene, counts, may_gain, notes), model.settings};
    if (is_timed(scene, request)) return tune(by_rule, request, scene, initial.spheres, notes);
    const bool is_open = mode_of(request, scene) == Mode::automatic && by_rule.execution.executor.device;
    if (!is_open || request.tuning == Tuning::off || request.ranks->are_several() || request.only_loads ||
        counts.present() < fewest_spheres_for_device)
        return by_rule;
    return {fastest_mode(by_rule.execution, request, model, initial, counts, notes), model.settings};
}

}  // namespace talus
