// Two tetrahedra in each form that Gmsh saves.
#include <gmock/gmock.h>

#include <bit>

#include "sim/io/tetrahedra_file.hpp"
#include "tests/support/scenes.hpp"

namespace talus {
namespace {

struct GmshForm {
    const char* version;
    bool binary;
    bool parametric;
    bool quadratic;
};

constexpr std::array<Vec3, 5> gmsh_nodes{{{0, 0, 0}, {1, 0, 0}, {0, 1, 0}, {0, 0, 1}, {1, 1.5, 1}}};

// The nodes are numbered 10, 20 and so on, and lie on entities of the dimensions 0, 1, 2, 3 and 0.
std::string gmsh_text(const GmshForm& form) {
    const auto record = [&](auto... values) {
        std::string text;
        const auto add = [&](auto value) {
            const auto bytes = std::bit_cast<std::array<char, sizeof value>>(value);
            text += form.binary ? std::string(bytes.begin(), bytes.end()) : fmt::format("{} ", value);
        };
        (add(values), ...);
        return text;
    };
    const bool listed = form.version[0] == '2';
    const std::string end = form.binary ? "" : "\n";
    const auto tag = [&](int number) { return listed ? record(number) : record(static_cast<std::uint64_t>(number)); };
    const char* section = listed && form.parametric ? "ParametricNodes" : "Nodes";
    std::string text = fmt::format(
        "$MeshFormat\n{} {:d} 8\n{}$EndMeshFormat\n$PhysicalNames\n1\n3 1 \"part #1 $Nodes\"\n$EndPhysicalNames\n${}\n",
        form.version, form.binary, form.binary ? record(1) + "\n" : "", section);
    text += listed ? "5\n" : tag(5) + tag(5) + tag(10) + tag(50) + end;
    for (int k = 0; k < 5; ++k) {
        const auto [x, y, z] = gmsh_nodes.at(static_cast<std::size_t>(k));
        const int dimension = k % 4;
        if (!listed) text += record(dimension, 1, int{form.parametric}) + tag(1) + end;
        text += tag(10 * k + 10) + (form.version == std::string("4.1") ? end : "") + record(x, y, z);
        if (listed && form.parametric) text += record(dimension, 1);
        for (int u = 0; form.parametric && u < (listed ? dimension % 3 : dimension); ++u) text += record(0.25);
        text += end;
    }
    text += fmt::format("\n$End{}\n$Elements\n", section) + (listed ? "3\n" : tag(3) + tag(3) + tag(1) + tag(3) + end);
    for (int k = 0; k < 3; ++k) {
        const int type = k == 0 ? 2 : form.quadratic ? 11 : 4;
        text += !listed       ? record(3, 1, type) + tag(1) + end + tag(k + 1)
                : form.binary ? record(type, 1, 2, k + 1, 7, -1)
                              : record(k + 1, type, 2, 7, -1);
        for (int node = 0; node < (k == 0 ? 3 : form.quadratic ? 10 : 4); ++node)
            text += tag(10 * (k / 2 + node % 4 + 1));
        text += end;
    }
    return text + "\n$EndElements\n";
}

TEST(GmshFile, EveryFormGivesTheSameTetrahedraAndNoCutOneDoes) {
    const Folder folder;
    for (const auto& [version, binary] :
         {std::pair("2.2", false), {"2.2", true}, {"4", false}, {"4.1", false}, {"4.1", true}}) {
        for (const bool rich : {false, true}) {
            const std::string text = gmsh_text({version, binary, rich, rich});
            SCOPED_TRACE(fmt::format("{} {} {}", version, binary, rich));
            const Tetrahedra read = read_tetrahedra(folder.write("a.msh", text));
            EXPECT_THAT(read.vertices, testing::ElementsAreArray(gmsh_nodes));
            EXPECT_THAT(read.corners, testing::ElementsAre(std::array{0U, 1U, 2U, 3U}, std::array{1U, 2U, 3U, 4U}));
            for (std::size_t size = 0; size + 14 < text.size(); size += 7)
                EXPECT_THAT(refusal_of([&] { read_tetrahedra(folder.write("cut.msh", text.substr(0, size))); }),
                            testing::HasSubstr("cut.msh"))
                    << size;
        }
    }
}

TEST(GmshFile, OtherVolumesAndFaultsAreNamedWithTheirLine) {
    const Folder folder;
    const std::string text = gmsh_text({"2.2", false, false, false});
    for (const auto& each :
         std::vector<std::array<std::string, 3>>{{"3 4 2 7", "3 7 2 7", ":21: there are elements of type 7"},
                                                 {"40 50", "40 60", "names the vertex 60"},
                                                 {"1.5 1", "1.5", ":14: the line has too few"},
                                                 {"2.2", "3.0", "version 3"}})
        EXPECT_THAT(refusal_of([&] { read_tetrahedra(folder.write("a.msh", replaced(text, each[0], each[1]))); }),
                    testing::HasSubstr(each[2]));
}

}  // namespace
}  // namespace talus
