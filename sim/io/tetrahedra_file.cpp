#include "sim/io/tetrahedra_file.hpp"

#include <fmt/core.h>

#include "sim/core/limits.hpp"
#include "sim/core/words.hpp"
#include "sim/io/tetrahedra_formats.hpp"

namespace talus {

void NumberedTetrahedra::add_vertex(std::size_t number, const Vec3& point) {
    if (!(length(point) <= 1e15)) refuse(fmt::format("the vertex {} has no finite x, y and z", number));
    if (!places_.emplace(number, static_cast<std::uint32_t>(read_.vertices.size())).second)
        refuse(fmt::format("there are two vertices numbered {}", number));
    read_.vertices.push_back(point);
    check_count(read_.vertices.size(), most_triangles, "vertices");
}

void NumberedTetrahedra::add_tetrahedron(const std::array<std::size_t, 4>& numbers) {
    std::array<std::uint32_t, 4>& corners = read_.corners.emplace_back();
    for (std::size_t k = 0; k < 4; ++k) {
        const auto found = places_.find(numbers[k]);
        if (found == places_.end())
            refuse(fmt::format("a tetrahedron names the vertex {}, which is not listed", numbers[k]));
        corners[k] = found->second;
    }
    check_count(read_.corners.size(), most_triangles / 4, "tetrahedra");
}

std::size_t NumberedTetrahedra::check_count(std::size_t count, double most, const char* what) const {
    if (static_cast<double>(count) > most)
        refuse(fmt::format("there are over {:.0f} {}, which is the limit", most, what), "mesh it more coarsely");
    return count;
}

void NumberedTetrahedra::refuse(const std::string& cause, const std::string& remedy) const {
    throw BadInput(origin_(), cause, remedy);
}

bool names_tetrahedra(const std::filesystem::path& path) {
    return find_word(path.extension().string(), std::array<std::string_view, 2>{".mesh", ".msh"}).has_value();
}

Tetrahedra read_tetrahedra(const std::filesystem::path& path) {
    Tetrahedra read = lower_case(path.extension().string()) == ".mesh" ? read_medit(path) : read_gmsh(path);
    if (read.corners.empty())
        throw BadInput({path.string()}, "the file holds no tetrahedra",
                       "mesh the volume, or export the surface as STL, OBJ or PLY");
    return read;
}

}  // namespace talus
