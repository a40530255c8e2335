#include "sim/plan/roads.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "sim/io/files.hpp"
#include "sim/io/nesting.hpp"
#include "sim/io/query_files.hpp"

namespace talus {
namespace {

using nlohmann::json;

constexpr int roads_format = 1;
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

Roads read_roads(const std::filesystem::path& path) {
    const json document = document_of(path);
    Roads roads;
    const auto is_coordinate = [](const json& value) {
        return value.is_number() && std::abs(value.get<double>()) <= collide::largest_coordinate;
    };
    for (const json& row : document["poses"]) {
        const Origin origin{fmt::format("{}: pose {}", path.string(), roads.poses.size())};
        if (!row.is_array() || row.size() != 7 || !std::all_of(row.begin(), row.end(), is_coordinate))
            throw BadInput(origin, "this is not x, y, z, qw, qx, qy, qz", remedy);
        roads.poses.push_back(pose_from(row.get<std::array<double, 7>>(), origin));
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
    out << fmt::format(R"({{"talus_roadmap": {}, "poses": [)", roads_format);
    for (const char* before = "\n"; const auto& [turn, at] : roads.poses)
        out << fmt::format("{}[{},{},{}]", std::exchange(before, ",\n"), fmt::join(at, ","), turn.w,
                           fmt::join(turn.v, ","));
    out << "\n], \"edges\": [";
    for (const char* before = "\n"; const collide::IndexPair& edge : roads.edges)
        out << fmt::format("{}[{}]", std::exchange(before, ",\n"), fmt::join(edge, ","));
    out << "\n]}\n";
    file.commit();
}

}  // namespace talus
