// What keeps a run moving and can be set while it runs: motors, moving walls and feeds, each as one number.
#pragma once

#include "sim/engine/engine.hpp"

namespace talus {

struct Drive {
    enum class Kind { motor_speed, joint_target, wall_spin, wall_speed, feed_rate };

    Kind kind;
    std::size_t index;  // among the scene's joints, walls or feeds
    std::string name;
    std::string unit;
    double value;
    std::array<double, 2> range;  // that a control offers
    Vec3 axis{};                  // of a wall's motion, as the scene gives it
};

std::vector<Drive> drives_of(const Engine& engine);

// In its unit. Throws BadInput.
void set_drive(Engine& engine, const Drive& drive, double value);

}  // namespace talus
