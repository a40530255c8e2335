#include "sim/solvers/dem/check_saved.hpp"

namespace talus {

void check_saved(const GranularState& state, const SavedSphere& sphere) {
    const GranularSettings& settings = state.settings;
    bool holds = is_within(sphere.radius, 0.99 * settings.radius_min, 1.01 * settings.radius_max) &&
                 sphere.inverse_mass >= 0 && (sphere.tag & MATERIAL_BITS) < state.step.materials &&
                 (sphere.tag & (GHOST_BIT | PARTING_BIT)) == 0 &&
                 ((sphere.tag & MEMBER_BIT) == 0 || state.small.clumps || state.large.clumps) &&
                 sphere.left_by < FIRST_OUTLET + state.small.set.outlets.size() && sphere.id <= INT32_MAX &&
                 are_sane(sphere.velocity, sphere.spin);
    for (std::size_t axis = 0; axis < 3; ++axis) {
        holds = holds && sphere.anchor[axis] >= 0 && sphere.anchor[axis] <= state.step.lattice.extent[axis] &&
                is_within(std::bit_cast<float>(sphere.carry[axis]), -2, 2);
    }
    require(holds, "grains.spheres");
}

void check_saved(const GranularState& state, std::span<const SavedClump> clumps, std::vector<std::uint32_t> members) {
    std::ranges::sort(members);
    std::size_t next = 0;
    for (const auto& [clump, motion] : clumps) {
        require(clump.source < state.forms.size() && state.forms[clump.source] != nullptr &&
                    clump.material < state.step.materials && clump.scale > 0 &&
                    are_sane(clump.scale, motion.velocity, motion.at_carry, motion.rotation),
                "clumps");
        for (std::size_t k = 0; k < state.forms[clump.source]->spheres.size(); ++k)
            require(next < members.size() && members[next++] == clump.first_member + k, "clumps");
    }
    require(next == members.size(), "clumps");
}

}  // namespace talus
