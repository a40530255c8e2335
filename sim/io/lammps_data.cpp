// LAMMPS and LIGGGHTS data files of atom style sphere or granular.
#include <fmt/core.h>

#include <cctype>
#include <utility>

#include "sim/io/particle_formats.hpp"
#include "sim/words.hpp"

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
        while (words_.empty() && lines_.next()) split_words(lines_.text(), words_);
        return !words_.empty();
    }

    bool at_section() const { return std::isalpha(static_cast<unsigned char>(words_[0][0])) != 0; }

    void read_header() {
        bool counted = false;
        // The title may be missing or may start with #, so it is whatever comes before the count.
        while (next() && !(counted && at_section())) {
            const std::string last = lower_case(words_.back());
            if (words_.size() == 2 && last == "atoms" && parse_number(words_[0])) {
                count_ = static_cast<std::size_t>(lines_.integer_in(words_[0], "the number of atoms"));
                check_sphere_count(static_cast<double>(count_), lines_.origin());
                counted = true;
            } else if (words_.size() == 4 && (last == "xhi" || last == "yhi" || last == "zhi")) {
                const auto axis = static_cast<std::size_t>(last[0] - 'x');
                file_.box.min[axis] = lines_.number_in(words_[0], "the lower bound of the box");
                file_.box.max[axis] = lines_.number_in(words_[1], "the upper bound of the box");
            } else if (words_.size() == 6 && last == "yz") {
                for (std::size_t k = 0; k < 3; ++k) {
                    if (lines_.number_in(words_[k], "the tilt") != 0)
                        lines_.refuse("the box is tilted", "write it with a rectangular box");
                }
            }
        }
        if (!counted)
            throw BadInput({lines_.origin().source}, "the header has no line 'N atoms'",
                           "check that this is a whole LAMMPS data file");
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

    Vec3 vector_at(std::size_t first, std::string_view what) const {
        return {lines_.number_in(words_[first], what), lines_.number_in(words_[first + 1], what),
                lines_.number_in(words_[first + 2], what)};
    }

    void read_atoms() {
        if (!file_.spheres.empty()) lines_.refuse("there is a second Atoms section", "keep one set of atoms in a file");
        const std::string_view text = lines_.text();
        const std::string style = lower_case(trimmed(text.substr(std::min(text.find('#'), text.size() - 1) + 1)));
        constexpr std::array<std::string_view, 7> sizeless{"atomic", "full",  "charge",   "molecular",
                                                           "bond",   "angle", "ellipsoid"};
        if (find_word(style, sizeless))
            lines_.refuse("the atom style " + in_quotes(style) + " has no diameters", "use atom_style sphere");
        read_rows("Atoms", [&] {
            if (words_.size() != 7 && words_.size() != 10) {
                lines_.refuse(fmt::format("the row has {} values", words_.size()),
                              "it needs id, type, diameter, density, x, y and z, and may add three image flags");
            }
            rows_.push_back({lines_.integer_in(words_[0], "the id"), file_.spheres.size(), lines_.number()});
            Sphere& sphere = file_.spheres.emplace_back();
            sphere.type =
                static_cast<std::int32_t>(std::min<std::int64_t>(lines_.integer_in(words_[1], "the type"), INT32_MAX));
            sphere.radius = checked_radius(lines_.number_in(words_[2], "the diameter") / 2, lines_);
            sphere.density = checked_density(lines_.number_in(words_[3], "the density"), lines_);
            sphere.position = vector_at(4, "the position");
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
            file_.spheres[row->index].velocity = vector_at(1, "the velocity");
            if (words_.size() == 7) file_.spheres[row->index].spin = vector_at(4, "the spin");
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
    std::size_t count_ = 0;
    std::vector<Row> rows_;
    ParticleFile file_{"LAMMPS data file", {}, {}, true};
};

}  // namespace

ParticleFile read_lammps_data(const std::filesystem::path& path) { return DataReader(path).read(); }

}  // namespace talus
