// A recording: a folder of frames, the recording.pvd that lists them, and the scene as it was resolved.
// Every file is renamed into place when whole, and a frame is listed only after that, so a recording
// can be read at any moment, and after its writer was killed.
#pragma once

#include <chrono>
#include <filesystem>
#include <future>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "sim/core/frame.hpp"
#include "sim/core/ranks.hpp"

namespace talus {

struct Scene;

struct RecordedFrame {
    double time = 0;
    std::filesystem::path file;
    std::string kind;
};

// Whether the name is of a folder or a .pvd file. A folder that has a shipped scene's name counts only if
// it holds a recording.
bool names_recording(const std::string& name);

// `path` is the folder or its recording.pvd. Throws BadInput.
std::vector<RecordedFrame> list_frames(const std::filesystem::path& path);

// The files of all kinds at one time.
using Moment = std::vector<RecordedFrame>;
std::vector<Moment> moments_of(const std::vector<RecordedFrame>& frames);

// Frames count from 0, or from -1 at the end. Throws BadInput for one that is not among `count`.
std::size_t frame_index(const std::string& recording, std::int64_t frame, std::size_t count);

// The scene that was stored with a recording.
std::filesystem::path resolved_scene_path(const std::filesystem::path& recording);
// Without its files. Nothing if it is gone or damaged.
std::optional<Scene> recorded_scene(const std::filesystem::path& recording);
std::filesystem::path probe_log_path(const std::filesystem::path& recording);
// The first of that many frames of a kind that is not in the folder, if one is not.
std::optional<std::filesystem::path> missing_frame(const std::filesystem::path& folder, std::string_view kind,
                                                   std::size_t frames);

// How far a folder had got when a checkpoint was written.
struct RecordedSoFar {
    std::vector<double> frame_times;
    std::uint64_t probe_bytes = 0;
    double time = 0;
    std::uint64_t exit_bytes = 0;
};

class Recorder {
public:
    // Throws BadInput if a recording cannot start there, or would overwrite one. Changes nothing.
    static void check_folder(const std::filesystem::path& folder);

    // Throws BadInput if another run is writing there.
    static void check_is_idle(const std::filesystem::path& folder);

    // With `kept`, the folder holds a recording of this run. What came after that is set aside. Of
    // several ranks each writes its pieces of frames, and the first all else.
    Recorder(std::filesystem::path folder, const std::string& resolved_scene, const RecordedSoFar* kept = nullptr,
             Ranks& ranks = Ranks::alone());
    ~Recorder();
    Recorder(const Recorder&) = delete;
    Recorder& operator=(const Recorder&) = delete;

    // Waits for the frame before, and throws if that could not be written. Calling it before taking
    // the next frame keeps just one in memory.
    void wait();
    // The frames of one moment, of different kinds. One rank writes on another thread; several do so at once.
    void add(std::vector<Frame> frames);
    // Waits, and lists every frame.
    void finish();

    // Of the moments so far.
    const std::vector<double>& times() const { return times_; }
    // Where the frames after the kept ones went. Empty if there were none.
    const std::filesystem::path& set_aside() const { return set_aside_; }

private:
    void write_moment(std::span<const Frame> frames, std::size_t number);
    void keep(const RecordedSoFar& kept);
    void open(const std::string& resolved_scene, const RecordedSoFar* kept);
    void list(double time, std::string_view kind, std::string_view name);
    void write_index();

    std::filesystem::path folder_;
    Ranks& ranks_;
    std::shared_ptr<void> lock_;
    std::vector<double> times_;
    std::filesystem::path set_aside_;
    std::string entries_;
    bool index_is_behind_ = false;
    std::chrono::steady_clock::time_point indexed_at_;
    std::future<void> writing_;
};

}  // namespace talus
