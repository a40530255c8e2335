#include <fmt/core.h>

#include <numeric>

#include "sim/io/vtk_xml.hpp"
#include "sim/io/vtu.hpp"
#include "sim/scene/limits.hpp"
#include "sim/words.hpp"

namespace talus {
namespace {

pugi::xml_node array_named(pugi::xml_node parent, std::string_view name) {
    return parent.find_child([&](pugi::xml_node array) { return lower_case(array.attribute("Name").value()) == name; });
}

std::int64_t whole(double value, double most) { return static_cast<std::int64_t>(std::clamp(value, 0.0, most)); }

}  // namespace

Frame read_vtu(const std::filesystem::path& path) {
    const VtkXml file(path, "UnstructuredGrid");
    const pugi::xml_node piece = file.body().child("Piece");
    if (!piece.next_sibling("Piece").empty())
        throw BadInput({path.string()}, "the grid has several pieces", "merge them into one");
    const std::size_t count = piece.attribute("NumberOfPoints").as_ullong();
    check_sphere_count(static_cast<double>(count), {path.string()});

    Frame frame;
    frame.kind = file.body().parent().attribute("talus_kind").as_string("grain");
    const pugi::xml_node moment = file.body().child("FieldData");
    if (const auto time = array_named(moment, "timevalue")) frame.time = file.values(time, 1)[0];
    if (const auto step = array_named(moment, "step")) frame.step = whole(file.values(step, 1)[0], 9e18);

    const std::vector<double> points = file.values(piece.child("Points").child("DataArray"), 3 * count);
    for (std::size_t i = 0; i < count; ++i)
        frame.positions.push_back({points[3 * i], points[3 * i + 1], points[3 * i + 2]});
    const pugi::xml_node data = piece.child("PointData");
    frame.ids.resize(count);
    std::iota(frame.ids.begin(), frame.ids.end(), 0);
    if (const auto ids = array_named(data, "id")) {
        std::ranges::transform(file.values(ids, count), frame.ids.begin(),
                               [](double id) { return static_cast<std::uint32_t>(whole(id, UINT32_MAX)); });
    }
    for (std::size_t kind = 0; kind < field_kinds.size(); ++kind) {
        const FieldId id{kind};
        const pugi::xml_node array = array_named(data, kind_of(id).name);
        if (!array && id == FieldId::radius)
            throw BadInput({path.string()}, "the points have no array named radius", "add one");
        if (!array) continue;
        const std::vector<double> values = file.values(array, count * kind_of(id).components());
        frame.fields.push_back({id, {values.begin(), values.end()}});
    }
    for (const float radius : std::span(frame.find(FieldId::radius), count)) {
        if (radius >= static_cast<float>(least_radius) && radius <= most_radius) continue;
        throw BadInput({path.string()}, fmt::format("a point has the radius {}", radius),
                       "a radius must be positive (from 1e-8 to 1e6 m)");
    }
    return frame;
}

}  // namespace talus
