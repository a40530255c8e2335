// LAMMPS and LIGGGHTS data files whose atoms are spheres.
#include <fmt/core.h>

#include <cctype>
#include <map>
#include <utility>

#include "sim/core/words.hpp"
#include "sim/io/lammps.hpp"
#include "sim/io/lammps_styles.hpp"
#include "sim/io/particle_formats.hpp"
#include "sim/io/tables/heading.hpp"

namespace talus {
namespace {

class DataReader {
public:
    explicit DataReader(const std::filesystem::path& path) : lines_(path) {}

    ParticleFile read() {
        read_header();
        while (!words_.empty()) {
            const std::string section = lower_case(words_[0]);
            if (section == "atoms") {
                read_atoms();
            } else if (section == "velocities") {
                read_velocities();
            } else if (section == "atom") {
                read_type_labels();
            } else {
                skip_section();
            }
        }
        if (file_.spheres.size() < count_) cut_off("Atoms", 0);
        return std::move(file_);
    }

private:
    // Leaves no words at the end of the file.
    bool next() {
        words_.clear();
        while (words_.empty() && lines_.next()) {
            if (in_header_) find_units();
            split_words(lines_.text(), words_);
        }
        return !words_.empty();
    }

    // write_data ends its title with "units = cgs", and people write the like in comments.
    void find_units() {
        std::string line = lower_case(lines_.text());
        std::ranges::replace_if(
            line, [](unsigned char letter) { return std::isalnum(letter) == 0; }, ' ');
        split_words(line, words_);
        for (std::size_t k = 1; k < words_.size(); ++k) {
            const std::string_view style = words_[k - 1] == "units"                          ? words_[k]
                                           : words_[k] == "units" && words_[k - 1] != "real" ? words_[k - 1]
                                                                                             : "";
            if (!names_lammps_units(style)) continue;
            units_ = lammps_units(style, lines_, file_.notes);
            states_units_ = true;
        }
        if (const auto unit = unit_stated_in(lines_.text(), Quantity::length)) other_unit_ = {*unit, lines_.origin()};
    }

    bool at_section() const { return std::isalpha(static_cast<unsigned char>(words_[0][0])) != 0; }

    void read_header() {
        constexpr std::array<std::string_view, 4> other_shapes{"ellipsoids", "lines", "triangles", "bodies"};
        bool counted = false;
        Vec3 origin{};  // of a general box
        // The title may be missing or may start with #, so it is whatever comes before the count.
        while (next() && !(counted && at_section())) {
            const std::string last = lower_case(words_.back());
            if (words_.size() == 2 && last == "atoms" && parse_number(words_[0])) {
                count_ = static_cast<std::size_t>(lines_.integer_in(words_[0], "the number of atoms"));
                check_sphere_count(static_cast<double>(count_), lines_.origin());
                counted = true;
            } else if (words_.size() == 2 && parse_number(words_[0]).value_or(0) > 0 && find_word(last, other_shapes)) {
                lines_.refuse("the file has " + last + ", which are no spheres", "use atom_style sphere");
            } else {
                read_box_line(last, origin);
            }
        }
        in_header_ = false;
        if (other_unit_ && !states_units_) {
            throw BadInput(
                other_unit_->second,
                fmt::format("the line speaks of {}, and no style of units is given", in_quotes(other_unit_->first)),
                "add 'units = si', or cgs, micro or nano, to the title");
        }
        for (std::size_t axis = 0; axis < 3; ++axis) {
            file_.box.min[axis] = units_.length(origin[axis] + file_.box.min[axis]);
            file_.box.max[axis] = units_.length(origin[axis] + file_.box.max[axis]);
        }
        if (!counted)
            throw BadInput({lines_.origin().source}, "the header has no line 'N atoms'",
                           "check that this is a whole LAMMPS data file");
    }

    void read_box_line(const std::string& last, Vec3& origin) {
        if (words_.size() == 4 && (last == "xhi" || last == "yhi" || last == "zhi")) {
            const auto axis = static_cast<std::size_t>(last[0] - 'x');
            file_.box.min[axis] = lines_.number_in(words_[0], "the lower bound of the box");
            file_.box.max[axis] = lines_.number_in(words_[1], "the upper bound of the box");
        } else if (words_.size() == 6 && last == "yz") {
            for (std::size_t k = 0; k < 3; ++k) check_untilted(words_[k], lines_);
        } else if (words_.size() == 4 && (last == "avec" || last == "bvec" || last == "cvec")) {
            const auto axis = static_cast<std::size_t>(last[0] - 'a');
            file_.box.max[axis] = edge_of_box(words_, axis, lines_);
        } else if (words_.size() == 5 && last == "origin" && lower_case(words_[3]) == "abc") {
            origin = vector_at(0, "the origin of the box", {});
        }
    }

    void read_type_labels() {
        while (next() && !at_section()) {
            if (words_.size() == 2) labels_[std::string(words_[1])] = lines_.number_in(words_[0], "the type");
        }
    }

    [[noreturn]] void cut_off(std::string_view section, std::size_t rows) const {
        lines_.refuse(
            fmt::format("the {} section ends after {} of the {} atoms that the header declares", section, rows, count_),
            "the file is cut off: copy or write it again, or correct the count");
    }

