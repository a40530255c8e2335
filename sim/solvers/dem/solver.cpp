#include "sim/solvers/dem/solver.hpp"

#include "sim/model/fill/feed_advice.hpp"
#include "sim/solvers/dem/coarse_graining.hpp"
#include "sim/solvers/dem/strides.hpp"

namespace talus {

GranularSolver::GranularSolver(Environment& environment, const Model& model, bool only_loads)
    : environment_(environment),
      model_(model),
      only_loads_(only_loads),
      walls_appear_(std::ranges::any_of(model.scene.walls, [](const Wall& wall) { return wall.from > 0; })),
      feeder_(model.scene) {}

void GranularSolver::start(InitialState& initial) {
    system_ = std::make_unique<SphereSystem>(environment_, model_.settings, std::move(initial.spheres));
    if (environment_.clock.steps == 0 && model_.scene.cell) steer_cell();
}

void GranularSolver::serialize(const Archive& archive) {
    archive.values("feeds.totals", feeder_.totals);
    if (archive.is_loading() ? archive.has("feeds.paces") : !feeder_.paces.empty()) {
        feeder_.paces.resize(feeder_.totals.size());
        archive.values("feeds.paces", feeder_.paces);
        for (const FeedPace& pace : feeder_.paces)
            require(pace.rate >= 0 && are_sane(pace.rate, pace.lead), "feeds.paces");
    }
    if (archive.has("run.first_overlap")) archive.value("run.first_overlap", overlap_watch_.initial.share);
    if (model_.scene.has_breakage()) {
        archive.value("grains.broken", broken_);
        archive.list("grains.crowded", crowded_);
    }
    if (!archive.is_loading()) return system_->save(archive);
    for (const FeedTotal& total : feeder_.totals)
        require(total.count >= 0 && total.count <= INT32_MAX && total.mass >= 0 && are_sane(total.mass),
                "feeds.totals");
    system_ = std::make_unique<SphereSystem>(environment_, model_.settings, archive);
    overlap_watch_.start(*system_, model_.scene);
}

Population GranularSolver::release() {
    events_.departures = system_->pending_departures();
    return std::exchange(system_, nullptr)->hand_over();
}

void GranularSolver::advance(const Horizon& horizon) {
    if (const std::int64_t from = system_->steps(); from < environment_.clock.steps) {
        if (chooses_stride_at(model_.settings, from, system_->stride()))
            system_->set_stride(choose_stride(model_.settings, environment_, feeder_, *system_));
        runaway_ = system_->advance(horizon, [this](std::int64_t step) { return needs_host(step); });
        steps_spared_ += (system_->steps() - from) / system_->stride() * (system_->stride() - 1);
    }
    if (is_ahead()) return;
    if (runaway_) report_blow_up(*runaway_);
    const std::int64_t now = environment_.clock.steps;
    if (breaks_at(now)) break_spheres();
    feed();
    if (exchanges_heat_at(now)) system_->exchange_heat();
    if (environment_.cell.is_steered_at(now)) steer_cell();
}

bool GranularSolver::needs_host(std::int64_t step) const {
    const auto appears = [&](const Wall& wall) { return appears_at(wall, step); };
    const std::uint32_t stride = system_->stride();
    return OverlapWatch::next_look(step - stride) <= step || chooses_stride_at(model_.settings, step, stride) ||
           exchanges_heat_at(step) || breaks_at(step) || environment_.cell.is_steered_at(step) ||
           !feeder_.due_at(step).is_none() || feeder_.find_behind(step, false) ||
           (walls_appear_ && std::ranges::any_of(model_.scene.walls, appears));
}

std::vector<Sphere> GranularSolver::spheres_where(const std::function<bool(const Sphere&)>& is_near,
                                                  std::size_t& count) {
    const Frame all = system_->positions();
    const float* radii = all.find(FieldId::radius);
    std::vector<Sphere> near;
    for (std::size_t i = 0; i < all.ids.size(); ++i) {
        if (const Sphere sphere{.position = all.positions[i], .radius = radii[i]}; is_near(sphere))
            near.push_back(sphere);
    }
    count = environment_.ranks.total(all.ids.size());
    return environment_.ranks.gather(near);
}

std::uint32_t GranularSolver::take_ids(std::size_t count, std::size_t spheres) {
    if (environment_.ids.all + count > INT32_MAX) throw std::runtime_error("the 2^31 ids of a run are used up");
    check_sphere_count(static_cast<double>(spheres), model_.scene.origin);
    const auto first = static_cast<std::uint32_t>(environment_.ids.all);
    environment_.ids.all += count;
    if (events_.arrivals.empty()) events_.first_arrival = first;
    return first;
}

void GranularSolver::feed() {
    const Box due = feeder_.due_at(environment_.clock.steps);
    if (due.is_none()) return;
    std::size_t present = 0;
    const std::vector<Sphere> near =
        spheres_where([&](const Sphere& sphere) { return reaches_into(due, model_.scene.world, sphere); }, present);
    Arrivals arrivals{feeder_.insert(environment_.clock.steps, near, environment_.obstacles())};
    std::vector<Sphere>& fed = arrivals.spheres;
    if (fed.empty()) return;
    const auto loose = static_cast<std::size_t>(
        std::stable_partition(fed.begin(), fed.end(), [](const Sphere& sphere) { return sphere.clump == no_clump; }) -
        fed.begin());
    const std::vector<const Form*> forms = clump_forms(model_.scene);
    std::size_t members = 0;
    for (const Sphere& around : std::span(fed).subspan(loose)) members += forms[around.clump]->spheres.size();
    arrivals.first_id = take_ids(fed.size() + members, present + loose + members);
    environment_.ids.members += members;
    auto member = static_cast<std::uint32_t>(arrivals.first_id + fed.size());
    for (std::size_t k = loose; k < fed.size(); ++k) {
        const Form& form = *forms[fed[k].clump];
        arrivals.clumps.push_back(
            clump_within(fed[k], form, static_cast<std::uint32_t>(arrivals.first_id + k), member));
        note_temperature(fed[k], member, form.spheres.size(), arrivals.attributes);
        member += static_cast<std::uint32_t>(form.spheres.size());
    }
    std::ranges::transform(fed, std::back_inserter(events_.arrivals), &Sphere::position);
    fed.resize(loose);
    system_->insert(std::move(arrivals));
}

void GranularSolver::check_feeds(bool run_ends) const {
    if (const std::optional<std::size_t> index = feeder_.find_behind(environment_.clock.steps, run_ends))
        throw FeedBehind(
            describe_lag(model_.scene, model_.scene.feeds[*index], feeder_.totals[*index], environment_.clock.steps));
}

void GranularSolver::apply(const Control& control) {
    if (std::holds_alternative<ConstantsChanged>(control)) system_->set_constants();
    if (std::holds_alternative<Repartitioned>(control)) system_->rebuild_soon();
    if (const auto* held = std::get_if<HeldLoads>(&control)) system_->hold_loads(held->loads);
    if (std::holds_alternative<WallsChanged>(control)) system_->replan_walls();
}

void GranularSolver::check(RunStage stage) {
    if (stage == RunStage::start) {
        if (!only_loads_) overlap_watch_.start(*system_, model_.scene);
        return check_first_overlaps();
    }
    if (walls_appear_) check_wall_overlaps();
    check_collapse(stage == RunStage::end);
    check_feeds(stage == RunStage::end);
}

Events GranularSolver::take_events() {
    std::ranges::copy(system_->take_departures(), std::back_inserter(events_.departures));
    return std::exchange(events_, {});
}

void GranularSolver::observe(const FrameRequest& request, std::vector<Frame>& frames) {
    if (has_loose_spheres(model_.scene) || request.members) frames.push_back(system_->frame(request));
    if (std::ranges::count(request.fields, FieldId::contacts) > 0) frames.push_back(line_frame(Partners::all));
    if (std::ranges::count(request.fields, FieldId::bonds) > 0 && model_.scene.has_bonds())
        frames.push_back(line_frame(Partners::bonded));
    if (request.grid && model_.scene.grid)
        frames.push_back(coarse_grained(*model_.scene.grid, model_.scene, environment_.cell.world(), *system_));
}

// Each line runs from the centre of the sphere that the force is on, whose id or whose clump's it has, to its partner's
// centre or to the wall.
Frame GranularSolver::line_frame(Partners partners) {
    const bool of_bonds = partners == Partners::bonded;
    Frame frame{of_bonds ? "bond" : "contact",
                0,
                0,
                {},
                {},
                {{FieldId::force, {}}, {of_bonds ? FieldId::stress : FieldId::wall, {}}},
                2};
    system_->for_each_contact(partners, [&](const Contact& contact) {
        for (const Vec3& end : {contact.centre, contact.partner_centre}) {
            frame.cells.push_back(static_cast<std::uint32_t>(frame.positions.size()));
            frame.positions.push_back(end);
        }
        frame.ids.push_back(system_->owner_of(contact.sphere));
        frame.partners.push_back(contact.with_wall ? UINT32_MAX : system_->owner_of(contact.partner));
        for (const double part : contact.force) frame.fields[0].values.push_back(static_cast<float>(part));
        frame.fields[1].values.push_back(contact.with_wall ? static_cast<float>(contact.partner)
                                                           : static_cast<float>(contact.bond_stress.value_or(-1)));
    });
    return frame;
}

}  // namespace talus
