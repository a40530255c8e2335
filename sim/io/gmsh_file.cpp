// Gmsh's .msh in versions 2 and 4, as text or binary: the nodes and the tetrahedra.
#include <fmt/core.h>

#include <cstring>

#include "sim/core/limits.hpp"
#include "sim/core/words.hpp"
#include "sim/io/files.hpp"
#include "sim/io/tetrahedra_formats.hpp"

namespace talus {
namespace {

struct GmshElement {
    enum Shape { flat, tetrahedron, other_volume };

    std::size_t type;
    Shape shape;
    std::size_t nodes;
};

// Points, lines, triangles, quadrangles and tetrahedra up to the fifth order, and the other volumes up to the third.
std::optional<GmshElement> gmsh_element(std::size_t type) {
    constexpr auto flat = GmshElement::flat;
    constexpr auto tet = GmshElement::tetrahedron;
    constexpr auto other = GmshElement::other_volume;
    constexpr auto elements = std::to_array<GmshElement>({
        {15, flat, 1},    {1, flat, 2},    {8, flat, 3},    {26, flat, 4},   {27, flat, 5},   {28, flat, 6},
        {2, flat, 3},     {9, flat, 6},    {20, flat, 9},   {21, flat, 10},  {22, flat, 12},  {23, flat, 15},
        {24, flat, 15},   {25, flat, 21},  {3, flat, 4},    {10, flat, 9},   {16, flat, 8},   {36, flat, 16},
        {37, flat, 25},   {38, flat, 36},  {39, flat, 12},  {40, flat, 16},  {41, flat, 20},  {4, tet, 4},
        {11, tet, 10},    {29, tet, 20},   {30, tet, 35},   {31, tet, 56},   {137, tet, 16},  {32, tet, 22},
        {33, tet, 28},    {5, other, 8},   {6, other, 6},   {7, other, 5},   {12, other, 27}, {13, other, 18},
        {14, other, 14},  {17, other, 20}, {18, other, 15}, {19, other, 13}, {92, other, 64}, {90, other, 40},
        {118, other, 30},
    });
    const auto* const found = std::ranges::find(elements, type, &GmshElement::type);
    return found == elements.end() ? std::nullopt : std::optional(*found);
}

class GmshReader {
public:
    explicit GmshReader(const std::filesystem::path& path)
        : contents_(read_file(path, largest_mesh_file)),
          rest_(contents_),
          mesh_([this] { return origin(); }),
          path_(path) {
        if (rest_.starts_with("\xff\xfe") || rest_.starts_with("\xfe\xff")) check_is_text(rest_, path);
        if (rest_.starts_with("\xef\xbb\xbf")) rest_.remove_prefix(3);
    }

    Tetrahedra read() {
        for (std::string_view word = next_word(); !word.empty(); word = next_word()) {
            const std::string section = lower_case(word);
            end_line();
            if (section == "$meshformat") {
                read_format();
            } else if (section == "$nodes" || section == "$parametricnodes") {
                major_ == 4 ? read_node_blocks() : read_node_list(section != "$nodes");
                end_section();
            } else if (section == "$elements") {
                major_ == 4 ? read_element_blocks() : read_element_list();
                end_section();
            } else if (section == "$nod") {
                mesh_.refuse("version 1 of Gmsh's format is not read", "export it as version 2 or 4");
            } else if (section.starts_with('$') && !section.starts_with("$end")) {
                skip_section(word);
            }
        }
        return mesh_.take();
    }

private:
    Origin origin() const {
        const std::string_view past = std::string_view(contents_).substr(0, contents_.size() - rest_.size());
        const auto lines = std::max(std::ranges::count(past, '\n'), std::ranges::count(past, '\r'));
        return {path_.string(), binary_ ? 0 : static_cast<std::size_t>(lines) + 1};
    }

    [[noreturn]] void cut_off() const { mesh_.refuse("the file ends too soon"); }

    void skip(std::string_view letters) {
        rest_.remove_prefix(std::min(rest_.find_first_not_of(letters), rest_.size()));
    }

    // Empty at the end of the file.
    std::string_view next_word(std::string_view gaps = " \t\r\n") {
        skip(gaps);
        const std::string_view word = rest_.substr(0, rest_.find_first_of(" \t\r\n"));
        rest_.remove_prefix(word.size());
        return word;
    }

    void end_line() {
        rest_.remove_prefix(std::min(rest_.find_first_of("\r\n"), rest_.size()));
        rest_.remove_prefix(rest_.starts_with("\r\n") ? 2 : std::min<std::size_t>(rest_.size(), 1));
        in_line_ = false;
    }

    // As text, each record is a line.
    void end_record() {
        if (!binary_) end_line();
    }

    void end_section() {
        const std::string word = lower_case(next_word());
        if (word.empty()) cut_off();
        if (!word.starts_with("$end")) mesh_.refuse("the section holds more than it declares");
    }

    void skip_section(std::string_view name) {
        const std::size_t end = rest_.find("$End" + std::string(name.substr(1)));
        if (end != std::string_view::npos) rest_.remove_prefix(end);
    }

    double text_number() {
        std::string word(std::exchange(in_line_, true) ? next_word(" \t") : next_word());
        while (word.starts_with('#')) {
            end_line();
            word = next_word();
            in_line_ = true;
        }
        if (word.empty() && rest_.empty()) cut_off();
        if (word.empty()) mesh_.refuse("the line has too few values");
        std::ranges::replace(word, ',', '.');
        const std::optional<double> value = parse_number(word);
        if (!value) mesh_.refuse(fmt::format("a value is {}", in_quotes(word)));
        return *value;
    }

