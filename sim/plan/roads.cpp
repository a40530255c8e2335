#include "sim/plan/roads.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "sim/io/files.hpp"
#include "sim/io/nesting.hpp"
#include "sim/io/query_files.hpp"

namespace talus {
namespace {

using nlohmann::json;

// That of a rigid robot is 1.
constexpr int roads_format = 2;
constexpr std::size_t largest_roads_file = std::size_t{1} << 30U;
constexpr const char* remedy = "give a file that talus plan --save-roadmap wrote";

json document_of(const std::filesystem::path& path) {
    const std::string text = read_file(path, largest_roads_file);
    check_is_text(text, path);
    check_nesting(text, Notation::json, path);
    json document;
    try {
        document = json::parse(text);
    } catch (const json::parse_error& error) {
        const auto line =
            static_cast<std::size_t>(std::ranges::count(std::string_view(text).substr(0, error.byte - 1), '\n'));
        throw BadInput({path.string(), line + 1}, "this is not JSON, or it is cut short", remedy);
    } catch (const json::out_of_range&) {
        throw BadInput({path.string()}, "a number is too large", remedy);
    }
    if (!document.is_object() || !document["talus_roadmap"].is_number_unsigned() || !document["poses"].is_array() ||
        !document["edges"].is_array())
        throw BadInput({path.string()}, "this is not a roadmap", remedy);
    if (document["talus_roadmap"] > roads_format)
        throw BadInput({path.string()}, "the roadmap has a newer format than this talus reads", "use a newer talus");
    return document;
}

}  // namespace

Roads::Row Roads::row_of(const Pose& pose) {
    const auto& [turn, at] = pose;
    return {at[0], at[1], at[2], turn.w, turn.v[0], turn.v[1], turn.v[2]};
}

std::vector<collide::IndexPair> Roads::edges_among(const std::function<bool(const Row&)>& takes) const {
    std::vector<std::uint32_t> places;
    places.reserve(poses.size());
    for (std::uint32_t count = 0; const Row& pose : poses) places.push_back(takes(pose) ? count++ : UINT32_MAX);
    std::vector<collide::IndexPair> kept;
    for (const auto& [a, b] : edges) {
        if (std::max(places[a], places[b]) != UINT32_MAX) kept.push_back({places[a], places[b]});
    }
    return kept;
}

void Roads::add_path(std::span<const Row> path, const collide::IndexPair& ends) {
    if (path.empty()) return;
    std::uint32_t last = ends[0];
    for (const Row& pose : path.subspan(1, path.size() - 2)) {
        const auto next = static_cast<std::uint32_t>(poses.size());
        edges.push_back({std::exchange(last, next), next});
        poses.push_back(pose);
    }
    edges.push_back({last, ends[1]});
}

Roads read_roads(const std::filesystem::path& path, const std::vector<std::string>& joints) {
    const json document = document_of(path);
    if (document.value("joints", json::array()) != json(joints))
        throw BadInput({path.string()}, "the roadmap is for a robot with other joints",
                       "give one that was saved for this robot");
    Roads roads{joints, {}, {}};
    const auto is_coordinate = [](const json& value) {
        return value.is_number() && std::abs(value.get<double>()) <= collide::largest_coordinate;
    };
    for (const json& row : document["poses"]) {
        const Origin origin{fmt::format("{}: pose {}", path.string(), roads.poses.size())};
        if (!row.is_array() || row.size() != (joints.empty() ? 7 : joints.size()) ||
            !std::all_of(row.begin(), row.end(), is_coordinate))
            throw BadInput(
                origin, joints.empty() ? "this is not x, y, z, qw, qx, qy, qz" : "this is not a value for each joint",
                remedy);
        const auto numbers = row.get<Roads::Row>();
        roads.poses.push_back(joints.empty() ? Roads::row_of(pose_from(numbers, origin)) : numbers);
    }
    const auto is_pose = [&](const json& value) {
        return value.is_number_unsigned() && value.get<std::size_t>() < roads.poses.size();
    };
    for (const json& row : document["edges"]) {
        if (!row.is_array() || row.size() != 2 || !std::all_of(row.begin(), row.end(), is_pose))
            throw BadInput({fmt::format("{}: edge {}", path.string(), roads.edges.size())},
                           fmt::format("this does not join two of the {} poses", roads.poses.size()), remedy);
        roads.edges.push_back(row.get<collide::IndexPair>());
    }
    return roads;
}

void write_roads(const std::filesystem::path& path, const Roads& roads) {
    AtomicFile file(path);
    std::ostream& out = file.stream();
    out << fmt::format(R"({{"talus_roadmap": {}, )", roads.joints.empty() ? 1 : roads_format);
    if (!roads.joints.empty())
        out << R"("joints": )" << json(roads.joints).dump(-1, ' ', false, json::error_handler_t::replace) << ", ";
    out << R"("poses": [)";
    for (const char* before = "\n"; const Roads::Row& pose : roads.poses)
        out << fmt::format("{}[{}]", std::exchange(before, ",\n"), fmt::join(pose, ","));
    out << "\n], \"edges\": [";
    for (const char* before = "\n"; const collide::IndexPair& edge : roads.edges)
        out << fmt::format("{}[{}]", std::exchange(before, ",\n"), fmt::join(edge, ","));
    out << "\n]}\n";
    file.commit();
}

}  // namespace talus
