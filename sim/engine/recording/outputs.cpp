#include "sim/engine/recording/outputs.hpp"

#include <fmt/core.h>

#include <regex>

#include "sim/core/words.hpp"
#include "sim/engine/recording/state_file.hpp"
#include "sim/io/files.hpp"
#include "sim/io/recording_files.hpp"
#include "sim/scene/read_scene.hpp"

namespace talus {

namespace output_kinds {
const OutputKind state{"state",
                       [] {
                           std::vector<std::string_view> endings(state_endings.begin(), state_endings.end());
                           endings.emplace_back();
                           return endings;
                       }(),
                       state_file_start};
const OutputKind trace{"trace", {".json", ""}, R"(\{"displayTimeUnit":"ms","traceEvents":\[\n)"};
const OutputKind results{"file of results", {".json", ""}, R"(\{\s*"format":\s*"talus-bench")"};
const OutputKind page{"page", {".html", ".htm", ""}, R"(<!DOCTYPE html>\n.*\n<title>talus: )"};
const OutputKind path{"path", {".csv", ""}, R"(x,y,z,qw,qx,qy,qz\n)"};
const OutputKind roadmap{"roadmap", {".json", ""}, R"(\{\s*"talus_roadmap":)"};
// Eight bits each of red, green and blue, no other chunk before the pixels, and the compression that stb gives.
const OutputKind screenshot{"screenshot", {".png"}, R"([^]PNG[^]{20}\x08\x02[^]{11}IDATx\^)"};
// As ffmpeg starts each container.
const OutputKind video{"video",
                       {".mp4", ".webm", ".gif", ".mkv", ".mov"},
                       R"([^]{4}ftyp(isom|qt  )[^]{2}\x02|\x1aE[^]{0,600}Lavf|GIF89a)"};
const OutputKind manual{"manual page", {".1", ".man", ".roff", ""}, R"(\.TH TALUS )"};
const OutputKind bash{"completion for bash", {".bash", ".sh", ""}, R"(_talus_complete\(\))"};
const OutputKind zsh{"completion for zsh", {".zsh", ""}, R"(#compdef talus\n)"};
const OutputKind fish{"completion for fish", {".fish", ""}, "complete -c talus -n __fish_use_subcommand "};
const OutputKind schema{"schema", {".json", ""}, R"(\{\s*"\$schema" : "http://json-schema.org/draft-07)"};
const OutputKind keys{"reference of keys", {".md", ""}, R"(# Scene keys\n\nThis page lists)"};
}  // namespace output_kinds

namespace {

void check_ending(const std::string& flag, const std::filesystem::path& path, const OutputKind& kind) {
    if (find_word(path.extension().string(), kind.endings)) return;
    // A pipe or a device has the name that it has.
    if (is_stream(path) && kind.endings.back().empty()) return;
    std::vector<std::string_view> endings = kind.endings;
    std::erase(endings, "");
    throw BadInput({flag}, path.string() + " has the wrong ending for a " + kind.what,
                   fmt::format("use {}{}", alternatives(endings),
                               path_exists(path) ? "; if the name of the output was forgotten, add it" : ""));
}

// A script may have reserved the name with an empty file, or with a few words. Those are no data.
void check_is_earlier_output(const std::string& flag, const std::filesystem::path& path, const OutputKind& kind) {
    if (is_stream(path) || !path_exists(path)) return;
    check_readable(path);
    const std::string start = start_of_file(path, 1024);
    if (std::regex_search(start, std::regex(kind.start), std::regex_constants::match_continuous)) return;
    if (std::regex_match(start, std::regex(R"([A-Za-z ]{0,32}\n?)"))) return;
    throw BadInput({flag}, fmt::format("{} is there already, and is no {} that talus wrote", path.string(), kind.what),
                   "choose another name for the output, or remove that file first");
}

}  // namespace

void Outputs::protect(std::span<const std::filesystem::path> inputs) {
    taken_.insert(taken_.end(), inputs.begin(), inputs.end());
}

void Outputs::protect(const Scene& scene) {
    if (path_exists(scene.origin.source)) protect(scene.origin.source);
    protect(files_of(scene));
    protect(table_files_of(scene));
}

void Outputs::add_recording(const std::filesystem::path& folder) { protect(recording_ = folder); }

void Outputs::add(const std::string& flag, const std::string& path, const OutputKind& kind) {
    if (path.empty()) return;
    if (json_ && path == "/dev/stdout") throw BadInput({path}, "--json has standard output to itself", "give a file");
    for (const std::filesystem::path& other : taken_) {
        if (!is_same_path(path, other) || std::filesystem::is_character_file(other)) continue;
        throw BadInput({path}, "this command already reads or writes that file, or its scene does",
                       "choose another name for the output");
    }
    const std::filesystem::path target = std::filesystem::absolute(link_target(path));
    const std::filesystem::path folder = target.parent_path();
    const bool is_in_own_recording = !recording_.empty() && is_same_path(folder, recording_);
    if (recording_files::is_own(target.filename()) &&
        (is_in_own_recording || path_exists(folder / recording_files::index_name)))
        throw BadInput({path}, "a recording already reads or writes that file", "choose another name for the output");
    check_ending(flag, path, kind);
    // The recording's folder may not exist yet, and will.
    if (!is_in_own_recording || path_exists(folder)) check_writable(path);
    check_is_earlier_output(flag, path, kind);
    taken_.emplace_back(path);
}

}  // namespace talus
