#include "sim/plan/arm/straighten.hpp"

namespace talus {
namespace {

// The joint is to move evenly with the others, from one end of the stretch to the other.
void straighten(const JointSpace& space, std::size_t joint, std::span<Configuration> stretch) {
    std::vector<Configuration> even(stretch.begin(), stretch.end());
    for (Configuration& at : even) at[joint] = 0;
    std::vector<float> ways{0};
    float before = 0;
    for (std::size_t k = 1; k < even.size(); ++k) {
        ways.push_back(ways.back() + space.length_between(even[k - 1], even[k]) + 1e-6F);
        before += space.length_between(stretch[k - 1], stretch[k]);
    }
    float after = 0;
    for (std::size_t k = 0; k < even.size(); ++k) {
        even[k][joint] = std::lerp(stretch.front()[joint], stretch.back()[joint], ways[k] / ways.back());
        after += k > 0 ? space.length_between(even[k - 1], even[k]) : 0;
    }
    if (!(after < 0.999F * before)) return;
    for (std::size_t k = 1; k < even.size(); ++k) {
        if (!space.is_good_shortcut(even[k - 1], even[k])) return;
    }
    std::ranges::copy(even, stretch.begin());
}

}  // namespace

void straighten_joints(const JointSpace& space, std::vector<Configuration>& path) {
    for (std::size_t count = path.size(); count > 2; count = count / 2 + 1) {
        for (std::size_t joint = space.count; joint-- > 0;) {
            for (std::size_t first = 0; first + count <= path.size(); first += count / 2)
                straighten(space, joint, std::span(path).subspan(first, count));
        }
    }
}

}  // namespace talus
