// Watertight surfaces whose triangles do not meet edge to edge.
#include "sim/geometry/shape/mesh_seams.hpp"

#include <gmock/gmock.h>

#include "sim/core/pose.hpp"
#include "sim/geometry/shape/form.hpp"
#include "sim/geometry/shape/region.hpp"
#include "sim/io/mesh_file.hpp"
#include "tests/support/meshes.hpp"
#include "tests/support/scenes.hpp"

namespace talus {
namespace {

// A block whose faces are each cut in their own way, turned at random, with every corner of every triangle moved by up
// to `rounding`.
Mesh seamed_block(const Vec3& size, double rounding, std::mt19937& random) {
    Mesh faces;
    for (std::size_t face = 0; face < 6; ++face) {
        Vec3 corner{}, u{}, v{};
        corner[face % 3] = face < 3 ? 0 : size[face % 3];
        u[(face + 1) % 3] = size[(face + 1) % 3];
        v[(face + 2) % 3] = size[(face + 2) % 3];
        faces.append(sheet(corner, u, v, 1 + static_cast<std::uint32_t>(face + random() % 2)));
    }
    const auto any = [&](double most) {
        return Vec3{uniform(random, -most, most), uniform(random, -most, most), uniform(random, -most, most)};
    };
    const Rotation turn = Rotation::about(any(2));
    Mesh mesh;
    for (std::uint32_t k = 0; k < faces.triangles.size(); ++k) {
        for (const Vec3& corner : faces.corners(k)) mesh.vertices.push_back(turn(corner) + any(rounding));
        mesh.triangles.push_back({3 * k, 3 * k + 1, 3 * k + 2});
    }
    mesh.merge_vertices();
    return mesh;
}

TEST(MeshSeams, JunctionsAndRoundingEncloseASolidAndAHoleDoesNot) {
    std::mt19937 random(1);
    for (int trial = 0; trial < 40; ++trial) {
        Mesh mesh = seamed_block({2, 1, 0.5}, std::array{0.0, 1e-12, 1e-7, 2e-5}.at(trial % 4), random);
        const Enclosure enclosure = enclosure_of(mesh);
        ASSERT_TRUE(enclosure.closed()) << trial;
        EXPECT_NEAR(enclosure.volume, 1, 1e-4);
        mesh.triangles.erase(mesh.triangles.begin() + static_cast<std::ptrdiff_t>(random() % mesh.triangles.size()));
        EXPECT_FALSE(enclosure_of(mesh).closed()) << trial;
    }
    EXPECT_FALSE(enclosure_of(seamed_block({2, 1, 0.5}, 2e-3, random)).closed());
}

TEST(MeshSeams, ATinyHoleAndANarrowStripStayOpen) {
    Mesh tip = cuboid({{0, 0, 0}, {1, 1, 1}});
    tip.append({{{2, 0, 0}, {2 + 1e-6, 0, 0}, {2, 1e-6, 0}, {2, 0, 1}}, {{0, 1, 3}, {1, 2, 3}, {2, 0, 3}}});
    EXPECT_EQ(enclosure_of(tip).open_edges, 3);
    EXPECT_FALSE(enclosure_of(sheet({}, {1, 0, 0}, {0, 1e-6, 0}, 1)).closed());
    EXPECT_FALSE(sewn(cuboid({{0, 0, 0}, {1, 1, 1}})));
}

TEST(MeshSeams, ABodyAndARegionHaveTheVolumeOfTheirSolid) {
    const Folder folder;
    std::mt19937 random(2);
    // Two blocks apart, so that the body is concave.
    Mesh mesh = seamed_block({0.2, 0.1, 0.05}, 1e-7, random);
    for (Vec3& vertex : mesh.vertices) vertex[0] += 0.5;
    mesh.append(seamed_block({0.1, 0.1, 0.1}, 0, random));
    write_mesh(folder.path() / "blocks.obj", mesh);
    const Scene scene = scene_from(
        fmt::format("format = 1\nworld = {{ min = [-2, -2, -2], max = [2, 2, 2] }}\nmaterials.oak = {{ density = 700, "
                    "young = 1e6 }}\n"
                    "bodies = [{{ material = 'oak', mesh = '{0}', resolution = 16 }}]\n"
                    "particles = [{{ material = 'oak', fill = {{ mesh = '{0}' }}, radius = 0.01, count = 1 }}]",
                    (folder.path() / "blocks.obj").string()));
    EXPECT_NEAR(scene.bodies[0].form->mass.volume, 0.002, 2e-8);
    EXPECT_NEAR(volume_of(std::get<FilledSpheres>(scene.particles[0].source).region, scene.world), 0.002, 2e-8);
}

}  // namespace
}  // namespace talus
