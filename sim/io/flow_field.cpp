#include "sim/io/flow_field.hpp"

#include <fmt/format.h>

#include "sim/core/words.hpp"
#include "sim/io/vtk_xml.hpp"

namespace talus {
namespace {

constexpr double most_flow_cells = 5e7;
constexpr double flow_nodes_for_point = 64;
constexpr double most_flow_nodes = 4e6;

struct FlowMesh {
    std::vector<Vec3> points;
    std::vector<Vec3> velocities;  // of the points
    std::vector<std::size_t> corners;
    std::vector<std::size_t> starts{0};  // of each cell among those, and then their end

    std::size_t cells() const { return starts.size() - 1; }
    std::span<const std::size_t> corners_of(std::size_t cell) const {
        return std::span(corners).subspan(starts[cell], starts[cell + 1] - starts[cell]);
    }
};

std::vector<Vec3> vectors_in(const VtkXml& file, pugi::xml_node array, std::size_t count) {
    const std::vector<double> values = file.values(array, 3 * count);
    std::vector<Vec3> vectors(count);
    for (std::size_t k = 0; k < values.size(); ++k) vectors[k / 3][k % 3] = values[k];
    return vectors;
}

// Where points and cells both have it, that of the points.
pugi::xml_node velocity_array(pugi::xml_node piece, const std::string& name, const Origin& origin) {
    std::vector<std::string_view> names;
    pugi::xml_node first;
    for (const char* section : {"PointData", "CellData"}) {
        for (const pugi::xml_node array : piece.child(section).children("DataArray")) {
            const std::string_view own = array.attribute("Name").value();
            if (array.attribute("NumberOfComponents").as_int() != 3) continue;
            if (name.empty() ? lower_case(own) == "u" || lower_case(own) == "velocity" : own == name) return array;
            if (std::ranges::count(names, own) == 0) names.push_back(own);
            if (!first) first = array;
        }
    }
    if (name.empty() && names.size() == 1) return first;
    throw BadInput(origin, "it has no vectors named " + (name.empty() ? "U or velocity" : in_quotes(name)),
                   names.empty() ? "export the velocity with it" : "set air.field_name to " + alternatives(names));
}

FlowMesh read_flow_mesh(const std::filesystem::path& path, const std::string& name) {
    const Origin origin{path.string()};
    const VtkXml file(path, "UnstructuredGrid");
    const pugi::xml_node piece = file.body().child("Piece");
    if (!piece.next_sibling("Piece").empty())
        throw BadInput(origin, "the grid has several pieces", "merge them into one");
    const std::size_t points = piece.attribute("NumberOfPoints").as_ullong();
    const std::size_t cells = piece.attribute("NumberOfCells").as_ullong();
    if (static_cast<double>(std::max(points, cells)) > most_flow_cells)
        throw BadInput(origin, "it has over 50 million points or cells", "clip it to the world, or resample it");
    FlowMesh mesh;
    mesh.points = vectors_in(file, piece.child("Points").child("DataArray"), points);
    const auto of_cells = [&](const char* array) {
        return piece.child("Cells").find_child_by_attribute("Name", array);
    };
    for (const double end : file.values(of_cells("offsets"), cells)) {
        if (const double corners = end - static_cast<double>(mesh.starts.back()); corners < 0 || corners > 4096)
            file.damaged("its cells are out of order");
        mesh.starts.push_back(static_cast<std::size_t>(end));
    }
    for (const double corner : file.values(of_cells("connectivity"), mesh.starts.back())) {
        if (corner < 0 || corner >= static_cast<double>(points)) file.damaged("a cell names a point that is not there");
        mesh.corners.push_back(static_cast<std::size_t>(corner));
    }
    const pugi::xml_node array = velocity_array(piece, name, origin);
    const bool is_of_points = array.parent() == piece.child("PointData");
    const std::vector<Vec3> values = vectors_in(file, array, is_of_points ? points : cells);
    if (std::ranges::any_of(values, [](const Vec3& value) { return !(length(value) < 1e4); }))
        throw BadInput(origin, "it has a speed of over 10 km/s", "check that the array is a velocity in m/s");
    mesh.velocities = is_of_points ? values : std::vector<Vec3>(points);
    std::vector<double> shares(points);
    for (std::size_t cell = 0; !is_of_points && cell < cells; ++cell) {
        for (const std::size_t corner : mesh.corners_of(cell))
            mesh.velocities[corner] =
                mesh.velocities[corner] + (values[cell] - mesh.velocities[corner]) * (1 / ++shares[corner]);
    }
    return mesh;
}

// The linear field that fits a cell's corners best. It needs nothing of the cell's type, and is exact in a tetrahedron.
struct CellFit {
    Box bounds = Box::none();
    Vec3 centre{};
    Vec3 velocity{};
    std::array<Vec3, 3> inverse{};  // of the corners' covariance
    std::array<Vec3, 3> moments{};  // of each component of the velocity
    bool has_volume = false;

