#include "app/report/tables.hpp"

#include <fmt/core.h>

#include "sim/core/words.hpp"

namespace talus {
namespace {

std::string spread_text(const Spread& step) {
    return fmt::format("±{:.0f}%", 50 * (step.high - step.low) / step.median);
}
std::string rate_text(double bytes_per_second) { return fmt::format("{:.1f} GB/s", bytes_per_second / 1e9); }
std::string change_text(double to, double from) { return fmt::format("{:+.1f}%", 100 * (to / from - 1)); }

std::string bytes_text(double bytes) {
    return bytes >= 1e6   ? fmt::format("{:.1f} MB", bytes / 1e6)
           : bytes >= 1e3 ? fmt::format("{:.1f} kB", bytes / 1e3)
                          : fmt::format("{:.0f} B", bytes);
}

// The cell of a row that is found or added by its name.
std::string& cell(Table& table, const std::string& row, std::size_t column) {
    auto found = std::ranges::find(table.rows, row, [](const auto& cells) { return cells[0]; });
    if (found == table.rows.end()) (found = table.rows.emplace(found, table.heads.size(), "-"))->front() = row;
    return found->at(column);
}

std::string row_name(std::span<const Results> machines, const Results& results, const Projection& projection) {
    return machines.size() > 1 ? results.label + ": " + projection.name : projection.name;
}

}  // namespace

std::string scene_text(const Results& results) {
    const SceneFacts& scene = results.scene;
    const std::string matter = scene.has_only_spheres ? fmt::format("spheres with {} contacts, {} of them large-small",
                                                                    scene.contacts, scene.large_small_contacts)
                                                      : "particles";
    return fmt::format("{} {}, after {} steps of warm-up. {} round{} of {} steps, with {} list rebuild{} in each.",
                       scene.timed_spheres, matter, scene.warm_up_steps, scene.rounds, scene.rounds == 1 ? "" : "s",
                       scene.steps, scene.rebuilds, scene.rebuilds == 1 ? "" : "s");
}

std::string sweep_title(SweepKind sweep) {
    return std::string(name_of(
        std::array<std::string_view, 4>{"spheres", "boulders", "boulder radius in grain radii", "particles"}, sweep));
}

Table side_by_side(std::span<const Results> machines) {
    Table table{"The median step, with each variant's fastest grid build", {"variant"}, {}};
    for (const Results& results : machines) table.heads.push_back(results.label);
    for (std::size_t k = 0; k < machines.size(); ++k) {
        for (const VariantResult* variant : best_variants(machines[k]))
            cell(table, name_of(machines[k], variant->setup), k + 1) =
                time_text(variant->step.median) + " " + spread_text(variant->step);
    }
    return table;
}

Table link_table(std::span<const Results> machines, const Link& link) {
    Table table{fmt::format("Modelled: a step over a PCIe link of {:g} GB/s and {:g} µs", link.bytes_per_second / 1e9,
                            link.latency * 1e6),
                {"mode", "moved in a step", "in shared memory", "over the link, modelled", "change, modelled"},
                {}};
    for (const Results& results : machines) {
        for (const Projection& each : projections_of(results)) {
            table.rows.push_back(
                {row_name(machines, results, each), bytes_text(each.copy->bytes_copied),
                 time_text(each.in_shared_memory()) + (each.shared_is_measured ? " measured" : " modelled"),
                 time_text(each.over(link)), change_text(each.over(link), each.in_shared_memory())});
        }
    }
    return table;
}

Table model_check_table(std::span<const Results> machines) {
    Table table{"The model's test: the copy run, predicted from the shared one and the device's own link",
                {"mode", "bytes, modelled", "bytes, measured", "step, modelled", "step, measured", "error"},
                {}};
    bool any_predicts = false;
    for (const Results& results : machines) {
        for (const Projection& each : projections_of(results)) {
            // A discrete GPU's driver copies shared buffers behind the scenes, so that run predicts no time.
            any_predicts = any_predicts || each.shared_is_measured;
            const bool predicts = each.shared_is_measured;
            table.rows.push_back({row_name(machines, results, each),
                                  bytes_text(static_cast<double>(bytes_transferred(*each.journal)) / each.steps),
                                  bytes_text(each.copy->bytes_copied),
                                  predicts ? time_text(each.predicted_copy()) : "-",
                                  time_text(each.copy->step.median) + " " + spread_text(each.copy->step),
                                  predicts ? change_text(each.predicted_copy(), each.copy->step.median) : "-"});
        }
    }
    if (any_predicts) return table;
    table.heads.resize(3);
    for (auto& row : table.rows) row.resize(3);
    return table;
}

Table machine_table(const Results& results) {
    Table table{"The machine", {"place", "memory", "arithmetic", "upload", "download", "latency", "launch", "map"}, {}};
    const auto add = [&](const std::string& name, const PlaceLimits& limits) -> std::vector<std::string>& {
        cell(table, name, 1) = rate_text(limits.bytes_per_second);
        cell(table, name, 2) = fmt::format("{:.0f} GFLOP/s", limits.flops / 1e9);
        return table.rows.back();
    };
    add(fmt::format("{} threads of {}", results.threads, results.processor), results.host);
    for (std::size_t k = 0; k < results.devices.size(); ++k) {
        const HandOverCosts& costs = results.devices[k].costs;
        if (!results.devices[k].error.empty()) continue;
        std::ranges::copy(
            std::array{rate_text(costs.upload_bytes_per_second), rate_text(costs.download_bytes_per_second),
                       time_text(costs.transfer_latency), time_text(costs.launch_seconds),
                       time_text(costs.map_seconds)},
            add(fmt::format("{}: {}", k, name_of(results.devices[k])), results.devices[k].limits).begin() + 3);
    }
    return table;
}

Table variant_table(const Results& results) {
    Table table{"A step in each variant",
                {"variant", "median", "spread", "M particles/s", "compute", "transfer", "wait", "waits", "copied",
                 "peak memory", "physics"},
                {}};
    for (const VariantResult& variant : results.variants) {
        const bool has_device = variant.setup.device.has_value();
        const bool copies = variant.setup.memory == MemoryStrategy::copy;
        const auto share = [&](double seconds) { return fmt::format("{:.1f}%", 100 * seconds / variant.step.median); };
        table.rows.push_back(
            {name_of(results, variant.setup, true), time_text(variant.step.median), spread_text(variant.step),
             fmt::format("{:.3g}", static_cast<double>(results.scene.timed_spheres) / variant.step.median / 1e6),
             share(variant.compute), has_device ? share(variant.transfer) : "-", share(variant.wait),
             has_device ? fmt::format("{:.2f}", variant.waits) : "-", copies ? bytes_text(variant.bytes_copied) : "-",
             bytes_text(static_cast<double>(variant.peak_memory_bytes)), variant.agrees ? "agrees" : "DISAGREES"});
    }
    return table;
}

Table task_table(const Results& results) {
    constexpr double least_share = 0.01;
    Table table{"The tasks that take 1% of a step or more; * is on the device", {"task"}, {}};
    const auto variants = best_variants(results);
    for (const VariantResult* variant : variants) table.heads.push_back(name_of(results, variant->setup));
    for (const VariantResult* variant : variants) {
        for (const TaskTime& task : variant->tasks) {
            if (task.seconds >= least_share * variant->step.median) cell(table, task.name, 0);
        }
    }
    for (std::size_t k = 0; k < variants.size(); ++k) {
        for (auto& row : table.rows) {
            std::string times;
            for (const TaskTime& task : variants[k]->tasks) {
                if (task.name == row[0])
                    times += (times.empty() ? "" : " + ") + time_text(task.seconds) + (task.on_device ? "*" : "");
            }
            if (!times.empty()) row[k + 1] = times;
        }
    }
    return table;
}

Table limit_table(const Results& results) {
    Table table{"The main kernels, against the limits of where they run; what fits in a cache can pass 100%",
                {"task", "variant", "memory traffic", "of the bandwidth", "arithmetic", "of the peak"},
                {}};
    for (const VariantResult* variant : best_variants(results)) {
        const std::optional<std::size_t> device = variant->setup.device;
        if (device && variant->setup.memory != results.devices[*device].own_memory()) continue;
        for (const TaskLoad& load : device ? variant->loads : results.loads) {
            // Smaller kernels may share its launch.
            const auto task = std::ranges::find_if(variant->tasks, [&](const TaskTime& each) {
                return (" + " + each.name + " + ").find(" + " + load.task + " + ") != std::string::npos;
            });
            if (task == variant->tasks.end() || task->seconds == 0) continue;
            const PlaceLimits& limits = device && task->on_device ? results.devices[*device].limits : results.host;
            const double traffic = load.bytes / task->seconds;
            const double flops = load.flops / task->seconds;
            const bool has_flops = flops > 0 && limits.flops > 0;
            table.rows.push_back({load.task, name_of(results, variant->setup), rate_text(traffic),
                                  fmt::format("{:.0f}%", 100 * traffic / limits.bytes_per_second),
                                  has_flops ? fmt::format("{:.1f} GFLOP/s", flops / 1e9) : "-",
                                  has_flops ? fmt::format("{:.0f}%", 100 * flops / limits.flops) : "-"});
        }
    }
    return table;
}

Table sweep_table(const Results& results, SweepKind sweep) {
    Table table{sweep == SweepKind::resolution
                    ? "Nanoseconds for each particle in a step of the scene, at other resolutions"
                    : "Nanoseconds for each sphere in a step of the built-in bed",
                {sweep_title(sweep), "large-small contacts"},
                {}};
    const auto column_of = [&](const SweepPoint& point) {
        return static_cast<std::size_t>(std::ranges::find(table.heads, name_of(results, point.setup)) -
                                        table.heads.begin());
    };
    for (const SweepPoint& point : results.sweeps) {
        if (point.sweep == sweep && column_of(point) == table.heads.size())
            table.heads.push_back(name_of(results, point.setup));
    }
    for (const SweepPoint& point : results.sweeps) {
        if (point.sweep != sweep) continue;
        const std::string row = point.value == 0 ? "none" : fmt::format("{:.0f}", point.value);
        cell(table, row, 1) = std::to_string(point.large_small_contacts);
        cell(table, row, column_of(point)) = fmt::format(
            "{:.1f} {}", 1e9 * point.step.median / static_cast<double>(point.spheres), spread_text(point.step));
    }
    return table;
}

}  // namespace talus
