// Medit's .mesh as text: the vertices and the tetrahedra.
#include "sim/core/limits.hpp"
#include "sim/core/words.hpp"
#include "sim/io/mesh_formats.hpp"
#include "sim/io/tetrahedra_formats.hpp"

namespace talus {

Tetrahedra read_medit(const std::filesystem::path& path) {
    Lines lines(path);
    NumberedTetrahedra mesh([&] { return lines.origin(); });
    std::vector<std::string_view> words;
    const auto next = [&] {
        words.clear();
        while (words.empty() && lines.next()) split_words(lines.text(), words);
        return !words.empty();
    };
    const auto next_record = [&](std::size_t values) {
        if (!next()) mesh.refuse("the file ends too soon");
        if (words.size() < values) mesh.refuse("the line has too few values");
    };
    const auto whole = [&](std::size_t place) {
        return static_cast<std::size_t>(lines.integer_in(words[place], "a value"));
    };
    while (next()) {
        const std::string keyword = lower_case(words[0]);
        const bool vertices = keyword == "vertices";
        const bool others =
            keyword.starts_with("hexahedra") || keyword.starts_with("prisms") || keyword.starts_with("pyramids");
        constexpr std::array<std::string_view, 4> orders{"tetrahedra", "tetrahedrap2", "tetrahedrap3", "tetrahedrap4"};
        if (!vertices && !others && !find_word(keyword, orders)) continue;
        if (words.size() == 1) next_record(1);
        const std::size_t count = mesh.check_count(whole(words.size() - 1), most_triangles, "records");
        if (others && count > 0) mesh.refuse("there are " + keyword, "mesh the volume with tetrahedra alone");
        for (std::size_t k = 1; k <= count; ++k) {
            next_record(vertices ? 3 : 4);
            if (vertices) {
                mesh.add_vertex(k, {coordinate_in(words[0], lines), coordinate_in(words[1], lines),
                                    coordinate_in(words[2], lines)});
            } else {
                mesh.add_tetrahedron({whole(0), whole(1), whole(2), whole(3)});
            }
        }
    }
    return mesh.take();
}

}  // namespace talus