    CellFit(const FlowMesh& mesh, std::span<const std::size_t> corners) {
        const double share = 1 / static_cast<double>(corners.size());
        for (const std::size_t corner : corners) {
            bounds.include(mesh.points[corner]);
            centre = centre + mesh.points[corner] * share;
            velocity = velocity + mesh.velocities[corner] * share;
        }
        std::array<Vec3, 3> spread{};
        for (const std::size_t corner : corners) {
            const Vec3 arm = mesh.points[corner] - centre;
            for (std::size_t k = 0; k < 3; ++k) {
                spread.at(k) = spread.at(k) + arm * (arm[k] * share);
                moments.at(k) = moments.at(k) + arm * (mesh.velocities[corner][k] * share);
            }
        }
        const double determinant = dot(spread[0], cross(spread[1], spread[2]));
        has_volume = determinant > 1e-12 * spread[0][0] * spread[1][1] * spread[2][2];
        for (std::size_t k = 0; has_volume && k < 3; ++k)
            inverse.at(k) = cross(spread.at((k + 1) % 3), spread.at((k + 2) % 3)) * (1 / determinant);
    }

    // With the square of the distance from the centre, in the cell's own proportions.
    std::pair<Vec3, double> at(const Vec3& point) const {
        const Vec3 arm = point - centre;
        const Vec3 scaled{dot(inverse[0], arm), dot(inverse[1], arm), dot(inverse[2], arm)};
        return {velocity + Vec3{dot(moments[0], scaled), dot(moments[1], scaled), dot(moments[2], scaled)},
                dot(arm, scaled)};
    }
};

}  // namespace

FlowField read_flow_field(const std::filesystem::path& path, const std::string& name, const Box& world,
                          const Vec3& outside) {
    const FlowMesh mesh = read_flow_mesh(path, name);
    Box bounds = Box::none();
    for (const Vec3& point : mesh.points) bounds.include(point);
    FlowField field{{world.clamp(bounds.min), world.clamp(bounds.max)}, {}, {}};
    const Vec3 size = field.box.size();
    if (bounds.is_none() || !(std::ranges::min(size) > 0) || length(bounds.size()) > 200 * length(world.size()))
        throw BadInput({path.string()},
                       fmt::format("its cells, from [{:.4g}] to [{:.4g}], do not fit the world",
                                   fmt::join(bounds.min, ", "), fmt::join(bounds.max, ", ")),
                       "export them in metres, in the scene's coordinates and in three dimensions");
    const auto grid_for = [&](double cell) {
        for (std::size_t axis = 0; axis < 3; ++axis)
            field.nodes.at(axis) = 2 + static_cast<std::uint32_t>(size[axis] / cell);
        return static_cast<double>(field.nodes[0]) * field.nodes[1] * field.nodes[2];
    };
    const double wanted = std::min(flow_nodes_for_point * static_cast<double>(mesh.points.size()), most_flow_nodes);
    for (double cell = std::ranges::max(size) / wanted; grid_for(cell) > wanted;) cell *= 1.05;
    field.velocities.assign(std::size_t{field.nodes[0]} * field.nodes[1] * field.nodes[2], narrowed(outside));
    // The corners of a tetrahedron or a brick are at 3, and nothing in them is further.
    std::vector<double> nearest(field.velocities.size(), 4.5);
    for (std::size_t cell = 0; cell < mesh.cells(); ++cell) {
        const CellFit fit(mesh, mesh.corners_of(cell));
        if (!fit.has_volume || !fit.bounds.meets(field.box)) continue;
        std::array<std::size_t, 3> low{};
        std::array<std::size_t, 3> end{};
        Vec3 spacing{};
        for (std::size_t axis = 0; axis < 3; ++axis) {
            spacing[axis] = size[axis] / (field.nodes.at(axis) - 1);
            const auto node_at = [&](const Vec3& point) {
                return (field.box.clamp(point)[axis] - field.box.min[axis]) / spacing[axis];
            };
            low.at(axis) = static_cast<std::size_t>(node_at(fit.bounds.min) + 0.999);
            end.at(axis) = static_cast<std::size_t>(node_at(fit.bounds.max) + 1.001);
        }
        for (std::size_t z = low[2]; z < end[2]; ++z) {
            for (std::size_t y = low[1]; y < end[1]; ++y) {
                for (std::size_t x = low[0]; x < end[0]; ++x) {
                    const std::size_t node = (z * field.nodes[1] + y) * field.nodes[0] + x;
                    const auto [velocity, distance] = fit.at(field.box.min + Vec3{static_cast<double>(x) * spacing[0],
                                                                                  static_cast<double>(y) * spacing[1],
                                                                                  static_cast<double>(z) * spacing[2]});
                    if (distance >= nearest[node]) continue;
                    nearest[node] = distance;
                    field.velocities[node] = narrowed(velocity);
                }
            }
        }
    }
    if (std::ranges::min(nearest) == 4.5)
        throw BadInput({path.string()}, "it has no cells with a volume in the world",
                       "export the internal mesh, not its boundary");
    return field;
}

}  // namespace talus
