#include "sim/coupling/continua_grains.hpp"

#include "kernels/coupling/fluid_grains.cl"
#include "kernels/solvers/mpm/contact_law.h"
#include "kernels/solvers/mpm/fine_grains.cl"
#include "scheduler/parallel.hpp"
#include "sim/geometry/shape/closest_point.hpp"
#include "sim/model/materials.hpp"
#include "sim/solvers/mpm/volume_grid.hpp"

namespace talus {

// What a grain remembers of the matter that it touches.
struct GrainTouch {
    std::uint32_t id;
    std::uint32_t continuum = NONE;  // of a solid
    std::uint32_t is_wet = 0;
    float forgiven = 0;  // of the overlap, as much as it began with
    std::array<float, 3> spring{};
    std::array<float, 3> anchor{};   // the force that holds a buried one
    std::array<float, 3> flow{};     // of a fluid around it
    std::array<float, 3> wetting{};  // the force of that
};
TALUS_RECORD(GrainTouch, id, continuum, is_wet, forgiven, spring, anchor, flow, wetting);

namespace {

// In cells. The kernel's own cell is then a little more than the points' spacing, so it does not see them singly.
constexpr double surface_width = 0.4;
// Over the mass, with the span as the unit of time.
constexpr double grain_stiffness = 0.25;
// In widths under the surface: where a grain begins to be buried, and is so wholly.
constexpr double burial_from = 1.2;
constexpr double burial_to = 2.0;

constexpr const char* grains_task = "continuum-grain";

using Reading = kernels::VolumeReading;

// Each has its density and its viscosity. Its material only keeps kinds apart.
std::vector<VolumeMatter> matters_of(const Scene& scene, bool are_fluids) {
    std::vector<VolumeMatter> matters;
    for (const Continuum& continuum : scene.continua) {
        const auto [density, viscosity, material] =
            narrowed(Vec3{density_of(continuum, scene), continuum.viscosity, static_cast<double>(continuum.material)});
        matters.push_back(
            {(continuum.model == ContinuumModel::fluid) == are_fluids ? 1.0 : 0.0, {density, viscosity, material}});
    }
    return matters;
}

class GrainsOnPoints final : public PointPartner {
public:
    GrainsOnPoints(ContinuumSolver& continua, SampleSource* spheres, double least_radius, double stray)
        : continua_(continua),
          spheres_(spheres),
          executor_(*continua.environment().executor),
          place_(continua.environment().placement.small),
          scene_(continua.environment().scene),
          cell_(finest_cell(scene_.continua)),
          span_(continua.environment().clock.seconds_at(continua.period())),
          probing_{grains_task,
                   LoadSource::grains,
                   surface_width * cell_,
                   std::ranges::max(scene_.world.box.size()) / 0x1p30,
                   0,
                   4 * std::pow(least_radius, 3),
                   [stray] { return stray; }},
          walls_(scene_, continua.environment().walls),
          samples_{executor_.buffer<kernels::ParticleSample>("spheres at continua"),
                   executor_.buffer<kernels::ParticleSample>("bodies at continua")},
          probes_(executor_.buffer<kernels::VolumeProbe>("grains at continua")),
          near_count_(executor_.buffer<std::uint32_t>("count of grains near continua")),
          near_(executor_.buffer<kernels::NearGrain>("grains near continua")),
          pushers_(executor_.buffer<kernels::VolumeProbe>("grains that push continua")),
          pushes_(executor_.buffer<kernels::VolumePush>("grains on continua")) {}

    void end_span() override {
        if (!solids_ && !fluids_) make_grids();
        place_probes();
        walls_.look(continua_.environment().clock.time(), span_, 0);
        loads_.clear();
        touches_ = continua_.environment().colliders.to_owners(std::move(touches_));
        std::vector<GrainTouch> touches;
        if (solids_) exchange(*solids_, &GrainsOnPoints::press, false, touches);
        if (fluids_) exchange(*fluids_, &GrainsOnPoints::wet, solids_.has_value(), touches);
        touches_ = std::move(touches);
    }

    std::span<const OutsideLoad> loads() const override { return loads_; }

