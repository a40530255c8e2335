// A quick talus bench of a scene, on a thread of its own.
#pragma once

#include <mutex>
#include <thread>

#include "app/report/findings.hpp"
#include "app/viewer/source/live.hpp"

namespace talus {

class Comparison {
public:
    struct Status {
        std::string stage = "loading";
        double done = 0;
        std::shared_ptr<const Results> results;  // once it has ended well
        std::string error;                       // once it has not

        bool running() const { return !results && error.empty(); }
    };

    // The scene is timed as its file has it, on the threads and the device that the settings name.
    explicit Comparison(const LiveSettings& settings);

    Status status() const;
    // Returns at once. Destroying it waits for the variant in hand.
    void cancel() { thread_.request_stop(); }

    Link link = usual_link;  // the panel's, for the model

private:
    void work(const LiveSettings& settings, const std::stop_token& stop);

    mutable std::mutex mutex_;
    Status status_;
    std::jthread thread_;
};

}  // namespace talus
