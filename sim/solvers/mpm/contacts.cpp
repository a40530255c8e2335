#include "sim/solvers/mpm/contacts.hpp"

#include "sim/model/materials.hpp"

namespace talus {
namespace {

constexpr std::size_t rows_in_run = 128;
// As POINT_STIFFNESS and POINT_DAMPING. What moves answers half a span late, which takes damping away.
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

PointContacts::PointContacts(PointSet& set, const Scene& scene, const Surroundings& surroundings, const Walls& moving)
    : walls(set, scene, moving),
      set_(set),
      scene_(scene),
      around_(surroundings),
      guests_(set.ranks),
      pairs_(set, scene.world),
      near_(set.executor.buffer<std::uint32_t>("near material points")),
      sampled_(set.executor.buffer<kernels::NearPoint>("material points at contacts")) {}

void PointContacts::set_constants() {
    natures_.clear();
    for (std::size_t k = 0; k < set_.parts.size(); ++k) {
        const Continuum& continuum = scene_.continua[k];
        std::vector<double> frictions(scene_.materials.size());
        for (std::size_t other = 0; other < frictions.size() && continuum.model != ContinuumModel::fluid; ++other)
            frictions[other] = pair_properties(scene_, continuum.material, other).friction;
        natures_.push_back({set_.radius_of(k), set_.mass_of(k),
                            set_.grid.points_in_node() * set_.mass_of(k) / set_.mass_unit, continuum.material,
                            set_.fields[k], std::move(frictions), continuum.model == ContinuumModel::fluid,
                            continuum.model == ContinuumModel::elastic || continuum.model == ContinuumModel::metal,
                            continuum.viscosity * set_.parts[k].volume / set_.mass_of(k)});
    }
    walls.set_constants(natures_);
}

TALUS_RECORD(PointContacts::Row, index, id, continuum, end);

TALUS_RECORD(Reaction, key, centre, load, stiffness);

void PointContacts::serialize(const Archive& archive, bool sorted) {
    archive.list("rows", rows_);
    archive.list("touches", touches_);
    archive.list("signature", signature_);
    archive.value("travel", travel_);
    archive.list("reactions", reactions_);
    const bool has_wall_rows = walls.serialize(archive, sorted);
    pairs_.serialize(archive, rows_.size());
    if (!archive.is_loading()) return;
    require(touches_.size() == (rows_.empty() ? 0 : rows_.back().end), "continua.touches");
    require(signature_.size() >= scene_.outlets.size() + scene_.walls.size(), "continua.signature");
    require(std::ranges::is_sorted(rows_, {}, &Row::end), "continua.rows");
    for (const Row& row : rows_)
        require((sorted || row.index < set_.count()) && row.continuum < set_.parts.size(), "continua.rows");
    for (const Touch& touch : touches_)
        require(touch.slot + scene_.outlets.size() < signature_.size() &&
                    are_sane(touch.distance, touch.unseen, touch.normal),
                "continua.touches");
    walls.set_present(signature_);
    if (!has_wall_rows) hand_over_wall_touches();
    drop_wall_touches();
    send_lists(!sorted);
    if (!set_.shared) count_touches();
}

void PointContacts::serialize_reactions(const Archive& archive) {
    archive.list_in_shares("reactions", reactions_, set_.ranks);
}

PointContacts::History PointContacts::history() const {
    History all;
    for (std::size_t row = 0; row < rows_.size(); ++row) {
        for (const Touch& touch : touches_of(row)) all.touches.push_back({rows_[row].id, touch});
    }
    for (const PointPairs::Contact& contact : pairs_.contacts())
        all.pairs.emplace_back(contact).rows = {rows_[contact.rows[0]].id, rows_[contact.rows[1]].id};
    return all;
}

void PointContacts::adopt(History history) {
    auto [touches, pairs] = std::move(history);
    std::ranges::stable_sort(touches, {}, &LooseTouch::id);
    std::ranges::stable_sort(pairs, {}, &PointPairs::Contact::rows);
    const auto are_same = [](const PointPairs::Contact& a, const PointPairs::Contact& b) { return a.rows == b.rows; };
    pairs.erase(std::unique(pairs.begin(), pairs.end(), are_same), pairs.end());
    std::vector<std::uint32_t> ids(touches.size());
    std::ranges::transform(touches, ids.begin(), &LooseTouch::id);
    for (const PointPairs::Contact& contact : pairs) ids.insert(ids.end(), contact.rows.begin(), contact.rows.end());
    std::ranges::sort(ids);
    ids.erase(std::unique(ids.begin(), ids.end()), ids.end());
    rows_.clear();
    touches_.clear();
    for (const std::uint32_t id : ids) {
        while (touches_.size() < touches.size() && touches[touches_.size()].id == id)
            touches_.push_back(touches[touches_.size()].touch);
        rows_.push_back({NONE, id, 0, static_cast<std::uint32_t>(touches_.size())});
    }
    for (PointPairs::Contact& contact : pairs) {
        for (std::uint32_t& end : contact.rows)
            end = static_cast<std::uint32_t>(std::ranges::lower_bound(ids, end) - ids.begin());
    }
    pairs_.adopt(std::move(pairs));
}

// Older checkpoints have the touches and the loads of walls among these.
void PointContacts::hand_over_wall_touches() {
    std::map<std::uint32_t, std::vector<kernels::PointTouch>> by_id;
    for (std::size_t row = 0; row < rows_.size(); ++row) {
        for (const auto& [key, slot, face, normal, distance, forgiven, unseen, spring, force] : touches_of(row)) {
            if (slot >= scene_.walls.size()) continue;
            // They counted only the caps that a cylinder has.
            const auto* cylinder = std::get_if<Cylinder>(&scene_.walls[slot].shape);
            by_id[rows_[row].id].push_back({slot,
                                            cylinder != nullptr && face == 1 && !cylinder->caps[0] ? 2 : face,
                                            {normal[0], normal[1], normal[2]},
                                            distance,
                                            forgiven,
                                            unseen,
                                            {},
                                            {force[0], force[1], force[2]}});
            std::ranges::copy(narrowed(vec_at(spring.data()) * (1 / set_.mass_unit)),
                              std::begin(by_id[rows_[row].id].back().spring));
        }
    }
    std::vector<GaugeReading> loads(scene_.walls.size());
    for (const Reaction& reaction : reactions_) {
        if (reaction.key < loads.size()) loads[reaction.key] = {reaction.load.force, reaction.stiffness};
    }
    walls.adopt(by_id, loads);
    travel_ = set_.margin();
}

Boundary PointContacts::face_under(const Touch& touch, const PointMotion& point, std::vector<Boundary>& found) const {
    const double radius = point.nature->radius;
    around_.find_faces(touch.slot, point.position, radius + 2 * set_.margin(), found);
    const Boundary face = found[0];
    if (!point.nature->is_whole) return face;
    const Vec3 slide = vec_of(kernels::slide_to_edge(xyz_of(point.inward), xyz_of(face.normal), face.distance, radius));
    if (slide == Vec3{}) return face;
    around_.find_faces(touch.slot, point.position + slide, 2 * radius, found);
    const auto& [distance, normal] = found[0];
    const double from_plane = distance - dot(slide, normal);
    return from_plane < face.distance && dot(normal, face.normal) > 0 ? Boundary{from_plane, normal} : face;
}

void PointContacts::press(Touch& touch, const PointMotion& point, std::uint32_t row, Findings& findings,
                          std::vector<Boundary>& found) const {
    const PointNature& nature = *point.nature;
    const BodyView& body = around_.boulder(touch.slot).body;
    const Boundary face = face_under(touch, point, found);
    touch.distance = static_cast<float>(face.distance);
    touch.normal = narrowed(face.normal);
    const Vec3 normal = vec_at(touch.normal.data());
    const Vec3 arm = normal * -std::max(touch.distance, 0.0F);
    const Vec3 turning = point.change_over(arm);
    const double overlap = kernels::overlap_after(&touch.forgiven, nature.radius - face.distance, 0.0,
                                                  dot(turning, normal) * pass.duration, nature.radius);
    const bool wets = touch.distance < 2 * nature.radius && nature.wets();
    if (overlap <= 0 && !wets) {
        touch.spring = touch.force = {};
        return;
    }
    const bool moves = body.mass > 0;
    const double lag = moves ? std::max(pass.spring_time, pass.span) : pass.spring_time;
    double stiffness = (moves ? stiffness_on_bodies : POINT_STIFFNESS) * nature.mass / (pass.spring_time * lag);
    if (moves)
        stiffness = std::min(stiffness, stiffest_on_body * body.mass / (listed_[touch.slot] * pass.span * pass.span));

    const Vec3 offset = scene_.world.separation(point.position, body.pose.shift);
    const Vec3 passing = point.velocity - body.velocity_at(offset);
    const kernels::PointContact<double> contact{
        xyz_of(normal),
        xyz_of(passing + turning - cross(body.spin, arm)),
        overlap,
        stiffness,
        (moves ? damping_on_bodies : POINT_DAMPING) * lag,
        nature.frictions[body.material],
        wets ? nature.shear(length(cross(passing, normal)), touch.distance) : 0};
    const ContactPush push = kernels::push_of(&contact, pass.duration, touch.spring.data());
    const Vec3 force = vec_of(push.force);
    touch.force = narrowed(force * (1 / set_.mass_unit));
    if (pass.is_trial) return findings.drags.push_back(drag_of(set_, push, normal, {row, arm}, {NONE, {}}));
    add_reaction(findings.reactions, {touch.key, body.pose.shift, {force * -1, cross(force, offset + arm)}, stiffness});
}

void PointContacts::add_touch(kernels::NearAnswer& answer, const Touch& touch) const {
    const Vec3 arm = vec_at(touch.normal.data()) * -std::max(touch.distance, 0.0F);
    if (touch.force != std::array<float, 3>{}) add_force(answer, touch.force, narrowed(set_.grid.in_cells(arm)));
}

void PointContacts::work_on(std::uint32_t run) {
    Findings& findings = findings_[run];
    findings.reactions.clear();
    findings.drags.clear();
    std::vector<Boundary> found;
    const auto end = static_cast<std::uint32_t>(std::min(rows_.size(), (run + 1) * rows_in_run));
    for (auto row = static_cast<std::uint32_t>(run * rows_in_run); row < end; ++row) {
        const kernels::NearPoint& sampled = sampled_.on_host()[row];
        const PointMotion point = motion_of(set_, sampled, natures_[rows_[row].continuum], pass.duration);
        kernels::NearAnswer& answer = set_.answers.of_others.on_host()[row] = {};
        if (row >= rows_.size() - guests_.count()) continue;
        if (!motions_.empty()) motions_[row].nature = nullptr;
        // What is no number has blown up, which the reduction reports.
        if (sampled.place.id == NONE || !std::isfinite(dot(point.position, point.position))) continue;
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
    if (pairs_.empty() && !guests_.has_traffic()) return;
    guests_.share(std::span(motions_));
    for (std::size_t row = rows_.size() - guests_.count(); row < rows_.size(); ++row) {
        if (motions_[row].nature != nullptr) motions_[row].nature = &natures_[rows_[row].continuum];
    }
    pairs_.press(motions_, guests_, pass);
}

std::vector<Task> PointContacts::sample_with_guests(const kernels::PointStep& step) const {
    if (!set_.shared || !set_.has_several_fields()) return {sample_task(step)};
    return {sample_task(step), host_task("share near points", {writes(sampled_), set_.shared->halo.turn()},
                                         [this] { guests_.share(std::span(sampled_.on_host(), sampled_.size())); })};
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
    set_.answers.of_others.renew(rows_.size());
    findings_.assign(divide_up(rows_.size(), rows_in_run), {});
    motions_.resize(pairs_.empty() && !guests_.has_traffic() ? 0 : rows_.size());
    const std::size_t own = rows_.size() - guests_.count();
    const auto near = executor.write(near_);
    for (std::size_t row = 0; row < near.size(); ++row) near[row] = rows_[std::min(row, own - 1)].index;
    const auto answers = executor.write(set_.answers.of_others);

    for (std::size_t row = 0; row < rows_.size(); ++row) {
        answers[row] = {};
        for (const Touch& touch : touches_of(row)) add_touch(answers[row], touch);
    }
    pairs_.add_forces(answers);
    if (!std::exchange(has_named_, !rows_.empty()) && rows_.empty()) return;
    executor.launch(set_.place, "name contact forces", TALUS_KERNEL(forget_answers), set_.over_points(),
                    set_.exertions);
    executor.launch(set_.place, "name contact forces", TALUS_KERNEL(name_answers), are_current ? own : 0, near_,
                    set_.exertions.as<std::uint32_t>());
}

void PointContacts::count_touches() {
    listed_.assign(signature_.size() - scene_.outlets.size(), 0);
    for (const Touch& touch : touches_) ++listed_[touch.slot];
    if (listed_.size() > scene_.walls.size()) set_.ranks.reduce(listed_, Reduction::sum);
}

Task PointContacts::contact_task() {
    const auto body = [this](kernels::ItemRange runs) {
        for (std::uint32_t run = runs.begin; run < runs.end; ++run) work_on(run);
    };
    return {"continuum contacts",
            Place::threads,
            {[this] { return findings_.size(); }, 2},
            {reads(sampled_), writes(set_.answers.of_others)},
            body,
            nullptr,
            {}};
}

void PointContacts::collect() {
    std::vector<Reaction> parts;
    for (const Findings& findings : findings_)
        parts.insert(parts.end(), findings.reactions.begin(), findings.reactions.end());
    std::ranges::stable_sort(parts, {}, &Reaction::key);
    reactions_.clear();
    for (const Reaction& part : parts) {
        reactions_.empty() || reactions_.back().key != part.key ? reactions_.push_back(part)
                                                                : add_reaction(reactions_, part);
    }
}

}  // namespace talus
