// LAMMPS and LIGGGHTS text dumps. Only the last frame is parsed.
#include <fmt/core.h>

#include "sim/io/particle_formats.hpp"
#include "sim/words.hpp"

namespace talus {
namespace {

constexpr const char* cut_off_remedy = "the dump is cut off: remove its last frame, or write it again";

// What follows "ITEM:", in lower case; nothing for any other line.
std::optional<std::string> item_of(std::string_view line) {
    if (line[0] != 'I' && line[0] != 'i') return std::nullopt;
    std::string lower = lower_case(line);
    std::ranges::replace(lower, '\t', ' ');
    lower.erase(std::unique(lower.begin(), lower.end(), [](char a, char b) { return a == ' ' && b == ' '; }),
                lower.end());
    if (!lower.starts_with("item:")) return std::nullopt;
    return std::string(trimmed(std::string_view(lower).substr(5)));
}

// The line of the first item after the atoms of the frame before the last.
std::size_t find_last_frame(const std::filesystem::path& path) {
    std::size_t start = 0;
    bool after_atoms = true;
    for (Lines lines(path); lines.next();) {
        const auto item = item_of(lines.text());
        if (!item) continue;
        if (after_atoms) start = lines.number();
        after_atoms = item->starts_with("atoms");
    }
    return start;
}

void next_words(Lines& lines, std::vector<std::string_view>& words, std::size_t least) {
    words.clear();
    while (words.empty() && lines.next()) split_words(lines.text(), words);
    if (words.size() < least) lines.refuse("the last frame's header is incomplete", cut_off_remedy);
}

Box read_bounds(Lines& lines) {
    Box box;
    std::vector<std::string_view> words;
    for (std::size_t axis = 0; axis < 3; ++axis) {
        next_words(lines, words, 2);
        box.min[axis] = lines.number_in(words[0], "the lower bound of the box");
        box.max[axis] = lines.number_in(words[1], "the upper bound of the box");
        if (words.size() > 2 && lines.number_in(words[2], "the tilt") != 0)
            lines.refuse("the box is tilted", "write it with a rectangular box");
    }
    return box;
}

void read_atoms(Lines& lines, std::string_view header, std::size_t count, ParticleFile& file) {
    std::vector<std::string_view> words;
    split_words(header, words);
    const Columns columns({words.begin() + 1, words.end()});
    columns.check(lines);
    file.has_types = columns.has(Columns::type);
    for (std::size_t axis = 0; axis < 3; ++axis) {
        if (columns.is_scaled(axis) && !(file.box.size()[axis] > 0))
            lines.refuse("the positions are scaled, and there is no box", "dump x, y and z");
    }
    while (lines.next()) {
        split_words(lines.text(), words);
        if (words.empty()) continue;
        if (file.spheres.size() == count)
            lines.refuse(fmt::format("the frame goes on after the {} atoms that it declares", count),
                         "correct the count, or remove the rest");
        Sphere& sphere = file.spheres.emplace_back(columns.read(words, lines));
        for (std::size_t axis = 0; axis < 3; ++axis) {
            if (columns.is_scaled(axis))
                sphere.position[axis] = file.box.min[axis] + sphere.position[axis] * file.box.size()[axis];
        }
    }
    if (file.spheres.size() < count) {
        lines.refuse(fmt::format("the last frame ends after {} of its {} atoms", file.spheres.size(), count),
                     cut_off_remedy);
    }
}

}  // namespace

ParticleFile read_lammps_dump(const std::filesystem::path& path) {
    const std::size_t start = find_last_frame(path);
    ParticleFile file{"LAMMPS dump", {}, {}, false};
    std::optional<std::size_t> count;
    std::vector<std::string_view> words;
    Lines lines(path);
    while (lines.next()) {
        const auto item = lines.number() < start ? std::nullopt : item_of(lines.text());
        if (!item) continue;
        if (item->starts_with("number of atoms")) {
            next_words(lines, words, 1);
            count = static_cast<std::size_t>(lines.integer_in(words[0], "the number of atoms"));
            check_sphere_count(static_cast<double>(*count), lines.origin());
        } else if (item->starts_with("box bounds")) {
            file.box = read_bounds(lines);
        } else if (item->starts_with("atoms")) {
            if (!count) lines.refuse("the frame has no ITEM: NUMBER OF ATOMS", "write the dump again");
            read_atoms(lines, *item, *count, file);
            return file;
        }
    }
    lines.refuse("the last frame has no ITEM: ATOMS", cut_off_remedy);
}

}  // namespace talus
