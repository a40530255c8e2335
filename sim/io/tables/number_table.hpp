// The small tables of scenes and queries, read whole into talus's units. Everything here throws BadInput.
#pragma once

#include <filesystem>

#include "sim/core/bad_input.hpp"

namespace talus {

struct JointVariable;

struct NumberTable {
    struct Row {
        std::vector<double> values;
        Origin origin;
    };

    std::vector<Row> rows;  // at least one, and all of one length
};

// Each gives rows as a scene lists them, whatever the order and the units of the file's columns.

// Time, x, y and z, and three turns in degrees if the file has any. An axis that it leaves out is 0.
NumberTable read_motion_table(const std::filesystem::path& path);
// Time, x, y and z.
NumberTable read_gravity_table(const std::filesystem::path& path);
// Time and the rate of a feed.
NumberTable read_mass_rate_table(const std::filesystem::path& path);
NumberTable read_count_rate_table(const std::filesystem::path& path);
NumberTable read_discharge_table(const std::filesystem::path& path);
// Time, and a joint's target in degrees or in metres.
NumberTable read_angle_table(const std::filesystem::path& path);
NumberTable read_stroke_table(const std::filesystem::path& path);
// x, y, z, qw, qx, qy and qz, without and with the time before them.
NumberTable read_pose_table(const std::filesystem::path& path);
NumberTable read_timed_pose_table(const std::filesystem::path& path);
// The time if the file has it, and then the columns with the names of a robot's joints, in radians or metres.
NumberTable read_joint_table(const std::filesystem::path& path, const std::vector<JointVariable>& joints);
// x, y and z.
NumberTable read_point_table(const std::filesystem::path& path);
// x, y, z and radius.
NumberTable read_clump_table(const std::filesystem::path& path);
// x, y, z, vx, vy, vz, pressure and radius, with 0 for what the file lacks. Rows of other kinds are left out.
NumberTable read_fluid_table(const std::filesystem::path& path);
// x, y, z, dx, dy and dz.
NumberTable read_ray_table(const std::filesystem::path& path);
// The three minima and the three maxima.
NumberTable read_box_table(const std::filesystem::path& path);
// Every column as it stands, as of a recording's probes.
NumberTable read_plain_table(const std::filesystem::path& path);

}  // namespace talus
