// PLY, as text or binary in either byte order: the vertices, and the faces or strips of triangles. Other elements are
// passed over.
#include <fmt/core.h>

#include <bit>

#include "sim/core/words.hpp"
#include "sim/core/world_box.hpp"
#include "sim/io/mesh_formats.hpp"

namespace talus {
namespace {

constexpr const char* export_again = "copy or export the mesh again";

enum class Encoding { text, little_endian, big_endian };
constexpr std::array<std::string_view, 3> encodings{"ascii", "binary_little_endian", "binary_big_endian"};

// Each type has two names, eight places apart.
constexpr std::array<std::string_view, 16> type_names{"char",  "uchar",  "short",   "ushort", "int",   "uint",
                                                      "float", "double", "int8",    "uint8",  "int16", "uint16",
                                                      "int32", "uint32", "float32", "float64"};
constexpr std::array<std::size_t, 8> type_bytes{1, 1, 2, 2, 4, 4, 4, 8};
constexpr std::size_t float_type = 6;

struct Property {
    std::string name;
    std::size_t type;
    std::optional<std::size_t> count_type;  // for a list
};

struct Element {
    std::string name;
    std::int64_t count;
    std::vector<Property> properties;
};

struct PlyHeader {
    Encoding encoding = Encoding::text;
    std::vector<Element> elements;
};

PlyHeader read_header(Lines& lines) {
    const auto choose = [&](std::string_view word, std::span<const std::string_view> names) {
        const auto found = find_word(word, names);
        if (!found) lines.refuse(in_quotes(word) + " is not known in a PLY header", "use " + alternatives(names));
        return *found;
    };
    const auto type = [&](std::string_view word) { return choose(word, type_names) % type_bytes.size(); };
    PlyHeader header;
    std::vector<std::string_view> words;
    while (lines.next()) {
        const std::string line = lower_case(lines.text());
        split_words(line, words);
        if (words.empty()) continue;
        if (words[0] == "end_header") return header;
        if (words[0] == "format" && words.size() > 1)
            header.encoding = static_cast<Encoding>(choose(words[1], encodings));
        if (words[0] == "element" && words.size() > 2)
            header.elements.push_back({std::string(words[1]), lines.integer_in(words[2], "the count"), {}});
        if (words[0] != "property") continue;
        const bool list = words.size() > 1 && words[1] == "list";
        if (header.elements.empty() || words.size() < (list ? 5 : 3))
            lines.refuse("the property is incomplete", export_again);
        header.elements.back().properties.push_back({std::string(words[list ? 4 : 2]), type(words[list ? 3 : 1]),
                                                     list ? std::optional(type(words[2])) : std::nullopt});
    }
    lines.refuse("no end_header closes the header: the file is cut off, or is no PLY file", export_again);
}

// The numbers after the header, one by one.
class Values {
public:
    Values(Encoding encoding, Lines& lines, std::string_view bytes)
        : encoding_(encoding), lines_(lines), bytes_(bytes) {}

    double next(std::size_t type) { return encoding_ == Encoding::text ? next_word() : next_binary(type); }
    Origin origin() const { return encoding_ == Encoding::text ? lines_.origin() : Origin{lines_.origin().source}; }

private:
    [[noreturn]] void cut_off() const {
        throw BadInput(origin(), "the file is cut off: it holds less than its header promises", export_again);
    }

    double next_word() {
        for (; word_ == words_.size(); word_ = 0) {
            if (!lines_.next()) cut_off();
            split_words(lines_.text(), words_);
        }
        const std::string_view word = words_[word_++];
        // Normals and colours may be NaN.
        const std::optional<double> value = parse_number(word);
        return value ? *value : coordinate_in(word, lines_);
    }

    double next_binary(std::size_t type) {
        const std::size_t size = type_bytes.at(type);
        if (bytes_.size() < size) cut_off();
        std::uint64_t bits = 0;
        for (std::size_t k = 0; k < size; ++k)
            bits =
                bits << 8U | static_cast<unsigned char>(bytes_[encoding_ == Encoding::big_endian ? k : size - 1 - k]);
        bytes_.remove_prefix(size);
        if (type == float_type) return std::bit_cast<float>(static_cast<std::uint32_t>(bits));
        if (type > float_type) return std::bit_cast<double>(bits);
        const double range = std::exp2(8.0 * static_cast<double>(size));
        const auto value = static_cast<double>(bits);
        return type % 2 == 0 && value >= range / 2 ? value - range : value;
    }

