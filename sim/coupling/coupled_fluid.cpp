#include "sim/coupling/coupled_fluid.hpp"

#include <cstring>

#include "sim/coupling/fluid_boulders.hpp"
#include "sim/coupling/fluid_grains.hpp"

namespace talus {
namespace {

// Where feeds bring spheres, the fluid's ids leave room for them.
constexpr std::uint32_t first_id_beside_feeds = 1'000'000'000;

FluidPlan plan_of(const CoupledFluid::Setting& setting, std::int64_t ticks, std::uint32_t first_id) {
    return {setting.placement.small, setting.scene.time.step.value_or(0), ticks, first_id,
            [&spheres = setting.spheres](std::size_t wall, double time) { return spheres->wall_pose(wall, time); }};
}

std::int64_t ticks_in_span(const Scene& scene) {
    const double ticks = fluid_settings(scene).planned_step() / scene.time.step.value_or(0) * (1 + 1e-9);
    return scene.has_spheres() ? static_cast<std::int64_t>(std::clamp(ticks, 1.0, 1e9)) : 1;
}

}  // namespace

class ImmersedSpheres final : public Immersed {
public:
    ImmersedSpheres(FluidState& fluid, Place boulder_place, const GranularSettings& settings,
                    std::vector<OutsideLoad>& loads)
        : loads_(loads) {
        if (is_resolved(settings.radius_max, fluid.settings.spacing)) boulders_.emplace(fluid, boulder_place);
        if (!is_resolved(settings.radius_min, fluid.settings.spacing)) grains_.emplace(fluid);
        fluid.step.has_bodies = boulders_ ? 1 : 0;
        fluid.step.has_grains = grains_ ? 1 : 0;
        if (grains_) fluid.executor.lengthen(fluid.mixes, fluid.cloud.places());
        executor_ = &fluid.executor;
    }

    // Lines the last loads up with the spheres that there are now.
    void see(Frame spheres) {
        spheres_ = std::move(spheres);
        std::vector<OutsideLoad> loads(spheres_.ids.size());
        auto last = loads_.begin();
        for (std::size_t row = 0; row < loads.size(); ++row) {
            while (last != loads_.end() && last->id < spheres_.ids[row]) ++last;
            loads[row] =
                last != loads_.end() && last->id == spheres_.ids[row] ? *last : OutsideLoad{spheres_.ids[row], {}, {}};
        }
        loads_ = std::move(loads);
        if (boulders_) boulders_->see(spheres_);
    }

    std::vector<Task> tasks_before() const override {
        return boulders_ ? std::vector{boulders_->touch_task()} : std::vector<Task>{};
    }
    std::vector<Task> tasks_after() const override {
        return boulders_ ? std::vector{boulders_->sum_task()} : std::vector<Task>{};
    }

    void before_forces(double early) override {
        last_of_span_ = early == 0;
        if (boulders_) boulders_->find(early);
        if (!grains_ || !last_of_span_) return;
        // The porosity is of the room that boulders leave.
        if (boulders_) executor_->run(boulders_->touch_task());
        grains_->exchange(spheres_, loads_);
    }

    void after_forces() override {
        if (!boulders_) return;
        boulders_->collect();
        if (last_of_span_) boulders_->give_loads(loads_);
    }

private:
    Executor* executor_ = nullptr;
    std::vector<OutsideLoad>& loads_;
    Frame spheres_;
    std::optional<WetBoulders> boulders_;
    std::optional<WetGrains> grains_;
    bool last_of_span_ = false;
};

void plan_for_fluids(Scene& scene, const Population& spheres, GranularSettings& settings) {
    if (scene.fluids.empty()) return;
    choose_for_fluids(scene, spheres);
    if (!scene.time.step) settings.step = std::min(settings.step, fluid_settings(scene).planned_step());
}

CoupledFluid::CoupledFluid(const Setting& setting, std::vector<FluidParticle> particles, std::size_t sphere_count)
    : setting_(setting),
      plan_(plan_of(setting, ticks_in_span(setting.scene),
                    setting.scene.feeds.empty() ? static_cast<std::uint32_t>(sphere_count) : first_id_beside_feeds)),
      solver_(std::make_unique<FluidSolver>(setting.executor, setting.scene, plan_, std::exchange(particles, {}))),
      started_(false) {}

CoupledFluid::CoupledFluid(const Setting& setting, const FluidSource& saved)
    : setting_(setting),
      plan_(plan_of(setting, saved("plan").at(0), saved("plan").at(1))),
      solver_(std::make_unique<FluidSolver>(setting.executor, setting.scene, plan_, saved)),
      started_(true) {
    const std::vector<std::uint32_t> words = saved("loads");
    loads_.resize(words.size() * sizeof(std::uint32_t) / sizeof(OutsideLoad));
    if (!loads_.empty()) std::memcpy(loads_.data(), words.data(), std::span(loads_).size_bytes());
}

CoupledFluid::~CoupledFluid() = default;

void CoupledFluid::save(const FluidSink& put) {
    put("plan", std::array{static_cast<std::uint32_t>(plan_.ticks), plan_.first_id});
    put("loads", {reinterpret_cast<const std::uint32_t*>(loads_.data()),
                  std::span(loads_).size_bytes() / sizeof(std::uint32_t)});
    solver_->save(put);
}

void CoupledFluid::couple(const GranularSettings& settings) {
    std::unique_ptr<ImmersedSpheres> immersed;
    if (setting_.scene.has_spheres())
        immersed = std::make_unique<ImmersedSpheres>(solver_->state(), setting_.placement.large, settings, loads_);
    solver_->attach(immersed.get());
    immersed_ = std::move(immersed);
    if (!std::exchange(started_, true)) {
        see_spheres();
        solver_->start();
    }
    send_loads();
}

bool CoupledFluid::follow() {
    if (setting_.spheres->steps() % plan_.ticks != 0) return true;
    see_spheres();
    if (!solver_->advance()) return false;
    send_loads();
    return true;
}

void CoupledFluid::see_spheres() {
    if (immersed_) immersed_->see(setting_.spheres->frame({{FieldId::velocity, FieldId::spin, FieldId::mass}}));
}

void CoupledFluid::send_loads() {
    if (immersed_) setting_.spheres->set_outside_loads(loads_);
    if (!setting_.spheres->has_servos()) return;
    const FluidSettings& settings = solver_->state().settings;
    std::vector<WallLoad> loads(setting_.scene.walls.size());
    solver_->for_each_wall_force([&](std::size_t wall, const Vec3&, const Vec3& force, double area) {
        loads[wall].force = loads[wall].force + force;
        loads[wall].impedance += settings.modulus / settings.sound_speed * area;
    });
    setting_.spheres->set_outside_wall_loads(std::move(loads));
}

}  // namespace talus
