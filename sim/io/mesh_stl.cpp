// STL, binary or text. The stored normals are passed over: walls are two-sided.
#include <fmt/core.h>

#include <cstring>

#include "sim/io/mesh_formats.hpp"
#include "sim/words.hpp"

namespace talus {
namespace {

constexpr std::size_t header_bytes = 84;
constexpr std::size_t triangle_bytes = 50;

ListedMesh parse_binary(std::string_view contents, const Origin& origin) {
    if (contents.size() < header_bytes)
        throw BadInput(origin, "the file is cut off in its header", "copy or export it again");
    std::uint32_t count = 0;
    std::memcpy(&count, &contents[header_bytes - sizeof count], sizeof count);
    const std::size_t held = (contents.size() - header_bytes) / triangle_bytes;
    if (held != count) {
        throw BadInput(origin, fmt::format("the header promises {} triangles, and the file holds {}", count, held),
                       "it is cut off, or is no STL file; copy or export it again");
    }
    check_triangle_count(count, origin);
    ListedMesh mesh;
    for (std::uint32_t triangle = 0; triangle < count; ++triangle) {
        std::array<std::array<float, 3>, 3> corners{};
        std::memcpy(&corners, &contents[header_bytes + triangle * triangle_bytes + 3 * sizeof(float)], sizeof corners);
        for (const auto& at : corners) {
            if (!(length(mesh.vertices.emplace_back(Vec3{at[0], at[1], at[2]})) <= 1e15)) {
                throw BadInput(origin,
                               fmt::format("triangle {} has a coordinate that is not a finite number", triangle + 1),
                               "export the mesh again");
            }
        }
        mesh.triangles.push_back({3 * triangle, 3 * triangle + 1, 3 * triangle + 2});
    }
    return mesh;
}

ListedMesh parse_text(Lines lines) {
    enum Word : std::size_t { solid, endsolid, vertex, endloop, facet, endfacet, outer, loop };
    constexpr std::array<std::string_view, 8> keywords{"solid", "endsolid", "vertex", "endloop",
                                                       "facet", "endfacet", "outer",  "loop"};
    ListedMesh mesh;
    std::vector<std::string_view> words;
    std::vector<std::uint32_t> corners;
    bool begun = false;
    bool ended = true;
    while (lines.next()) {
        split_words(lines.text(), words);
        for (std::size_t k = 0; k < words.size(); ++k) {
            const std::optional<std::size_t> word = find_word(words[k], keywords);
            if (k == 0 && !word && begun && !ended)
                lines.refuse(in_quotes(words[0]) + " has no place in an STL file", "export the mesh again");
            // The rest of these lines is a title or a name.
            if (k == 0 && !word) break;
            begun = true;
            if (word) ended = word == endsolid;
            if (word && (*word == solid || *word == endsolid)) break;
            if (word == endloop) add_face(mesh, std::exchange(corners, {}), lines.origin());
            if (word != vertex) continue;
            if (words.size() < k + 4) lines.refuse("a vertex has under three coordinates", "export the mesh again");
            corners.push_back(static_cast<std::uint32_t>(mesh.vertices.size()));
            mesh.vertices.push_back({coordinate_in(words[k + 1], lines), coordinate_in(words[k + 2], lines),
                                     coordinate_in(words[k + 3], lines)});
            k += 3;
        }
    }
    if (!ended || !corners.empty())
        lines.refuse("the file is cut off: no endsolid closes it", "copy or export it again");
    return mesh;
}

}  // namespace

// A binary file may start with "solid" too. Its count of triangles, being under 2^24, has a zero byte.
ListedMesh parse_stl(std::string_view contents, const std::filesystem::path& path) {
    const bool binary = contents.substr(0, header_bytes + triangle_bytes).find('\0') != std::string_view::npos;
    const bool utf16 = contents.starts_with("\xff\xfe") || contents.starts_with("\xfe\xff");
    return binary && !utf16 ? parse_binary(contents, {path.string()}) : parse_text(Lines(contents, path));
}

}  // namespace talus
