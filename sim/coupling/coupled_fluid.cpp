#include "sim/coupling/coupled_fluid.hpp"

#include "sim/coupling/fluid_boulders.hpp"
#include "sim/coupling/fluid_cloth.hpp"
#include "sim/coupling/fluid_grains.hpp"
#include "sim/coupling/lent_spheres.hpp"

namespace talus {
namespace {

// Where feeds bring spheres, the fluid's ids leave room for them.
constexpr std::uint32_t first_id_beside_feeds = 1'000'000'000;

FluidPlan plan_of(const CoupledFluid::Setting& setting, std::int64_t ticks, std::uint32_t first_id) {
    return {setting.placement.small,        setting.scene.time.step.value_or(0), ticks, first_id,
            wall_poses_of(setting.spheres), setting.placement.partition};
}

FluidPlan plan_of(const CoupledFluid::Setting& setting, const StateSource& saved) {
    const auto words = get_records<std::uint32_t>(saved, "plan", 2);
    return plan_of(setting, std::max(words[0], 1U), words[1]);
}

// Of the loose spheres, and of those with the volumes of the bodies.
Sizes radii_in_fluid(const Scene& scene, const GranularSettings& settings) {
    Sizes all{HUGE_VAL, 0};
    const auto include = [&](double least, double most) {
        all.min = std::min(all.min, least);
        all.max = std::max(all.max, most);
    };
    if (has_loose_spheres(scene)) include(settings.radius_min, settings.radius_max);
    for (const BodyGroup& body : scene.bodies) include(body.form->mass.radius(), body.form->mass.radius());
    for (const ClumpKind& kind : clump_kinds(scene)) include(0.999 * kind.sizes.min, 1.001 * kind.sizes.max);
    return all;
}

double planned_span(const Scene& scene, const GranularSettings& spheres) {
    const FluidSettings fluid = fluid_settings(scene);
    const bool has_grains = !is_resolved(radii_in_fluid(scene, spheres).min, fluid.spacing);
    return fluid.planned_step() * (has_grains ? step_share_among_grains(fluid) : 1);
}

}  // namespace

class ImmersedSpheres final : public Immersed {
public:
    ImmersedSpheres(FluidState& fluid, Place boulder_place, const Sizes& radii, bool has_bodies,
                    std::vector<OutsideLoad>& loads)
        : loads_(loads) {
        if (is_resolved(radii.max, fluid.settings.spacing))
            boulders_ = std::make_unique<WetBoulders>(fluid, boulder_place, has_bodies);
        if (!is_resolved(radii.min, fluid.settings.spacing)) grains_.emplace(fluid);
        fluid.step.has_bodies = boulders_ ? 1 : 0;
        fluid.step.has_grains = grains_ ? 1 : 0;
        if (grains_) fluid.executor.lengthen(fluid.mixes, fluid.cloud.places());
        executor_ = &fluid.executor;
    }

    // Lines the last loads up with the spheres that there are now.
    void see(Frame spheres, std::span<const BodyView> bodies) {
        spheres_ = std::move(spheres);
        add_as_spheres(spheres_, bodies);
        std::vector<OutsideLoad> loads(spheres_.ids.size());
        auto last = loads_.begin();
        for (std::size_t row = 0; row < loads.size(); ++row) {
            while (last != loads_.end() && last->id < spheres_.ids[row]) ++last;
            loads[row] =
                last != loads_.end() && last->id == spheres_.ids[row] ? *last : OutsideLoad{spheres_.ids[row], {}, {}};
        }
        loads_ = std::move(loads);
        if (boulders_) boulders_->see(spheres_, bodies);
    }

    std::vector<Task> tasks_before() const override {
        return boulders_ ? boulders_->touch_tasks() : std::vector<Task>{};
    }
    std::vector<Task> tasks_after() const override { return boulders_ ? boulders_->sum_tasks() : std::vector<Task>{}; }