    template <class Stored>
    double number() {
        if (!binary_) return text_number();
        Stored value{};
        if (rest_.size() < sizeof value) cut_off();
        std::memcpy(&value, rest_.data(), sizeof value);
        rest_.remove_prefix(sizeof value);
        return static_cast<double>(value);
    }

    std::size_t whole(double value) const {
        if (!(value >= 0 && value <= 9e15) || value != std::floor(value))
            mesh_.refuse(fmt::format("a count or a number of a node is {}", value));
        return static_cast<std::size_t>(value);
    }

    std::size_t integer() { return whole(number<std::int32_t>()); }
    std::size_t size() { return major_ == 4 && size_bytes_ == 8 ? whole(number<std::uint64_t>()) : integer(); }
    Vec3 point() { return {number<double>(), number<double>(), number<double>()}; }

    template <class Stored>
    void skip_binary(std::size_t count) {
        for (; binary_ && count > 0; --count) number<Stored>();
    }

    void read_format() {
        const double version = text_number();
        const bool binary = text_number() != 0;
        size_bytes_ = whole(text_number());
        major_ = version >= 2 && version < 5 ? static_cast<int>(version) : 0;
        tags_first_ = version > 4;
        if ((major_ != 2 && major_ != 4) || (binary && version == 4))
            mesh_.refuse(fmt::format("version {} of Gmsh's format is not read", version), "export it as 2.2 or 4.1");
        end_line();
        binary_ = binary;
        if (binary_ && number<std::int32_t>() != 1)
            mesh_.refuse("the file has another byte order", "export it as ASCII");
    }

    // In version 2 it is text in any file.
    std::size_t list_length() {
        const std::size_t count = mesh_.check_count(whole(text_number()), most_triangles, "records");
        end_line();
        return count;
    }

    void read_node_list(bool parametric) {
        for (std::size_t left = list_length(); left > 0; --left) {
            const std::size_t tag = integer();
            mesh_.add_vertex(tag, point());
            if (parametric && binary_) {
                const std::size_t dimension = integer();
                skip_binary<std::int32_t>(1);
                skip_binary<double>(dimension < 3 ? dimension : 0);
            }
            end_record();
        }
    }

    void read_element(std::size_t type) {
        const std::optional<GmshElement> element = gmsh_element(type);
        if (!element || element->shape == GmshElement::other_volume) {
            mesh_.refuse(fmt::format("there are elements of type {}, {}", type,
                                     element ? "which are no tetrahedra" : "which talus does not know"),
                         "mesh the volume with tetrahedra alone, of the fifth order at most");
        }
        const bool wanted = element->shape == GmshElement::tetrahedron;
        if (wanted) mesh_.add_tetrahedron({size(), size(), size(), size()});
        for (std::size_t node = wanted ? 4 : 0; binary_ && node < element->nodes; ++node) size();
        end_record();
    }

    // A binary file has runs of elements of one type.
    void read_element_list() {
        for (std::size_t left = list_length(); left > 0;) {
            if (!binary_) integer();
            const std::size_t type = integer();
            const std::size_t run = binary_ ? integer() : 1;
            const std::size_t tags = integer();
            if (run == 0 || run > left) mesh_.refuse("there are more elements than the file declares");
            for (std::size_t k = 0; k < run; ++k) {
                for (std::size_t tag = 0; tag < tags + (binary_ ? 1 : 0); ++tag) number<std::int32_t>();
                read_element(type);
            }
            left -= run;
        }
    }

    struct Block {
        std::size_t dimension;
        std::size_t kind;  // the type of its elements, or whether its nodes are parametric
        std::size_t count;
    };

    // Version 4 has a block for each entity.
    void for_each_block(const std::function<void(const Block&)>& read_block) {
        const std::size_t blocks = mesh_.check_count(size(), most_triangles, "records");
        size_bytes_ == 8 ? skip_binary<std::uint64_t>(3) : skip_binary<std::int32_t>(3);
        end_record();
        for (std::size_t block = 0; block < blocks; ++block) {
            const std::size_t dimension = whole(std::abs(number<std::int32_t>()));
            number<std::int32_t>();
            const Block header{dimension, integer(), mesh_.check_count(size(), most_triangles, "records")};
            end_record();
            read_block(header);
        }
    }

    void read_node_blocks() {
        for_each_block([&](const Block& block) {
            std::vector<std::size_t> tags;
            for (std::size_t k = 0; tags_first_ && k < block.count; ++k) {
                tags.push_back(size());
                end_record();
            }
            for (std::size_t k = 0; k < block.count; ++k) {
                const std::size_t tag = tags_first_ ? tags[k] : size();
                mesh_.add_vertex(tag, point());
                skip_binary<double>(block.kind != 0 ? block.dimension : 0);
                end_record();
            }
        });
    }

    void read_element_blocks() {
        for_each_block([&](const Block& block) {
            for (std::size_t k = 0; k < block.count; ++k) {
                size();
                read_element(block.kind);
            }
        });
    }

    std::string contents_;
    std::string_view rest_;
    NumberedTetrahedra mesh_;
    std::filesystem::path path_;
    int major_ = 2;
    bool tags_first_ = false;  // from 4.1 on a block has all its nodes' numbers ahead of their coordinates
    bool binary_ = false;
    std::size_t size_bytes_ = 8;
    bool in_line_ = false;
};

}  // namespace

Tetrahedra read_gmsh(const std::filesystem::path& path) { return GmshReader(path).read(); }

}  // namespace talus
