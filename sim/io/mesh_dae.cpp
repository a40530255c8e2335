// COLLADA: the polygons of its scene, placed by its nodes and scaled by its unit. As in ROS, up_axis turns nothing.
#include <fmt/core.h>

#include <unordered_map>

#include "sim/core/limits.hpp"
#include "sim/core/pose.hpp"
#include "sim/core/words.hpp"
#include "sim/io/mesh_formats.hpp"
#include "sim/io/xml_file.hpp"

namespace talus {
namespace {

// The images of the three axes, and of the origin.
struct Affine {
    std::array<Vec3, 4> columns{{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}, {}}};

    Vec3 turned(const Vec3& v) const { return columns[0] * v[0] + columns[1] * v[1] + columns[2] * v[2]; }
    Vec3 operator()(const Vec3& point) const { return turned(point) + columns[3]; }
    Affine after(const Affine& inner) const {
        return {
            {turned(inner.columns[0]), turned(inner.columns[1]), turned(inner.columns[2]), (*this)(inner.columns[3])}};
    }
};

class Collada {
public:
    Collada(std::string_view contents, const std::filesystem::path& path)
        : file_(contents, path, "COLLADA", "a COLLADA file") {
        for (const pugi::xpath_node& named : file_.root().select_nodes("//*[@id]"))
            by_id_.emplace(std::string("#") + named.node().attribute("id").value(), named.node());
        const double metres = file_.root().child("asset").child("unit").attribute("meter").as_double(1);
        const Affine whole{{{{metres, 0, 0}, {0, metres, 0}, {0, 0, metres}, {}}}};
        if (const pugi::xml_node scene = file_.root().child("scene").child("instance_visual_scene")) {
            add_node(target_of(scene, "url"), whole, 0);
        } else {
            for (const pugi::xml_node geometry : file_.root().child("library_geometries"))
                add_geometry(geometry, whole);
        }
    }

    ListedMesh mesh;

private:
    [[noreturn]] void damaged(pugi::xml_node node, const std::string& cause) const {
        file_.refuse(node, cause, "export the mesh again");
    }

    pugi::xml_node target_of(pugi::xml_node node, const char* attribute) const {
        const auto found = by_id_.find(node.attribute(attribute).value());
        if (found == by_id_.end())
            damaged(node, fmt::format("<{}> names {}, which is not in the file", node.name(),
                                      in_quotes(node.attribute(attribute).value())));
        return found->second;
    }

    std::vector<double> numbers_in(pugi::xml_node node, std::size_t least = 0) const {
        std::string text = node.child_value();
        std::ranges::replace_if(
            text, [](char letter) { return letter == '\n' || letter == '\r'; }, ' ');
        std::ranges::replace(text, ',', '.');
        std::vector<std::string_view> words;
        split_words(text, words);
        std::vector<double> numbers;
        for (const std::string_view word : words) {
            numbers.push_back(parse_number(word).value_or(NAN));
            if (!(std::abs(numbers.back()) <= 1e15)) damaged(node, in_quotes(word) + " is not a finite number");
        }
        if (numbers.size() < least) damaged(node, fmt::format("<{}> has too few numbers", node.name()));
        return numbers;
    }

    Affine transform_in(pugi::xml_node node) const {
        const std::string_view name = node.name();
        Affine own;
        if (name != "matrix" && name != "translate" && name != "scale" && name != "rotate") return own;
        const std::vector<double> n = numbers_in(node, name == "matrix" ? 16 : name == "rotate" ? 4 : 3);
        const Vec3 way{n[0], n[1], n[2]};
        if (name == "translate") own.columns[3] = way;
        for (std::size_t k = 0; k < 4; ++k) {
            if (name == "matrix") own.columns[k] = {n[k], n[4 + k], n[8 + k]};
            if (name == "scale" && k < 3) own.columns[k][k] = n[k];
            if (name == "rotate" && length(way) > 0)
                own.columns[k] = Rotation::about(unit(way) * (n[3] * radians_in_degree))(own.columns[k]);
        }
        return own;
    }