    void serialize(const Archive& archive) override {
        archive.list_in_shares("grain_touches", touches_, continua_.environment().ranks);
        std::ranges::sort(touches_, {}, &GrainTouch::id);
        for (const GrainTouch& touch : touches_)
            require(touch.continuum == NONE || touch.continuum < scene_.continua.size(), "continua.grain_touches");
    }

private:
    struct Grain {
        const kernels::ParticleSample& body;
        Vec3 position;
        GrainTouch last;
        GrainTouch touch;
    };
    // The share of the room between the walls that the matter fills, and its gradient.
    struct Filling {
        double share;
        Vec3 gradient;
    };
    using Law = Wrench (GrainsOnPoints::*)(Grain&, const Reading&, const VolumeGrid&) const;

    // Once the points are there.
    void make_grids() {
        for (const bool are_fluids : {false, true}) {
            const auto matters = matters_of(scene_, are_fluids);
            if (std::ranges::any_of(matters, [](const VolumeMatter& matter) { return matter.solid > 0; }))
                (are_fluids ? fluids_ : solids_).emplace(continua_, probing_, matters);
        }
    }

    void place_probes() {
        if (spheres_ != nullptr) spheres_->sample(samples_[0]);
        std::vector<kernels::ParticleSample> bodies;
        for (const BodyView& body :
             has_bodies(scene_) ? continua_.environment().colliders.bodies() : std::vector<BodyView>()) {
            if (is_boulder(body.radius(), cell_)) continue;
            const Vec3 position = scene_.world.box.clamp(scene_.world.wrap(body.pose.shift));
            bodies.push_back(sample_of(continua_.sample_space(), body.id, position, body.velocity, body.mass,
                                       body.radius(), body.material));
            std::ranges::copy(narrowed(body.spin), std::begin(bodies.back().spin));
        }
        executor_.assign(samples_[1], bodies);
        probes_.renew(samples_[0].size() + samples_[1].size());
        for (std::size_t k = spheres_ != nullptr ? 0 : 1; k < 2; ++k) {
            const Space& space = k == 0 ? spheres_->sample_space() : continua_.sample_space();
            executor_.launch(place_, grains_task, TALUS_KERNEL(probe_fine_grains), samples_.at(k).size(),
                             scale_between(space, probing_.quantum), static_cast<float>(cell_ / 2), first_probe_of(k),
                             samples_.at(k), probes_);
        }
    }

    std::uint32_t first_probe_of(std::size_t samples) const {
        return static_cast<std::uint32_t>(samples == 0 ? 0 : samples_[0].size());
    }

    // By id.
    std::vector<const kernels::NearGrain*> grains_near(VolumeGrid& grid) {
        // That at the radius of the widest grain from a surface, of which the walls leave an eighth in a corner.
        const auto least_share = static_cast<float>(0.125 / (1 + std::exp(LOGISTIC_SLOPE * 0.5 / surface_width)));
        grid.spread(probes_, 0);
        near_.renew(probes_.size());
        fill_words(executor_, place_, near_count_, 1, 0);
        for (std::size_t k = 0; k < 2; ++k)
            executor_.launch(place_, grains_task, TALUS_KERNEL(list_near_grains), {samples_.at(k).size(), 1024},
                             GRID_OF(grid), grid.kinds, grid.words, first_probe_of(k), least_share, samples_.at(k),
                             probes_, near_count_, near_);
        near_.shorten(executor_.read(near_count_)[0]);
        std::vector<const kernels::NearGrain*> near;
        for (const kernels::NearGrain& grain : executor_.read(near_)) near.push_back(&grain);
        std::ranges::sort(near, {}, [](const kernels::NearGrain* grain) { return grain->sample.id; });
        return near;
    }

    static GrainTouch touch_among(std::span<const GrainTouch> touches, std::uint32_t id) {
        const auto found = std::ranges::lower_bound(touches, id, {}, &GrainTouch::id);
        return found != touches.end() && found->id == id ? *found : GrainTouch{id};
    }

