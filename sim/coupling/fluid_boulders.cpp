#include "sim/coupling/fluid_boulders.hpp"

#include "sim/geometry/collide/common.hpp"
#include "sim/solvers/sph/step_plan.hpp"

namespace talus {

// A LightHistory, as checkpoints have it.
struct BodyHistory {
    std::uint64_t id;
    Vec3 momentum, angular_momentum;
    Vec3 force, torque;
};
TALUS_RECORD(BodyHistory, id, momentum, angular_momentum, force, torque);

namespace {

kernels::AnsweringFluid answering_of(const FluidState& fluid) {
    const FluidSettings& settings = fluid.settings;
    const double span = fluid.plan.span();
    const double density = fluid.densest();
    const double viscosity =
        std::max<double>(std::ranges::max(fluid.liquids, {}, &kernels::FluidMaterial::viscosity).viscosity,
                         density * settings.least_viscosity) +
        span * std::ranges::max(fluid.liquids, {}, &kernels::FluidMaterial::shear_modulus).shear_modulus;
    // What sound crosses in a span, with room to spare.
    const double pressed = density * 1.8 * settings.sound_speed * span;
    // The viscous stress across half a spacing, and more than the law of the wall ever gives.
    const double stuck = 3 * viscosity * span / settings.spacing + 0.02 * density * settings.spacing;
    const auto single = [](double value) { return static_cast<float>(value); };
    return {{},
            single(span),
            single(fluid.plan.tick),
            0,
            single(settings.spacing),
            single(density),
            single(pressed),
            single(stuck),
            settings.method == SphMethod::dfsph ? 1U : 0U};
}

}  // namespace

WetBoulders::WetBoulders(FluidState& fluid, Place place, const kernels::SampleScale& scale, bool has_bodies)
    : samples(fluid.executor.buffer<kernels::ParticleSample>("wet boulders")),
      loads(fluid.executor.buffer<OutsideLoad>("fluid on boulders")),
      fluid_(fluid),
      executor_(fluid.executor),
      place_(place),
      answering_(answering_of(fluid)),
      shapes_(executor_.buffer<kernels::BoulderShape>("wet bodies")),
      links_(executor_.buffer<kernels::WettingLink>("links of wettings")),
      taken_(executor_.buffer<std::uint32_t>("count of wettings")),
      wettings_(executor_.buffer<kernels::Wetting>("wettings")),
      clusters_(executor_.buffer<std::uint32_t>("clusters at boulders")),
      patches_(executor_.buffer<kernels::WetPatches>("wet patches")),
      wet_(executor_.buffer<kernels::WetBoulder>("sums on boulders")),
      wet_on_ranks_(executor_.buffer<kernels::WetBoulder>("sums of ranks on boulders")),
      histories_(executor_.buffer<kernels::LightHistory>("light bodies")),
      answers_(executor_.buffer<kernels::LightAnswer>("boulders on fluid")) {
    const FluidSettings& settings = fluid.settings;
    search_.smoothing = fluid.space.smoothing;
    search_.scale = scale;
    // The clusters are bounded where they were at the last rebuild.
    const double travel = settings.skin == 0 ? 0 : most_travel(fluid);
    search_.reach = static_cast<float>((settings.support - settings.spacing / 2 + travel) / fluid.space.quantum);
    search_.has_shapes = has_bodies ? 1 : 0;
    search_.room = 64;
    executor_.assign(taken_, {0, 0});
}

std::map<std::uint32_t, kernels::LightHistory> WetBoulders::known_histories() const {
    std::map<std::uint32_t, kernels::LightHistory> known;
    const auto all = executor_.read(histories_);
    for (std::size_t row = 0; row < all.size(); ++row) {
        if (all[row].is_known != 0) known[ids_[row]] = all[row];
    }
    return known;
}

void WetBoulders::set_rows(const std::vector<OutsideLoad>& last) {
    executor_.assign(loads, last);
    wet_.renew(last.size());
    answers_.renew(last.size());
    if (std::ranges::equal(ids_, last, {}, {}, &OutsideLoad::id)) return;
    auto known = known_histories();
    std::vector<kernels::LightHistory> histories;
    ids_.clear();
    for (const OutsideLoad& load : last) {
        ids_.push_back(load.id);
        histories.push_back(known[load.id]);
    }
    executor_.assign(histories_, histories);
}

void WetBoulders::serialize(const Archive& archive) {
    std::vector<BodyHistory> saved;
    std::vector<float> areas;
    struct Known {
        std::uint32_t id;
        kernels::LightHistory history;
    };
    std::vector<Known> own;
    for (const auto& [id, history] : known_histories()) own.push_back({id, history});
    std::map<std::uint32_t, kernels::LightHistory> known;
    for (const auto& [id, history] : fluid_.ranks.gather(own)) known.emplace(id, history);
    for (const auto& [id, each] : known) {
        saved.push_back({id, vec_at(each.momentum.at), vec_at(each.momentum.at + 3), vec_at(each.expected.at),
                         vec_at(each.expected.at + 3)});
        areas.push_back(each.answering_area);
    }
    archive.list("light_bodies", saved);
    if (!saved.empty()) archive.list("answering_areas", areas);
    if (!archive.is_loading()) return;
    // Where a checkpoint has none, nothing sticks in the first span.
    areas.resize(saved.size(), FAR_AWAY);
    std::vector<kernels::LightHistory> histories;
    for (const auto& [id, momentum, angular_momentum, force, torque] : saved) {
        ids_.push_back(static_cast<std::uint32_t>(id));
        histories.push_back({kernels::six_of(xyz_of<float>(momentum), xyz_of<float>(angular_momentum)),
                             kernels::six_of(xyz_of<float>(force), xyz_of<float>(torque)), areas[histories.size()], 1});
    }
    executor_.assign(histories_, histories);
}

// The clumps of fills and feeds come in too many sizes to have one each.
const SolidMap* WetBoulders::map_of(const BodyView& body) {
    if (body.scale != 1) return nullptr;
    const auto [found, is_new] = maps_.try_emplace(body.form);
    std::optional<SolidMap>& map = found->second;
    if (is_new) map = SolidMap::of(*body.form, fluid_.settings.support);
    return map ? &*map : nullptr;
}

void WetBoulders::see_bodies(std::vector<std::optional<BodyView>> bodies) {
    if (search_.has_shapes == 0) return;
    bodies_ = std::move(bodies);
    moved_.resize(bodies_.size());
    std::vector<kernels::BoulderShape> shapes(bodies_.size());
    for (std::size_t row = 0; row < shapes.size(); ++row) {
        std::optional<BodyView>& body = bodies_[row];
        if (!body) continue;
        kernels::BoulderShape& shape = shapes[row];
        shape.is_exact = body->is_particles ? 0 : 1;
        if (body->reach() <= 1.0001 * body->radius()) {
            body.reset();
            continue;
        }
        shape.is_shaped = 1;
        std::ranges::copy(collide::rigid_of<float>(body->pose).turn, std::begin(shape.turn));
        std::ranges::copy(narrowed(body->moments()), std::begin(shape.moments));
        shape.reach = static_cast<float>(body->reach());
        // A plate carries about as much fluid along as the sphere with its area does.
        const Mesh& surface = body->form->surface;
        const bool needs_area = answering_.is_incompressible != 0 && body->mass > 0 && !surface.triangles.empty();
        shape.carried_radius =
            static_cast<float>(needs_area ? std::sqrt(surface.area() / (4 * std::numbers::pi)) : body->radius());
        if (const auto across = body->form->across) {
            shape.across = 1U << *across;
            // That which it carries is a disc around it.
            double squared = 0;
            for (const Vec3& vertex : surface.vertices) squared = std::max(squared, dot(vertex, vertex));
            shape.carried_radius = static_cast<float>(
                std::cbrt(0.75 * squared * fluid_.space.world.box.size()[*across]) - fluid_.settings.spacing / 2);
        }
    }
    executor_.assign(shapes_, shapes);
}

void WetBoulders::send_shapes(double early) {
    const auto shapes = executor_.write(shapes_);
    const Box& world = fluid_.space.world.box;
    const Vec3 margin = Vec3{1, 1, 1} * (0.9 * 0x1p30 * fluid_.space.quantum);
    for (std::size_t row = 0; row < bodies_.size(); ++row) {
        const std::optional<BodyView>& body = bodies_[row];
        if (!body) continue;
        moved_[row] = body->after(-early);
        const Box bounds = moved_[row].bounds();
        const Box around{world.min - margin, world.max + margin};
        std::ranges::copy(fluid_.space.fixed_position(around.clamp(bounds.min), 0).at, std::begin(shapes[row].low));
        std::ranges::copy(fluid_.space.fixed_position(around.clamp(bounds.max), 0).at, std::begin(shapes[row].high));
    }
}

void WetBoulders::start_search(double early) {
    const Cloud& cloud = fluid_.cloud;
    search_.columns = cloud.columns;
    search_.early = static_cast<float>(early);
    links_.renew(search_.room);
    fill_words(executor_, place_, fluid_.bodies.ranges.as<std::uint32_t>(), 2 * std::size_t{cloud.clusters()}, 0);
    fill_words(executor_, place_, taken_, 2, 0);
    executor_.launch(place_, "search fluid-boulder", TALUS_KERNEL(link_wettings), {samples.size(), 2}, search_, samples,
                     shapes_, cloud.first_clusters, cloud.boxes, fluid_.bodies.ranges, links_, taken_);
}

bool WetBoulders::make_room() {
    const std::uint32_t taken = executor_.read(taken_)[0];
    return taken > std::exchange(search_.room, std::max(search_.room, taken + taken / 4));
}

void WetBoulders::finish_search() {
    const std::size_t count = links_.size();
    wettings_.renew(count);
    clusters_.renew(count);
    patches_.renew(count);
    fluid_.bodies.faces.renew(count);
    executor_.launch(place_, "search fluid-boulder", TALUS_KERNEL(lay_out_wettings), count, links_, taken_,
                     fluid_.bodies.ranges, wettings_, clusters_);
}

void WetBoulders::list_body_wettings() {
    body_wettings_.clear();
    executor_.fetch({reads(wettings_), reads(clusters_)});
    const auto wettings = executor_.read(wettings_);
    const auto clusters = executor_.read(clusters_);
    for (std::uint32_t k = 0; k < wettings.size(); ++k) {
        const BodyView& body = moved_[wettings[k].boulder];
        if (bodies_[wettings[k].boulder]) body_wettings_.push_back({k, clusters[k], &body, map_of(body)});
    }
}

void WetBoulders::find(double early) {
    if (search_.has_shapes != 0) send_shapes(early);
    do {
        start_search(early);
    } while (make_room());
    links_.shorten(executor_.read(taken_)[0]);
    finish_search();
    if (search_.has_shapes != 0) list_body_wettings();
}

std::vector<Task> WetBoulders::touch_tasks() {
    std::vector tasks{kernel_task(
        place_, "fluid-boulder", TALUS_KERNEL(touch_boulders), {[this] { return wettings_.size(); }, 128},
        std::cref(search_), taken_, samples, shapes_, wettings_, clusters_,
        only(fluid_.cloud.positions.as<kernels::ClusterPositions>(), clusters_), fluid_.bodies.faces, patches_)};
    if (search_.has_shapes != 0) tasks.push_back(touch_bodies_task(fluid_, body_wettings_, clusters_, patches_));
    return tasks;
}

const Buffer<kernels::WetBoulder>& WetBoulders::joined_sums() {
    if (!fluid_.migration) return wet_;
    struct Part {
        std::uint32_t id;
        kernels::WetBoulder wet;
    };
    const auto own = executor_.read(wet_);
    std::vector<Part> parts;
    for (std::size_t row = 0; row < own.size(); ++row) {
        if (own[row].is_light != 0) parts.push_back({ids_[row], own[row]});
    }
    std::vector<kernels::WetBoulder> all(own.size());
    for (const auto& [id, wet] : fluid_.ranks.gather(parts)) {
        const auto row = std::ranges::lower_bound(ids_, id);
        if (row == ids_.end() || *row != id) continue;
        kernels::WetBoulder& sum = all[static_cast<std::size_t>(row - ids_.begin())];
        sum = {kernels::join_wet_sums(sum.sums, wet.sums), kernels::add_six(sum.last_load, wet.last_load, 1), 1};
    }
    executor_.assign(wet_on_ranks_, all);
    return wet_on_ranks_;
}

void WetBoulders::take_reactions(bool starts_span, bool ends_span) {
    const FluidState& s = fluid_;
    const auto by_id = loads.as<kernels::LoadOnId>();
    std::ranges::copy(s.step.gravity, std::begin(answering_.gravity));
    answering_.unfelt = s.progress.spans == 0 ? answering_.tick / 2 : 0;
    executor_.launch(place_, "sum on boulders", TALUS_KERNEL(sum_on_boulders), {samples.size(), 2}, s.step, search_,
                     answering_, starts_span ? 1U : 0U, ends_span ? 1U : 0U, samples, shapes_, by_id,
                     s.cloud.first_clusters, s.ghost_table, s.bodies.ranges, wettings_, s.bodies.faces, patches_,
                     s.flows, wet_);
    if (!ends_span) return;
    executor_.launch(place_, "load boulders", TALUS_KERNEL(load_boulders), {samples.size(), 256}, search_, answering_,
                     samples, shapes_, wet_, joined_sums(), histories_, answers_, by_id);
    if (answering_.is_incompressible != 0) return;
    executor_.launch(s.cloud.place, "boulder-fluid", TALUS_KERNEL(rebate_fluid), {wettings_.size(), 256}, answering_,
                     taken_, s.liquid_table, clusters_, s.bodies.ranges, wettings_, s.bodies.faces, patches_, answers_,
                     s.cloud.positions, s.flows, s.push);
}

}  // namespace talus
