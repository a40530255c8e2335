// talus compare: sets result files side by side.
#include "app/cli/commands.hpp"
#include "app/cli/print.hpp"
#include "app/report/page.hpp"
#include "app/report/tables.hpp"
#include "sim/core/words.hpp"
#include "sim/engine/recording/outputs.hpp"
#include "sim/io/files.hpp"

namespace talus {
namespace {

constexpr std::size_t most_files = 32;

std::vector<Results> read_all(const std::vector<std::filesystem::path>& files) {
    if (files.size() > most_files)
        throw BadInput({files[most_files].string()}, fmt::format("there are over {} files", most_files),
                       "compare fewer at a time");
    std::vector<Results> machines;
    for (const std::filesystem::path& file : files) {
        const SceneFacts& scene = machines.emplace_back(read_results(file)).scene;
        const SceneFacts& first = machines[0].scene;
        if (scene.fingerprint == first.fingerprint) continue;
        throw BadInput(
            {file.string()},
            fmt::format("the results are for another scene: {} with {} particles, where {} has {} with {}{}",
                        in_quotes(scene.name), scene.spheres, files[0].string(), in_quotes(first.name), first.spheres,
                        scene.name == first.name && scene.spheres == first.spheres ? ", and other values" : ""),
            "time the same scene on each machine");
    }
    // Machines of one name are told apart by their files.
    std::vector<std::string> labels(machines.size());
    std::ranges::transform(machines, labels.begin(), &Results::label);
    for (std::size_t k = 0; k < machines.size(); ++k) {
        if (std::ranges::count(labels, labels[k]) > 1)
            machines[k].label = fmt::format("{} ({})", files[k].stem().string(), labels[k]);
    }
    return machines;
}

Json summary_of(std::span<const Results> machines, const Link& link) {
    Json summary{{"scene", machines[0].scene.name},
                 {"verdict", verdict_of(machines)},
                 {"notes", cautions_of(machines)},
                 {"link", {{"bytes_per_second", link.bytes_per_second}, {"latency_seconds", link.latency}}}};
    for (const Results& results : machines) {
        Json machine{{"label", results.label}, {"measured", Json::array()}, {"modelled", Json::array()}};
        for (const VariantResult* variant : best_variants(results))
            machine["measured"].push_back(
                {{"variant", name_of(results, variant->setup, true)}, {"step_seconds", variant->step.median}});
        for (const Projection& each : projections_of(results)) {
            machine["modelled"].push_back(
                {{"mode", each.name},
                 {"shared_step_seconds", each.in_shared_memory()},
                 {"link_step_seconds", each.over(link)},
                 {"copy_step_seconds", each.predicted_copy()},
                 {"bytes_copied", static_cast<double>(bytes_transferred(*each.journal)) / each.steps}});
        }
        summary["machines"].push_back(machine);
    }
    return summary;
}

}  // namespace

void compare_command(const CompareOptions& options) {
    const std::vector<std::filesystem::path> files(options.files.begin(), options.files.end());
    Outputs outputs(options.json);
    outputs.protect(files);
    outputs.add("--out", options.out, output_kinds::page);
    const std::vector<Results> machines = read_all(files);
    if (!options.out.empty()) write_file(options.out, report_page(machines, options.link));
    if (options.json) {
        print_json(summary_of(machines, options.link));
    } else {
        fmt::print("{}", report_text(machines, options.link));
    }
}

}  // namespace talus