    Encoding encoding_;
    Lines& lines_;
    std::string_view bytes_;
    std::vector<std::string_view> words_;
    std::size_t word_ = 0;
};

// Every other triangle of a strip is listed the other way round. Strips are joined by triangles that repeat a vertex.
void add_strip(ListedMesh& mesh, const std::vector<std::uint32_t>& strip, const Origin& origin) {
    for (std::size_t k = 2; k < strip.size(); ++k) {
        const std::vector corners{strip[k - 2 + k % 2], strip[k - 1 - k % 2], strip[k]};
        if (corners[0] != corners[1] && corners[1] != corners[2] && corners[2] != corners[0])
            add_face(mesh, corners, origin);
    }
}

void read_list(const Element& element, const Property& property, std::int64_t row, Values& values, ListedMesh& mesh) {
    const bool is_face = element.name == "face" && property.name.starts_with("vertex_ind");
    const bool is_strip = element.name == "tristrips" && property.name.starts_with("vertex_ind");
    const double count = values.next(property.count_type.value_or(0));
    if (!(count >= 0 && count <= 1e9))
        throw BadInput(values.origin(), fmt::format("a list has {} entries", count), export_again);
    std::vector<std::uint32_t> corners;
    for (auto left = static_cast<std::size_t>(count); left > 0; --left) {
        const double vertex = values.next(property.type);
        if (is_strip && vertex == -1) {
            add_strip(mesh, std::exchange(corners, {}), values.origin());
            continue;
        }
        if (!is_face && !is_strip) continue;
        if (!(vertex >= 0 && vertex < static_cast<double>(mesh.vertices.size())) || vertex != std::floor(vertex)) {
            throw BadInput(
                values.origin(),
                fmt::format("face {} names the vertex {}, and there are {}", row + 1, vertex, mesh.vertices.size()),
                export_again);
        }
        corners.push_back(static_cast<std::uint32_t>(vertex));
    }
    if (is_face) add_face(mesh, corners, values.origin());
    if (is_strip) add_strip(mesh, corners, values.origin());
}

void read_element(const Element& element, Values& values, ListedMesh& mesh) {
    for (std::int64_t row = 0; row < element.count && !element.properties.empty(); ++row) {
        Vec3 point{NAN, NAN, NAN};
        for (const Property& property : element.properties) {
            if (property.count_type) {
                read_list(element, property, row, values, mesh);
                continue;
            }
            const double value = values.next(property.type);
            for (std::size_t axis = 0; axis < 3; ++axis)
                point[axis] = property.name == axis_names[axis] ? value : point[axis];
        }
        if (element.name != "vertex") continue;
        if (!(length(point) <= 1e15))
            throw BadInput(values.origin(), fmt::format("vertex {} has no finite x, y and z", row + 1), export_again);
        mesh.vertices.push_back(point);
    }
}

}  // namespace

ListedMesh parse_ply(std::string_view contents, const std::filesystem::path& path) {
    // Binary data starts after the line ending of the header's last line.
    const std::size_t last_line = lower_case(contents.substr(0, Lines::longest)).find("\nend_header");
    const std::size_t data = last_line == std::string::npos ? 0 : contents.find('\n', last_line + 1) + 1;
    Lines header_lines(data == 0 ? contents : contents.substr(0, data), path);
    const PlyHeader header = read_header(header_lines);
    Lines lines(header.encoding == Encoding::text ? contents : "", path);
    if (header.encoding == Encoding::text) read_header(lines);
    Values values(header.encoding, lines, contents.substr(data));
    ListedMesh mesh;
    for (const Element& element : header.elements) {
        if (element.name == "face") check_triangle_count(static_cast<double>(element.count), {path.string()});
    }
    for (const Element& element : header.elements) read_element(element, values, mesh);
    return mesh;
}

}  // namespace talus
