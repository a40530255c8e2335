#include "sim/coupling/fluid_continua.hpp"

#include "kernels/coupling/fluid_continua.cl"
#include "sim/solvers/mpm/volume_grid.hpp"
#include "sim/solvers/sph/state.hpp"
#include "sim/solvers/sph/step_plan.hpp"

// A kernel's WET_POINT_PARAMETERS.
#define WET_POINTS_OF(grid)                                                                                           \
    GRID_OF(grid), (grid).kinds, (grid).words, probes_, s.space.smoothing.spacing, s.walls.has_thin_ones() ? 1U : 0U, \
        s.walls.lists.ranges, s.walls.lists.faces

namespace talus {
namespace {

constexpr const char* wet_points_task = "fluid-continuum";

VolumeMatter skeleton_of(const Continuum& continuum, const Scene& scene) {
    if (!continuum.porosity) return {};
    const double solid = 1 - *continuum.porosity;
    const double permeability = continuum.permeability.value_or(1);
    // From Ergun's two terms.
    const double inertial = 1.75 / std::sqrt(150 * permeability * std::pow(*continuum.porosity, 3));
    const auto [viscous, quadratic, density] =
        narrowed(Vec3{1 / permeability, inertial, density_of(continuum, scene)} * (1 / solid));
    return {solid, {viscous, quadratic, density}};
}

// The particles read the continua before each step, and push back after it.
class WetPoints final : public Immersed, public ImmersedInBatch {
public:
    WetPoints(FluidState& fluid, ContinuumSolver& continua)
        : fluid_(fluid),
          continua_(continua),
          probes_(fluid.cloud.positions.as<kernels::VolumeProbe>()),
          pushes_(fluid.executor.buffer<kernels::VolumePush>("fluid on continua")) {
        std::vector<VolumeMatter> solids;
        std::vector<VolumeMatter> skeletons;
        for (const Continuum& continuum : fluid.scene.continua) {
            solids.push_back({continuum.porosity ? 0.0 : 1.0});
            skeletons.push_back(skeleton_of(continuum, fluid.scene));
        }
        add_grid(solids_, LoadSource::fluid, solids);
        add_grid(skeletons_, LoadSource::seepage, skeletons);
        if (solids_)
            fluid.step.stopping_share = static_cast<float>(0.5 * std::min(1 / fluid.settings.outweighing, 1.0));
        if (skeletons_) fluid.pores.emplace(fluid.executor);
        if (fluid.plan.place == Place::device && !fluid.migration) continua.follow(fluid.plan.ticks);
    }

    void begin_span() override { fluid_.step.has_continua = solids_ ? 1 : 0; }
    void serialize(const Archive&) override {}

    void before_forces(double early) override {
        const FluidState& s = fluid_;
        if (solids_) {
            solids_->spread(probes_, early);
            s.continua.ranges.renew(s.cloud.clusters());
            s.continua.faces.renew(s.cloud.clusters());
            s.executor.launch(s.cloud.place, wet_points_task, TALUS_KERNEL(find_continuum_faces),
                              {s.cloud.clusters(), particle_grain / CLUSTER}, WET_POINTS_OF(*solids_),
                              s.continua.ranges, s.continua.faces);
        }
        if (skeletons_ && s.pores) {
            skeletons_->spread(probes_, early);
            s.pores->skeletons.renew(s.cloud.places());
            s.pores->pores.renew(s.cloud.places());
            s.executor.launch(s.cloud.place, wet_points_task, TALUS_KERNEL(find_skeletons),
                              {s.cloud.places(), particle_grain}, WET_POINTS_OF(*skeletons_), s.pores->skeletons);
        }
    }

    void after_forces(bool starts_span, bool /*ends_span*/) override {
        const FluidState& s = fluid_;
        // The first kick is half a step, and ground settles under the whole force.
        const bool settles = s.progress.spans == 0 && std::ranges::any_of(s.scene.continua, &Continuum::is_geostatic);
        const double factor = std::pow(s.settings.spacing, 3) * (settles ? 1 : s.step.kick / s.plan.span());
        const Work each{s.cloud.places(), 4 * particle_grain};
        pushes_.renew(s.cloud.places());
        if (solids_) {
            s.executor.launch(s.cloud.place, wet_points_task, TALUS_KERNEL(push_on_continuum_faces), each,
                              s.continua.ranges, s.continua.faces, s.cloud.positions, s.flows, pushes_);
            push(*solids_, factor, !starts_span);
        }
        if (skeletons_ && s.pores) {
            s.executor.launch(s.cloud.place, wet_points_task, TALUS_KERNEL(push_on_skeletons), each, s.pores->skeletons,
                              s.pores->pores, pushes_);
            push(*skeletons_, factor, !starts_span);
        }
    }

    ImmersedInBatch* in_batch() override { return this; }

    std::int64_t plan_steps(std::int64_t last) override {
        if (solids_) solids_->follow_points();
        if (skeletons_) skeletons_->follow_points();
        return continua_.plan_turns(last);
    }

    void enqueue_step(std::int64_t number) override { continua_.enqueue_turn(number); }
    void start_search(double early) override { early_ = early; }
    void finish_search() override { before_forces(early_); }
    std::vector<Access> results() override { return continua_.turn_results(); }
    void end_batch(std::int64_t number, bool /*has_searched*/) override { continua_.end_turns(number); }

private:
    void push(VolumeGrid& grid, double factor, bool adds) const {
        const FluidState& s = fluid_;
        if (s.migration)
            s.executor.launch(s.cloud.place, wet_points_task, TALUS_KERNEL(clear_ghost_pushes), s.cloud.clusters(),
                              s.ghost_table, pushes_);
        grid.push(probes_, pushes_, factor, adds);
    }

    void add_grid(std::optional<VolumeGrid>& grid, LoadSource source, std::span<const VolumeMatter> matters) const {
        if (std::ranges::all_of(matters, [](const VolumeMatter& matter) { return matter.solid == 0; })) return;
        const FluidSettings& settings = fluid_.settings;
        // Wendland's kernel has a variance of a fifteenth of the square of its support.
        const double width = settings.support / std::sqrt(15.0);
        grid.emplace(continua_,
                     VolumeProbing{wet_points_task, source, width, fluid_.space.quantum, DRIVEN_BIT,
                                   std::pow(settings.spacing, 3),
                                   [&s = fluid_] { return s.migration->reach() + 2 * most_travel(s); }},
                     matters);
    }

    FluidState& fluid_;
    ContinuumSolver& continua_;
    Buffer<kernels::VolumeProbe> probes_;
    Buffer<kernels::VolumePush> pushes_;
    std::optional<VolumeGrid> solids_;
    std::optional<VolumeGrid> skeletons_;
    double early_ = 0;
};

}  // namespace

void immerse_continua(FluidSolver& fluid, ContinuumSolver& continua) {
    fluid.immerse(std::make_unique<WetPoints>(fluid.state(), continua));
}

}  // namespace talus
