// One executor for each device and memory strategy, for work that tries them in turn and must outlive a
// device that fails.
#pragma once

#include <functional>
#include <map>

#include "scheduler/devices.hpp"
#include "scheduler/executor.hpp"

namespace talus {

class ExecutorPool {
public:
    // Runs `work` and returns true, unless the device fails in it or has failed before. The first options
    // for a device and a strategy make its executor, and later ones set only the grouping.
    bool attempt(const ExecutorOptions& options, const std::function<void(Executor&)>& work) {
        const std::size_t device = options.device.value_or(SIZE_MAX);
        if (failures_.contains(device)) return false;
        try {
            auto& executor = executors_[{device, options.memory}];
            if (!executor) executor = std::make_unique<Executor>(options);
            executor->set_grouping(options.grouping);
            work(*executor);
            return true;
        } catch (const DeviceError& error) {
            // Without the advice and the compiler's log.
            const std::string message = error.what();
            failures_[device] = message.substr(0, message.find_first_of(";\n"));
            return false;
        }
    }

    // The cause for each device that has failed.
    const std::map<std::size_t, std::string>& failures() const { return failures_; }

private:
    std::map<std::pair<std::size_t, MemoryStrategy>, std::unique_ptr<Executor>> executors_;
    std::map<std::size_t, std::string> failures_;
};

}  // namespace talus