    void add_node(pugi::xml_node node, Affine placing, int depth) {
        if (depth > 100 || ++nodes_ > most_table_rows) damaged(node, "its nodes hold themselves, or are too many");
        for (const pugi::xml_node child : node) placing = placing.after(transform_in(child));
        for (const pugi::xml_node child : node.children("instance_geometry"))
            add_geometry(target_of(child, "url"), placing);
        for (const pugi::xml_node child : node.children("instance_node"))
            add_node(target_of(child, "url"), placing, depth + 1);
        for (const pugi::xml_node child : node.children("node")) add_node(child, placing, depth + 1);
    }

    void add_geometry(pugi::xml_node geometry, const Affine& placing) {
        const pugi::xml_node shape = geometry.child("mesh");
        if (!shape) return;
        const pugi::xml_node positions =
            shape.child("vertices").find_child_by_attribute("input", "semantic", "POSITION");
        if (!positions) damaged(shape, "the mesh has no positions");
        const pugi::xml_node source = target_of(positions, "source");
        const std::vector<double> numbers = numbers_in(source.child("float_array"));
        const std::size_t stride =
            std::max(source.child("technique_common").child("accessor").attribute("stride").as_uint(3), 3U);
        const std::size_t first = mesh.vertices.size();
        for (std::size_t k = 0; k + 2 < numbers.size(); k += stride)
            mesh.vertices.push_back(placing({numbers[k], numbers[k + 1], numbers[k + 2]}));
        check_triangle_count(static_cast<double>(mesh.vertices.size()) / 3, file_.origin_of(shape));
        for (const pugi::xml_node faces : shape) {
            if (std::string_view(faces.name()).starts_with("lines")) continue;
            for (const pugi::xpath_node& list : faces.select_nodes("p | ph/p"))
                add_faces(faces, corners_in(faces, list.node(), first));
        }
    }

    std::vector<std::uint32_t> corners_in(pugi::xml_node faces, pugi::xml_node list, std::size_t first) const {
        std::size_t stride = 1;
        for (const pugi::xml_node input : faces.children("input"))
            stride = std::max(stride, input.attribute("offset").as_uint() + std::size_t{1});
        const std::vector<double> indices = numbers_in(list);
        std::vector<std::uint32_t> corners;
        for (std::size_t k = faces.find_child_by_attribute("input", "semantic", "VERTEX").attribute("offset").as_uint();
             k < indices.size(); k += stride) {
            if (indices[k] < 0 || indices[k] >= static_cast<double>(mesh.vertices.size() - first))
                damaged(list, fmt::format("a face names the vertex {}, and there are {}", indices[k],
                                          mesh.vertices.size() - first));
            corners.push_back(static_cast<std::uint32_t>(first + static_cast<std::size_t>(indices[k])));
        }
        return corners;
    }

    void add_faces(pugi::xml_node faces, const std::vector<std::uint32_t>& corners) {
        const std::string_view kind = faces.name();
        const Origin origin = file_.origin_of(faces);
        if (kind == "tristrips" || kind == "trifans") {
            for (std::size_t k = 2; k < corners.size(); ++k) {
                const std::size_t odd = kind == "tristrips" ? k % 2 : 0;
                add_face(mesh, {corners[kind == "trifans" ? 0 : k - 2 + odd], corners[k - 1 - odd], corners[k]},
                         origin);
            }
            return;
        }
        const std::vector<double> sizes = kind == "polylist"    ? numbers_in(faces.child("vcount"))
                                          : kind == "triangles" ? std::vector<double>((corners.size() + 2) / 3, 3)
                                                                : std::vector{static_cast<double>(corners.size())};
        auto next = corners.begin();
        for (const double size : sizes) {
            if (size < 0 || size > static_cast<double>(corners.end() - next))
                damaged(faces, "a list of faces is cut short");
            const auto from = std::exchange(next, next + static_cast<std::ptrdiff_t>(size));
            add_face(mesh, {from, next}, origin);
        }
    }

    XmlFile file_;
    std::unordered_map<std::string, pugi::xml_node> by_id_;
    std::size_t nodes_ = 0;
};

}  // namespace

ListedMesh parse_dae(std::string_view contents, const std::filesystem::path& path) {
    return Collada(contents, path).mesh;
}

}  // namespace talus
