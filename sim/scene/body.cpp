#include "sim/scene/body.hpp"

#include "sim/geometry/shape/form.hpp"
#include "sim/scene/sizes.hpp"

namespace talus {

Rotation random_rotation(std::uint64_t seed, std::uint64_t number) {
    const double share = random_share(seed, 3 * number);
    const double first = 2 * std::numbers::pi * random_share(seed, 3 * number + 1);
    const double second = 2 * std::numbers::pi * random_share(seed, 3 * number + 2);
    const double rest = std::sqrt(1 - share);
    return {rest * std::cos(first),
            {rest * std::sin(first), std::sqrt(share) * std::cos(second), std::sqrt(share) * std::sin(second)}};
}

Pose BodyGroup::pose_of(std::size_t copy) const {
    Pose placed = pose * form->mass.frame;
    if (tumble) placed.rotation = random_rotation(static_cast<std::uint64_t>(*tumble), first + copy);
    for (std::size_t axis = 0; axis < 3; ++axis) {
        const auto along = static_cast<std::size_t>(repeat[axis]);
        placed.shift[axis] += static_cast<double>(copy % along) * pitch[axis];
        copy /= along;
    }
    return placed;
}

}  // namespace talus
