#include "sim/io/recording.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include "sim/io/files.hpp"
#include "sim/io/vtk_xml.hpp"
#include "sim/io/vtu.hpp"
#include "sim/scene/read_scene.hpp"
#include "sim/words.hpp"

namespace talus {

namespace fs = std::filesystem;

namespace {

constexpr const char* index_name = "recording.pvd";
constexpr const char* scene_name = "scene.resolved.toml";

[[noreturn]] void refuse_taken(const fs::path& folder, const std::string& name) {
    throw BadInput({folder.string()}, fmt::format("the folder already holds a recording ({})", name),
                   "choose another --out, or remove that recording first");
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
        frames.push_back(
            {entry.attribute("timestep").as_double(), index.parent_path() / entry.attribute("file").value()});
    }
    return frames;
}

fs::path resolved_scene_path(const fs::path& recording) {
    return (fs::is_directory(recording) ? recording : recording.parent_path()) / scene_name;
}

void Recorder::check_folder(const fs::path& folder) {
    std::error_code error;
    fs::path existing = fs::absolute(folder, error);
    while (!fs::exists(existing, error) && existing.has_relative_path()) existing = existing.parent_path();
    if (!fs::is_directory(existing, error) || access(existing.c_str(), W_OK | X_OK) != 0) {
        throw BadInput({folder.string()}, existing.string() + " is not a folder that can be written to",
                       "choose another --out");
    }
    for (const char* name : {index_name, scene_name}) {
        if (fs::exists(folder / name, error)) refuse_taken(folder, name);
    }
    for (const fs::directory_entry& entry : fs::directory_iterator(folder, error)) {
        const std::string name = entry.path().filename().string();
        if (name.starts_with("grain_") && name.ends_with(".vtu")) refuse_taken(folder, name);
    }
}

std::vector<fs::path> Recorder::fixed_paths(const fs::path& folder) {
    return {folder, folder / index_name, folder / scene_name};
}

Recorder::Recorder(fs::path folder, const std::string& resolved_scene) : folder_(std::move(folder)) {
    check_folder(folder_);
    fs::create_directories(folder_);
    // Of two runs that start at once, only one can create this file.
    const int claim = open((folder_ / scene_name).c_str(), O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, 0666);
    if (claim < 0 && errno == EEXIST) refuse_taken(folder_, scene_name);
    if (claim >= 0) close(claim);
    write_file(folder_ / scene_name, resolved_scene);
    write_index();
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

void Recorder::add(Frame frame) {
    wait();
    writing_ = std::async(std::launch::async, [this, number = frames_++, frame = std::move(frame)]() mutable {
        const Frame held = std::move(frame);
        const std::string name = fmt::format("{}_{:06}.vtu", held.kind, number);
        write_vtu(folder_ / name, held);
        entries_ += fmt::format("  <DataSet timestep=\"{}\" part=\"0\" name=\"{}\" file=\"{}\"/>\n", held.time,
                                held.kind, name);
        index_is_behind_ = true;
        // Writing a long index for each of many quick frames would take longer than the frames.
        constexpr std::size_t short_index = 1000;
        if (number < short_index || std::chrono::steady_clock::now() - indexed_at_ > std::chrono::milliseconds(250))
            write_index();
    });
}

void Recorder::finish() {
    wait();
    if (index_is_behind_) write_index();
}

void Recorder::write_index() {
    write_file(
        folder_ / index_name,
        fmt::format("<?xml version=\"1.0\"?>\n<VTKFile type=\"Collection\" version=\"1.0\" talus_format=\"{}\">\n"
                    " <Collection>\n{} </Collection>\n</VTKFile>\n",
                    recording_format, entries_));
    index_is_behind_ = false;
    indexed_at_ = std::chrono::steady_clock::now();
}

}  // namespace talus
