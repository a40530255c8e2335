// talus collide: proximity queries on meshes, rays and boxes.
#pragma once

#include <CLI/CLI.hpp>

#include "app/viewer/settings.hpp"
#include "sim/api/query_facts.hpp"

namespace talus {

struct CollideOptions : CollideRequest {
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