    // It adds to the loads and to those touches.
    void exchange(VolumeGrid& grid, Law law, bool adds, std::vector<GrainTouch>& touches) {
        struct Outcome {
            GrainTouch touch;
            OutsideLoad load;
            const kernels::NearGrain* grain;
        };
        const std::vector<const kernels::NearGrain*> near = grains_near(grid);
        const auto outcomes = collect<Outcome>(
            executor_, grains_task, near.size(), 256, [&](std::uint32_t k, std::vector<Outcome>& found) {
                const auto& [sample, probe, reading] = *near[k];
                const Vec3 position = scene_.world.box.min +
                                      Vec3{1.0 * probe.at[0], 1.0 * probe.at[1], 1.0 * probe.at[2]} * probing_.quantum;
                Grain grain{sample, position, touch_among(touches_, sample.id), touch_among(touches, sample.id)};
                const Wrench load = (this->*law)(grain, reading, grid);
                if (grain.touch.continuum != NONE || grain.touch.is_wet != 0)
                    found.push_back({grain.touch, {sample.id, narrowed(load.force), narrowed(load.torque)}, near[k]});
            });
        std::vector<GrainTouch> own;
        std::vector<OutsideLoad> loads;
        std::vector<kernels::VolumeProbe> pushers;
        std::vector<kernels::VolumePush> pushes;
        for (const auto& [touch, load, grain] : outcomes) {
            const auto [x, y, z] = narrowed(vec_at(load.force.data()) * (-1.0 / grain->reading.share));
            own.push_back(touch);
            loads.push_back(load);
            pushers.push_back(grain->probe);
            pushes.push_back({{x, y, z}, 0});
        }
        loads_ = sum_of_loads(loads_, loads);
        std::ranges::set_union(own, std::exchange(touches, {}), std::back_inserter(touches), {}, &GrainTouch::id,
                               &GrainTouch::id);
        executor_.assign_all(std::tie(pushers_, pushers), std::tie(pushes_, pushes));
        grid.push(pushers_, pushes_, 1, adds);
    }

    // Matter that stands on a wall fills only half of a kernel there, and a grain would roll in under it.
    Filling filling_at(const Vec3& position, const Reading& reading) const {
        const double width = probing_.width;
        Filling filling{reading.share, vec_at(reading.gradient)};
        thread_local std::vector<Boundary> faces;
        for (std::size_t wall = 0; wall < scene_.walls.size(); ++wall) {
            if (!walls_.is_present(wall)) continue;
            walls_.find_faces(wall, position, 3 * width, faces);
            for (const auto& [distance, normal] : faces) {
                if (distance > 3 * width) continue;
                const double depth = std::max(distance, 0.0) / width;
                const double open = 1 - 0.5 * std::erfc(depth / std::numbers::sqrt2);
                const double opening = std::exp(-0.5 * depth * depth) / (std::sqrt(2 * std::numbers::pi) * width);
                const double seen = kernels::share_in_sight(&reading, static_cast<float>(width), xyz_of<float>(normal),
                                                            static_cast<float>(distance)) /
                                    open;
                filling = {filling.share * seen, (filling.gradient - normal * (filling.share * opening / open)) * seen};
            }
        }
        return filling;
    }

