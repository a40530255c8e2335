// A bitmap of the voxels of a box that lie wholly within some ball. A fill that nears jamming turns most
// of its tries away here, at the cost of one bit each.
#pragma once

#include <cstdint>
#include <vector>

#include "sim/core/vectors.hpp"

namespace talus {

class BlockedSpace {
public:
    // It takes about so many bytes, and holds nothing if the box is too thin for that.
    BlockedSpace(const Box& box, std::size_t bytes);

    void add_ball(const Vec3& centre, double radius);

    // For a point in the box. False says nothing.
    bool is_blocked(const Vec3& point) const {
        if (bits_.empty()) return false;
        const auto voxel = [&](std::size_t axis) {
            return static_cast<std::int64_t>((point[axis] - corner_[axis]) * per_voxel_);
        };
        const auto bit = static_cast<std::size_t>((voxel(2) * voxels_[1] + voxel(1)) * voxels_[0] + voxel(0));
        return ((bits_[bit / 8] >> (bit % 8)) & 1U) != 0;
    }

private:
    void set_bits(std::int64_t first, std::int64_t count);

    Vec3 corner_;
    double per_voxel_;
    std::array<std::int64_t, 3> voxels_{};
    std::vector<std::uint8_t> bits_;
};

}  // namespace talus
