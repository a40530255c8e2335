// What the viewer shows: a live simulation or a recording. Both work on a thread of their own, and none
// of these calls waits for it.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "app/viewer/source/probe_series.hpp"
#include "sim/scene/scene.hpp"

namespace talus {

// One moment, which never changes once it has been handed over.
struct Snapshot {
    std::shared_ptr<const Scene> scene;
    std::vector<Frame> frames;  // one for each kind
    std::int64_t step = 0;
    double time = 0;

    std::size_t particles() const {
        std::size_t count = 0;
        for (const Frame& frame : frames) count += frame.is_of_matter() ? frame.ids.size() : 0;
        return count;
    }
};

using SnapshotPtr = std::shared_ptr<const Snapshot>;

struct Problem {
    std::string message;  // empty for none
    bool bad_input = false;
};

// Within a catch block.
inline Problem problem_from(const std::exception& error) {
    return {error.what(), dynamic_cast<const BadInput*>(&error) != nullptr};
}

class Source {
public:
    Source() = default;
    virtual ~Source() = default;
    Source(const Source&) = delete;
    Source& operator=(const Source&) = delete;

    // Once for each picture: the newest moment, or null before the first.
    virtual SnapshotPtr poll() = 0;
    // Whether the last poll() gave what has been asked for, or a problem in its place.
    virtual bool settled() const = 0;
    virtual Problem problem() const = 0;
    // Never null.
    virtual std::shared_ptr<const ProbeSeries> probes() const = 0;

    virtual bool playing() const = 0;
    virtual void set_playing(bool playing) = 0;
    // These pause.
    virtual void step(int direction) = 0;
    virtual void reset() = 0;
    // Moves on by one frame of a video. False at the end.
    virtual bool next_frame() = 0;
};

}  // namespace talus
