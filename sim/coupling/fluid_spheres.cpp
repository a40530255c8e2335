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
    ImmersedSpheres(FluidState& fluid, const Environment& environment, const Sizes& radii)
        : fluid_(fluid),
          environment_(environment),

          wet_(fluid, environment.placement.large, fluid.space.fine, radii, has_bodies(environment.scene)) {
        if (fluid.migration) lent_.emplace(fluid);
    }

    std::vector<Task> tasks_before() override { return wet_.tasks_before(); }

    void begin_span() override {
        const Colliders& colliders = environment_.colliders;
        Frame spheres = colliders.spheres({{FieldId::velocity, FieldId::spin, FieldId::mass}});
        std::vector<BodyView> bodies = colliders.bodies();
        add_as_spheres(spheres, bodies);
        if (lent_) {
            bodies = colliders.bodies_where(
                [&](const BodyView& body) { return is_resolved(body.radius(), fluid_.settings.spacing); });
            loads_ = colliders.to_owners(std::move(loads_));
            lent_->borrow(spheres, loads_, bodies);
        }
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
        archive.list_in_shares("loads", loads_, fluid_.ranks);
        if (archive.is_loading()) loads_ = summed_by_id(std::move(loads_));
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
    return std::make_unique<ImmersedSpheres>(state, environment, radii);
}

}  // namespace talus
