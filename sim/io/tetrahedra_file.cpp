#include "sim/io/tetrahedra_file.hpp"

#include <fmt/core.h>

#include <unordered_map>

#include "sim/io/mesh_formats.hpp"
#include "sim/scene/limits.hpp"
#include "sim/words.hpp"

namespace talus {
namespace {

constexpr std::array<std::string_view, 2> tetrahedra_endings{".mesh", ".msh"};
constexpr double most_tetrahedra = most_triangles / 4;

// Both formats have a record on each line, and name vertices by numbers.
class Records {
public:
    explicit Records(const std::filesystem::path& path) : lines_(path) {}

    bool next() {
        while (lines_.next()) {
            split_words(lines_.text(), words_);
            if (!words_.empty()) return true;
        }
        return false;
    }

    void need_next() {
        if (!next()) lines_.refuse("the file ends too soon", "export the mesh again");
    }

    std::size_t size() const { return words_.size(); }
    std::string keyword() const { return lower_case(words_[0]); }

    std::string_view word(std::size_t place) const {
        if (place >= words_.size()) lines_.refuse("the line has too few values", "export the mesh again");
        return words_[place];
    }

    std::size_t whole(std::size_t place) const {
        return static_cast<std::size_t>(lines_.integer_in(word(place), "a value"));
    }

    void add_vertex(std::size_t number, std::size_t first) {
        if (!places_.emplace(number, static_cast<std::uint32_t>(read.vertices.size())).second)
            lines_.refuse(fmt::format("there are two vertices numbered {}", number), "export the mesh again");
        read.vertices.push_back({coordinate_in(word(first), lines_), coordinate_in(word(first + 1), lines_),
                                 coordinate_in(word(first + 2), lines_)});
        check_count(read.vertices.size(), most_triangles, "vertices");
    }

    void add_tetrahedron(std::size_t first) {
        std::array<std::uint32_t, 4>& corners = read.corners.emplace_back();
        for (std::size_t k = 0; k < 4; ++k) {
            const auto found = places_.find(whole(first + k));
            if (found == places_.end())
                lines_.refuse(fmt::format("a tetrahedron names the vertex {}, which is not listed", whole(first + k)),
                              "export the mesh again");
            corners[k] = found->second;
        }
        check_count(read.corners.size(), most_tetrahedra, "tetrahedra");
    }

    std::size_t check_count(std::size_t count, double most, const char* what) const {
        if (static_cast<double>(count) > most)
            lines_.refuse(fmt::format("there are over {:.0f} {}, which is the limit", most, what),
                          "mesh it more coarsely");
        return count;
    }

    const Lines& lines() const { return lines_; }

    Tetrahedra read;

private:
    Lines lines_;
    std::vector<std::string_view> words_;
    std::unordered_map<std::size_t, std::uint32_t> places_;
};

void parse_medit(Records& file) {
    while (file.next()) {
        const bool vertices = file.keyword() == "vertices";
        if (!vertices && file.keyword() != "tetrahedra" && file.keyword() != "tetrahedrap2") continue;
        if (file.size() == 1) file.need_next();
        const std::size_t count =
            file.check_count(file.whole(file.size() - 1), vertices ? most_triangles : most_tetrahedra,
                             vertices ? "vertices" : "tetrahedra");
        for (std::size_t k = 1; k <= count; ++k) {
            file.need_next();
            vertices ? file.add_vertex(k, 0) : file.add_tetrahedron(0);
        }
    }
}

bool is_tetrahedron(std::size_t gmsh_type) { return gmsh_type == 4 || gmsh_type == 11; }

// Version 4 has a block for each entity, with all its nodes' numbers ahead of their coordinates.
void parse_gmsh_block(Records& file, bool nodes) {
    const std::size_t type = file.whole(2);
    const std::size_t count = file.check_count(file.whole(3), most_triangles, nodes ? "vertices" : "elements");
    std::vector<std::size_t> numbers;
    for (std::size_t k = 0; k < count; ++k) {
        file.need_next();
        if (nodes) numbers.push_back(file.whole(0));
        if (!nodes && is_tetrahedron(type)) file.add_tetrahedron(1);
    }
    for (const std::size_t number : numbers) {
        file.need_next();
        file.add_vertex(number, 0);
    }
}

void parse_gmsh(Records& file) {
    bool in_blocks = false;
    while (file.next()) {
        const std::string section = file.keyword();
        if (section != "$meshformat" && section != "$nodes" && section != "$elements") continue;
        file.need_next();
        if (section == "$meshformat") {
            in_blocks = file.word(0) == "4.1";
            if (file.whole(1) != 0 || !(in_blocks || file.word(0).starts_with('2')))
                file.lines().refuse("this form of Gmsh's format is not read",
                                    "export it as version 2 or 4.1, in ASCII");
            continue;
        }
        for (std::size_t left = file.check_count(file.whole(0), most_triangles, "records"); left > 0; --left) {
            file.need_next();
            if (in_blocks) {
                parse_gmsh_block(file, section == "$nodes");
            } else if (section == "$nodes") {
                file.add_vertex(file.whole(0), 1);
            } else if (is_tetrahedron(file.whole(1))) {
                file.add_tetrahedron(3 + file.whole(2));
            }
        }
    }
}

}  // namespace

bool names_tetrahedra(const std::filesystem::path& path) {
    return find_word(path.extension().string(), tetrahedra_endings).has_value();
}

Tetrahedra read_tetrahedra(const std::filesystem::path& path) {
    Records file(path);
    (lower_case(path.extension().string()) == ".mesh" ? parse_medit : parse_gmsh)(file);
    if (file.read.corners.empty())
        throw BadInput({path.string()}, "the file holds no tetrahedra",
                       "mesh the volume, or export the surface as STL, OBJ or PLY");
    return std::move(file.read);
}

}  // namespace talus
