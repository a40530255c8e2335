#include <fmt/core.h>

#include <numeric>

#include "sim/core/limits.hpp"
#include "sim/core/words.hpp"
#include "sim/io/vtk_xml.hpp"
#include "sim/io/vtu.hpp"

namespace talus {
namespace {

pugi::xml_node array_named(pugi::xml_node parent, std::string_view name) {
    return parent.find_child([&](pugi::xml_node array) { return lower_case(array.attribute("Name").value()) == name; });
}

std::int64_t whole(double value, double most) { return static_cast<std::int64_t>(std::clamp(value, 0.0, most)); }

std::vector<std::uint32_t> ids_in(const VtkXml& file, pugi::xml_node array, std::size_t count) {
    std::vector<std::uint32_t> ids(count);
    std::ranges::transform(file.values(array, count), ids.begin(), [](double id) {
        return static_cast<std::uint32_t>(id < 0 ? UINT32_MAX : whole(id, UINT32_MAX));
    });
    return ids;
}

std::vector<std::uint32_t> corners_in(const VtkXml& file, pugi::xml_node piece, std::size_t count, const Frame& frame) {
    std::vector<std::uint32_t> corners = ids_in(file, array_named(piece.child("Cells"), "connectivity"), count);
    if (count > 0 && std::ranges::max(corners) >= frame.positions.size())
        file.damaged("a cell names a point that is not there");
    return corners;
}

void read_cells(const VtkXml& file, pugi::xml_node piece, Frame& frame) {
    const std::size_t count = piece.attribute("NumberOfCells").as_ullong();
    if (frame.corners > 1) frame.cells = corners_in(file, piece, count * frame.corners, frame);
    if (frame.corners == 2) frame.partners = ids_in(file, array_named(piece.child("CellData"), "partner"), count);
    if (frame.kind != "cloth") return;
    if (static_cast<double>(count) > most_cloth_triangles) file.damaged("it has more triangles than a cloth can");
    const std::vector<std::uint32_t> corners = corners_in(file, piece, 3 * count, frame);
    frame.triangles.resize(count);
    for (std::size_t k = 0; k < corners.size(); ++k) frame.triangles[k / 3][k % 3] = corners[k];
}

bool can_have(const Frame& frame, FieldId id) {
    return frame.corners > 1 || is_of_particles(id) || (id == FieldId::pressure && frame.kind == "fluid") ||
           ((id == FieldId::turn || id == FieldId::asleep) && frame.kind == "body") ||
           ((id == FieldId::pressure || id >= FieldId::stress) && frame.kind == "continuum");
}

Frame read_piece(const std::filesystem::path& path) {
    const VtkXml file(path, "UnstructuredGrid");
    const pugi::xml_node piece = file.body().child("Piece");
    if (!piece.next_sibling("Piece").empty())
        throw BadInput({path.string()}, "the grid has several pieces", "merge them into one");
    Frame frame;
    frame.kind = file.body().parent().attribute("talus_kind").as_string("grain");
    frame.corners = corners_of(frame.kind);
    const std::size_t point_count = piece.attribute("NumberOfPoints").as_ullong();
    const std::size_t count = frame.corners == 1 ? point_count : piece.attribute("NumberOfCells").as_ullong();
    // A line or a triangle takes an eighth of the memory that a simulated sphere does.
    check_sphere_count(static_cast<double>(std::max(count, point_count)) / (frame.corners == 1 ? 1 : 8),
                       {path.string()});
    const pugi::xml_node moment = file.body().child("FieldData");
    if (const auto time = array_named(moment, "timevalue")) frame.time = file.values(time, 1)[0];
    if (const auto step = array_named(moment, "step")) frame.step = whole(file.values(step, 1)[0], 9e18);
    if (const auto world = array_named(moment, "world")) {
        const std::vector<double> at = file.values(world, 6);
        frame.world = {{at[0], at[1], at[2]}, {at[3], at[4], at[5]}};
    }

    const std::vector<double> points = file.values(piece.child("Points").child("DataArray"), 3 * point_count);
    for (std::size_t i = 0; i < point_count; ++i)
        frame.positions.push_back({points[3 * i], points[3 * i + 1], points[3 * i + 2]});
    read_cells(file, piece, frame);
    const pugi::xml_node data = piece.child(frame.corners == 1 ? "PointData" : "CellData");
    frame.ids.resize(count);
    std::iota(frame.ids.begin(), frame.ids.end(), 0);
    if (const auto ids = array_named(data, "id")) frame.ids = ids_in(file, ids, count);
    for (std::size_t kind = 0; kind < field_kinds.size(); ++kind) {
        const FieldId id{kind};
        if (!can_have(frame, id)) continue;
        const pugi::xml_node array = array_named(data, kind_of(id).name);
        if (!array && id == FieldId::radius && frame.corners == 1)
            throw BadInput({path.string()}, "the points have no array named radius", "add one");
        if (!array) continue;
        const std::vector<double> values = file.values(array, count * kind_of(id).components());
        frame.fields.push_back({id, {values.begin(), values.end()}});
    }
    for (const float radius : std::span(frame.find(FieldId::radius), frame.corners == 1 ? count : 0)) {
        if (radius >= static_cast<float>(least_radius) && radius <= most_radius) continue;
        throw BadInput({path.string()}, fmt::format("a point has the radius {}", radius),
                       "a radius must be positive (from 1e-8 to 1e6 m)");
    }
    return frame;
}

void append_piece(Frame& frame, const Frame& piece) {
    const auto append = [](auto& all, const auto& more) { all.insert(all.end(), more.begin(), more.end()); };
    for (const std::uint32_t corner : piece.cells)
        frame.cells.push_back(static_cast<std::uint32_t>(frame.positions.size()) + corner);
    append(frame.ids, piece.ids);
    append(frame.positions, piece.positions);
    append(frame.partners, piece.partners);
    for (std::size_t k = 0; k < frame.fields.size(); ++k) append(frame.fields[k].values, piece.fields[k].values);
}

}  // namespace

Frame read_vtu(const std::filesystem::path& path) {
    if (lower_case(path.extension().string()) != ".pvtu") return read_piece(path);
    const VtkXml file(path, "PUnstructuredGrid");
    std::optional<Frame> frame;
    for (const pugi::xml_node entry : file.body().children("Piece")) {
        Frame piece = read_piece(path.parent_path() / entry.attribute("Source").value());
        if (!frame) {
            frame = std::move(piece);
            continue;
        }
        if (piece.kind != frame->kind || piece.step != frame->step || !piece.is_split() ||
            !std::ranges::equal(piece.fields, frame->fields, {}, &Field::id, &Field::id))
            file.damaged(fmt::format("its piece {} is of another frame", entry.attribute("Source").value()));
        check_sphere_count(static_cast<double>(frame->ids.size() + piece.ids.size()) / (piece.corners == 1 ? 1 : 8),
                           {path.string()});
        append_piece(*frame, piece);
    }
    if (!frame) file.damaged("it names no piece");
    if (frame->corners == 1) order_by_id(*frame);
    return std::move(*frame);
}

}  // namespace talus
