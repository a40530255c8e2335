#include "sim/io/recording_files.hpp"

#include <fmt/core.h>

#include <charconv>

#include "sim/io/checkpoint.hpp"
#include "sim/io/vtu.hpp"

namespace talus::recording_files {

std::string frame_name(std::string_view kind, std::size_t number, bool in_pieces) {
    return fmt::format("{}_{:06}.{}", kind, number, in_pieces ? "pvtu" : "vtu");
}

std::string piece_name(std::string_view kind, std::size_t number, unsigned rank) {
    return fmt::format("{}_{:06}_{}.vtu", kind, number, rank);
}

std::optional<std::size_t> frame_number(std::string_view name) {
    const std::size_t digits = name.find('_') + 1;
    std::size_t number = 0;
    std::from_chars(name.data() + digits, name.data() + name.size(), number);
    unsigned rank = 0;
    std::from_chars(name.data() + (name.rfind('_') + 1), name.data() + name.size(), rank);
    const auto is_it = [&](std::string_view kind) {
        return name == frame_name(kind, number) || name == frame_name(kind, number, true) ||
               name == piece_name(kind, number, rank);
    };
    return std::ranges::any_of(frame_kinds, is_it) ? std::optional(number) : std::nullopt;
}

bool is_own(const std::string& name) {
    return name == index_name || name == scene_name || name == log_name || name == exits_name || frame_number(name) ||
           checkpoint_step(name);
}

std::string index_entry(double time, std::string_view kind, std::string_view name) {
    return fmt::format("  <DataSet timestep=\"{}\" part=\"{}\" name=\"{}\" file=\"{}\"/>\n", time,
                       std::ranges::find(frame_kinds, kind) - frame_kinds.begin(), kind, name);
}

std::string index_of(std::string_view entries) {
    return fmt::format(
        "<?xml version=\"1.0\"?>\n<VTKFile type=\"Collection\" version=\"1.0\" talus_format=\"{}\">\n"
        " <Collection>\n{} </Collection>\n</VTKFile>\n",
        recording_format, entries);
}

}  // namespace talus::recording_files
