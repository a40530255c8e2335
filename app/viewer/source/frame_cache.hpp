// Loads the moments of a recording on a thread of its own, ahead of the one in view and within a bound
// on memory. It follows a recording that is still being written.
#pragma once

#include <condition_variable>
#include <map>
#include <mutex>
#include <thread>

#include "app/viewer/source/source.hpp"
#include "sim/engine/recording/recording.hpp"

namespace talus {

class FrameCache {
public:
    // A moment, or why it cannot be shown.
    struct Entry {
        SnapshotPtr snapshot;
        Problem problem;
        std::size_t bytes = 0;
    };

    // Throws BadInput if there is no recording. It holds at least one moment, whatever the budget.
    FrameCache(std::filesystem::path recording, std::shared_ptr<const Scene> scene, std::size_t budget_bytes);
    ~FrameCache();
    FrameCache(const FrameCache&) = delete;
    FrameCache& operator=(const FrameCache&) = delete;

    std::size_t count() const;
    std::vector<double> times() const;
    std::size_t bytes() const;
    std::shared_ptr<const ProbeSeries> probes() const;

    // Says where the view is and which way it is going, and gives that moment if it has been loaded.
    std::optional<Entry> look_at(std::size_t index, int direction, bool loops);

private:
    void work();
    void read_index();
    void read_probes();
    Entry load(const Moment& moment) const;
    std::vector<std::size_t> wanted() const;

    std::filesystem::path recording_;
    std::shared_ptr<const Scene> scene_;
    std::size_t budget_;

    mutable std::mutex mutex_;
    std::condition_variable wake_;
    std::vector<Moment> moments_;
    std::shared_ptr<const ProbeSeries> probes_ = std::make_shared<ProbeSeries>();
    std::uintmax_t probe_bytes_ = 0;  // when they were read
    std::map<std::size_t, Entry> entries_;
    std::size_t bytes_ = 0;
    std::size_t largest_ = 0;  // of the moments seen
    std::size_t index_ = 0;
    int direction_ = 1;
    bool loops_ = false;
    bool quit_ = false;
    std::thread thread_;
};

}  // namespace talus
