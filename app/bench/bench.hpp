// Times a scene in every variant on this machine. docs/bench.md gives the method.
#pragma once

#include <functional>

#include "app/report/results.hpp"

namespace talus {

struct BenchRequest {
    std::optional<Scene> scene;  // by default the built-in bed
    bool quick = false;
    bool sweeps = true;
    std::optional<std::int64_t> warm_up = std::nullopt;
    std::optional<std::int64_t> rounds = std::nullopt;
    unsigned threads = 0;
    std::string device = {};  // by default all
    std::string label = {};   // by default made from the hardware's names
};

// Called often, with the stage and the share of the whole that is done. It may throw to stop the work.
using BenchProgress = std::function<void(const std::string& stage, double done)>;

// A device that fails is noted in the results. Throws BadInput and BlowUp.
Results run_bench(const BenchRequest& request, const BenchProgress& progress, Notes& notes);

}  // namespace talus
