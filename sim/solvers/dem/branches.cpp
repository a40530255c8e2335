#include "sim/solvers/dem/branches.hpp"

namespace talus {

void for_each_branch(SphereSystem& spheres, const World& world, Partners partners,
                     const std::function<void(const Branch&)>& visit) {
    const std::vector<BodyView> clumps = spheres.clumps();
    const auto centre_of_grain = [&](std::uint32_t id, const Vec3& centre) {
        const std::uint32_t owner = clumps.empty() ? id : spheres.owner_of(id);
        const auto clump = std::ranges::lower_bound(clumps, owner, {}, &BodyView::id);
        return clump == clumps.end() || clump->id != owner ? centre
                                                           : centre + world.separation(clump->pose.shift, centre);
    };
    spheres.for_each_contact(partners, [&](const Contact& contact) {
        const Vec3 from =
            contact.with_wall ? contact.partner_centre : centre_of_grain(contact.partner, contact.partner_centre);
        visit({contact, from, centre_of_grain(contact.sphere, contact.centre) - from});
    });
}

}  // namespace talus
