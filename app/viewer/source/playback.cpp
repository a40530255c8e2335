#include "app/viewer/source/playback.hpp"

#include <utility>

#include "sim/scene/read_scene.hpp"

namespace talus {
namespace {

// The frames play without it, only with no walls and no forces.
std::shared_ptr<const Scene> stored_scene(const std::filesystem::path& recording, Notes& notes) {
    try {
        Notes repeated;
        return std::make_shared<Scene>(
            load_scene(resolved_scene_path(recording).string(), {}, repeated, SceneFiles::skip));
    } catch (const BadInput& error) {
        notes.push_back(std::string("walls and forces are not shown: ") + error.what());
        auto scene = std::make_shared<Scene>();
        scene->world.box = Box::none();
        return scene;
    }
}

}  // namespace

Playback::Track::Track(const std::string& recording, Notes& notes, std::size_t cache_bytes)
    : cache(recording, stored_scene(recording, notes), cache_bytes) {}

Playback::Playback(std::span<const std::string> recordings, std::size_t cache_bytes) {
    for (const std::string& recording : recordings)
        tracks_.emplace_back(recording, notes_, cache_bytes / recordings.size());
    follow_times();
}

std::size_t Playback::cached_bytes() const {
    std::size_t bytes = 0;
    for (const Track& track : tracks_) bytes += track.cache.bytes();
    return bytes;
}

void Playback::follow_times() {
    if (std::ranges::all_of(tracks_, [](const Track& track) { return track.times.size() == track.cache.count(); }))
        return;
    times_.clear();
    double interval = HUGE_VAL;
    for (Track& track : tracks_) {
        track.times = track.cache.times();
        if (track.times.size() > 1) interval = std::min(interval, track.times[1] - track.times[0]);
    }
    slack_ = std::isfinite(interval) ? interval / 4 : 0;
    const std::vector<double>& first = tracks_.front().times;
    for (const double time : tracks_.back().times) {
        const auto next = std::ranges::lower_bound(first, time - slack_);
        if (next == first.end() || *next > time + slack_) times_.push_back(time);
    }
    times_.insert(times_.end(), first.begin(), first.end());
    std::ranges::sort(times_);
}

// Its last that is not after the clock.
std::size_t Playback::frame_of(const Track& track) const {
    if (tracks_.size() == 1 || times_.empty()) return index_;
    const auto own = std::ranges::lower_bound(track.times, times_[index_]);
    const auto after = own != track.times.end() && *own == times_[index_]
                           ? own + 1
                           : std::ranges::upper_bound(track.times, times_[index_] + slack_);
    return static_cast<std::size_t>(std::max<std::ptrdiff_t>(after - track.times.begin(), 1) - 1);
}

void Playback::move(std::int64_t by) {
    const auto frames = static_cast<std::int64_t>(std::max<std::size_t>(count(), 1));
    const std::int64_t to = static_cast<std::int64_t>(index_) + by;
    index_ =
        static_cast<std::size_t>(loops ? (to % frames + frames) % frames : std::clamp<std::int64_t>(to, 0, frames - 1));
    settled_ = false;
}

SnapshotPtr Playback::poll() {
    const Clock::time_point now = Clock::now();
    const double elapsed = std::chrono::duration<double>(now - std::exchange(polled_, now)).count();
    // The clock stops while a frame is awaited, so a slow disk slows the playing and loses nothing.
    if (playing_ && settled_) owed_ += elapsed * speed;
    const double due = std::floor(owed_);
    owed_ -= due;
    follow_times();
    move(direction * static_cast<std::int64_t>(skips ? due : std::min(due, 1.0)));
    std::vector<FrameCache::Entry> entries;
    for (Track& track : tracks_) {
        if (auto entry = track.cache.look_at(frame_of(track), direction, loops)) entries.push_back(std::move(*entry));
    }
    // Both change in the same picture.
    if (entries.size() < tracks_.size()) return tracks_.front().shown;
    settled_ = true;
    // While playing, the word about a damaged frame stays up after the frame has gone by.
    if (!playing_) problem_ = {};
    for (auto entry = entries.begin(); Track & track : tracks_) {
        if (entry->snapshot) track.shown = entry->snapshot;
        if (!entry->snapshot) problem_ = entry->problem;
        ++entry;
    }
    return tracks_.front().shown;
}

void Playback::set_playing(bool playing) {
    const std::size_t last = std::max<std::size_t>(count(), 1) - 1;
    if (playing && !playing_ && !loops && index_ == (direction > 0 ? last : 0)) seek(direction > 0 ? 0 : last);
    playing_ = playing;
}

void Playback::step(int direction) {
    playing_ = false;
    move(direction);
}

void Playback::seek(std::size_t index) {
    playing_ = settled_ = false;
    index_ = std::min(index, std::max<std::size_t>(count(), 1) - 1);
}

bool Playback::next_frame() {
    if (index_ + 1 >= count()) return false;
    seek(index_ + 1);
    return true;
}

}  // namespace talus
