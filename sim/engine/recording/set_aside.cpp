#include "sim/engine/recording/set_aside.hpp"

#include <fmt/core.h>

#include <set>

#include "sim/core/bad_input.hpp"
#include "sim/io/files.hpp"
#include "sim/io/recording_files.hpp"

namespace talus {

namespace fs = std::filesystem;

namespace {

using namespace recording_files;

constexpr std::string_view aside_prefix = "set-aside-";
// It also tells such a folder from one that the user made.
constexpr const char* notice_name = "README.txt";
constexpr std::string_view aside_notice =
    "talus run --resume went on from an earlier point of this recording, and moved here what came after that.\n"
    "It removes this folder once it has made the same frames and rows again. Until then you may move or delete it.\n";

// A damaged index lists nothing. Its frames are kept all the same.
std::vector<RecordedFrame> frames_listed_in(const fs::path& folder) {
    try {
        return list_frames(folder);
    } catch (const BadInput&) {
        return {};
    }
}

// Its own file, or one of its pieces.
bool is_part_of(const fs::path& file, const RecordedFrame& frame) {
    const std::string name = file.filename().string();
    return name.starts_with(frame.kind + "_") && frame_number(name) == frame_number(frame.file.filename().string());
}

bool file_starts_with(const fs::path& file, const fs::path& start) {
    std::ifstream whole(file, std::ios::binary);
    std::ifstream part(start, std::ios::binary);
    using Bytes = std::istreambuf_iterator<char>;
    return whole && part && std::mismatch(Bytes(part), Bytes(), Bytes(whole), Bytes()).first == Bytes();
}

bool is_remade(const fs::path& aside, std::span<const double> stops) {
    const std::set<fs::path> not_needed{notice_name, index_name, scene_name};
    std::vector<RecordedFrame> at_stop = frames_listed_in(aside);
    const double last = at_stop.empty() ? 0 : at_stop.back().time;
    std::erase_if(at_stop, [&](const RecordedFrame& frame) {
        return frame.time != last || std::ranges::count(stops, last) == 0;
    });
    std::vector<fs::path> names;
    for (const fs::directory_entry& entry : fs::directory_iterator(aside)) {
        const auto has_it = [&](const RecordedFrame& frame) { return is_part_of(entry.path(), frame); };
        if (!not_needed.contains(entry.path().filename()) && std::ranges::none_of(at_stop, has_it))
            names.push_back(entry.path().filename());
    }
    const fs::path folder = aside.parent_path();
    const auto is_there = [&](const fs::path& name) { return is_own(name) && fs::is_regular_file(folder / name); };
    const auto is_same = [&](const fs::path& name) { return file_starts_with(folder / name, aside / name); };
    return std::ranges::all_of(names, is_there) && std::ranges::all_of(names, is_same);
}

}  // namespace

SetAside::SetAside(const fs::path& folder, const RecordedSoFar& kept) {
    std::set<fs::path> later;
    for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
        const std::optional<std::size_t> number = frame_number(entry.path().filename().string());
        if (number && *number >= kept.frame_times.size()) later.insert(entry.path());
    }
    std::string entries;
    for (const RecordedFrame& frame : frames_listed_in(folder)) {
        if (!later.contains(frame.file)) continue;
        if (!kept.frame_times.empty() && frame.time == kept.time) {
            std::erase_if(later, [&](const fs::path& file) {
                const bool is_of_it = is_part_of(file, frame);
                if (is_of_it) stop_frames_.push_back(file);
                return is_of_it;
            });
        } else {
            entries += index_entry(frame.time, frame.kind, frame.file.filename().string());
        }
    }
    frames_.assign(later.begin(), later.end());
    std::vector<const char*> longer_logs;
    for (const auto& [name, bytes] : {std::pair(log_name, kept.probe_bytes), std::pair(exits_name, kept.exit_bytes)}) {
        if (fs::exists(folder / name) && fs::file_size(folder / name) > bytes) longer_logs.push_back(name);
    }
    if (frames_.empty() && longer_logs.empty()) return;

    for (int number = 1; path_.empty() || fs::exists(fs::symlink_status(path_)); ++number)
        path_ = folder / fmt::format("{}{}", aside_prefix, number);
    fs::create_directory(path_, folder);
    write_file(path_ / notice_name, aside_notice);
    write_file(path_ / index_name, index_of(entries));
    fs::copy_file(folder / scene_name, path_ / scene_name);
    for (const char* name : longer_logs) fs::copy_file(folder / name, path_ / name);
}

void SetAside::move_frames() const {
    for (const fs::path& frame : frames_) fs::rename(frame, path_ / frame.filename());
    for (const fs::path& frame : stop_frames_) fs::remove(frame);
}

std::vector<fs::path> drop_what_is_remade(const fs::path& folder, std::span<const double> stops) {
    std::set<fs::path> all;
    for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
        if (entry.path().filename().string().starts_with(aside_prefix) && !entry.is_symlink() &&
            start_of_file(entry.path() / notice_name, 2 * aside_notice.size()) == aside_notice)
            all.insert(entry.path());
    }
    std::vector<fs::path> left;
    for (const fs::path& aside : all) {
        if (is_remade(aside, stops)) {
            fs::remove_all(aside);
        } else {
            left.push_back(aside);
        }
    }
    return left;
}

}  // namespace talus
