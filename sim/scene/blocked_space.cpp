#include "sim/scene/blocked_space.hpp"

#include <algorithm>

namespace talus {

BlockedSpace::BlockedSpace(const Box& box, std::size_t balls) : corner_(box.min) {
    const Vec3 size = box.size();
    const double wanted = 400.0 * static_cast<double>(balls);
    per_voxel_ = std::cbrt(wanted / (size[0] * size[1] * size[2]));
    const Vec3 voxels = size * per_voxel_ + Vec3{1, 1, 1};
    if (!(voxels[0] * voxels[1] * voxels[2] < 2 * wanted)) return;
    for (std::size_t axis = 0; axis < 3; ++axis) voxels_[axis] = static_cast<std::int64_t>(voxels[axis]);
    bits_.resize(static_cast<std::size_t>(voxels_[0] * voxels_[1] * voxels_[2]) / 64 + 1);
}

void BlockedSpace::add_ball(const Vec3& centre, double radius) {
    if (bits_.empty()) return;
    const Vec3 at = (centre - corner_) * per_voxel_;
    // The voxels along an axis that lie wholly within the root of `squared` from the centre.
    const auto within = [&](std::size_t axis, double squared) {
        const double reach = std::sqrt(std::max(squared, 0.0));
        return std::pair(static_cast<std::int64_t>(std::max(std::ceil(at[axis] - reach), 0.0)),
                         std::min(static_cast<std::int64_t>(at[axis] + reach), voxels_[axis]));
    };
    const auto less_far_side = [&](double squared, std::size_t axis, std::int64_t voxel) {
        const double far = std::abs(static_cast<double>(voxel) + 0.5 - at[axis]) + 0.5;
        return squared - far * far;
    };
    const double whole = radius * per_voxel_ * radius * per_voxel_;
    for (auto [z, z_end] = within(2, whole); z < z_end; ++z) {
        const double in_layer = less_far_side(whole, 2, z);
        for (auto [y, y_end] = within(1, in_layer); y < y_end; ++y) {
            const auto [x, x_end] = within(0, less_far_side(in_layer, 1, y));
            const std::int64_t row = (z * voxels_[1] + y) * voxels_[0];
            for (std::int64_t bit = row + x; bit < row + x_end; bit += 64 - bit % 64) {
                const std::int64_t run = std::min(row + x_end - bit, 64 - bit % 64);
                bits_[static_cast<std::size_t>(bit / 64)] |= ~std::uint64_t{0} >> (64 - run) << (bit % 64);
            }
        }
    }
}

}  // namespace talus
