#include "app/cli/matter_mesh.hpp"

#include <fmt/core.h>

#include <map>
#include <numbers>

#include "app/cli/icosphere.hpp"
#include "scheduler/host_memory.hpp"
#include "sim/io/vtu.hpp"
#include "sim/solvers/sph/surface.hpp"
#include "sim/world/wall_frame.hpp"

namespace talus {
namespace {

// A sphere this many times the median radius is a boulder among grains.
constexpr float boulder_ratio = 2.5F;
constexpr int boulder_detail = 3;
// Of a poured bed of spheres.
constexpr double poured_solid_fraction = 0.6;

std::optional<Frame> frame_in(const Moment& moment, std::string_view kind) {
    const auto found = std::ranges::find(moment, kind, &RecordedFrame::kind);
    if (found == moment.end()) return std::nullopt;
    Frame frame = read_vtu(found->file);
    if (frame.ids.empty()) return std::nullopt;
    if (frame.corners == 1 && kind != "cloth" && frame.find(FieldId::radius) == nullptr)
        throw BadInput({found->file.string()}, "the frame has no radii", "use a recording that talus wrote");
    return frame;
}

void check_triangle_count(double triangles, const Frame& spheres) {
    // With its share of vertices and normals, and a copy for writing.
    constexpr double bytes_per_triangle = 100;
    constexpr double most_ever = 2e8;
    const double most = std::min(static_cast<double>(usable_host_memory()) / bytes_per_triangle, most_ever);
    if (triangles <= most) return;
    throw BadInput({"--detail"},
                   fmt::format("{} spheres would take {:.3g} triangles, and the limit here is {:.3g}",
                               spheres.ids.size(), triangles, most),
                   spheres.kind == "grain" ? "lower it, use --envelope, or export the grains as points"
                                           : "lower it, or export the spheres as points");
}

void add_grain_envelope(MatterMesh& matter, const Frame& grains, float most_radius, double cell) {
    const float* radii = grains.find(FieldId::radius);
    std::vector<Vec3> centres;
    double volume = 0;
    for (std::size_t row = 0; row < grains.ids.size(); ++row) {
        if (radii[row] > most_radius) continue;
        centres.push_back(grains.positions[row]);
        volume += 4 * std::numbers::pi / 3 * std::pow(radii[row], 3);
    }
    const double spacing = std::cbrt(volume / poured_solid_fraction / static_cast<double>(centres.size()));
    matter.add(surface_of(centres, spacing, cell * spacing), 0);
}

void add_sphere_meshes(MatterMesh& matter, const Frame& spheres, const MeshOptions& options) {
    const std::span radii(spheres.find(FieldId::radius), spheres.ids.size());
    std::vector<float> sorted(radii.begin(), radii.end());
    std::ranges::nth_element(sorted, sorted.begin() + std::ssize(sorted) / 2);
    const float most_of_grain = boulder_ratio * sorted[sorted.size() / 2];
    const bool has_envelope = options.envelope && spheres.kind == "grain";
    const auto usual = static_cast<int>(options.detail.value_or(radii.size() <= 300    ? 3
                                                                : radii.size() <= 2000 ? 2
                                                                                       : 1));
    const Mesh of_grain = has_envelope ? Mesh{} : icosphere(usual);
    const Mesh of_boulder = icosphere(options.detail ? usual : boulder_detail);
    const auto shape_of = [&](float radius) -> const Mesh& { return radius > most_of_grain ? of_boulder : of_grain; };
    double triangles = 0;
    for (const float radius : radii) triangles += static_cast<double>(shape_of(radius).triangles.size());
    check_triangle_count(triangles, spheres);

    if (has_envelope) add_grain_envelope(matter, spheres, most_of_grain, options.cell);
    Mesh placed;
    for (std::size_t row = 0; row < radii.size(); ++row) {
        placed = shape_of(radii[row]);
        for (Vec3& vertex : placed.vertices) vertex = spheres.positions[row] + vertex * radii[row];
        matter.add(placed, spheres.ids[row]);
    }
}

// All fluids have one spacing and share a surface. Each continuum has its own spacing, so those of one material and
// spacing get a surface of their own.
void add_particle_surfaces(MatterMesh& matter, const Frame& frame, double cell, std::optional<std::size_t> fluid) {
    const float* radii = frame.find(FieldId::radius);
    const float* materials = frame.find(FieldId::material);
    if (fluid && materials == nullptr)
        throw BadInput({"--fluid"}, "the frame does not say which fluid is which",
                       "record the field material, or leave --fluid out");
    std::map<std::pair<float, float>, std::vector<Vec3>> parts;
    for (std::size_t row = 0; row < frame.ids.size(); ++row) {
        if (fluid && materials[row] != static_cast<float>(*fluid)) continue;
        const float material = frame.kind == "continuum" && materials != nullptr ? materials[row] : 0;
        parts[{material, radii[row]}].push_back(frame.positions[row]);
    }
    for (std::uint32_t number = 0; const auto& [key, particles] : parts) {
        const double spacing = 2 * key.second;
        matter.add(surface_of(particles, spacing, cell * spacing), number++);
    }
}

void add_frame_triangles(MatterMesh& matter, const Frame& frame) {
    Mesh mesh{frame.positions, frame.triangles};
    for (std::size_t k = 0; k + 2 < frame.cells.size(); k += 3)
        mesh.triangles.push_back({frame.cells[k], frame.cells[k + 1], frame.cells[k + 2]});
    const std::size_t first = matter.owners.size();
    matter.add(mesh, 0);
    if (frame.corners != 3) return;
    matter.has_edges = true;
    const float* walls = frame.find(FieldId::wall);
    for (std::size_t k = 0; k < frame.ids.size(); ++k)
        matter.owners[first + k] = walls != nullptr ? static_cast<std::uint32_t>(walls[k]) : frame.ids[k];
}

void add_still_walls(MatterMesh& matter, const Scene& scene, double time) {
    const WallPoses poses = poses_at(scene, time);
    for (std::uint32_t k = 0; k < scene.walls.size(); ++k) {
        if (!is_in_frames(scene.walls[k]) && poses[k]) matter.add(surface_of(scene.walls[k], scene.world), k);
    }
    matter.has_edges = true;
}

}  // namespace

void MatterMesh::add(const Mesh& part, std::uint32_t owner) {
    mesh.append(part);
    owners.resize(mesh.triangles.size(), owner);
}

bool has_mesh_of(const Moment& moment, std::string_view kind, const Scene* scene) {
    return std::ranges::count(moment, kind, &RecordedFrame::kind) > 0 ||
           (kind == "wall" && scene != nullptr && !scene->walls.empty());
}

MatterMesh matter_mesh(const Moment& moment, std::string_view kind, const Scene* scene, const MeshOptions& options,
                       std::optional<std::size_t> fluid) {
    MatterMesh matter;
    const std::vector<std::string_view> parts =
        kind == "body" ? std::vector<std::string_view>{"surface", "member"} : std::vector{kind};
    for (const std::string_view part : parts) {
        const std::optional<Frame> frame = frame_in(moment, part);
        if (!frame) continue;
        if (part == "grain" || part == "member") {
            add_sphere_meshes(matter, *frame, options);
        } else if (part == "fluid" || part == "continuum") {
            add_particle_surfaces(matter, *frame, options.cell, part == "fluid" ? fluid : std::nullopt);
        } else {
            add_frame_triangles(matter, *frame);
        }
    }
    if (kind == "wall" && scene != nullptr) add_still_walls(matter, *scene, moment.front().time);
    return matter;
}

Frame triangle_frame(MatterMesh matter, double time) {
    Frame frame{"surface", 0, time, std::move(matter.owners), std::move(matter.mesh.vertices), {}, 3};
    frame.cells.reserve(3 * matter.mesh.triangles.size());
    for (const auto& triangle : matter.mesh.triangles)
        frame.cells.insert(frame.cells.end(), triangle.begin(), triangle.end());
    return frame;
}

}  // namespace talus