    void before_forces(double early) override {
        last_of_span_ = early == 0;
        if (boulders_) boulders_->find(early);
        if (!grains_ || !last_of_span_) return;
        // The porosity is of the room that boulders leave.
        for (const Task& task : tasks_before()) executor_->run(task);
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
    std::unique_ptr<WetBoulders> boulders_;
    std::optional<WetGrains> grains_;
    bool last_of_span_ = false;
};

void plan_for_fluids(Scene& scene, const Population& spheres, GranularSettings& settings) {
    if (scene.fluids.empty()) return;
    choose_for_fluids(scene, spheres);
    if (!scene.time.step) settings.step = std::min(settings.step, planned_span(scene, settings));
}

CoupledFluid::CoupledFluid(const Setting& setting, const GranularSettings& spheres,
                           std::vector<FluidParticle> particles, std::size_t sphere_count)
    : setting_(setting),
      plan_(plan_of(setting, ticks_within(planned_span(setting.scene, spheres), setting.scene, setting.solids.get()),
                    setting.scene.feeds.empty() ? static_cast<std::uint32_t>(sphere_count) : first_id_beside_feeds)),
      solver_(std::make_unique<FluidSolver>(setting.executor, setting.scene, plan_, std::exchange(particles, {}))),
      started_(false) {}

CoupledFluid::CoupledFluid(const Setting& setting, const StateSource& saved)
    : setting_(setting),
      plan_(plan_of(setting, saved)),
      solver_(std::make_unique<FluidSolver>(setting.executor, setting.scene, plan_, saved)),
      loads_(get_records<OutsideLoad>(saved, "loads")),
      started_(true) {
    for (const ClothBall& ball : setting.solids ? std::span(setting.solids->wet_balls()) : std::span<ClothBall>())
        require(ball.place < solver_->state().cloud.places(), "solids.wet_balls");
}

CoupledFluid::CoupledFluid(const Setting& setting, const StateSource& saved, const Checkpoint& checkpoint)
    : setting_(setting),
      plan_(plan_of(setting, saved)),
      solver_(std::make_unique<FluidSolver>(setting.executor, setting.scene, plan_, saved,
                                            read_loose_particles(checkpoint, ranks_of(plan_.partition)))),
      started_(true) {
    require(!setting.solids, "fluid.particles");
    std::vector<std::uint32_t> own = setting.spheres->positions().ids;
    std::ranges::sort(own);
    checkpoint.for_each<OutsideLoad>("fluid.loads", 0, checkpoint.count<OutsideLoad>("fluid.loads"),
                                     [&](const OutsideLoad& load) {
                                         if (std::ranges::binary_search(own, load.id)) loads_.push_back(load);
                                     });
    std::ranges::sort(loads_, {}, &OutsideLoad::id);
}

CoupledFluid::~CoupledFluid() = default;

void CoupledFluid::save_plan(const StateSink& put) const {
    put("plan", std::array{static_cast<std::uint32_t>(plan_.ticks), plan_.first_id});
}

void CoupledFluid::save(const StateSink& put) {
    save_plan(put);
    put_records(put, "loads", loads_);
    solver_->save(put);
}

void CoupledFluid::save_loose(const StateSink& put, CheckpointWriter& out) {
    save_plan(put);
    save_fluid_progress(solver_->state(), put);
    out.from_each_rank([&] {
        put_records(put, "loads", setting_.spheres->outside_loads());
        LongSection<LooseParticle> particles(out, "fluid.particles");
        for_each_own_particle(solver_->state(),
                              [&](std::uint32_t, const LooseParticle& particle) { particles.add(particle); });
        particles.finish();
    });
}

void CoupledFluid::couple(const GranularSettings& settings) {
    std::unique_ptr<ImmersedSpheres> immersed;
    if (const Scene& scene = setting_.scene; scene.has_spheres() || has_bodies(scene))
        immersed = std::make_unique<ImmersedSpheres>(solver_->state(), setting_.placement.large,
                                                     radii_in_fluid(scene, settings), has_bodies(scene), loads_);
    if (FluidState& s = solver_->state(); s.step.has_grains == 0) s.mixes.renew(0);
    solver_->attach(immersed.get());
    immersed_ = std::move(immersed);
    if (immersed_ && plan_.partition != nullptr) lent_ = std::make_unique<LentSpheres>(solver_->state());
    if (!std::exchange(started_, true)) {
        see_spheres();
        solver_->start();
        if (lent_) lent_->give_back(loads_);
        meet_cloths();
    }
    sum_wall_loads();
}

bool CoupledFluid::follow() {
    if (!is_due()) return true;
    see_spheres();
    if (!advance_against(*solver_, setting_.solids ? std::span(setting_.solids->wet_balls()) : std::span<ClothBall>()))
        return false;
    if (lent_) lent_->give_back(loads_);
    meet_cloths();
    sum_wall_loads();
    return true;
}

void CoupledFluid::see_spheres() {
    if (!immersed_) return;
    Frame spheres = setting_.spheres->frame({{FieldId::velocity, FieldId::spin, FieldId::mass}});
    if (lent_) {
        // Those have gone from rank to rank with their spheres.
        loads_ = setting_.spheres->outside_loads();
        lent_->borrow(spheres, loads_);
    }
    immersed_->see(std::move(spheres), all_bodies(*setting_.spheres, setting_.solids.get()));
}

void CoupledFluid::meet_cloths() {
    if (const ClothSolver* cloth = setting_.solids ? setting_.solids->cloth() : nullptr)
        setting_.solids->wet_balls() = fluid_near_cloth(*solver_, *cloth);
}

void CoupledFluid::sum_wall_loads() {
    if (!setting_.spheres->has_servos()) return;
    const FluidSettings& settings = solver_->state().settings;
    wall_loads_.assign(setting_.scene.walls.size(), {});
    solver_->for_each_wall_force([&](const WallForce& each) {
        wall_loads_[each.wall].force = wall_loads_[each.wall].force + each.force;
        wall_loads_[each.wall].impedance += settings.modulus / settings.sound_speed * each.wetted_area;
    });
}

}  // namespace talus
