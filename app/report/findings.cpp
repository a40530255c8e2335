#include "app/report/findings.hpp"

#include <fmt/core.h>

#include <map>

#include "sim/core/words.hpp"

namespace talus {
namespace {

// Null if there is none. A variant whose physics is wrong is never the fastest.
template <class Test>
const VariantResult* fastest(const Results& results, const Test& test) {
    const VariantResult* best = nullptr;
    for (const VariantResult& variant : results.variants) {
        if (variant.agrees && test(variant.setup) && (best == nullptr || variant.step.median < best->step.median))
            best = &variant;
    }
    return best;
}

const VariantResult& fastest(const Results& results) {
    const VariantResult* best = fastest(results, [](const Setup&) { return true; });
    return best != nullptr ? *best : results.variants[0];
}

std::string in_words(const Results& results, const Setup& setup) {
    if (!setup.device) return fmt::format("host mode on {} thread{}", results.threads, results.threads == 1 ? "" : "s");
    return fmt::format("{} mode on {}", name_of(mode_names, setup.mode), name_of(results.devices[*setup.device]));
}

// Only where the rounds of the two do not overlap is one called the faster.
std::string against(const VariantResult& a, const VariantResult& b) {
    if (a.step.low <= b.step.high && b.step.low <= a.step.high) return "within the noise of";
    const double ratio = b.step.median / a.step.median;
    return ratio > 1 ? fmt::format("{:.2f} times as fast as", ratio)
                     : fmt::format("{:.0f}% slower than", 100 * (1 / ratio - 1));
}

}  // namespace

std::string time_text(double seconds) {
    if (std::abs(seconds) >= 0.9995) return fmt::format("{:.3g} s", seconds);
    return std::abs(seconds) >= 0.9995e-3 ? fmt::format("{:.3g} ms", seconds * 1e3)
                                          : fmt::format("{:.3g} µs", seconds * 1e6);
}

std::string printable(std::string_view text) {
    std::string plain(text);
    std::ranges::replace_if(
        plain, [](unsigned char byte) { return byte < ' ' || byte == 0x7f; }, ' ');
    return plain;
}

std::string name_of(const Results& results, const Setup& setup, bool with_grid) {
    std::string name(name_of(mode_names, setup.mode));
    if (setup.device && results.devices.size() > 1) name += fmt::format(" on device {}", *setup.device);
    if (setup.device) name += fmt::format(", {}", name_of(memory_names, setup.memory));
    return with_grid ? fmt::format("{}, {}", name, name_of(grid_names, setup.grid)) : name;
}

std::string name_of(const DeviceResult& device) {
    return fmt::format("{} ({})", device.name, name_of(device_class_names, device.kind));
}

std::vector<const VariantResult*> best_variants(const Results& results) {
    std::vector<const VariantResult*> best;
    for (const VariantResult& variant : results.variants) {
        const auto alike = [&](Setup setup) {
            setup.grid = variant.setup.grid;
            return setup == variant.setup;
        };
        if (fastest(results, alike) == &variant) best.push_back(&variant);
    }
    return best;
}

Projection::Projection(const Results& results, std::size_t device, const ModeJournal& journal,
                       const VariantResult& shared, const VariantResult& copy)
    : name(name_of(mode_names, journal.mode)),
      shared_is_measured(results.devices[device].kind != DeviceClass::discrete_gpu),
      shared(&shared),
      copy(&copy),
      journal(&journal.operations),
      steps(static_cast<double>(results.scene.steps)) {
    if (results.devices.size() > 1) name += fmt::format(" on device {}", device);
    const DeviceResult& facts = results.devices[device];
    machine = {facts.costs.launch_seconds, facts.limits.bytes_per_second, results.host.bytes_per_second,
               facts.kind == DeviceClass::cpu};
    own_link = {2 / (1 / facts.costs.upload_bytes_per_second + 1 / facts.costs.download_bytes_per_second),
                facts.costs.transfer_latency};
    offset = (shared_is_measured ? shared : copy).step.median -
             replay(journal.operations, machine, shared_is_measured ? nullptr : &own_link) / steps;
}

double Projection::predicted_copy() const { return shared->step.median + over(own_link) - in_shared_memory(); }

std::vector<Projection> projections_of(const Results& results) {
    std::vector<Projection> projections;
    for (std::size_t device = 0; device < results.devices.size(); ++device) {
        for (const ModeJournal& journal : results.devices[device].journals) {
            const auto best_in = [&](MemoryStrategy memory) {
                return fastest(results, [&](const Setup& setup) {
                    return setup == Setup{journal.mode, device, memory, setup.grid};
                });
            };
            const VariantResult* shared = best_in(MemoryStrategy::shared);
            const VariantResult* copy = best_in(MemoryStrategy::copy);
            if (shared != nullptr && copy != nullptr)
                projections.emplace_back(results, device, journal, *shared, *copy);
        }
    }
    return projections;
}

Notes crossovers_of(const Results& results) {
    Notes sentences;
    const bool of_scene = std::ranges::count(results.sweeps, SweepKind::resolution, &SweepPoint::sweep) > 0;
    const char* things = of_scene ? "particles" : "spheres";
    for (std::size_t device = 0; device < results.devices.size(); ++device) {
        // By size: the slowest round of the device's best mode, and the fastest one of the threads.
        std::map<std::uint64_t, std::pair<double, double>> times;
        for (const SweepPoint& point : results.sweeps) {
            if (point.sweep != (of_scene ? SweepKind::resolution : SweepKind::spheres)) continue;
            auto& [on_device, on_threads] = times.try_emplace(point.spheres, HUGE_VAL, 0).first->second;
            if (point.setup.device == device) on_device = std::min(on_device, point.step.high);
            if (!point.setup.device) on_threads = point.step.low;
        }
        if (times.empty() || !results.devices[device].error.empty()) continue;
        const auto behind = std::find_if(times.rbegin(), times.rend(),
                                         [](const auto& each) { return each.second.first >= each.second.second; });
        const std::string finding =
            behind == times.rbegin() ? fmt::format("has not overtaken the threads at {} {}", behind->first, things)
            : behind == times.rend()
                ? fmt::format("is ahead of the threads at every size, from {} {}", times.begin()->first, things)
                : fmt::format("overtakes the threads between {} and {} {}", behind->first, behind.base()->first,
                              things);
        sentences.push_back(fmt::format("{}, {} {}.", of_scene ? "In this scene" : "On the built-in bed",
                                        name_of(results.devices[device]), finding));
    }
    return sentences;
}

std::string verdict_of(std::span<const Results> machines) {
    std::vector<const Results*> order(machines.size());
    std::ranges::transform(machines, order.begin(), [](const Results& results) { return &results; });
    // For each sphere, since a quick run of a large scene times a sample.
    const auto cost = [](const Results* results) {
        return fastest(*results).step.median / static_cast<double>(results->scene.timed_spheres);
    };
    std::ranges::stable_sort(order, {}, cost);
    const Results& first = *order[0];
    const VariantResult& best = fastest(first);
    const std::string lead = fmt::format("{}, at {} a step", in_words(first, best.setup), time_text(best.step.median));
    if (order.size() > 1) {
        const Results& second = *order[1];
        VariantResult other = fastest(second);
        const double scale =
            static_cast<double>(first.scene.timed_spheres) / static_cast<double>(second.scene.timed_spheres);
        other.step = {other.step.median * scale, other.step.low * scale, other.step.high * scale};
        return fmt::format("{} is fastest, in {}, which is {} {} in {}.", first.label, lead, against(best, other),
                           second.label, in_words(second, other.setup));
    }
    // Only spheres are always split by size.
    const auto is_tried = [&](const Setup& setup) {
        return first.scene.has_only_spheres ? setup.mode == Mode::hybrid : setup.mode != Mode::host;
    };
    const VariantResult* split = fastest(first, is_tried);
    const VariantResult* whole = fastest(first, std::not_fn(is_tried));
    if (split == nullptr || whole == nullptr) return fmt::format("Only {}, could be timed.", lead);
    return fmt::format("The fastest is {}; {} is {} {} mode.", lead,
                       first.scene.has_only_spheres ? "the split between device and threads" : "the device",
                       against(*split, *whole), name_of(mode_names, whole->setup.mode));
}

Notes cautions_of(std::span<const Results> machines) {
    Notes cautions;
    for (const Results& results : machines) {
        const auto add = [&](const std::string& text) {
            cautions.push_back(machines.size() > 1 ? results.label + ": " + text : text);
        };
        for (const DeviceResult& device : results.devices) {
            if (!device.error.empty()) {
                add(fmt::format("{} failed and was not timed: {}.", name_of(device), device.error));
            } else if (device.kind == DeviceClass::cpu) {
                add(
                    fmt::format("{} is the host's own processor. It shares its cores with the threads, so the split "
                                "cannot gain on it.",
                                device.name));
            }
        }
        for (const VariantResult& variant : results.variants) {
            if (!variant.agrees)
                add(fmt::format("The variant {} disagrees on the physics. Do not use it.",
                                name_of(results, variant.setup, true)));
        }
        const SceneFacts& scene = results.scene;
        if (scene.has_only_spheres && scene.large_small_contacts == 0)
            add("No boulder touches a grain in the timed steps, so the split has next to nothing to do.");
        if (scene.has_only_spheres && scene.rebuilds == 0)
            add("The lists were not rebuilt in the timed steps, so the grid build makes no difference.");
        if (scene.warm_up_steps != machines[0].scene.warm_up_steps) {
            add(fmt::format(
                "It was timed from step {} of the scene, and {} from step {}. Give both the same --warm-up.",
                scene.warm_up_steps, machines[0].label, machines[0].scene.warm_up_steps));
        }
        const double ratio =
            static_cast<double>(scene.timed_spheres) / static_cast<double>(machines[0].scene.timed_spheres);
        if (std::abs(ratio - 1) > 0.02) {
            add(
                fmt::format("It timed {:.2f} times as many particles as {}. The verdict allows for that, and the times "
                            "of steps do not.",
                            ratio, machines[0].label));
        }
        for (const std::string& note : results.notes) add(note);
    }
    return cautions;
}

}  // namespace talus
