// What a search found out, as a graph of the robot's states, and its file.
#pragma once

#include <filesystem>
#include <functional>

#include "sim/geometry/collide/collide.hpp"

namespace talus {

// Its edges were free where it was made. A search proves again those that it uses, so it suits any problem.
struct Roads {
    // The values of the joints. For a rigid robot, which has none: x, y, z, qw, qx, qy and qz.
    using Row = std::vector<double>;

    std::vector<std::string> joints;
    std::vector<Row> poses;
    std::vector<collide::IndexPair> edges;

    static Row row_of(const Pose& pose);
    static Pose pose_of(const Row& row) { return {{row[3], {row[4], row[5], row[6]}}, {row[0], row[1], row[2]}}; }

    // Offers each pose in turn, and numbers those that are taken anew.
    std::vector<collide::IndexPair> edges_among(const std::function<bool(const Row&)>& takes) const;
    // Between two of its poses, which are the path's ends.
    void add_path(std::span<const Row> path, const collide::IndexPair& ends);
};

// Throws BadInput, also for the roadmap of a robot with other joints.
Roads read_roads(const std::filesystem::path& path, const std::vector<std::string>& joints);
void write_roads(const std::filesystem::path& path, const Roads& roads);

}  // namespace talus
