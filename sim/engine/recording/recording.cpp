#include "sim/engine/recording/recording.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <unistd.h>

#include "sim/core/words.hpp"
#include "sim/engine/recording/set_aside.hpp"
#include "sim/io/checkpoint.hpp"
#include "sim/io/files.hpp"
#include "sim/io/recording_files.hpp"
#include "sim/io/vtk_xml.hpp"
#include "sim/io/vtu.hpp"
#include "sim/scene/read_scene.hpp"

namespace talus {

namespace fs = std::filesystem;

namespace {

using namespace recording_files;

// It is let go when the last copy goes, or the process does. Where the file system has no locks, it holds nothing.
std::shared_ptr<void> lock_folder(const fs::path& folder) {
    const int descriptor = open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (descriptor < 0) return nullptr;
    std::shared_ptr<void> lock(nullptr, [descriptor](void*) { close(descriptor); });
    if (flock(descriptor, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
        throw BadInput({folder.string()}, "another run is writing to this folder",
                       "wait for it to end, or choose another --out");
    return lock;
}

// A run may have gone on with another number of ranks.
std::optional<std::string> name_in(const fs::path& folder, std::string_view kind, std::size_t number) {
    for (const bool in_pieces : {false, true}) {
        if (std::string name = frame_name(kind, number, in_pieces); fs::exists(folder / name)) return name;
    }
    return std::nullopt;
}

[[noreturn]] void refuse_taken(const fs::path& folder, const std::string& name) {
    throw BadInput({folder.string()}, fmt::format("the folder already holds a recording ({})", name),
                   "choose another --out, go on with --resume, or remove that recording first");
}

}  // namespace

bool names_recording(const std::string& name) {
    std::error_code error;
    const fs::path path = name;
    if (std::ranges::count(shipped_scenes(), name, &EmbeddedFile::name) > 0)
        return fs::exists(path / index_name, error);
    return fs::is_directory(path, error) || lower_case(path.extension().string()) == ".pvd";
}

std::vector<Moment> moments_of(const std::vector<RecordedFrame>& frames) {
    std::vector<Moment> moments;
    for (const RecordedFrame& frame : frames) {
        if (moments.empty() || moments.back()[0].time != frame.time) moments.emplace_back();
        moments.back().push_back(frame);
    }
    return moments;
}

std::size_t frame_index(const std::string& recording, std::int64_t frame, std::size_t count) {
    const auto frames = static_cast<std::int64_t>(count);
    if (frame < frames && frame >= -frames) return static_cast<std::size_t>((frame + frames) % frames);
    throw BadInput(
        {recording}, fmt::format("there is no frame {}", frame),
        count == 0 ? "the recording has none yet" : fmt::format("choose from 0 to {}, or -1 for the last", count - 1));
}

std::vector<RecordedFrame> list_frames(const fs::path& path) {
    std::error_code error;
    const fs::path index = fs::is_directory(path, error) ? path / index_name : path;
    if (!fs::exists(index, error)) {
        throw BadInput({path.string()}, "there is no recording here", "give the folder that talus run --out wrote");
    }
    const VtkXml file(index, "Collection");
    std::vector<RecordedFrame> frames;
    for (const pugi::xml_node entry : file.body().children("DataSet")) {
        if (entry.attribute("file").empty()) file.damaged(fmt::format("frame {} names no file", frames.size()));
        frames.push_back({entry.attribute("timestep").as_double(),
                          index.parent_path() / entry.attribute("file").value(),
                          entry.attribute("name").as_string("grain")});
    }
    return frames;
}

fs::path resolved_scene_path(const fs::path& recording) {
    return (fs::is_directory(recording) ? recording : recording.parent_path()) / scene_name;
}

std::optional<Scene> recorded_scene(const fs::path& recording) {
    try {
        Notes repeated;
        return load_scene(resolved_scene_path(recording).string(), {}, repeated, SceneFiles::skip);
    } catch (const BadInput&) {
        return std::nullopt;
    }
}

fs::path probe_log_path(const fs::path& recording) { return resolved_scene_path(recording).replace_filename(log_name); }

std::optional<fs::path> missing_frame(const fs::path& folder, std::string_view kind, std::size_t frames) {
    for (std::size_t number = 0; number < frames; ++number) {
        if (!name_in(folder, kind, number)) return folder / frame_name(kind, number);
    }
    return std::nullopt;
}

void Recorder::check_is_idle(const fs::path& folder) { lock_folder(folder); }

void Recorder::check_folder(const fs::path& folder) {
    std::error_code error;
    fs::path existing = fs::absolute(folder, error);
    while (!fs::exists(existing, error) && existing.has_relative_path()) existing = existing.parent_path();
    if (!fs::is_directory(existing, error) || access(existing.c_str(), W_OK | X_OK) != 0) {
        throw BadInput({folder.string()}, existing.string() + " is not a folder that can be written to",
                       "choose another --out");
    }
    for (const char* name : {index_name, scene_name, log_name, exits_name}) {
        if (fs::exists(folder / name, error)) refuse_taken(folder, name);
    }
    for (const fs::directory_entry& entry : fs::directory_iterator(folder, error)) {
        const std::string name = entry.path().filename().string();
        if (frame_number(name)) refuse_taken(folder, name);
    }
    for (const fs::path& checkpoint : list_checkpoints(folder)) refuse_taken(folder, checkpoint.filename());
}

Recorder::Recorder(fs::path folder, const std::string& resolved_scene, const RecordedSoFar* kept, Ranks& ranks)
    : folder_(std::move(folder)), ranks_(ranks) {
    if (kept != nullptr) times_ = kept->frame_times;
    if (ranks.is_first()) open(resolved_scene, kept);
    ranks.meet();
    if (!fs::exists(folder_))
        throw BadInput({folder_.string()}, "this rank does not see the folder that the first has made",
                       "put --out on a file system that all the machines share");
}

void Recorder::open(const std::string& resolved_scene, const RecordedSoFar* kept) {
    if (kept == nullptr) check_folder(folder_);
    fs::create_directories(folder_);
    lock_ = lock_folder(folder_);
    // Of two runs that start at once, only one can create this file.
    const int claim = ::open((folder_ / scene_name).c_str(), O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, 0666);
    if (claim < 0 && errno == EEXIST && kept == nullptr) refuse_taken(folder_, scene_name);
    if (claim >= 0) close(claim);
    if (kept != nullptr) keep(*kept);
    write_file(folder_ / scene_name, resolved_scene);
    if (kept == nullptr) write_index();
}

// The later frames leave the index before they leave the folder.
void Recorder::keep(const RecordedSoFar& kept) {
    for (const char* name : {index_name, scene_name, log_name, exits_name}) check_writable(folder_ / name);
    const SetAside later(folder_, kept);
    for (std::size_t number = 0; number < times_.size(); ++number) {
        for (const std::string_view kind : frame_kinds) {
            if (const auto name = name_in(folder_, kind, number)) list(times_[number], kind, *name);
        }
    }
    write_index();
    later.move_frames();
    set_aside_ = later.path();
    std::vector<fs::path> half_written;
    for (const fs::directory_entry& entry : fs::directory_iterator(folder_)) {
        if (is_own(half_written_name(entry.path().filename()).value_or(""))) half_written.push_back(entry.path());
    }
    for (const fs::path& path : half_written) fs::remove(path);
}

void Recorder::list(double time, std::string_view kind, std::string_view name) {
    entries_ += index_entry(time, kind, name);
    index_is_behind_ = true;
}

Recorder::~Recorder() {
    try {
        finish();
    } catch (const std::exception&) {
        // Another failure is already on its way to the user.
    }
}

void Recorder::wait() {
    if (writing_.valid()) writing_.get();
}

void Recorder::add(std::vector<Frame> frames) {
    wait();
    times_.push_back(frames.at(0).time);
    if (ranks_.are_several()) return write_moment(frames, times_.size() - 1);
    writing_ = std::async(std::launch::async, [this, number = times_.size() - 1, frames = std::move(frames)]() mutable {
        write_moment(std::exchange(frames, {}), number);
    });
}

void Recorder::write_moment(std::span<const Frame> frames, std::size_t number) {
    const auto is_in_pieces = [&](const Frame& frame) { return ranks_.are_several() && frame.is_split(); };
    for (const Frame& frame : frames) {
        if (is_in_pieces(frame)) {
            write_vtu(folder_ / piece_name(frame.kind, number, ranks_.rank()), frame);
        } else if (ranks_.is_first()) {
            write_vtu(folder_ / frame_name(frame.kind, number), frame);
        }
    }
    // Nothing names a piece until all are whole.
    ranks_.meet();
    if (!ranks_.is_first()) return;
    for (const Frame& frame : frames) {
        if (!is_in_pieces(frame)) continue;
        std::vector<std::string> pieces(ranks_.count());
        for (unsigned rank = 0; rank < ranks_.count(); ++rank) pieces[rank] = piece_name(frame.kind, number, rank);
        write_pvtu(folder_ / frame_name(frame.kind, number, true), frame, pieces);
    }
    for (const Frame& frame : frames) list(frame.time, frame.kind, frame_name(frame.kind, number, is_in_pieces(frame)));
    // Writing a long index for each of many quick frames would take longer than the frames.
    constexpr std::size_t short_index = 1000;
    if (number < short_index || std::chrono::steady_clock::now() - indexed_at_ > std::chrono::milliseconds(250))
        write_index();
}

void Recorder::finish() {
    wait();
    if (index_is_behind_) write_index();
}

void Recorder::write_index() {
    write_file(folder_ / index_name, index_of(entries_));
    index_is_behind_ = false;
    indexed_at_ = std::chrono::steady_clock::now();
}

}  // namespace talus
