// STL, binary or text. The stored normals are passed over: walls are two-sided.
#include <fmt/core.h>

#include <cctype>
#include <cstring>

#include "sim/core/words.hpp"
#include "sim/io/mesh_formats.hpp"

namespace talus {
namespace {

constexpr std::size_t header_bytes = 84;
constexpr std::size_t triangle_bytes = 50;

std::uint32_t promised_triangles(std::string_view contents) {
    std::uint32_t count = 0;
    std::memcpy(&count, &contents[header_bytes - sizeof count], sizeof count);
    return count;
}

// Writers fill a file up to a block's end, or close it with a line of text.
bool is_padding(std::string_view bytes) {
    bytes = bytes.substr(0, bytes.find_last_not_of('\0') + 1);
    return bytes.find_first_not_of(bytes.substr(0, 1)) == std::string_view::npos ||
           std::ranges::all_of(bytes, [](unsigned char byte) {
               return byte == 0x1a || std::isprint(byte) != 0 || std::isspace(byte) != 0;
           });
}

ListedMesh parse_binary(std::string_view contents, const Origin& origin) {
    if (contents.size() < header_bytes)
        throw BadInput(origin, "the file is cut off in its header", "copy or export it again");
    const std::string_view body = contents.substr(header_bytes);
    const std::size_t held = body.size() / triangle_bytes;
    std::uint32_t count = promised_triangles(contents);
    // A writer that streams cannot go back to fill in the count.
    if (count == 0 && body.size() % triangle_bytes == 0) count = static_cast<std::uint32_t>(held);
    if (held < count || (held > count && !is_padding(body.substr(count * triangle_bytes)))) {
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

class TextStl {
public:
    TextStl(std::string_view contents, const std::filesystem::path& path) : lines_(contents, path) {}

    ListedMesh read() {
        while (lines_.next()) {
            split_words(lines_.text(), words_);
            for (std::size_t k = 0; k < words_.size();) k = take_statement(k);
        }
        if (in_facet_ || !corners_.empty() || (in_solid_ && !is_closed()))
            lines_.refuse("the file is cut off: no endsolid closes it",
                          "copy it again, or add that line if it is whole");
        return std::move(mesh_);
    }

private:
    // Gives the place of the next statement in the line.
    std::size_t take_statement(std::size_t k) {
        std::string word = lower_case(words_[k++]);
        if (word == "end" && k < words_.size()) word += lower_case(words_[k++]);
        if (word == "vertex") return take_vertex(k);
        if (word == "endloop" || word == "endfacet") {
            if (word == "endloop" || !corners_.empty()) add_face(mesh_, std::exchange(corners_, {}), lines_.origin());
            in_facet_ = in_facet_ && word == "endloop";
        } else if (word == "facet") {
            in_solid_ = in_facet_ = true;
        } else if (word.starts_with("solid") || word.starts_with("endsolid") || word == "end") {
            in_solid_ = word.starts_with("solid");
            return skip_name(k);
        } else if (k == 1 && word != "outer" && word != "outerloop" && word != "loop" && word != "normal") {
            if (in_solid_ && !word.starts_with("colo"))
                lines_.refuse(in_quotes(words_[0]) + " has no place in an STL file", "export the mesh again");
            return words_.size();  // a title, or a colour
        }
        return k;
    }

    std::size_t take_vertex(std::size_t k) {
        if (words_.size() < k + 3) lines_.refuse("a vertex has under three coordinates", "export the mesh again");
        corners_.push_back(static_cast<std::uint32_t>(mesh_.vertices.size()));
        mesh_.vertices.push_back({coordinate_in(words_[k], lines_), coordinate_in(words_[k + 1], lines_),
                                  coordinate_in(words_[k + 2], lines_)});
        return k + 3;
    }

    // A name may be any words, and the first facet may follow it on its line.
    std::size_t skip_name(std::size_t k) const {
        for (; k + 4 < words_.size(); ++k) {
            if (lower_case(words_[k]) == "facet" && lower_case(words_[k + 1]) == "normal") return k;
        }
        return words_.size();
    }

    // Some exporters write no endsolid. Only of a closed surface can one tell that no facet is missing.
    bool is_closed() const {
        Mesh merged = mesh_;
        merged.merge_vertices();
        return enclosure_of(merged).closed();
    }

    Lines lines_;
    ListedMesh mesh_;
    std::vector<std::string_view> words_;
    std::vector<std::uint32_t> corners_;
    bool in_solid_ = false;
    bool in_facet_ = false;
};

// A binary file may start with "solid" too. Its count of triangles, being under 2^24, has a zero byte. Text has zeros
// only where its writer has padded a name or the file.
bool is_binary_stl(std::string_view contents) {
    if (contents.substr(0, header_bytes + triangle_bytes).find('\0') == std::string_view::npos) return false;
    if (contents.size() >= header_bytes &&
        (contents.size() - header_bytes) / triangle_bytes == promised_triangles(contents))
        return true;
    const std::string start = lower_case(contents.substr(0, 1024));
    return !(contents.starts_with("\xff\xfe") || contents.starts_with("\xfe\xff") ||
             (start.find("outer loop") != std::string::npos && start.find("endfacet") != std::string::npos));
}

}  // namespace

ListedMesh parse_stl(std::string_view contents, const std::filesystem::path& path) {
    if (is_binary_stl(contents)) return parse_binary(contents, {path.string()});
    if (contents.find('\0') == std::string_view::npos || contents[0] == '\xff' || contents[0] == '\xfe')
        return TextStl(contents, path).read();
    std::string text(contents);
    std::ranges::replace(text, '\0', ' ');
    return TextStl(text, path).read();
}

}  // namespace talus
