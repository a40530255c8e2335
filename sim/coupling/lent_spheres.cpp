#include "sim/coupling/lent_spheres.hpp"

#include <numeric>

namespace talus {
namespace {

struct LentSphere {
    Vec3 position;
    std::array<float, 3> velocity;
    std::array<float, 3> spin;
    float radius;
    float mass;
    OutsideLoad load;
    unsigned owner;
};

}  // namespace

void LentSpheres::borrow(Frame& spheres, std::vector<OutsideLoad>& loads, std::span<const BodyView> bodies) {
    const Partition& partition = *fluid_.plan.partition;
    Ranks& ranks = partition.ranks();
    const FluidSettings& settings = fluid_.settings;
    const double beyond = fluid_.migration->reach() + settings.support + travel_at_walls * settings.spacing;
    std::vector<std::vector<LentSphere>> outgoing(ranks.count());
    std::vector<unsigned> near;
    auto last = loads.begin();
    for (std::size_t row = 0; row < spheres.ids.size(); ++row) {
        const std::uint32_t id = spheres.ids[row];
        while (last != loads.end() && last->id < id) ++last;
        const Vec3 velocity = spheres.vector(FieldId::velocity, row);
        const LentSphere sphere{spheres.positions[row],
                                narrowed(velocity),
                                narrowed(spheres.vector(FieldId::spin, row)),
                                spheres.find(FieldId::radius)[row],
                                spheres.find(FieldId::mass)[row],
                                last != loads.end() && last->id == id ? *last : OutsideLoad{id, {}, {}},
                                ranks.rank()};
        partition.list_ranks_near(sphere.position, sphere.radius + beyond + length(velocity) * fluid_.plan.span(),
                                  near);
        if (std::ranges::binary_search(bodies, id, {}, &BodyView::id)) {
            near.resize(ranks.count());
            std::iota(near.begin(), near.end(), 0);
        }
        for (const unsigned rank : near) outgoing[rank].push_back(sphere);
    }
    const std::vector<LentSphere> lent = ranks.exchange(std::exchange(outgoing, {}));
    std::vector<std::uint32_t> ids(lent.size());
    std::ranges::transform(lent, ids.begin(), [](const LentSphere& sphere) { return sphere.load.id; });
    spheres = {"grain", spheres.step,
               0,       {},
               {},      {{FieldId::velocity, {}}, {FieldId::spin, {}}, {FieldId::radius, {}}, {FieldId::mass, {}}}};
    loads.clear();
    returns_to_.clear();
    for (const std::uint32_t k : order_of(ids)) {
        const LentSphere& sphere = lent[k];
        spheres.ids.push_back(ids[k]);
        spheres.positions.push_back(sphere.position);
        std::ranges::copy(sphere.velocity, std::back_inserter(spheres.fields[0].values));
        std::ranges::copy(sphere.spin, std::back_inserter(spheres.fields[1].values));
        spheres.fields[2].values.push_back(sphere.radius);
        spheres.fields[3].values.push_back(sphere.mass);
        // A grain's load is found where it is. A boulder's is a sum over ranks, which holds the last load once.
        const bool here = partition.owns(sphere.position);
        const bool boulder = is_resolved(sphere.radius, settings.spacing);
        loads.push_back(here || !boulder ? sphere.load : OutsideLoad{ids[k], {}, {}});
        returns_to_.push_back(here || boulder ? std::optional(sphere.owner) : std::nullopt);
    }
}

void LentSpheres::give_back(std::vector<OutsideLoad>& loads) const {
    Ranks& ranks = fluid_.ranks;
    std::vector<std::vector<OutsideLoad>> outgoing(ranks.count());
    for (std::size_t row = 0; row < loads.size(); ++row) {
        if (const std::optional<unsigned> owner = returns_to_[row]) outgoing[*owner].push_back(loads[row]);
    }
    loads = summed_by_id(ranks.exchange(outgoing));
}

}  // namespace talus
