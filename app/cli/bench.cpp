// talus bench: times every variant on this machine.
#include "app/bench/bench.hpp"

#include <unistd.h>

#include "app/cli/commands.hpp"
#include "app/cli/print.hpp"
#include "app/report/tables.hpp"
#include "sim/engine/recording/outputs.hpp"
#include "sim/io/files.hpp"
#include "sim/scene/read_scene.hpp"

namespace talus {

void bench_command(const BenchOptions& options) {
    Notes notes;
    BenchRequest request = options.request;
    if (!options.scene.empty()) {
        request.scene = load_scene(options.scene, options.overrides, notes);
    } else if (!options.overrides.empty()) {
        throw BadInput({"--set"}, "the built-in bed has no values to set", "name a scene, such as boulders");
    }
    Outputs outputs(options.json);
    if (request.scene) outputs.protect(*request.scene);
    outputs.add("--out", options.out, output_kinds::results);

    const bool terminal = isatty(STDERR_FILENO) != 0;
    std::string shown;
    const auto show = [&](const std::string& stage, double done) {
        const std::string line = terminal ? fmt::format("\r\033[K{:3.0f}%  {}", 100 * done, stage) : stage + "\n";
        if (!options.quiet && line != shown) tell("{}", shown = line);
    };
    const std::array results{run_bench(request, show, notes)};
    if (terminal && !options.quiet) tell("\r\033[K");
    for (const DeviceResult& device : results[0].devices) {
        if (!device.error.empty())
            notes.push_back(fmt::format("{} failed and was not timed: {}", device.name, device.error));
    }
    print_notes(notes);
    const std::string json = results_to_json(results[0]);
    if (!options.out.empty()) write_file(options.out, json);
    fmt::print("{}", options.json ? json : report_text(results, options.link));
    if (!std::ranges::all_of(results[0].variants, &VariantResult::agrees))
        throw std::runtime_error(
            "some variants disagree on the physics, which is a fault in talus or in the device's driver");
}

}  // namespace talus
