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

Playback::Playback(const std::filesystem::path& recording, std::size_t cache_bytes)
    : cache_(recording, stored_scene(recording, notes_), cache_bytes) {}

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
    move(direction * static_cast<std::int64_t>(skips ? due : std::min(due, 1.0)));
    if (const auto entry = cache_.look_at(index_, direction, loops)) {
        settled_ = true;
        if (entry->snapshot) shown_ = entry->snapshot;
        // While playing, the word about a damaged frame stays up after the frame has gone by.
        if (!entry->snapshot || !playing_) problem_ = entry->problem;
    }
    return shown_;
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
