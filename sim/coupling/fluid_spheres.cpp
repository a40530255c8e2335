#include "sim/coupling/fluid_spheres.hpp"

#include "sim/coupling/fluid_boulders.hpp"
#include "sim/coupling/fluid_grains.hpp"
#include "sim/coupling/fluid_loose_boulders.hpp"
#include "sim/coupling/lent_spheres.hpp"

namespace talus {
namespace {

// The host takes all spheres and bodies in each span, and gives back their loads.
class ImmersedSpheres final : public Immersed {
public:
    ImmersedSpheres(FluidState& fluid, const Environment& environment, const Sizes& radii, SphereSystem* system)
        : fluid_(fluid), environment_(environment), system_(system) {
        if (is_resolved(radii.max, fluid.settings.spacing))
            boulders_ = std::make_unique<WetBoulders>(fluid, environment.placement.large, fluid.space.fine,
                                                      has_bodies(environment.scene));
        if (!is_resolved(radii.min, fluid.settings.spacing)) grains_.emplace(fluid);
        if (fluid.migration) lent_.emplace(fluid);
        fluid.step.has_bodies = boulders_ ? 1 : 0;
        fluid.step.has_grains = grains_ ? 1 : 0;
    }

    std::vector<Task> tasks_before() override { return boulders_ ? boulders_->touch_tasks() : std::vector<Task>{}; }

    void begin_span() override {
        spheres_ = environment_.colliders.spheres({{FieldId::velocity, FieldId::spin, FieldId::mass}});
        if (lent_) {
            loads_ = system_->outside_loads();
            lent_->borrow(spheres_, loads_);
        }
        const std::vector<BodyView> bodies = environment_.colliders.bodies();
        add_as_spheres(spheres_, bodies);
        loads_ = loads_on(spheres_.ids, loads_);
        if (boulders_) hand_over_boulders(bodies);
    }

    void end_span() override {
        const auto on_boulders = boulders_ ? fluid_.executor.read(boulders_->loads) : std::span<const OutsideLoad>();
        for (std::size_t k = 0; k < on_boulders.size(); ++k) loads_[boulder_rows_[k]] = on_boulders[k];
        if (lent_) lent_->give_back(loads_);
    }

    void before_forces(double early) override {
        if (boulders_) boulders_->find(early);
        if (!grains_ || early != 0) return;
        // The porosity is of the room that boulders leave.
        for (const Task& task : tasks_before()) environment_.executor->run(task);
        grains_->exchange(spheres_, loads_);
    }

    void after_forces(bool starts_span, bool ends_span) override {
        if (boulders_) boulders_->take_reactions(starts_span, ends_span);
    }

    const std::vector<OutsideLoad>* loads() const override { return &loads_; }

    void serialize(const Archive& archive) override {
        if (boulders_) boulders_->serialize(archive);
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
    void hand_over_boulders(std::span<const BodyView> bodies) {
        const float* radii = spheres_.find(FieldId::radius);
        std::vector<kernels::ParticleSample> samples;
        std::vector<OutsideLoad> last;
        std::vector<std::optional<BodyView>> views;
        boulder_rows_.clear();
        for (std::size_t row = 0; row < spheres_.ids.size(); ++row) {
            if (!is_resolved(radii[row], fluid_.settings.spacing)) continue;
            const std::uint32_t id = spheres_.ids[row];
            boulder_rows_.push_back(row);
            samples.push_back(sample_of(fluid_.space.fine, id, spheres_.positions[row],
                                        spheres_.vector(FieldId::velocity, row), spheres_.find(FieldId::mass)[row],
                                        radii[row], 0));
            std::ranges::copy(narrowed(spheres_.vector(FieldId::spin, row)), std::begin(samples.back().spin));
            last.push_back(loads_[row]);
            const auto body = std::ranges::lower_bound(bodies, id, {}, &BodyView::id);
            views.push_back(body != bodies.end() && body->id == id ? std::optional(*body) : std::nullopt);
        }
        boulders_->set_rows(last);
        fluid_.executor.assign(boulders_->samples, samples);
        boulders_->see_bodies(std::move(views));
    }

    FluidState& fluid_;
    const Environment& environment_;
    SphereSystem* system_;
    Frame spheres_;
    std::vector<OutsideLoad> loads_;  // by id
    std::unique_ptr<WetBoulders> boulders_;
    std::vector<std::size_t> boulder_rows_;  // in the frame
    std::optional<WetGrains> grains_;
    std::optional<LentSpheres> lent_;  // with several ranks
};

}  // namespace

std::unique_ptr<Immersed> immersed_spheres(FluidSolver& fluid, const Environment& environment, const Model& model,
                                           GranularSolver* spheres) {
    const Scene& scene = model.scene;
    const Sizes radii = radii_in_fluid(scene, model.settings);
    FluidState& state = fluid.state();
    if (is_resolved(radii.min, state.settings.spacing) && !has_bodies(scene) && scene.cloths.empty() &&
        scene.continua.empty() && !state.migration)
        return immersed_loose_boulders(fluid, *spheres, environment.placement.large);
    return std::make_unique<ImmersedSpheres>(state, environment, radii,
                                             spheres != nullptr ? &spheres->system() : nullptr);
}

}  // namespace talus
