// Meshes as files for other programs, with a normal at each vertex.
#include <fmt/format.h>

#include "sim/io/files.hpp"
#include "sim/io/mesh_file.hpp"

namespace talus {
namespace {

template <class T>
void put(std::ostream& out, const T& value) {
    out.write(reinterpret_cast<const char*>(&value), sizeof value);
}

void write_ply(std::ostream& out, const Mesh& mesh, std::span<const Vec3> normals) {
    out << "ply\nformat binary_little_endian 1.0\nelement vertex " << mesh.vertices.size() << '\n';
    for (const char* property : {"double x", "double y", "double z", "float nx", "float ny", "float nz"})
        out << "property " << property << '\n';
    out << "element face " << mesh.triangles.size() << "\nproperty list uchar uint vertex_indices\nend_header\n";
    for (std::size_t k = 0; k < normals.size(); ++k) {
        put(out, mesh.vertices[k]);
        for (const double part : normals[k]) put(out, static_cast<float>(part));
    }
    for (const auto& triangle : mesh.triangles) {
        put(out, std::uint8_t{3});
        put(out, triangle);
    }
}

void write_obj(std::ostream& out, const Mesh& mesh, std::span<const Vec3> normals) {
    for (const Vec3& vertex : mesh.vertices) out << fmt::format("v {:.10g}\n", fmt::join(vertex, " "));
    for (const Vec3& normal : normals) out << fmt::format("vn {:.4f}\n", fmt::join(normal, " "));
    for (const auto& [a, b, c] : mesh.triangles)
        out << fmt::format("f {0}//{0} {1}//{1} {2}//{2}\n", a + 1, b + 1, c + 1);
}

}  // namespace

void write_mesh(const std::filesystem::path& path, const Mesh& mesh) {
    AtomicFile file(path);
    (path.extension() == ".obj" ? write_obj : write_ply)(file.stream(), mesh, mesh.vertex_normals());
    file.commit();
}

}  // namespace talus
