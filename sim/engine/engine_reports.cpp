// What a simulation tells the user of overlaps, and of a blow-up.
#include <fmt/format.h>

#include "sim/engine/engine.hpp"
#include "sim/model/fabric.hpp"

namespace talus {
namespace {

// An overlap beyond this share of the smaller diameter is no longer a contact of elastic spheres.
constexpr double deep_overlap = 0.2;
// Nor does a bed bear this one, however soft.
constexpr double deepest_overlap = 0.4;

}  // namespace

Origin Engine::origin_of(std::uint32_t id) const {
    id = solver_->owner_of(id);
    const std::size_t group = groups_.group_of(id);
    const std::size_t body = id - first_body();
    if (id >= first_body() && body < scene_.body_count()) return scene_.group_of_body(body).origin;
    if (id >= first_body() && cloth() != nullptr && body - scene_.body_count() < cloth()->fabric().count())
        return scene_.cloths[cloth()->fabric().cloth_of[body - scene_.body_count()]].origin;
    return group < groups_.ends().size() ? scene_.particles[group].origin : Origin{"a feed"};
}

std::string Engine::describe(std::uint32_t id) const {
    const std::uint32_t owner = solver_->owner_of(id);
    const std::size_t solids = scene_.body_count() + (cloth() != nullptr ? cloth()->fabric().count() : 0);
    const std::uint32_t place = id - first_body();
    const char* kind = owner != id || place < scene_.body_count() ? "body" : place < solids ? "vertex" : "sphere";
    return fmt::format("{} {} (from {})", kind, owner, origin_of(id).text());
}

// A deep contact in a bed that has settled is held by the sphere's other contacts. One of a sphere that moves in a
// particle file is an impact that was under way.
bool Engine::refuses_overlaps(Partners partners) {
    const double allowed = std::max(deep_overlap, scene_.contact.max_overlap);
    if (allowed >= 1) return false;
    const Frame all = solver_->frame({.fields = {FieldId::velocity, FieldId::force, FieldId::fixed}, .members = true});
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
        const std::size_t group = groups_.group_of(id);
        return i && steps() == 0 && group < groups_.ends().size() && all.vector(FieldId::velocity, *i) != Vec3{} &&
               std::holds_alternative<SpheresFromFile>(scene_.particles[group].source);
    };
    const auto radius_of = [&](std::uint32_t id) -> double {
        const auto i = row_of(id);
        return i ? all.find(FieldId::radius)[*i] : HUGE_VAL;
    };
    bool found = false;
    solver_->for_each_contact(partners, [&](const Contact& contact) {
        const bool pair = !contact.with_wall;
        const double own = radius_of(contact.sphere);
        const double share =
            contact.overlap * (pair && own < HUGE_VAL ? std::max(own / radius_of(contact.partner), 1.0) : 1);
        if (share <= allowed || pair != (partners == Partners::all)) return;
        found = found || share > deepest_overlap;
        if (is_under_way(contact.sphere) || (pair && is_under_way(contact.partner))) return;
        found = found || is_thrown(contact.sphere, contact) || (pair && is_thrown(contact.partner, contact));
    });
    return ranks_.any(found);
}

void Engine::check_overlaps(bool only_loads) {
    const Census::Overlap deepest = overlap_watch_.initial = census().deepest;
    const auto [first, second] = std::minmax(deepest.first, deepest.second);
    if (deepest.same_centre) {
        throw BadInput(origin_of(second), fmt::format("sphere {} has the same centre as {}", second, describe(first)),
                       "remove one of them, and check that no sphere is loaded twice");
    }
    // What comes from one checkpoint goes on as it would have.
    const std::size_t group = groups_.group_of(solver_->owner_of(first));
    const bool goes_on = group == groups_.group_of(solver_->owner_of(second)) && group < scene_.particles.size() &&
                         std::holds_alternative<SpheresFromCheckpoint>(scene_.particles[group].source);
    if (deepest.share <= deep_overlap || only_loads || goes_on || !refuses_overlaps(Partners::all)) return;
    throw BadInput(origin_of(second),
                   fmt::format("{} and {} start with an overlap of {:.0f}% of a diameter, and would fly apart",
                               describe(first), describe(second), 100 * deepest.share),
                   "move them apart, and check that a diameter is not given as a radius; spheres that belong together "
                   "are a clump");
}

void Engine::check_wall_overlaps() {
    const auto is_new = [&](const Wall& wall) { return steps_in(wall.from) == steps(); };
    if (std::ranges::none_of(scene_.walls, is_new)) return;
    Contact deepest{};
    solver_->for_each_contact(Partners::walls, [&](const Contact& contact) {
        if (is_new(scene_.walls[contact.partner]) && contact.overlap > deepest.overlap) deepest = contact;
    });
    deepest = std::ranges::max(ranks_.gather(std::vector{deepest}), {}, &Contact::overlap);
    if (deepest.overlap <= deep_overlap || !refuses_overlaps(Partners::walls)) return;
    const Origin& origin = scene_.walls[deepest.partner].origin;
    const std::string cause =
        fmt::format("at {:g} s the wall starts {:.0f}% of a diameter inside {}, which would fly off", time(),
                    100 * deepest.overlap, describe(deepest.sphere));
    if (steps() == 0) throw BadInput(origin, cause, "move one of them, or put the spheres there with a fill");
    throw BlowUp(fmt::format("{}: {}; let the wall start clear of the spheres, and bring it in with a motion",
                             origin.text(), cause));
}

void Engine::check_collapse(bool is_end) {
    if (!scene_.has_spheres()) return;
    if (const auto cause = overlap_watch_.check(*solver_, scene_, is_end))
        throw BlowUp(fmt::format("{}: the run is stopped at step {} (time {:g} s): {}", scene_.origin.text(), steps(),
                                 time(), *cause));
}

void Engine::report_blow_up(std::uint32_t id) {
    const Frame own = frame({{FieldId::velocity}, id, id + 1, true, true});
    std::vector<Sphere> found;
    if (!own.ids.empty())
        found.push_back({.position = own.positions[0],
                         .velocity = own.vector(FieldId::velocity, 0),
                         .radius = *own.find(FieldId::radius)});
    const Sphere one = ranks_.gather(found).at(0);
    const double speed = length(one.velocity);
    const std::string symptom = std::isfinite(speed) && speed * settings_.step > 0.5 * one.radius
                                    ? fmt::format("moves at {:.3g} m/s, more than its radius in a step", speed)
                                    : "has a runaway speed or spin, or one that is not a number";
    const std::string cause =
        overlap_watch_.initial.share > deep_overlap
            ? "spheres overlapped deeply at the start; move them apart"
            : fmt::format(
                  "time.step, {:g} s, is too long for the speeds or loads of the scene; shorten it, and check the "
                  "velocities, gravity and units",
                  settings_.step);
    throw BlowUp(fmt::format("the simulation blew up at step {} (time {:g} s): {} at [{:.6g}] {}. Likely cause: {}",
                             steps(), time(), describe(id), fmt::join(one.position, ", "), symptom, cause));
}

void Engine::report_solid_blow_up(std::uint32_t id) const {
    throw BlowUp(fmt::format(
        "the simulation blew up at step {} (time {:g} s): {} has a runaway speed, or one that is not a number. Likely "
        "cause: something squeezes or strikes it too hard for time.step, {:g} s; shorten that, and check the "
        "velocities, "
        "gravity and units",
        steps(), time(), describe(id), settings_.step));
}

}  // namespace talus
