#include "sim/engine/tuning/options.hpp"

namespace talus {

OpenChoices::OpenChoices(const ExecutionRequest& request, const Scene& scene, const Population& population)
    : request_(request),
      scene_(scene),
      population_(population),
      automatic_(mode_of(request, scene) == Mode::automatic) {
    if (mode_of(request, scene) != Mode::host) devices_ = list_devices();
}

Choices OpenChoices::placed(Choices choices, Mode mode, std::optional<std::size_t> device,
                            MemoryStrategy memory) const {
    choices.execution.mode = mode;
    choices.execution.executor.device = device;
    choices.execution.executor.memory = memory;
    choices.execution.device_name = device ? devices_.at(*device).name : Execution{}.device_name;
    return choices;
}

std::vector<Choices> OpenChoices::places(const Choices& best) const {
    std::vector<Choices> all{best};
    const ExecutorOptions& held = best.execution.executor;
    const auto offer = [&](Mode mode, std::optional<std::size_t> device, MemoryStrategy memory) {
        if (mode != best.execution.mode || device != held.device || memory != held.memory)
            all.push_back(placed(best, mode, device, memory));
    };
    if (automatic_ && !asks_for_device(request_)) offer(Mode::host, std::nullopt, MemoryStrategy::shared);
    const bool any_device = automatic_ && request_.device.empty();
    for (std::size_t device = 0; device < devices_.size(); ++device) {
        const bool fits = times_that_fit(devices_[device], {.spheres = population_.spheres.size()}, scene_) >= 1;
        if (any_device ? !fits : device != held.device) continue;
        for (const Mode mode : {Mode::hybrid, Mode::device}) {
            // Without large spheres the two modes are one.
            if (automatic_ ? mode == Mode::device && best.settings.large_count == 0 : mode != best.execution.mode)
                continue;
            for (const MemoryStrategy memory : {MemoryStrategy::shared, MemoryStrategy::copy}) {
                // A discrete card's driver would copy whole buffers behind each map.
                const bool suits = memory == MemoryStrategy::copy || devices_[device].unified_memory;
                if (request_.memory ? request_.memory == memory : suits) offer(mode, device, memory);
            }
        }
    }
    // A CPU's driver has threads of its own that compete with ours for the cores. Where it matches host mode
    // in a short trial, it has spells of being a quarter slower in a long run.
    constexpr double cpu_device_handicap = 1.12;
    for (Choices& each : all) {
        const std::optional<std::size_t> device = each.execution.executor.device;
        if (device && devices_[*device].kind == DeviceKind::cpu) each.handicap = cpu_device_handicap;
    }
    return all;
}

std::vector<Choices> OpenChoices::thresholds(const Choices& best) const {
    std::vector<Choices> all{best};
    if (!automatic_ || scene_.contact.large_radius) return all;
    for (const double ratio : {1.6, 4.0, 6.0}) {
        Choices other = best;
        set_threshold(other.settings, population_, ratio * best.settings.typical_radius);
        const auto is_alike = [&](const Choices& each) {
            return each.settings.large_count == other.settings.large_count;
        };
        if (std::ranges::none_of(all, is_alike)) all.push_back(other);
    }
    return all;
}

std::vector<Choices> OpenChoices::skins(const Choices& best) const {
    std::vector<Choices> all{best};
    if (!automatic_ || scene_.contact.skin) return all;
    for (const double ratio : {0.2, 0.5, 0.75})
        all.emplace_back(best).settings.skin = ratio * best.settings.typical_radius;
    return all;
}

std::vector<Choices> OpenChoices::grids(const Choices& best) const {
    std::vector<Choices> all{best};
    for (const GridBuild grid : {GridBuild::cells, GridBuild::sorted, GridBuild::linked}) {
        if (!request_.grid && grid != best.execution.grid) all.emplace_back(best).execution.grid = grid;
    }
    return all;
}

std::vector<Choices> OpenChoices::groupings(const Choices& best) const {
    std::vector<Choices> all{best};
    const std::optional<std::size_t> device = best.execution.executor.device;
    if (!device || request_.work_group != 0) return all;
    // A CPU's driver compiles each kernel again for each size of group, so sizes are not tried there.
    if (devices_[*device].kind != DeviceKind::cpu) {
        for (const unsigned size : {32U, 64U, 256U})
            all.emplace_back(best).execution.executor.grouping.work_group = size;
    } else if (request_.lanes != 1) {
        for (const unsigned runs : {4U, 64U}) all.emplace_back(best).execution.executor.grouping.runs_per_core = runs;
    }
    return all;
}

}  // namespace talus