    Wrench press(Grain& grain, const Reading& reading, const VolumeGrid& grid) const {
        auto& [body, position, last, touch] = grain;
        const double width = probing_.width;
        const double radius = body.radius;
        // In a corner, the walls leave an eighth.
        if (width * kernels::distance_for_share(8 * reading.share, 1) > radius) return {};
        const Filling filling = filling_at(position, reading);
        const double distance = width * kernels::distance_for_share(static_cast<float>(filling.share), 1);
        const double depth = radius - distance;
        if (depth <= 0) return {};
        const Vec3 normal = filling.gradient * (-1 / (length(filling.gradient) + 1e-300));
        const Vec3 passing = vec_at(body.velocity) - vec_at(reading.velocity);
        const bool is_new = last.continuum == NONE;
        touch.continuum = is_new ? grid.continuum_of(reading.kind) : last.continuum;
        touch.forgiven = static_cast<float>(is_new ? std::max(depth - 3 * length(passing) * span_, 0.0)
                                                   : std::min<double>(last.forgiven, depth));
        // The matter under it, which may be the lighter of the two.
        const double beneath = 2 * radius * radius * cell_ * reading.mean[0];
        const double mass = body.mass > 0 ? body.mass * beneath / (body.mass + beneath) : beneath;
        const double stiffness = grain_stiffness * mass / (span_ * span_);
        const PairProperties pair = pair_properties(scene_, scene_.continua[touch.continuum].material, body.material);
        // A force that is held for a span is half of one late, which this makes up for.
        const double damping =
            span_ * (0.5 + 2 * std::min(damping_ratio(pair.restitution), 0.5) / std::sqrt(grain_stiffness));
        const Vec3 arm = normal * -radius;
        const kernels::PointContact<double> contact{xyz_of(normal),
                                                    xyz_of(passing + cross(vec_at(body.spin), arm)),
                                                    std::max(depth - touch.forgiven, 0.0),
                                                    stiffness,
                                                    damping,
                                                    pair.friction,
                                                    0};
        touch.spring = last.spring;
        const Vec3 push = vec_of(kernels::push_of(&contact, span_, touch.spring.data()).force);
        const double buried = std::clamp((-distance / width - burial_from) / (burial_to - burial_from), 0.0, 1.0);
        const Vec3 anchor = buried > 0 ? vec_at(last.anchor.data()) - passing * (buried * stiffness * span_) : Vec3{};
        touch.anchor = narrowed(anchor);
        return {push * (1 - buried) + anchor - passing * (buried * stiffness * 2.5 * span_),
                cross(arm, push) * (1 - buried)};
    }

    Wrench wet(Grain& grain, const Reading& reading, const VolumeGrid&) const {
        auto& [body, position, last, touch] = grain;
        const double wetted = std::clamp(2.5 * filling_at(position, reading).share - 0.75, 0.0, 1.0);
        if (wetted == 0) return {};
        const double radius = body.radius;
        const double volume = wetted * 4 * std::numbers::pi / 3 * std::pow(radius, 3);
        const float density = reading.mean[0];
        const Vec3 flow = vec_at(reading.velocity);
        const Vec3 slip = flow - vec_at(body.velocity);
        const double drag = volume * kernels::drag_of(static_cast<float>(length(slip)), static_cast<float>(radius), 1,
                                                      density, reading.mean[1]);
        const Vec3 speeding = last.is_wet != 0 ? (flow - vec_at(last.flow.data())) * (1 / span_) : Vec3{};
        const Vec3 gravity = scene_.gravity_at(continua_.environment().clock.time());
        const Vec3 wanted = slip * drag + (speeding - gravity) * (density * volume);
        // As in a fluid of particles, a drag that would stop the slip within a span is approached over several.
        const double stiffness = drag * span_ * ((body.mass > 0 ? 1 / body.mass : 0) + 1 / (density * volume));
        const Vec3 before = vec_at(last.wetting.data());
        const Vec3 force = before + (wanted - before) * (1 / (2 + stiffness));
        touch.is_wet = 1;
        touch.flow = narrowed(flow);
        touch.wetting = narrowed(force);
        return {force, {}};
    }

    ContinuumSolver& continua_;
    SampleSource* spheres_;
    Executor& executor_;
    Place place_;
    const Scene& scene_;
    double cell_;
    double span_;
    VolumeProbing probing_;
    Surroundings walls_;
    std::array<Samples, 2> samples_;  // of spheres and of bodies
    Buffer<kernels::VolumeProbe> probes_;
    Words near_count_;
    Buffer<kernels::NearGrain> near_;
    Buffer<kernels::VolumeProbe> pushers_;
    Buffer<kernels::VolumePush> pushes_;
    std::optional<VolumeGrid> solids_;
    std::optional<VolumeGrid> fluids_;
    std::vector<GrainTouch> touches_;  // by id
    std::vector<OutsideLoad> loads_;
};

}  // namespace

std::unique_ptr<PointPartner> grains_on_continua(ContinuumSolver& continua, SampleSource* spheres, double least_radius,
                                                 double stray) {
    return std::make_unique<GrainsOnPoints>(continua, spheres, least_radius, stray);
}

}  // namespace talus
