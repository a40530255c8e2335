// Meshes as exporters write them, and broken ones.
#include "sim/io/mesh_file.hpp"

#include <gmock/gmock.h>

#include <bit>

#include "tests/support/scenes.hpp"

namespace talus {
namespace {

using testing::HasSubstr;

const std::array<Vec3, 4> points{{{0, 0, 0}, {2, 0, 0}, {0, 1.5, 0}, {0, 0, 1}}};
constexpr std::array<std::array<std::uint32_t, 3>, 4> faces{{{0, 2, 1}, {0, 1, 3}, {1, 2, 3}, {2, 0, 3}}};

template <class T>
std::string bytes_of(T value, bool big_endian = false) {
    const auto bytes = std::bit_cast<std::array<char, sizeof(T)>>(value);
    return big_endian ? std::string(bytes.rbegin(), bytes.rend()) : std::string(bytes.begin(), bytes.end());
}

std::string text_stl() {
    std::string text = "solid a vertex part\n";
    for (const auto& face : faces) {
        text += &face == &faces[2] ? "endsolid\nsolid b\n facet normal nan 0 0\n  outer loop\n"
                                   : " facet normal 0 0 1\n  outer loop\n";
        for (const std::uint32_t k : face)
            text += fmt::format("   vertex {} {} {}\n", points.at(k)[0], points.at(k)[1], points.at(k)[2]);
        text += "  endloop\n endfacet\n";
    }
    return text + "endsolid b\n";
}

std::string binary_stl() {
    std::string bytes = fmt::format("{:80}", "solid that is binary") + bytes_of(4U);
    for (const auto& face : faces) {
        bytes.append(12, '\0');
        for (std::size_t k = 0; k < 9; ++k) bytes += bytes_of(static_cast<float>(points.at(face.at(k / 3))[k % 3]));
        bytes.append(2, '\x7f');
    }
    return bytes;
}

std::string ply(const std::string& format) {
    const bool text = format == "ascii";
    const auto value = [&](auto number) {
        return text ? fmt::format("{} ", +number) : bytes_of(number, format == "binary_big_endian");
    };
    std::string bytes = fmt::format(
        "ply\nformat {} 1.0\ncomment of an element\nelement vertex 4\nproperty uchar red\nproperty double x\nproperty "
        "float32 y\n"
        "property float z\nelement face 4\nproperty list uchar int vertex_indices\nproperty short flags\nend_header\n",
        format);
    for (const Vec3& point : points)
        bytes += value(std::uint8_t{10}) + value(point[0]) + value(static_cast<float>(point[1])) +
                 value(static_cast<float>(point[2])) + (text ? "\n" : "");
    for (const auto& face : faces)
        bytes += value(std::uint8_t{3}) + value(face[0]) + value(face[1]) + value(face[2]) + value(std::int16_t{-1}) +
                 (text ? "\n" : "");
    return bytes;
}

const std::string obj =
    "mtllib gone.mtl\nv 0 0 0 1 0 0\nv 2 0 0\nv 0 1.5 0\nv 0 0 1 # apex\nvn 0 0 1\nf 1/1/1 3//1 2/2\nf 1 2 \\\n 4\nf "
    "-3 -2 -1\nf 3 1 4\n";

TEST(MeshFile, EveryFormGivesTheSameSolid) {
    std::string shouted = text_stl();
    std::ranges::transform(shouted, shouted.begin(), [](unsigned char letter) { return std::toupper(letter); });
    const std::vector<std::pair<const char*, std::string>> files{
        {"a.stl", text_stl()},
        {"a.STL",
         "\xef\xbb\xbf"
         "A title\r\n\r\n" +
             replaced(shouted, "\n", "\r\n")},
        {"a.stl", replaced(text_stl(), ".", ",")},
        {"a.stl", replaced(text_stl(), "end", "end ")},
        {"a.stl", replaced(text_stl(), "endsolid b\n", "")},
        {"a.stl", replaced(text_stl(), "solid b\n", "solid b\n color 0.5 0 1\n")},
        {"a.stl", replaced(text_stl(), "\n", " ")},
        {"a.stl", replaced(text_stl(), "part", std::string(9, '\0')) + std::string(9, '\0')},
        {"a.stl", binary_stl()},
        {"a.stl", binary_stl() + std::string(228, '\0')},
        {"a.stl", binary_stl() + fmt::format("{:80}\r\n", "endsolid")},
        {"a.stl", replaced(binary_stl(), bytes_of(4U), bytes_of(0U))},
        {"strips.ply",
         "ply\nformat ascii 1.0\nelement vertex 4\nproperty float x\nproperty float y\nproperty float z\n"
         "element tristrips 1\nproperty list int int vertex_indices\nend_header\n0 0 0\n2 0 0\n0 1.5 0\n0 0 1\n9 0 2 1 "
         "3 0 -1 2 0 3\n"},
        {"a.obj", obj},
        {"flipped.obj", replaced(obj, "f 3 1 4", "f 1 3 4")},
        {"a.ply", ply("ascii")},
        {"a.ply", replaced(ply("ascii"), "\n", "\r\n")},
        {"a.ply", ply("binary_little_endian")},
        {"a.ply", ply("binary_big_endian")}};
    for (const auto& [name, contents] : files) {
        const Mesh mesh = parse_mesh(contents, name);
        EXPECT_EQ(mesh.triangles.size(), 4) << contents;
        EXPECT_EQ(mesh.vertices.size(), 4) << contents;
        EXPECT_NEAR(enclosure_of(mesh).volume, 0.5, 1e-12) << contents;
    }
    EXPECT_EQ(enclosure_of(parse_mesh(replaced(obj, "f 3 1 4", ""), "open.obj")).open_edges, 3);
}

TEST(MeshFile, AConcavePolygonKeepsItsShapeFromAnyCorner) {
    for (int first = 0; first < 6; ++first) {
        std::string text = "v 0 0 0\nv 2 0 0\nv 2 1 0\nv 1 1 0\nv 1 2 0\nv 0 2 0\nf";
        for (int k = 0; k < 6; ++k) text += fmt::format(" {}", (first + k) % 6 + 1);
        EXPECT_DOUBLE_EQ(parse_mesh(text, "l.obj").area(), 3);
    }
}

TEST(MeshFile, OneThatIsCutOffIsRefused) {
    for (const auto& [name, whole] : {std::pair("a.stl", binary_stl()), {"a.ply", ply("binary_little_endian")}}) {
        for (std::size_t size = 0; size < whole.size(); ++size) {
            const std::string part = whole.substr(0, size);
            const std::filesystem::path path = name;
            EXPECT_THAT(refusal_of([&] { parse_mesh(part, path); }), testing::StartsWith(name)) << size;
        }
    }
}

TEST(MeshFile, AFaultIsNamedWithItsPlace) {
    const std::vector<std::array<std::string, 3>> cases{
        {"a.stl", text_stl().substr(0, text_stl().rfind(" facet")), "a.stl:24: the file is cut off"},
        {"a.stl", text_stl().substr(0, text_stl().rfind(" endfacet")), "a.stl:30: the file is cut off"},
        {"a.stl", replaced(binary_stl(), bytes_of(4U), bytes_of(3U)), "promises 3 triangles, and the file holds 4"},
        {"a.obj", obj + "surf 0 1 0 1 1 2 3 4\n", "a.obj:12: the file has a free-form surface"},
        {"a.stl", replaced(text_stl(), "1.5", "nan"), "a.stl:5: a coordinate is 'nan'"},
        {"a.stl", replaced(text_stl(), "   vertex 0 1.5 0\n", ""), "a.stl:6: a face has 2 corners"},
        {"a.stl", replaced(binary_stl(), bytes_of(1.5F), bytes_of(NAN)), "a.stl: triangle 1 has a coordinate"},
        {"a.stl", replaced(binary_stl(), bytes_of(4U), bytes_of(0xffffffU)),
         "promises 16777215 triangles, and the file holds 4"},
        {"a.obj", replaced(obj, "f 3 1 4", "f 3 1 5"), "a.obj:11: a face names the vertex '5', and there are 4"},
        {"a.obj", "v 0 0\n", "a.obj:1: a vertex has under three"},
        {"a.obj", "nothing\n", "a.obj: the file holds no triangles"},
        {"a.ply", replaced(ply("ascii"), "3 2 0 3", "3 2 0 4"), "a.ply:20: face 4 names the vertex 4"},
        {"a.ply", replaced(ply("ascii"), "face 4", "face 4000000000"), "which is the limit"},
        {"a.step", obj, "no mesh that talus reads"}};
    for (const auto& each : cases) EXPECT_THAT(refusal_of([&] { parse_mesh(each[1], each[0]); }), HasSubstr(each[2]));
}

}  // namespace
}  // namespace talus
