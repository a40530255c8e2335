// Plays a recording, or two on one clock. It needs no OpenCL device.
#pragma once

#include <chrono>
#include <list>

#include "app/viewer/source/frame_cache.hpp"

namespace talus {

class Playback final : public Source {
public:
    // Throws BadInput if there is no recording.
    Playback(std::span<const std::string> recordings, std::size_t cache_bytes);

    SnapshotPtr poll() override;
    bool settled() const override { return settled_; }
    Problem problem() const override { return problem_; }
    std::shared_ptr<const ProbeSeries> probes() const override { return tracks_.front().cache.probes(); }
    bool playing() const override { return playing_; }
    void set_playing(bool playing) override;
    void step(int direction) override;
    void reset() override { seek(0); }
    bool next_frame() override;

    // Of the second recording, as of the last poll(). Null without one.
    SnapshotPtr second() const { return tracks_.size() > 1 ? tracks_.back().shown : nullptr; }
    std::shared_ptr<const ProbeSeries> second_probes() const { return tracks_.back().cache.probes(); }

    // The clock stops at each time at which either has a frame.
    std::size_t count() const { return times_.size(); }
    std::size_t index() const { return index_; }
    std::size_t cached_bytes() const;
    const Notes& notes() const { return notes_; }
    // Pauses.
    void seek(std::size_t index);

    float speed = 20;  // frames a second
    int direction = 1;
    bool loops = false;  // without it, playing waits at the end for more frames
    bool skips = true;   // whether frames may be passed over to keep the speed

private:
    using Clock = std::chrono::steady_clock;

    struct Track {
        Track(const std::string& recording, Notes& notes, std::size_t cache_bytes);

        FrameCache cache;
        std::vector<double> times;
        SnapshotPtr shown;
    };

    void move(std::int64_t by);
    void follow_times();
    std::size_t frame_of(const Track& track) const;

    Notes notes_;
    std::list<Track> tracks_;
    std::vector<double> times_;
    double slack_ = 0;  // frames that are closer are of one time, since each run rounds to its own step
    std::size_t index_ = 0;
    bool playing_ = false;
    bool settled_ = false;
    double owed_ = 0;  // frames
    Clock::time_point polled_ = Clock::now();
    Problem problem_;
};

}  // namespace talus
