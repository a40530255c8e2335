#include "sim/mpm/contacts.hpp"

#include "sim/dem/materials.hpp"

namespace talus {
namespace {

constexpr std::size_t rows_in_run = 128;
// Over a point's mass, with the spring's time as the unit. A point in a corner of three faces is then still stable.
constexpr double stiffness_on_walls = 1.2;
constexpr double stiffness_on_bodies = 0.9;
constexpr double sideways_share = 0.3;
// Times the stiffness and that time. What moves answers half a span late, which takes damping away.
constexpr double damping_on_walls = 0.3;
constexpr double damping_on_bodies = 0.6;
// All springs on a body together, over its mass with its span as the unit.
constexpr double stiffest_on_body = 0.25;

// What brings the vector within the limit.
double share_within(const Vec3& v, double limit) { return dot(v, v) > limit * limit ? limit / length(v) : 1; }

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
      lists_wall_forces_(measures_wall_forces(scene)),
      near_(set.executor.buffer<std::uint32_t>("near material points")),
      sampled_(set.executor.buffer<kernels::NearPoint>("material points at contacts")),
      answers_(set.executor.buffer<kernels::NearAnswer>("forces on material points")),
      drags_(set.executor.buffer<kernels::NearDrag>("drags on material points")) {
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
        natures_.push_back({set_.parts[k].radius(), set_.mass_of(k), std::move(frictions)});
    }
}

void PointContacts::save(const StateSink& put) const {
    put_records(put, "rows", rows_);
    put_records(put, "touches", touches_);
    put("signature", signature_);
    put_records(put, "travel", std::array{travel_});
    put_records(put, "reactions", reactions_);
    put_records(put, "wall_forces", wall_forces_);
}

void PointContacts::restore(const StateSource& saved, bool sorted) {
    rows_ = get_records<Row>(saved, "rows");
    touches_ = get_records<Touch>(saved, "touches", rows_.empty() ? 0 : rows_.back().end);
    signature_ = saved("signature");
    travel_ = get_records<double>(saved, "travel", 1)[0];
    reactions_ = get_records<Reaction>(saved, "reactions");
    wall_forces_ = get_records<WallForce>(saved, "wall_forces");
    for (const WallForce& each : wall_forces_)
        require(each.wall < scene_.walls.size() && are_sane(each.point, each.force), "continua.wall_forces");
    require(std::ranges::is_sorted(rows_, {}, &Row::end), "continua.rows");
    for (const Row& row : rows_)
        require((sorted || row.index < set_.count()) && row.continuum < set_.parts.size(), "continua.rows");
    for (const Touch& touch : touches_)
        require(touch.slot + scene_.outlets.size() < signature_.size() &&
                    are_sane(touch.distance, touch.unseen, touch.normal),
                "continua.touches");
    send_lists();
}

// Between looks at a face, its plane stands for it. A point that has crossed a thin wall is still on its old side.
void PointContacts::follow(Touch& touch, const Vec3& position, const Vec3& way, double radius,
                           std::vector<Boundary>& found) const {
    const double cell = set_.grid.finest();
    const Vec3 normal = vec_at(touch.normal.data());
    const bool solid = around_.is_solid(touch.slot);
    if (!solid) {
        touch.distance += static_cast<float>(dot(way, normal));
        touch.unseen += static_cast<float>(length(way) + length(around_.spin_of(touch.slot)) * pass.duration * cell);
        if (touch.unseen < std::max(0.02 * cell, 0.5 * (touch.distance - radius))) return;
    }
    const double reach = radius + 2 * margin_;
    const double furthest = solid ? reach : std::abs(touch.distance) + 2 * touch.unseen + 0.02 * cell;
    around_.find_faces(touch.slot, position, std::min(reach, furthest), found);
    touch.unseen = 0;
    if (touch.face >= found.size()) {
        touch.distance = static_cast<float>(std::min(reach, furthest));
        return;
    }
    const Boundary& face = found[touch.face];
    if (!solid && face.distance < 1e-6 * cell) return;
    const double side = !solid && touch.distance < 0.1 * radius && dot(face.normal, normal) < -0.5 ? -1 : 1;
    touch.distance = static_cast<float>(side * face.distance);
    touch.normal = narrowed(face.normal * side);
}

void PointContacts::press(Touch& touch, const Nature& nature, const Vec3& position, const Vec3& velocity,
                          kernels::NearDrag* drag, Findings& findings, std::vector<Boundary>& found) const {
    const std::size_t slot = touch.slot;
    const Vec3 arm = scene_.world.separation(position, around_.centre_of(slot));
    const Vec3 relative = velocity - around_.velocity_of(slot) - cross(around_.spin_of(slot), arm);
    follow(touch, position, relative * pass.duration, nature.radius, found);
    touch.forgiven = std::min(touch.forgiven, static_cast<float>(std::max(nature.radius - touch.distance, 0.0)));
    const double overlap = nature.radius - touch.distance - touch.forgiven;
    if (overlap <= 0 || !around_.is_present(slot)) {
        touch.spring = touch.force = {};
        return;
    }
    const double mass = around_.mass_of(slot);
    const double lag = mass > 0 ? std::max(pass.spring_time, pass.span) : pass.spring_time;
    double stiffness = (mass > 0 ? stiffness_on_bodies : stiffness_on_walls) * nature.mass / (pass.spring_time * lag);
    if (mass > 0) stiffness = std::min(stiffness, stiffest_on_body * mass / (listed_[slot] * pass.span * pass.span));
    const double damping = (mass > 0 ? damping_on_bodies : damping_on_walls) * lag;

    const Vec3 normal = vec_at(touch.normal.data());
    const double closing = -dot(relative, normal);
    const double pressing = stiffness * (overlap + std::clamp(damping * closing, -overlap, overlap));
    const double limit = nature.frictions[around_.material_of(slot)] * pressing;
    const Vec3 over_belt = relative - around_.belt_of(slot, normal);
    const Vec3 sliding = (over_belt - normal * dot(over_belt, normal)) * (sideways_share * stiffness);
    const Vec3 old = vec_at(touch.spring.data());
    const Vec3 spring = old - normal * dot(old, normal) - sliding * pass.duration;
    const Vec3 rubbing = spring - sliding * damping;
    const double held = share_within(rubbing, limit);
    const Vec3 force = normal * pressing + rubbing * held;
    touch.spring = narrowed(spring * share_within(spring, limit));
    touch.force = narrowed(force * (1 / set_.mass_unit));
    if (drag == nullptr && lists_wall_forces_ && around_.is_wall(slot))
        findings.wall_forces.push_back(
            {slot, position, force * -1, pressing,
             slip_of(force, normal, nature.frictions[around_.material_of(slot)], over_belt)});
    if (drag == nullptr)
        return add_reaction(findings.reactions,
                            {touch.key, around_.centre_of(slot), {force * -1, cross(force, arm)}, stiffness});
    const double along = stiffness * (pass.duration + damping) / set_.mass_unit;
    const double across = limit > 0 ? sideways_share * held * along : 0;
    for (std::size_t k = 0; k < 9; ++k)
        drag->matrix[k / 3][k % 3] +=
            static_cast<float>((along - across) * normal[k / 3] * normal[k % 3] + (k % 4 == 0 ? across : 0));
}

void PointContacts::work_on(std::uint32_t run) {
    Findings& findings = findings_[run];
    findings.reactions.clear();
    findings.departures.clear();
    findings.wall_forces.clear();
    std::vector<Boundary> found;
    for (std::size_t row = run * rows_in_run; row < std::min(rows_.size(), (run + 1) * rows_in_run); ++row) {
        const kernels::NearPoint& point = sampled_.on_host()[row];
        const Nature& nature = natures_[rows_[row].continuum];
        const Vec3 velocity = vec_at(point.velocity);
        const Vec3 position = set_.position_of(point.place, point.patch) + velocity * pass.duration;
        kernels::NearAnswer& answer = answers_.on_host()[row] = {};
        kernels::NearDrag* drag = pass.is_trial ? &(drags_.on_host()[row] = {}) : nullptr;
        // What is no number has blown up, which the survey reports.
        if (point.place.id == NONE || !std::isfinite(dot(position, position))) continue;
        const std::optional<std::size_t> outlet = outlet_at(scene_, position, around_.time());
        if (!pass.is_trial && (outlet || kept_.clamp(position) != position)) {
            answer.has_left = 1;
            findings.departures.push_back(
                {point.place.id, outlet, scene_.continua[rows_[row].continuum].material, nature.mass, position});
            continue;
        }
        for (std::size_t k = row == 0 ? 0 : rows_[row - 1].end; k < rows_[row].end; ++k) {
            Touch touch = touches_[k];
            press(touch, nature, position, velocity, drag, findings, found);
            for (std::size_t axis = 0; axis < 3; ++axis) answer.force[axis] += touch.force[axis];
            if (!pass.is_trial) touches_[k] = touch;
        }
    }
}

void PointContacts::send_lists() {
    Executor& executor = set_.executor;
    near_.renew(round_up(rows_.size(), LANES));
    sampled_.renew(near_.size());
    answers_.renew(rows_.size());
    drags_.renew(scene_.mpm.is_implicit() ? rows_.size() : 1);
    findings_.assign(divide_up(rows_.size(), rows_in_run), {});
    const auto near = executor.write(near_);
    for (std::size_t row = 0; row < near.size(); ++row) near[row] = rows_[std::min(row, rows_.size() - 1)].index;
    const auto answers = executor.write(answers_);
    listed_.clear();
    for (std::size_t row = 0; row < rows_.size(); ++row) {
        answers[row] = {};
        for (const Touch& touch : touches_of(row)) {
            for (std::size_t axis = 0; axis < 3; ++axis) answers[row].force[axis] += touch.force[axis];
            if (touch.slot >= listed_.size()) listed_.resize(touch.slot + 1);
            ++listed_[touch.slot];
        }
    }
}

Task PointContacts::sample_task() const {
    const unsigned lanes = set_.executor.shape(set_.place).lanes;
    return kernel_task(set_.place, "sample near points", TALUS_KERNEL(sample_near),
                       {[this, lanes] { return near_.size() / lanes; }, 1024 / lanes}, near_, set_.places, set_.points,
                       set_.patches, sampled_);
}

Task PointContacts::contact_task() {
    std::vector<Access> accesses{reads(sampled_), writes(answers_)};
    if (scene_.mpm.is_implicit()) accesses.push_back(writes(drags_));
    const auto body = [this](kernels::ItemRange runs) {
        for (std::uint32_t run = runs.begin; run < runs.end; ++run) work_on(run);
    };
    return {"continuum contacts",
            Place::threads,
            {[this] { return findings_.size(); }, 2},
            std::move(accesses),
            body,
            nullptr,
            {}};
}

Task PointContacts::answer_task() const {
    return kernel_task(set_.place, "add contact forces", TALUS_KERNEL(take_answers),
                       {[this] { return rows_.size(); }, 4096}, near_, answers_, set_.places, set_.exertions);
}

Task PointContacts::drag_task(const Buffer<float>& changes) const {
    return kernel_task(set_.place, "stiffen contacts", TALUS_KERNEL(stiffen_contacts),
                       {[this] { return rows_.size(); }, 4096}, near_, sampled_, drags_, changes);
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
    if (!departures.empty()) set_.executor.run(answer_task());
    return departures;
}

}  // namespace talus
