// The closed surfaces of a wall: a cylinder with both caps, or each closed piece of a mesh.
#pragma once

#include "sim/scene/wall.hpp"

namespace talus {

class Shells {
public:
    Shells(const Wall& wall, const World& world);

    std::size_t size() const { return bounds_.size(); }
    // Of a mesh: whether a triangle belongs to none, and whether any does not.
    bool is_open(std::uint32_t triangle) const { return shell_of_[triangle] == no_shell; }
    bool has_open_part() const { return std::ranges::count(shell_of_, no_shell) > 0; }
    // Before the wall moves.
    const Box& bounds(std::size_t shell) const { return bounds_[shell]; }
    // Those that enclose the point, for a wall with that pose, in ascending order.
    std::vector<std::uint32_t> around(const Pose& pose, const Vec3& point) const;

private:
    static constexpr std::uint32_t no_shell = UINT32_MAX;

    void find_pieces(const Mesh& mesh);

    World world_;
    Vec3 middle_;
    std::optional<Cylinder> cylinder_;
    std::shared_ptr<const TriangleGrid> surface_;
    std::vector<std::uint32_t> shell_of_;  // each triangle
    std::vector<Box> bounds_;
};

}  // namespace talus
