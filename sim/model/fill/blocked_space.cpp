#include "sim/model/fill/blocked_space.hpp"

#include <algorithm>
#include <bit>
#include <cstring>

namespace talus {

BlockedSpace::BlockedSpace(const Box& box, std::size_t bytes) : corner_(box.min) {
    const Vec3 size = box.size();
    const double wanted = 8.0 * static_cast<double>(bytes);
    per_voxel_ = std::cbrt(wanted / (size[0] * size[1] * size[2]));
    const Vec3 voxels = size * per_voxel_ + Vec3{1, 1, 1};
    if (!(voxels[0] * voxels[1] * voxels[2] < 2 * wanted)) return;
    for (std::size_t axis = 0; axis < 3; ++axis) voxels_[axis] = static_cast<std::int64_t>(voxels[axis]);
    bits_.resize(static_cast<std::size_t>(voxels_[0] * voxels_[1] * voxels_[2]) / 8 + 2 * sizeof(std::uint64_t));
}

void BlockedSpace::add_ball(const Vec3& centre, double radius) {
    if (bits_.empty()) return;
    const Vec3 at = (centre - corner_) * per_voxel_;
    const double reach = radius * per_voxel_;
    // The voxels along an axis that lie wholly within `within` of the centre. It may be an empty range.
    const auto range = [&](std::size_t axis, double within) {
        return std::pair(std::max<std::int64_t>(static_cast<std::int64_t>(at[axis] - within + 1), 0),
                         std::min(static_cast<std::int64_t>(at[axis] + within), voxels_[axis]));
    };
    const auto far_side = [&](std::size_t axis, std::int64_t voxel) {
        const double far = std::abs(static_cast<double>(voxel) + 0.5 - at[axis]) + 0.5;
        return far * far;
    };
    // Every row of the ball's box is visited, empty or not: loops of one length leave no branch to mispredict.
    const auto [y_first, y_end] = range(1, reach);
    for (auto [z, z_end] = range(2, reach); z < z_end; ++z) {
        const double in_layer = reach * reach - far_side(2, z);
        for (std::int64_t y = y_first; y < y_end; ++y) {
            const double in_row = in_layer - far_side(1, y);
            const auto [x, x_end] = range(0, std::sqrt((in_row + std::abs(in_row)) / 2));
            set_bits((z * voxels_[1] + y) * voxels_[0] + x, std::max<std::int64_t>(x_end - x, 0));
        }
    }
}

void BlockedSpace::set_bits(std::int64_t first, std::int64_t count) {
    static_assert(std::endian::native == std::endian::little);
    constexpr std::int64_t most = 56;
    do {
        std::uint8_t* bytes = &bits_[static_cast<std::size_t>(first / 8)];
        std::uint64_t word = 0;
        std::memcpy(&word, bytes, sizeof word);
        word |= ((std::uint64_t{1} << std::min(count, most)) - 1) << (first % 8);
        std::memcpy(bytes, &word, sizeof word);
        first += most;
    } while ((count -= most) > 0);
}

}  // namespace talus
