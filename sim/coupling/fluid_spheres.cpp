#include "sim/coupling/fluid_spheres.hpp"

#include "scheduler/parallel.hpp"
#include "sim/coupling/fluid_loose_spheres.hpp"
#include "sim/coupling/lent_spheres.hpp"
#include "sim/coupling/wet_spheres.hpp"

namespace talus {
namespace {

// The host takes all spheres and bodies in each span, and gives back their loads.
class ImmersedSpheres final : public Immersed {
public:
    ImmersedSpheres(FluidState& fluid, const Environment& environment, const Sizes& radii, SphereSystem* system)
        : fluid_(fluid),
          environment_(environment),
          system_(system),
          wet_(fluid, environment.placement.large, fluid.space.fine, radii, has_bodies(environment.scene)) {
        if (fluid.migration) lent_.emplace(fluid);
    }

    std::vector<Task> tasks_before() override { return wet_.tasks_before(); }

    void begin_span() override {
        Frame spheres = environment_.colliders.spheres({{FieldId::velocity, FieldId::spin, FieldId::mass}});
        if (lent_) {
            loads_ = system_->outside_loads();
            lent_->borrow(spheres, loads_);
        }
        const std::vector<BodyView> bodies = environment_.colliders.bodies();
        add_as_spheres(spheres, bodies);
        sample(spheres);
        wet_.set_rows(loads_on(spheres.ids, loads_), bodies);
    }

    void end_span() override {
        const auto next = fluid_.executor.read(wet_.loads);
        loads_.assign(next.begin(), next.end());
        if (lent_) lent_->give_back(loads_);
    }

    void before_forces(double early) override { wet_.before_forces(early); }
    void after_forces(bool starts_span, bool ends_span) override { wet_.after_forces(starts_span, ends_span); }

    const std::vector<OutsideLoad>* loads() const override { return &loads_; }

    void serialize(const Archive& archive) override {
        wet_.serialize(archive);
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
    void sample(const Frame& spheres) const {
        wet_.samples.renew(spheres.ids.size());
        const auto samples = fluid_.executor.write(wet_.samples);
        const float* masses = spheres.find(FieldId::mass);
        const float* radii = spheres.find(FieldId::radius);
        const float* velocities = spheres.find(FieldId::velocity);
        const float* spins = spheres.find(FieldId::spin);
        for_items(fluid_.executor, "sample spheres", samples.size(), 4096, [&](std::size_t row) {
            samples[row] = sample_of(fluid_.space.fine, spheres.ids[row], spheres.positions[row],
                                     vec_at(velocities + 3 * row), masses[row], radii[row], 0);
            std::copy_n(spins + 3 * row, 3, std::begin(samples[row].spin));
        });
    }

    FluidState& fluid_;
    const Environment& environment_;
    SphereSystem* system_;
    WetSpheres wet_;
    std::vector<OutsideLoad> loads_;   // by id
    std::optional<LentSpheres> lent_;  // with several ranks
};

}  // namespace

std::unique_ptr<Immersed> immersed_spheres(FluidSolver& fluid, const Environment& environment, const Model& model,
                                           GranularSolver* spheres) {
    const Scene& scene = model.scene;
    const Sizes radii = radii_in_fluid(scene, model.settings);
    FluidState& state = fluid.state();
    if (!has_bodies(scene) && scene.cloths.empty() && scene.continua.empty() && !state.migration)
        return immersed_loose_spheres(fluid, *spheres, radii, environment.placement.large);
    return std::make_unique<ImmersedSpheres>(state, environment, radii,
                                             spheres != nullptr ? &spheres->system() : nullptr);
}

}  // namespace talus