    template <class ReadRow>
    void read_rows(std::string_view section, const ReadRow& read_row) {
        std::size_t columns = 0;
        for (std::size_t row = 0; row < count_; ++row) {
            if (!next() || (words_.size() <= 2 && at_section())) cut_off(section, row);
            if (row > 0 && words_.size() != columns) {
                lines_.refuse(fmt::format("the row has {} values, and those before it have {}", words_.size(), columns),
                              "complete it; the file may be cut off");
            }
            columns = words_.size();
            read_row();
        }
        if (next() && !at_section()) {
            lines_.refuse(
                fmt::format("the {} section has more than the {} atoms that the header declares", section, count_),
                "correct the count");
        }
    }

    Vec3 vector_at(std::size_t first, std::string_view what, const UnitScale& scale) const {
        return {scale(lines_.number_in(words_[first], what)), scale(lines_.number_in(words_[first + 1], what)),
                scale(lines_.number_in(words_[first + 2], what))};
    }

    void read_atoms() {
        if (!file_.spheres.empty()) lines_.refuse("there is a second Atoms section", "keep one set of atoms in a file");
        const AtomStyle style = atom_style_of(lines_);
        read_rows("Atoms", [&] {
            if (words_.size() != style.columns && words_.size() != style.columns + 3) {
                lines_.refuse(
                    fmt::format("the row has {} values, and the atom style {} has {} and may add three image flags",
                                words_.size(), in_quotes(style.name), style.columns),
                    "name the file's style after Atoms, as in 'Atoms # bpm/sphere', or correct the row");
            }
            rows_.push_back({lines_.integer_in(words_[0], "the id"), file_.spheres.size(), lines_.number()});
            Sphere& sphere = file_.spheres.emplace_back();
            const auto label = labels_.find(words_[style.type]);
            sphere.type = checked_type(
                label != labels_.end() ? label->second : lines_.number_in(words_[style.type], "the type"), lines_);
            sphere.radius =
                checked_radius(units_.length(lines_.number_in(words_[style.diameter], "the diameter") / 2), lines_);
            sphere.density =
                checked_density(units_.density(lines_.number_in(words_[style.diameter + 1], "the density")), lines_);
            sphere.position = vector_at(style.position, "the position", units_.length);
            // Were they the last columns of another style, they would not all be whole.
            for (std::size_t k = style.columns; k < words_.size(); ++k) {
                if (const double flag = lines_.number_in(words_[k], "an image flag"); flag != std::floor(flag))
                    lines_.refuse(
                        fmt::format("an image flag is {}, so the atom style is not {}", flag, in_quotes(style.name)),
                        "name the file's style after Atoms, as in 'Atoms # hybrid sphere bond'");
            }
        });
        std::ranges::stable_sort(rows_, {}, &Row::id);
        const auto twice = std::ranges::adjacent_find(rows_, {}, &Row::id);
        if (twice != rows_.end() && twice->id != 0) {
            throw BadInput({lines_.origin().source, twice[1].line},
                           fmt::format("the id {} is also on line {}", twice->id, twice->line),
                           "give each atom its own id");
        }
    }

    void read_velocities() {
        if (file_.spheres.size() < count_)
            lines_.refuse("Velocities comes before Atoms", "put the Atoms section first");
        read_rows("Velocities", [&] {
            if (words_.size() != 4 && words_.size() != 7) {
                lines_.refuse(fmt::format("the row has {} values", words_.size()),
                              "it needs id, vx, vy and vz, and may add the spin");
            }
            const std::int64_t id = lines_.integer_in(words_[0], "the id");
            const auto row = std::ranges::lower_bound(rows_, id, {}, &Row::id);
            if (row == rows_.end() || row->id != id)
                lines_.refuse(fmt::format("no atom has the id {}", id), "correct the id");
            if (std::exchange(row->has_velocity, true))
                lines_.refuse(fmt::format("the id {} has two velocities", id), "correct the id");
            file_.spheres[row->index].velocity = vector_at(1, "the velocity", units_.speed);
            if (words_.size() == 7) file_.spheres[row->index].spin = vector_at(4, "the spin", units_.spin);
        });
    }

    void skip_section() {
        // A file cut within the word must not pass for one without velocities.
        const std::string name = lower_case(words_[0]);
        const Origin origin = lines_.origin();
        if (!next())
            throw BadInput(origin, "the section " + in_quotes(name) + " is empty",
                           "the file is cut off: copy or write it again");
        while (!words_.empty() && !at_section()) next();
    }

    struct Row {
        std::int64_t id;
        std::size_t index;
        std::size_t line;
        bool has_velocity = false;
    };

    Lines lines_;
    std::vector<std::string_view> words_;
    bool in_header_ = true;
    LammpsUnits units_;
    bool states_units_ = false;
    std::optional<std::pair<std::string, Origin>> other_unit_;  // as in "lengths in mm"
    std::map<std::string, double, std::less<>> labels_;         // of the types
    std::size_t count_ = 0;
    std::vector<Row> rows_;
    ParticleFile file_{"LAMMPS data file", {}, {}, true};
};

}  // namespace

ParticleFile read_lammps_data(const std::filesystem::path& path) { return DataReader(path).read(); }

}  // namespace talus
