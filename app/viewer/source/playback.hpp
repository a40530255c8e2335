// Plays a recording. It needs no OpenCL device.
#pragma once

#include <chrono>

#include "app/viewer/source/frame_cache.hpp"

namespace talus {

class Playback final : public Source {
public:
    // Throws BadInput if there is no recording.
    Playback(const std::filesystem::path& recording, std::size_t cache_bytes);

    SnapshotPtr poll() override;
    bool settled() const override { return settled_; }
    Problem problem() const override { return problem_; }
    std::shared_ptr<const ProbeSeries> probes() const override { return cache_.probes(); }
    bool playing() const override { return playing_; }
    void set_playing(bool playing) override;
    void step(int direction) override;
    void reset() override { seek(0); }
    bool next_frame() override;

    std::size_t count() const { return cache_.count(); }
    std::size_t index() const { return index_; }
    std::size_t cached_bytes() const { return cache_.bytes(); }
    const Notes& notes() const { return notes_; }
    // Pauses.
    void seek(std::size_t index);

    float speed = 20;  // frames a second
    int direction = 1;
    bool loops = false;  // without it, playing waits at the end for more frames
    bool skips = true;   // whether frames may be passed over to keep the speed

private:
    using Clock = std::chrono::steady_clock;

    void move(std::int64_t by);

    Notes notes_;
    FrameCache cache_;
    std::size_t index_ = 0;
    bool playing_ = false;
    bool settled_ = false;
    double owed_ = 0;  // frames
    Clock::time_point polled_ = Clock::now();
    SnapshotPtr shown_;
    Problem problem_;
};

}  // namespace talus
