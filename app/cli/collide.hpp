// talus collide: proximity queries on meshes, rays and boxes.
#pragma once

#include <CLI/CLI.hpp>

#include "app/viewer/settings.hpp"
#include "sim/engine/execution.hpp"
#include "sim/geometry/collide/collide.hpp"

namespace talus {

enum class PoseQuery { intersect, distance };
enum class ContactShapes { convex, field };

struct CollideOptions {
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
    bool json = false;

    bool view = false;
    ViewSettings window;
    int level = -1;
    std::string screenshot;
};

void add_collide(CLI::App& app, CollideOptions& options);
// With flags that suit each other.
void collide_command(const CollideOptions& options);
void collide_in_window(const CollideOptions& options);

}  // namespace talus
