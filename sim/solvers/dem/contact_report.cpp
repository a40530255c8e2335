// Each contact with its force, for output. The step keeps only the sums on each sphere, so the law is applied
// again here, with the springs held still.
#include "kernels/solvers/dem/contacts.cl"
#include "sim/solvers/dem/set_on_host.hpp"
#include "sim/solvers/dem/state.hpp"

namespace talus {
namespace {

Vec3 widened(const std::array<float, 3>& v) { return {v[0], v[1], v[2]}; }

// What the springs hold. With cohesion, the surface energy of the patch is taken off.
double energy_of(const kernels::PairConstants& constants, bool hertzian, double tangential_stiffness,
                 double reduced_radius, double overlap, const History& history) {
    if (tangential_stiffness == 0) return 0;
    double squared = 0;
    for (std::size_t word = 0; word < 6; ++word) squared += double{history[word]} * history[word];
    const double patch = tangential_stiffness / constants.tangential_stiffness;
    const double depth = patch * patch / reduced_radius;
    const double pull = constants.adhesion * std::sqrt(patch);
    const double normal =
        hertzian ? patch * (0.4 * depth * depth - pull * depth + 0.375 * pull * pull) : overlap * overlap / 2;
    return constants.normal_stiffness * normal + tangential_stiffness * squared / 2;
}

void report_pairs(GranularState& state, const PairList& each, const std::function<void(const Contact&)>& visit) {
    using kernels::splat;
    kernels::Step step = state.step;
    step.advance = 0;
    const SetOnHost owners(each.owners);
    const SetOnHost partners(each.partners);
    each.list.for_each_pair([&](std::uint32_t i, std::uint32_t j, const History& words) {
        if (&each.owners == &each.partners &&
            (j < i || !reports_pair(owners.ids[i], owners.motions[i].tag, owners.ids[j], owners.motions[j].tag)))
            return;
        const kernels::Positions own = kernels::splat_position(owners.positions[i]);
        const kernels::Gap gap =
            kernels::gap_between(&step.lattice, own, kernels::splat_position(partners.positions[j]));
        if (!kernels::any_lane(kernels::is_closed(gap, own.radius + step.contact_range))) return;
        const kernels::ContactGeometry touch = kernels::touch_of(&step, own.radius, gap, step.contact_range);
        const kernels::Motions self = owners.in_all_lanes(i);
        const kernels::Motions partner = partners.in_all_lanes(j);
        const kernels::real reduced_radius = kernels::reduced_radius_of(touch);
        const kernels::TrialForces trial =
            kernels::full_trial_forces(&step, state.table.data(), touch, reduced_radius, self, partner,
                                       {splat(words[0]), splat(words[1]), splat(words[2])},
                                       {kernels::zero_vec(), splat(words[6])})
                .trial;
        if (!(trial.stiffness[0] > 0) && trial.pressing[0] == 0) return;
        const Vec3 centre = owners.centre(i, state.space);
        visit({owners.ids[i],
               partners.ids[j],
               false,
               0,
               centre,
               centre - first_lane(gap.apart),
               first_lane(touch.normal),
               first_lane(kernels::apply_friction(trial, touch.normal).force),
               {},
               energy_of(state.table[kernels::pair_of(&step, self.tag, partner.tag)[0]], step.hertzian != 0,
                         trial.stiffness[0], reduced_radius[0], touch.overlap[0], words),
               touch.overlap[0] / (2 * own.radius[0]),
               trial.stiffness[0] * state.stiffness_ratio()});
    });
}

void report_walls(GranularState& state, const SizeClass& owner, const WallContacts& walls,
                  const std::function<void(const Contact&)>& visit) {
    const SetOnHost set(owner.set);
    const bool hertzian = state.step.hertzian != 0;
    walls.for_each_touch([&](const WallTouch& touch) {
        if (!(touch.stiffness > 0) && touch.force == std::array<float, 3>{}) return;
        const float radius = set.positions[touch.owner].radius;
        const std::size_t pair = (set.motions[touch.owner].tag & MATERIAL_BITS) * state.step.materials +
                                 state.scene.walls[touch.wall].material;
        const Vec3 centre = set.centre(touch.owner, state.space);
        const Vec3 normal = widened(touch.normal);
        visit({set.ids[touch.owner], touch.wall, true, touch.facet, centre, centre - normal * (radius - touch.overlap),
               normal, widened(touch.force), widened(touch.torque),
               energy_of(state.table[pair], hertzian, touch.stiffness, radius, touch.overlap, touch.history),
               touch.overlap / (2 * radius), touch.stiffness * state.stiffness_ratio()});
    });
}

}  // namespace

void report_contacts(GranularState& state, Partners partners, const std::function<void(const Contact&)>& visit) {
    for (const PairList& each : state.pair_lists()) {
        if (partners == Partners::all || partners == Partners::all_and_bonded) report_pairs(state, each, visit);
    }
    for (const SizeClass* each : state.classes()) {
        if (each->walls && partners != Partners::bonded) report_walls(state, *each, *each->walls, visit);
        if (each->bonds && (partners == Partners::bonded || partners == Partners::all_and_bonded))
            each->bonds->report(state.space, visit);
    }
}

}  // namespace talus
