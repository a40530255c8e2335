#include "app/viewer/source/comparison.hpp"

#include "app/bench/bench.hpp"

namespace talus {

Comparison::Comparison(const LiveSettings& settings)
    : thread_([this, settings](const std::stop_token& stop) { work(settings, stop); }) {}

Comparison::Status Comparison::status() const {
    const std::lock_guard lock(mutex_);
    return status_;
}

void Comparison::work(const LiveSettings& settings, const std::stop_token& stop) {
    const auto progress = [&](const std::string& stage, double done) {
        if (stop.stop_requested()) throw std::runtime_error("The comparison was cancelled.");
        const std::lock_guard lock(mutex_);
        status_.stage = stage;
        status_.done = done;
    };
    Status end;
    try {
        Notes shown_already;
        const BenchRequest request{.scene = settings.read_scene(shown_already),
                                   .quick = true,
                                   .sweeps = false,
                                   .threads = settings.execution.threads,
                                   .device = settings.execution.device};
        end.results = std::make_shared<Results>(run_bench(request, progress, shown_already));
    } catch (const std::exception& error) {
        end.error = error.what();
    }
    const std::lock_guard lock(mutex_);
    status_ = std::move(end);
}

}  // namespace talus
