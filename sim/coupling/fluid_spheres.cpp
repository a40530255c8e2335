#include "sim/coupling/fluid_spheres.hpp"

#include "sim/coupling/fluid_boulders.hpp"
#include "sim/coupling/fluid_grains.hpp"
#include "sim/coupling/lent_spheres.hpp"

namespace talus {
namespace {

class ImmersedSpheres final : public Immersed {
public:
    ImmersedSpheres(FluidState& fluid, const Environment& environment, const Sizes& radii, SphereSystem* system)
        : environment_(environment), system_(system) {
        if (is_resolved(radii.max, fluid.settings.spacing))
            boulders_ =
                std::make_unique<WetBoulders>(fluid, environment.placement.large, has_bodies(environment.scene));
        if (!is_resolved(radii.min, fluid.settings.spacing)) grains_.emplace(fluid);
        if (fluid.migration) lent_.emplace(fluid);
        fluid.step.has_bodies = boulders_ ? 1 : 0;
        fluid.step.has_grains = grains_ ? 1 : 0;
    }

    std::vector<Task> tasks_before() const override {
        return boulders_ ? boulders_->touch_tasks() : std::vector<Task>{};
    }
    std::vector<Task> tasks_after() const override { return boulders_ ? boulders_->sum_tasks() : std::vector<Task>{}; }

    void begin_span() override {
        spheres_ = environment_.colliders.spheres({{FieldId::velocity, FieldId::spin, FieldId::mass}});
        if (lent_) {
            loads_ = system_->outside_loads();
            lent_->borrow(spheres_, loads_);
        }
        const std::vector<BodyView> bodies = environment_.colliders.bodies();
        add_as_spheres(spheres_, bodies);
        line_up_loads();
        if (boulders_) boulders_->see(spheres_, bodies);
    }

    void end_span() override {
        if (lent_) lent_->give_back(loads_);
    }

    void before_forces(double early) override {
        last_of_span_ = early == 0;
        if (boulders_) boulders_->find(early);
        if (!grains_ || !last_of_span_) return;
        // The porosity is of the room that boulders leave.
        for (const Task& task : tasks_before()) environment_.executor->run(task);
        grains_->exchange(spheres_, loads_);
    }

    void after_forces() override {
        if (!boulders_) return;
        boulders_->collect();
        if (last_of_span_) boulders_->give_loads(loads_);
    }

    const std::vector<OutsideLoad>* loads() const override { return &loads_; }

    void serialize(const Archive& archive) override {
        if (!archive.is_loading())
            return archive.from_each_rank([&] { archive.put("loads", lent_ ? system_->outside_loads() : loads_); });
        std::vector<std::uint32_t> own = lent_ ? system_->positions().ids : std::vector<std::uint32_t>{};
        std::ranges::sort(own);
        archive.for_each<OutsideLoad>("loads", 0, archive.count<OutsideLoad>("loads"), [&](const OutsideLoad& load) {
            if (!lent_ || std::ranges::binary_search(own, load.id)) loads_.push_back(load);
        });
        std::ranges::sort(loads_, {}, &OutsideLoad::id);
    }

private:
    // The last loads, with the spheres that there are now.
    void line_up_loads() {
        std::vector<OutsideLoad> loads(spheres_.ids.size());
        auto last = loads_.begin();
        for (std::size_t row = 0; row < loads.size(); ++row) {
            while (last != loads_.end() && last->id < spheres_.ids[row]) ++last;
            loads[row] =
                last != loads_.end() && last->id == spheres_.ids[row] ? *last : OutsideLoad{spheres_.ids[row], {}, {}};
        }
        loads_ = std::move(loads);
    }

    const Environment& environment_;
    SphereSystem* system_;
    Frame spheres_;
    std::vector<OutsideLoad> loads_;  // by id
    std::unique_ptr<WetBoulders> boulders_;
    std::optional<WetGrains> grains_;
    std::optional<LentSpheres> lent_;  // with several ranks
    bool last_of_span_ = false;
};

}  // namespace

std::unique_ptr<Immersed> immersed_spheres(FluidSolver& fluid, const Environment& environment, const Model& model,
                                           SphereSystem* spheres) {
    return std::make_unique<ImmersedSpheres>(fluid.state(), environment, radii_in_fluid(model.scene, model.settings),
                                             spheres);
}

}  // namespace talus
