// What the granular solver tells the user of overlaps, and of a blow-up.
#include <fmt/format.h>

#include "sim/solvers/dem/solver.hpp"

namespace talus {
namespace {

// An overlap beyond this share of the smaller diameter is no longer a contact of elastic spheres.
constexpr double deep_overlap = 0.2;
// Nor does a bed bear this one, however soft.
constexpr double deepest_overlap = 0.4;

}  // namespace

std::string GranularSolver::describe(std::uint32_t id) const {
    return model_.describe(system_->owner_of(id), system_->owner_of(id) != id);
}

// A deep contact in a bed that has settled is held by the sphere's other contacts. One of a sphere that moves in a
// particle file is an impact that was under way.
bool GranularSolver::refuses_overlaps(Partners partners) {
    const double allowed = std::max(deep_overlap, model_.scene.contact.max_overlap);
    if (allowed >= 1) return false;
    const Frame all = system_->frame({.fields = {FieldId::velocity, FieldId::force, FieldId::fixed}, .members = true});
    // Its row, if it is this rank's.
    const auto row_of = [&](std::uint32_t id) {
        const auto at = std::ranges::lower_bound(all.ids, id);
        return at != all.ids.end() && *at == id ? std::optional<std::size_t>(at - all.ids.begin()) : std::nullopt;
    };
    const auto is_thrown = [&](std::uint32_t id, const Contact& contact) {
        const auto i = row_of(id);
        return i && all.find(FieldId::fixed)[*i] == 0 &&
               length(all.vector(FieldId::force, *i)) > 0.5 * length(contact.force);
    };
    const auto is_under_way = [&](std::uint32_t id) {
        const auto i = row_of(id);
        const std::size_t group = model_.groups.group_of(id);
        return i && environment_.clock.steps == 0 && group < model_.groups.ends().size() &&
               all.vector(FieldId::velocity, *i) != Vec3{} &&
               std::holds_alternative<SpheresFromFile>(model_.scene.particles[group].source);
    };
    const auto radius_of = [&](std::uint32_t id) -> double {
        const auto i = row_of(id);
        return i ? all.find(FieldId::radius)[*i] : HUGE_VAL;
    };
    bool found = false;
    system_->for_each_contact(partners, [&](const Contact& contact) {
        const bool pair = !contact.with_wall;
        const double own = radius_of(contact.sphere);
        const double share =
            contact.overlap * (pair && own < HUGE_VAL ? std::max(own / radius_of(contact.partner), 1.0) : 1);
        if (share <= allowed || pair != (partners == Partners::all)) return;
        found = found || share > deepest_overlap;
        if (is_under_way(contact.sphere) || (pair && is_under_way(contact.partner))) return;
        found = found || is_thrown(contact.sphere, contact) || (pair && is_thrown(contact.partner, contact));
    });
    return environment_.ranks.any(found);
}

void GranularSolver::check_first_overlaps() {
    const Census::Overlap deepest = overlap_watch_.initial = system_->census().deepest;
    const auto [first, second] = std::minmax(deepest.first, deepest.second);
    if (deepest.same_centre) {
        throw BadInput(model_.origin_of(system_->owner_of(second)),
                       fmt::format("sphere {} has the same centre as {}", second, describe(first)),
                       "remove one of them, and check that no sphere is loaded twice");
    }
    // What comes from one checkpoint goes on as it would have.
    const std::size_t group = model_.groups.group_of(system_->owner_of(first));
    const bool goes_on = group == model_.groups.group_of(system_->owner_of(second)) &&
                         group < model_.scene.particles.size() &&
                         std::holds_alternative<SpheresFromCheckpoint>(model_.scene.particles[group].source);
    if (only_loads_) return;
    if (deepest.share <= deep_overlap || goes_on || !refuses_overlaps(Partners::all)) return check_wall_overlaps();
    throw BadInput(model_.origin_of(system_->owner_of(second)),
                   fmt::format("{} and {} start with an overlap of {:.0f}% of a diameter, and would fly apart",
                               describe(first), describe(second), 100 * deepest.share),
                   "move them apart, and check that a diameter is not given as a radius; spheres that belong together "
                   "are a clump");
}

void GranularSolver::check_wall_overlaps() {
    const auto is_new = [&](const Wall& wall) { return appears_at(wall, environment_.clock.steps); };
    if (std::ranges::none_of(model_.scene.walls, is_new)) return;
    Contact deepest{};
    system_->for_each_contact(Partners::walls, [&](const Contact& contact) {
        if (is_new(model_.scene.walls[contact.partner]) && contact.overlap > deepest.overlap) deepest = contact;
    });
    deepest = std::ranges::max(environment_.ranks.gather(std::vector{deepest}), {}, &Contact::overlap);
    if (deepest.overlap <= deep_overlap || !refuses_overlaps(Partners::walls)) return;
    const Origin& origin = model_.scene.walls[deepest.partner].origin;
    const std::string cause =
        fmt::format("at {:g} s the wall starts {:.0f}% of a diameter inside {}, which would fly off",
                    environment_.clock.time(), 100 * deepest.overlap, describe(deepest.sphere));
    if (environment_.clock.steps == 0)
        throw BadInput(origin, cause, "move one of them, or put the spheres there with a fill");
    throw BlowUp(fmt::format("{}: {}; let the wall start clear of the spheres, and bring it in with a motion",
                             origin.text(), cause));
}

void GranularSolver::check_collapse(bool is_end) {
    if (const auto cause = overlap_watch_.check(*system_, model_.scene, is_end))
        throw BlowUp(fmt::format("{}: the run is stopped at step {} (time {:g} s): {}", model_.scene.origin.text(),
                                 environment_.clock.steps, environment_.clock.time(), *cause));
}

void GranularSolver::report_blow_up(std::uint32_t id) {
    const Frame own = system_->frame({{FieldId::velocity}, id, id + 1, true, true});
    std::vector<Sphere> found;
    if (!own.ids.empty())
        found.push_back({.position = own.positions[0],
                         .velocity = own.vector(FieldId::velocity, 0),
                         .radius = *own.find(FieldId::radius)});
    const Sphere one = environment_.ranks.gather(found).at(0);
    const double speed = length(one.velocity);
    const std::string symptom = std::isfinite(speed) && speed * model_.step() > 0.5 * one.radius
                                    ? fmt::format("moves at {:.3g} m/s, more than its radius in a step", speed)
                                    : "has a runaway speed or spin, or one that is not a number";
    const std::string cause =
        overlap_watch_.initial.share > deep_overlap
            ? "spheres overlapped deeply at the start; move them apart"
            : fmt::format(
                  "time.step, {:g} s, is too long for the speeds or loads of the scene; shorten it, and check the "
                  "velocities, gravity and units",
                  model_.step());
    throw BlowUp(fmt::format("the simulation blew up at step {} (time {:g} s): {} at [{:.6g}] {}. Likely cause: {}",
                             environment_.clock.steps, environment_.clock.time(), describe(id),
                             fmt::join(one.position, ", "), symptom, cause));
}

}  // namespace talus
