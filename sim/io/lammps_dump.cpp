// LAMMPS and LIGGGHTS text dumps. Only the last frame is parsed.
#include <fmt/core.h>

#include "sim/core/words.hpp"
#include "sim/io/lammps.hpp"
#include "sim/io/particle_formats.hpp"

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

// A general box has an edge and a part of its origin on each line. Any other has two bounds, and may add a tilt.
Box read_bounds(Lines& lines, bool general, const UnitScale& metres) {
    Box box;
    std::vector<std::string_view> words;
    for (std::size_t axis = 0; axis < 3; ++axis) {
        next_words(lines, words, general ? 4 : 2);
        const double low = lines.number_in(words[general ? 3 : 0], "the lower bound of the box");
        box.min[axis] = metres(low);
        box.max[axis] = metres(general ? low + edge_of_box(words, axis, lines)
                                       : lines.number_in(words[1], "the upper bound of the box"));
        if (!general && words.size() > 2) check_untilted(words[2], lines);
    }
    return box;
}

// The columns have LAMMPS's own keywords, which may be listed more than once. Computes and variables are passed over.
class DumpColumns {
public:
    DumpColumns(std::string_view header, const Lines& lines) : lines_(lines) {
        std::vector<std::string_view> words;
        split_words(header, words);
        names_.assign(words.begin() + 1, words.end());
        for (std::size_t axis = 0; axis < 3; ++axis) {
            const std::string name(axis_names[axis]);
            position_[axis] = find({name, name + "u", name + "s", name + "su"});
            velocity_[axis] = find({"v" + name});
            spin_[axis] = find({"omega" + name, "w" + name});
            if (!position_[axis]) lines.refuse("there are no x, y and z columns", "write the file again with them");
        }
        radius_ = find({"radius", "r"});
        diameter_ = find({"diameter", "d"});
        density_ = find({"density"});
        mass_ = find({"mass"});
        type_ = find({"type"});
        if (!radius_ && !diameter_)
            lines.refuse("there is no radius or diameter column", "write the file again with one");
        if (find({"shapex"}))
            lines.refuse("the column shapex says that these are no spheres", "dump atoms of the style sphere");
    }

    bool has_types() const { return type_.has_value(); }
    // Whether the position along an axis is a share of the box.
    bool is_scaled(std::size_t axis) const { return names_[position_[axis].value_or(0)].find('s') == 1; }

    Sphere read(std::span<const std::string_view> words, const Box& box, const LammpsUnits& units) const {
        if (words.size() != names_.size()) {
            lines_.refuse(fmt::format("the row has {} values, and the header names {}", words.size(), names_.size()),
                          words.size() < names_.size() ? cut_off_remedy : "write the dump again");
        }
        const auto value = [&](const Place& place) {
            return place ? lines_.number_in(words[*place], names_[*place]) : 0.0;
        };
        Sphere sphere;
        for (std::size_t axis = 0; axis < 3; ++axis) {
            const double at = value(position_[axis]);
            sphere.position[axis] = is_scaled(axis) ? box.min[axis] + at * box.size()[axis] : units.length(at);
            sphere.velocity[axis] = units.speed(value(velocity_[axis]));
            sphere.spin[axis] = units.spin(value(spin_[axis]));
        }
        sphere.radius = checked_radius(units.length(radius_ ? value(radius_) : value(diameter_) / 2), lines_);
        sphere.density = density_ ? checked_density(units.density(value(density_)), lines_)
                                  : density_from_mass(units.mass(value(mass_)), sphere.radius, lines_);
        if (type_) sphere.type = checked_type(value(type_), lines_);
        return sphere;
    }

private:
    using Place = std::optional<std::size_t>;

    Place find(std::initializer_list<std::string_view> wanted) const {
        for (const std::string_view name : wanted) {
            if (const auto found = std::ranges::find(names_, name); found != names_.end())
                return static_cast<std::size_t>(found - names_.begin());
        }
        return std::nullopt;
    }

    const Lines& lines_;
    std::vector<std::string> names_;
    std::array<Place, 3> position_, velocity_, spin_;
    Place radius_, diameter_, density_, mass_, type_;
};

void read_atoms(Lines& lines, std::string_view header, std::size_t count, const LammpsUnits& units,
                ParticleFile& file) {
    const DumpColumns columns(header, lines);
    file.has_types = columns.has_types();
    for (std::size_t axis = 0; axis < 3; ++axis) {
        if (columns.is_scaled(axis) && !(file.box.size()[axis] > 0))
            lines.refuse("the positions are scaled, and there is no box", "dump x, y and z");
    }
    std::vector<std::string_view> words;
    while (lines.next()) {
        split_words(lines.text(), words);
        if (words.empty()) continue;
        if (file.spheres.size() == count)
            lines.refuse(fmt::format("the frame goes on after the {} atoms that it declares", count),
                         "correct the count, or remove the rest");
        file.spheres.push_back(columns.read(words, file.box, units));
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
    LammpsUnits units;
    std::vector<std::string_view> words;
    Lines lines(path);
    while (lines.next()) {
        const auto item = item_of(lines.text());
        // Only the first frame of a run has the units.
        if (item == "units") {
            next_words(lines, words, 1);
            file.notes.clear();
            units = lammps_units(words[0], lines, file.notes);
        }
        if (!item || lines.number() < start) continue;
        if (item->starts_with("number of atoms")) {
            next_words(lines, words, 1);
            count = static_cast<std::size_t>(lines.integer_in(words[0], "the number of atoms"));
            check_sphere_count(static_cast<double>(*count), lines.origin());
        } else if (item->starts_with("box bounds")) {
            file.box = read_bounds(lines, item->find("abc") != std::string::npos, units.length);
        } else if (item->starts_with("atoms")) {
            if (!count) lines.refuse("the frame has no ITEM: NUMBER OF ATOMS", "write the dump again");
            read_atoms(lines, *item, *count, units, file);
            return file;
        }
    }
    lines.refuse("the last frame has no ITEM: ATOMS", cut_off_remedy);
}

}  // namespace talus
