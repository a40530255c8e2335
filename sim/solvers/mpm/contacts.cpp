#include "sim/solvers/mpm/contacts.hpp"

#include <numbers>

#include "sim/model/materials.hpp"

namespace talus {
namespace {

constexpr std::size_t rows_in_run = 128;
// As point_stiffness and point_damping. What moves answers half a span late, which takes damping away.
constexpr double stiffness_on_bodies = 0.9;
constexpr double damping_on_bodies = 0.6;
// All springs on a body together, over its mass with its span as the unit.
constexpr double stiffest_on_body = 0.25;

void add_reaction(std::vector<Reaction>& all, const Reaction& more) {
    const auto found =
        std::find_if(all.rbegin(), all.rend(), [&](const Reaction& each) { return each.key == more.key; });
    if (found == all.rend()) return all.push_back(more);
    found->load = found->load + more.load;
    found->stiffness += more.stiffness;
}

}  // namespace

PointContacts::PointContacts(PointSet& set, const Scene& scene, const Surroundings& surroundings)
    : set_(set),
      scene_(scene),
      around_(surroundings),
      margin_(0.4 * set.grid.finest()),
      // A floor at the world's face keeps the points that it lets sink in a little.
      kept_{scene.world.box.min - set.grid.cell * 0.5, scene.world.box.max + set.grid.cell * 0.5},
      pairs_(set, scene.world),
      lists_wall_forces_(measures_wall_forces(scene)),
      near_(set.executor.buffer<std::uint32_t>("near material points")),
      sampled_(set.executor.buffer<kernels::NearPoint>("material points at contacts")) {
    for (std::size_t axis = 0; axis < 3; ++axis) {
        if (!scene.world.periodic[axis]) continue;
        kept_.min[axis] = -HUGE_VAL;
        kept_.max[axis] = HUGE_VAL;
    }
}

void PointContacts::set_constants() {
    natures_.clear();
    for (std::size_t k = 0; k < set_.parts.size(); ++k) {
        const Continuum& continuum = scene_.continua[k];
        std::vector<double> frictions(scene_.materials.size());
        for (std::size_t other = 0; other < frictions.size() && continuum.model != ContinuumModel::fluid; ++other)
            frictions[other] = pair_properties(scene_, continuum.material, other).friction;
        natures_.push_back({set_.parts[k].radius(), set_.mass_of(k), continuum.material, set_.fields[k],
                            std::move(frictions), continuum.model == ContinuumModel::fluid,
                            continuum.model == ContinuumModel::elastic || continuum.model == ContinuumModel::metal,
                            continuum.viscosity * set_.parts[k].volume / set_.mass_of(k)});
    }
}

TALUS_RECORD(PointContacts::Row, index, id, continuum, end);
TALUS_RECORD(PointContacts::Touch, key, slot, face, normal, distance, forgiven, unseen, spring, force);
TALUS_RECORD(Reaction, key, centre, load, stiffness);

void PointContacts::serialize(const Archive& archive, bool sorted) {
    archive.list("rows", rows_);
    archive.list("touches", touches_);
    archive.list("signature", signature_);
    archive.value("travel", travel_);
    archive.list("reactions", reactions_);
    archive.list("wall_forces", wall_forces_);
    pairs_.serialize(archive, rows_.size());
    if (!archive.is_loading()) return;
    require(touches_.size() == (rows_.empty() ? 0 : rows_.back().end), "continua.touches");
    for (const WallForce& each : wall_forces_)
        require(each.wall < scene_.walls.size() && each.triangle < 0 && are_sane(each.point, each.force),
                "continua.wall_forces");
    require(std::ranges::is_sorted(rows_, {}, &Row::end), "continua.rows");
    for (const Row& row : rows_)
        require((sorted || row.index < set_.count()) && row.continuum < set_.parts.size(), "continua.rows");
    for (const Touch& touch : touches_)
        require(touch.slot + scene_.outlets.size() < signature_.size() &&
                    are_sane(touch.distance, touch.unseen, touch.normal),
                "continua.touches");
    send_lists(!sorted);
}

// An edge would slip between two balls. So a solid's point meets it as the square of surface that it stands for: its
// ball slides along that surface towards the edge, and takes the plane that it finds there. A face is its own plane.
Boundary PointContacts::edge_under(const Touch& touch, const PointMotion& point, Boundary face,
                                   std::vector<Boundary>& found) const {
    const double radius = point.nature->radius;
    if (!point.nature->is_whole || !is_within(face.distance, 0, 2 * radius) || length(point.inward) < 0.2) return face;
    const Vec3 inward = unit(point.inward);
    const double facing = dot(face.normal, inward);
    if (facing < 0.1 || facing > 0.999) return face;
    const Vec3 aside = (inward * facing - face.normal) * face.distance;
    const Vec3 slide = aside * std::min(1.0, std::numbers::sqrt2 * radius / length(aside));
    around_.find_faces(touch.slot, point.position + slide, 2 * radius, found);
    if (touch.face >= found.size()) return face;
    const auto& [distance, normal] = found[touch.face];
    const double from_plane = distance - dot(slide, normal);
    return from_plane < face.distance && dot(normal, face.normal) > 0 ? Boundary{from_plane, normal} : face;
}

// Between looks at a face, its plane stands for it. A point that has crossed a thin wall is still on its old side.
// Returns the distance before it is rounded, since the steps of a rounded one would stall an implicit solve.
double PointContacts::follow(Touch& touch, const PointMotion& point, const Vec3& way,
                             std::vector<Boundary>& found) const {
    const double radius = point.nature->radius;
    const double cell = set_.grid.finest();
    const Vec3 normal = vec_at(touch.normal.data());
    const bool solid = around_.is_solid(touch.slot);
    const double followed = touch.distance + dot(way, normal);
    if (!solid) {
        touch.distance = static_cast<float>(followed);
        touch.unseen += static_cast<float>(length(way) + length(around_.spin_of(touch.slot)) * pass.duration * cell);
        if (touch.unseen < std::max(0.02 * cell, 0.5 * (touch.distance - radius))) return followed;
    }
    const double reach = radius + 2 * margin_;
    const double furthest =
        solid ? reach : std::abs(touch.distance) + 2 * touch.unseen + (point.nature->is_whole ? radius : 0.02 * cell);
    around_.find_faces(touch.slot, point.position, std::min(reach, furthest), found);
    touch.unseen = 0;
    if (touch.face >= found.size()) {
        touch.distance = static_cast<float>(std::min(reach, furthest));
        return touch.distance;
    }
    const Boundary face = edge_under(touch, point, found[touch.face], found);
    if (!solid && face.distance < 1e-6 * cell) return followed;
    const double side = !solid && touch.distance < 0.1 * radius && dot(face.normal, normal) < -0.5 ? -1 : 1;
    touch.distance = static_cast<float>(side * face.distance);
    touch.normal = narrowed(face.normal * side);
    return side * face.distance;
}

void PointContacts::press(Touch& touch, const PointMotion& point, std::uint32_t row, Findings& findings,
                          std::vector<Boundary>& found) const {
    const PointNature& nature = *point.nature;
    const std::size_t slot = touch.slot;
    const Vec3& spin = around_.spin_of(slot);
    const Vec3 offset = scene_.world.separation(point.position, around_.centre_of(slot));
    const Vec3 passing = point.velocity - around_.velocity_of(slot) - cross(spin, offset);
    const double distance = follow(touch, point, passing * pass.duration, found);
    const Vec3 normal = vec_at(touch.normal.data());
    const Vec3 arm = normal * -std::max(touch.distance, 0.0F);
    const Vec3 turning = point.change_over(arm);
    const double overlap =
        overlap_after(touch.forgiven, nature.radius - distance, dot(turning, normal) * pass.duration, nature.radius);
    const Wall* wall = around_.is_wall(slot) ? &scene_.walls[slot] : nullptr;
    const bool wets = touch.distance < 2 * nature.radius && nature.wets(wall);
    if ((overlap <= 0 && !wets) || !around_.is_present(slot)) {
        touch.spring = touch.force = {};
        return;
    }
    const double mass = around_.mass_of(slot);
    const double lag = mass > 0 ? std::max(pass.spring_time, pass.span) : pass.spring_time;
    double stiffness = (mass > 0 ? stiffness_on_bodies : point_stiffness) * nature.mass / (pass.spring_time * lag);
    if (mass > 0) stiffness = std::min(stiffness, stiffest_on_body * mass / (listed_[slot] * pass.span * pass.span));

    const Vec3 over_belt = passing - around_.belt_of(slot, normal);
    const double friction = nature.frictions[around_.material_of(slot)];
    const PointContact contact{normal,
                               overlap,
                               over_belt + turning - cross(spin, arm),
                               stiffness,
                               (mass > 0 ? damping_on_bodies : point_damping) * lag,
                               friction,
                               wets ? nature.shear(length(cross(over_belt, normal)), touch.distance, wall) : 0};
    const ContactPush push = push_of(contact, pass.duration, touch.spring);
    touch.force = narrowed(push.force * (1 / set_.mass_unit));
    if (pass.is_trial) return findings.drags.push_back(drag_of(set_, push, normal, {row, arm}, {NONE, {}}));
    if (lists_wall_forces_ && wall != nullptr)
        findings.wall_forces.push_back({slot, point.position + arm, push.force * -1, push.pressing,
                                        slip_of(push.force, normal, friction, contact.velocity)});
    add_reaction(findings.reactions,
                 {touch.key, around_.centre_of(slot), {push.force * -1, cross(push.force, offset + arm)}, stiffness});
}

void PointContacts::add_touch(kernels::NearAnswer& answer, const Touch& touch) const {
    const Vec3 arm = vec_at(touch.normal.data()) * -std::max(touch.distance, 0.0F);
    if (touch.force != std::array<float, 3>{}) add_force(answer, touch.force, narrowed(set_.grid.in_cells(arm)));
}

void PointContacts::work_on(std::uint32_t run) {
    Findings& findings = findings_[run];
    findings.reactions.clear();
    findings.departures.clear();
    findings.wall_forces.clear();
    findings.drags.clear();
    std::vector<Boundary> found;
    const auto end = static_cast<std::uint32_t>(std::min(rows_.size(), (run + 1) * rows_in_run));
    for (auto row = static_cast<std::uint32_t>(run * rows_in_run); row < end; ++row) {
        const kernels::NearPoint& sampled = sampled_.on_host()[row];
        const PointMotion point = motion_of(set_, sampled, natures_[rows_[row].continuum], pass.duration);
        kernels::NearAnswer& answer = set_.answers.on_host()[row] = {};
        if (!motions_.empty()) motions_[row].nature = nullptr;
        // What is no number has blown up, which the reduction reports.
        if (sampled.place.id == NONE || !std::isfinite(dot(point.position, point.position))) continue;
        const std::optional<std::size_t> outlet = outlet_at(scene_, point.position, around_.time());
        if (!pass.is_trial && (outlet || kept_.clamp(point.position) != point.position)) {
            answer.has_left = 1;
            findings.departures.push_back(
                {sampled.place.id, outlet, point.nature->material, point.nature->mass, point.position});
            continue;
        }
        if (!motions_.empty()) motions_[row] = point;
        for (std::size_t k = row == 0 ? 0 : rows_[row - 1].end; k < rows_[row].end; ++k) {
            Touch touch = touches_[k];
            press(touch, point, row, findings, found);
            add_touch(answer, touch);
            if (!pass.is_trial) touches_[k] = touch;
        }
    }
}

void PointContacts::meet() {
    if (!pairs_.empty()) pairs_.press(motions_, pass);
}

std::vector<RowDrag> PointContacts::drags() const {
    std::vector<RowDrag> all = pairs_.drags();
    for (const Findings& findings : findings_) all.insert(all.end(), findings.drags.begin(), findings.drags.end());
    return all;
}

void PointContacts::send_lists(bool are_current) {
    Executor& executor = set_.executor;
    near_.renew(round_up(rows_.size(), LANES));
    sampled_.renew(near_.size());
    set_.answers.renew(rows_.size());
    findings_.assign(divide_up(rows_.size(), rows_in_run), {});
    motions_.resize(pairs_.empty() ? 0 : rows_.size());
    const auto near = executor.write(near_);
    for (std::size_t row = 0; row < near.size(); ++row) near[row] = rows_[std::min(row, rows_.size() - 1)].index;
    const auto answers = executor.write(set_.answers);
    listed_.clear();
    for (std::size_t row = 0; row < rows_.size(); ++row) {
        answers[row] = {};
        for (const Touch& touch : touches_of(row)) {
            add_touch(answers[row], touch);
            if (touch.slot >= listed_.size()) listed_.resize(touch.slot + 1);
            ++listed_[touch.slot];
        }
    }
    pairs_.add_forces(answers);
    executor.launch(set_.place, "name contact forces", TALUS_KERNEL(forget_answers), set_.over_points(),
                    set_.exertions);
    executor.launch(set_.place, "name contact forces", TALUS_KERNEL(name_answers), are_current ? rows_.size() : 0,
                    near_, set_.exertions.as<std::uint32_t>());
}

Task PointContacts::sample_task(const kernels::PointStep& step) const {
    const unsigned lanes = set_.executor.shape(set_.place).lanes;
    return kernel_task(set_.place, "sample near points", TALUS_KERNEL(sample_near),
                       {[this, lanes] { return near_.size() / lanes; }, 1024 / lanes}, std::cref(step), near_,
                       set_.places, set_.points, set_.patches, sampled_);
}

Task PointContacts::contact_task() {
    const auto body = [this](kernels::ItemRange runs) {
        for (std::uint32_t run = runs.begin; run < runs.end; ++run) work_on(run);
    };
    return {"continuum contacts",
            Place::threads,
            {[this] { return findings_.size(); }, 2},
            {reads(sampled_), writes(set_.answers)},
            body,
            nullptr,
            {}};
}

std::vector<Departure> PointContacts::collect() {
    std::vector<Reaction> parts;
    std::vector<Departure> departures;
    wall_forces_.clear();
    for (const Findings& findings : findings_) {
        wall_forces_.insert(wall_forces_.end(), findings.wall_forces.begin(), findings.wall_forces.end());
        parts.insert(parts.end(), findings.reactions.begin(), findings.reactions.end());
        departures.insert(departures.end(), findings.departures.begin(), findings.departures.end());
    }
    std::ranges::stable_sort(parts, {}, &Reaction::key);
    reactions_.clear();
    for (const Reaction& part : parts) {
        reactions_.empty() || reactions_.back().key != part.key ? reactions_.push_back(part)
                                                                : add_reaction(reactions_, part);
    }
    std::ranges::sort(departures, {}, &Departure::id);
    if (!departures.empty())
        set_.executor.launch(set_.place, "remove points", TALUS_KERNEL(remove_departed), rows_.size(), near_,
                             set_.answers, set_.places);
    return departures;
}

}  // namespace talus
