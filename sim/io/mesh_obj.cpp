// Wavefront OBJ: the vertices and the faces. What is no part of the surface is passed over.
#include <fmt/core.h>

#include "sim/core/words.hpp"
#include "sim/io/mesh_formats.hpp"

namespace talus {
namespace {

// A corner is its vertex's number from 1, or from -1 for the last so far, and then other numbers after slashes.
std::uint32_t corner_in(std::string_view word, std::size_t vertices, const Lines& lines) {
    const double number = parse_number(word.substr(0, word.find('/'))).value_or(0);
    const auto count = static_cast<double>(vertices);
    if (number == 0 || number != std::floor(number) || !(std::abs(number) <= count)) {
        lines.refuse(fmt::format("a face names the vertex {}, and there are {} so far", in_quotes(word), vertices),
                     "the file is damaged; export the mesh again");
    }
    return static_cast<std::uint32_t>(number > 0 ? number - 1 : count + number);
}

}  // namespace

ListedMesh parse_obj(std::string_view contents, const std::filesystem::path& path) {
    Lines lines(contents, path);
    ListedMesh mesh;
    std::string statement;
    std::vector<std::string_view> words;
    std::vector<std::uint32_t> corners;
    while (lines.next()) {
        statement = lines.text();
        while (statement.ends_with('\\') && !statement.starts_with('#') && lines.next()) {
            statement.back() = ' ';
            statement += lines.text();
        }
        split_words(statement, words);
        if (words.empty()) continue;
        if (words[0] == "v" || words[0] == "V") {
            if (words.size() < 4) lines.refuse("a vertex has under three coordinates", "export the mesh again");
            mesh.vertices.push_back(
                {coordinate_in(words[1], lines), coordinate_in(words[2], lines), coordinate_in(words[3], lines)});
        } else if (words[0] == "f" || words[0] == "F") {
            corners.clear();
            for (std::size_t k = 1; k < words.size(); ++k)
                corners.push_back(corner_in(words[k], mesh.vertices.size(), lines));
            add_face(mesh, corners, lines.origin());
        } else if (words[0] == "surf") {
            lines.refuse("the file has a free-form surface", "export it as polygons");
        }
    }
    return mesh;
}

}  // namespace talus
