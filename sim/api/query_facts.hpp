// The answer of talus collide, as the command and the installed header both give it.
#pragma once

#include <nlohmann/json.hpp>

#include "sim/engine/execution.hpp"
#include "sim/geometry/collide/collide.hpp"

namespace talus {

using Json = nlohmann::ordered_json;

enum class PoseQuery { intersect, distance };
enum class ContactShapes { convex, field };
inline constexpr std::array<std::string_view, 2> pose_query_names{"intersect", "distance"};
inline constexpr std::array<std::string_view, 2> contact_shape_names{"convex", "field"};

// The texts are files.
struct CollideRequest {
    std::string a;
    std::string b;
    Pose pose;
    std::string poses;
    PoseQuery query = PoseQuery::intersect;
    std::optional<ContactShapes> contacts;
    bool self = false;
    std::string to;
    std::string queries;
    std::string rays;
    std::string boxes;
    collide::BroadMethod broad = collide::BroadMethod::tree;
    collide::Volume volume = collide::Volume::obb;
    ExecutionRequest execution;
    bool lists_pairs = false;
    // In place of the files of a and b, and of the poses.
    std::array<std::optional<Mesh>, 2> listed;
    std::optional<std::vector<Pose>> listed_poses;
};

Json collide_facts(const CollideRequest& request);

}  // namespace talus
