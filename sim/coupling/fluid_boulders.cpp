#include "sim/coupling/fluid_boulders.hpp"

namespace talus {

WetBoulders::WetBoulders(FluidState& fluid, Place place, bool has_bodies)
    : fluid_(fluid),
      place_(place),
      has_bodies_(has_bodies),
      wettings_(fluid.executor.buffer<kernels::Wetting>("wet boulders")),
      clusters_(fluid.executor.buffer<std::uint32_t>("clusters at boulders")),
      loads_(fluid.executor.buffer<kernels::FaceLoad>("fluid on boulders")),
      rebates_(fluid.executor.buffer<kernels::Quad>("boulders on fluid")) {}

// The clumps of fills and feeds come in too many sizes to have one each.
const SolidMap* WetBoulders::map_of(const BodyView& body) {
    if (body.scale != 1) return nullptr;
    const auto [found, is_new] = maps_.try_emplace(body.form);
    std::optional<SolidMap>& map = found->second;
    if (is_new) map = SolidMap::of(*body.form, fluid_.settings.support);
    return map ? &*map : nullptr;
}

void WetBoulders::see(const Frame& spheres, std::span<const BodyView> bodies) {
    spheres_ = &spheres;
    boulders_.clear();
    const float* radii = spheres.find(FieldId::radius);
    for (std::size_t row = 0; row < spheres.ids.size(); ++row) {
        if (!is_resolved(radii[row], fluid_.settings.spacing)) continue;
        const auto body = std::ranges::lower_bound(bodies, spheres.ids[row], {}, &BodyView::id);
        const bool is_body = body != bodies.end() && body->id == spheres.ids[row];
        Boulder& boulder = boulders_.emplace_back(Boulder{row, std::nullopt, is_body && !body->is_particles});
        if (!is_body || body->reach() <= 1.0001 * body->radius()) continue;
        boulder.body = *body;
        boulder.map = map_of(*body);
    }
}

void WetBoulders::find(double early) {
    const FluidSettings& settings = fluid_.settings;
    std::vector<kernels::Wetting> wettings;
    for (std::uint32_t k = 0; k < boulders_.size(); ++k) {
        const std::size_t row = boulders_[k].row;
        const std::optional<BodyView>& body = boulders_[k].body;
        if (body) boulders_[k].moved = body->after(-early);
        const double radius = body ? settings.spacing : spheres_->find(FieldId::radius)[row];
        const Vec3 velocity = spheres_->vector(FieldId::velocity, row);
        const Vec3 centre = spheres_->positions[row] - velocity * early;
        const double reach = (body ? 0 : radius) + settings.support - settings.spacing / 2 + fluid_.progress.travel;
        fluid_.cloud.for_each_cluster_near(
            body ? boulders_[k].moved.bounds() : Box{centre, centre}, reach,
            [&](std::uint32_t cluster, const Vec3& shift) {
                kernels::Wetting& wetting = wettings.emplace_back(kernels::Wetting{
                    {}, static_cast<float>(radius / settings.spacing), {}, {}, cluster, k, fluid_.ghosts_in(cluster)});
                for (std::size_t axis = 0; axis < 3; ++axis) {
                    wetting.at[axis] = fluid_.space.coordinate_of(centre + shift, axis);
                    wetting.velocity[axis] = static_cast<float>(velocity[axis]);
                    wetting.spin[axis] = spheres_->find(FieldId::spin)[3 * row + axis];
                }
            });
    }
    std::ranges::stable_sort(wettings, {}, &kernels::Wetting::cluster);
    Executor& executor = fluid_.executor;
    fluid_.bodies.ranges.renew(fluid_.cloud.clusters());
    const auto ranges = executor.write(fluid_.bodies.ranges);
    std::ranges::fill(ranges, kernels::FaceRange{});
    std::vector<std::uint32_t> clusters;
    body_wettings_.clear();
    for (std::uint32_t k = 0; k < wettings.size(); ++k) {
        if (const Boulder& boulder = boulders_[wettings[k].boulder]; boulder.body)
            body_wettings_.push_back({k, wettings[k].cluster, &boulder.moved, boulder.map});
        kernels::FaceRange& range = ranges[wettings[k].cluster];
        if (range.count++ > 0) continue;
        range.first = k;
        clusters.push_back(wettings[k].cluster);
    }
    executor.assign(wettings_, wettings);
    executor.assign(clusters_, clusters);
    fluid_.bodies.faces.renew(wettings.size());
    loads_.renew(wettings.size());
}

std::vector<Task> WetBoulders::touch_tasks() {
    std::vector tasks{kernel_task(place_, "fluid-boulder", TALUS_KERNEL(touch_boulders),
                                  {[this] { return wettings_.size(); }, 128}, fluid_.space.smoothing, wettings_,
                                  only(fluid_.cloud.positions.as<kernels::ClusterPositions>(), clusters_),
                                  fluid_.bodies.faces)};
    if (has_bodies_) tasks.push_back(touch_bodies_task(fluid_, body_wettings_, clusters_));
    return tasks;
}

std::vector<Task> WetBoulders::sum_tasks() {
    std::vector tasks{kernel_task(place_, "sum on boulders", TALUS_KERNEL(sum_boulder_faces),
                                  {[this] { return wettings_.size(); }, 256}, wettings_, fluid_.bodies.faces, loads_)};
    if (has_bodies_) tasks.push_back(sum_bodies_task(fluid_, body_wettings_, loads_));
    return tasks;
}

void WetBoulders::collect() {
    const auto wettings = fluid_.executor.read(wettings_);
    const auto loads = fluid_.executor.read(loads_);
    const double scale = -std::pow(fluid_.settings.spacing, 3) * fluid_.step.kick;
    for (std::size_t k = 0; k < loads.size(); ++k) {
        Boulder& boulder = boulders_[wettings[k].boulder];
        for (std::size_t axis = 0; axis < 3; ++axis) {
            boulder.impulse[axis] += scale * loads[k].force[axis];
            boulder.turn[axis] += scale * loads[k].torque[axis] * wettings[k].radius * fluid_.settings.spacing;
        }
    }
}

double WetBoulders::fluid_mass(double radius) const {
    return sphere_mass({.radius = radius, .density = fluid_.densest()});
}

// An incompressible fluid answers a change of speed at once and in full. So the load on any body is approached over as
// many spans as that fluid outweighs it. With a share that never changes, none of it is lost.
double WetBoulders::share_of_new_load(const Boulder& boulder) const {
    const double mass = spheres_->find(FieldId::mass)[boulder.row];
    if (mass == 0 || fluid_.settings.method == SphMethod::wcsph) return 1;
    // A plate carries about as much fluid along as the sphere with its area does.
    const double radius = boulder.body && !boulder.body->form->surface.triangles.empty()
                              ? std::sqrt(boulder.body->form->surface.area() / (4 * std::numbers::pi))
                              : spheres_->find(FieldId::radius)[boulder.row];
    return mass / (mass + 2 * fluid_mass(radius + fluid_.settings.spacing));
}

std::optional<LightBody> WetBoulders::as_light(const Boulder& boulder) const {
    const std::size_t row = boulder.row;
    const double mass = spheres_->find(FieldId::mass)[row];
    const double reach = boulder.body ? boulder.body->reach() : spheres_->find(FieldId::radius)[row];
    const double heaviest = fluid_.settings.method == SphMethod::wcsph
                                ? LightBody::answering_mass(fluid_, 4 * std::numbers::pi * reach * reach)
                                : 0.25 * fluid_mass(spheres_->find(FieldId::radius)[row]);
    if (mass == 0 || mass > heaviest) return std::nullopt;
    if (boulder.body) return LightBody(*boulder.body, boulder.body->moments());
    return LightBody({.id = spheres_->ids[row],
                      .velocity = spheres_->vector(FieldId::velocity, row),
                      .spin = spheres_->vector(FieldId::spin, row),
                      .mass = mass,
                      .is_particles = !boulder.is_exact},
                     Vec3{1, 1, 1} * (0.4 * mass * reach * reach));
}

template <class Visit>
void WetBoulders::for_each_patch(LightBodies& light, const Visit& visit) const {
    const auto wettings = fluid_.executor.read(wettings_);
    const auto faces = fluid_.executor.read(fluid_.bodies.faces);
    const auto positions = fluid_.executor.read(fluid_.cloud.positions);
    const double spacing = fluid_.settings.spacing;
    const bool is_incompressible = fluid_.settings.method == SphMethod::dfsph;
    auto shaped = body_wettings_.begin();
    for (std::size_t k = 0; k < wettings.size(); ++k) {
        const BodyWetting* with_arms = shaped != body_wettings_.end() && shaped->entry == k ? &*shaped++ : nullptr;
        std::optional<LightBody>& body = light[wettings[k].boulder];
        for (std::size_t lane = 0; body && lane < CLUSTER; ++lane) {
            const std::size_t place = std::size_t{wettings[k].cluster} * CLUSTER + lane;
            const double area = 2 * faces[k].slope[lane] * positions[place].volume * (spacing * spacing * spacing);
            const Vec3 normal = lane_of(faces[k].normal, lane);
            // A fluid that does not press has let go, and answers nothing.
            if (!(area > 0) || (is_incompressible && dot(lane_of(faces[k].force, lane), normal) <= 0)) continue;
            const Vec3 arm = with_arms != nullptr ? with_arms->arms[lane] : normal * (wettings[k].radius * spacing);
            visit(*body, WetPatch{normal, arm, area}, k * CLUSTER + lane, fluid_.is_ghost(place));
        }
    }
}

void WetBoulders::solve(LightBodies& light) {
    if (std::ranges::any_of(light, [](const std::optional<LightBody>& body) { return body.has_value(); })) {
        for_each_patch(light, [](LightBody& body, const WetPatch& patch, std::size_t, bool is_ghost) {
            if (!is_ghost) body.add(patch);
        });
    }
    std::vector<LightBody::Sums> parts;
    for (const std::optional<LightBody>& body : light) {
        if (body) parts.push_back(body->own);
    }
    parts = fluid_.ranks.gather(parts);
    std::ranges::stable_sort(parts, {}, &LightBody::Sums::id);
    const std::vector<BodyHistory> before = std::exchange(fluid_.light_bodies, {});
    for (std::optional<LightBody>& body : light) {
        if (!body) continue;
        const std::uint64_t id = body->own.id;
        LightBody::Sums all;
        for (auto part = std::ranges::lower_bound(parts, id, {}, &LightBody::Sums::id);
             part != parts.end() && part->id == id; ++part)
            all += *part;
        const auto last = std::ranges::lower_bound(before, id, {}, &BodyHistory::id);
        fluid_.light_bodies.push_back(
            body->solve(fluid_, all, last != before.end() && last->id == id ? &*last : nullptr));
    }
}

void WetBoulders::give_rebates(LightBodies& light) {
    double most = 0;
    if (std::ranges::any_of(light, [](const std::optional<LightBody>& body) { return body && body->rebates(); })) {
        std::vector<kernels::Quad> impulses(wettings_.size() * CLUSTER);
        const double scale = fluid_.plan.span() / std::pow(fluid_.settings.spacing, 3);
        for_each_patch(light, [&](const LightBody& body, const WetPatch& patch, std::size_t slot, bool) {
            const Vec3 impulse = body.rebate(patch) * scale;
            std::ranges::copy(narrowed(impulse), std::begin(impulses[slot].at));
            most = std::max(most, length(impulse));
        });
        fluid_.executor.assign(rebates_, impulses);
        fluid_.executor.launch(fluid_.cloud.place, "boulder-fluid", TALUS_KERNEL(push_at_boulders),
                               {clusters_.size(), 128}, fluid_.liquid_table, clusters_, fluid_.bodies.ranges, rebates_,
                               fluid_.cloud.positions, fluid_.flows);
    }
    // A particle may lie between two bodies.
    fluid_.allow_for_push(2 * most / std::ranges::min(fluid_.liquids, {}, &kernels::FluidMaterial::density).density);
}

void WetBoulders::give_loads(std::span<OutsideLoad> loads) {
    const auto load_on = [&](const Boulder& boulder) {
        return Wrench{boulder.impulse, boulder.turn} * (1 / fluid_.plan.span());
    };
    const auto last_on = [&](const Boulder& boulder) {
        return Wrench{vec_at(loads[boulder.row].force.data()), vec_at(loads[boulder.row].torque.data())};
    };
    LightBodies light;
    for (const Boulder& boulder : boulders_) {
        std::optional<LightBody>& body = light.emplace_back(as_light(boulder));
        if (!body) continue;
        body->own.load = load_on(boulder);
        body->own.last_load = last_on(boulder);
    }
    solve(light);
    give_rebates(light);
    for (std::size_t k = 0; k < boulders_.size(); ++k) {
        const std::optional<LightBody>& body = light[k];
        const double share = share_of_new_load(boulders_[k]);
        const Wrench load = body ? body->load() : load_on(boulders_[k]) * share + last_on(boulders_[k]) * (1 - share);
        loads[boulders_[k].row].force = narrowed(load.force);
        loads[boulders_[k].row].torque = narrowed(load.torque);
    }
}

}  // namespace talus
