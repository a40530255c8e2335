#include "sim/coupling/fluid_loose_spheres.hpp"

#include "sim/coupling/wet_spheres.hpp"

namespace talus {
namespace {

class LooseSpheres final : public Immersed, public ImmersedInBatch {
public:
    LooseSpheres(FluidState& fluid, GranularSolver& solver, const Sizes& radii, Place place)
        : executor_(fluid.executor),
          solver_(solver),
          spheres_(solver.system()),
          place_(place),
          wet_(fluid, place, spheres_.sample_space(), radii, false),
          ids_(executor_.buffer<std::uint32_t>("ids of wet spheres")) {}

    std::vector<Task> tasks_before() override { return wet_.tasks_before(); }

    void begin_span() override {
        if (turnover_ != spheres_.turnover()) set_rows(executor_.read(wet_.loads));
    }

    void before_forces(double early) override {
        if (wet_.boulders || early == 0) spheres_.sample_by_id(ids_, wet_.samples);
        wet_.before_forces(early);
    }

    void after_forces(bool starts_span, bool ends_span) override {
        wet_.after_forces(starts_span, ends_span);
        if (ends_span) spheres_.follow_outside_loads(wet_.loads);
    }

    void serialize(const Archive& archive) override {
        wet_.serialize(archive);
        if (!archive.is_loading()) return archive.put("loads", executor_.read(wet_.loads));
        std::vector<OutsideLoad> last = archive.all<OutsideLoad>("loads");
        std::ranges::sort(last, {}, &OutsideLoad::id);
        set_rows(last);
        spheres_.follow_outside_loads(wet_.loads);
    }

    ImmersedInBatch* in_batch() override {
        return place_ == Place::device && spheres_.can_batch() && !wet_.has_grains() ? this : nullptr;
    }

    std::int64_t plan_steps(std::int64_t last) override { return solver_.plan_turns(last); }
    void enqueue_step(std::int64_t number) override { spheres_.enqueue_turn(number); }

    void start_search(double early) override {
        spheres_.sample_by_id(ids_, wet_.samples);
        wet_.take_boulders();
        wet_.boulders->start_search(early);
    }

    void finish_search() override { wet_.boulders->finish_search(); }

    std::vector<Access> results() override {
        return spheres_.turn_results() + std::vector{wet_.boulders->wettings_taken()};
    }

    void end_batch(std::int64_t number, bool has_searched) override {
        if (has_searched) wet_.boulders->make_room();
        solver_.end_turns(number, has_searched);
    }

private:
    void set_rows(std::span<const OutsideLoad> last) {
        const std::vector<std::uint32_t> ids = spheres_.held_ids();
        executor_.assign(ids_, ids);
        if (wet_.boulders && wet_.has_grains()) spheres_.sample_by_id(ids_, wet_.samples);
        wet_.set_rows(loads_on(ids, last));
        turnover_ = spheres_.turnover();
    }

    Executor& executor_;
    GranularSolver& solver_;
    SphereSystem& spheres_;
    Place place_;
    WetSpheres wet_;
    Words ids_;
    std::optional<std::uint64_t> turnover_;  // of the spheres, when those were listed
};

}  // namespace

std::unique_ptr<Immersed> immersed_loose_spheres(FluidSolver& fluid, GranularSolver& spheres, const Sizes& radii,
                                                 Place place) {
    return std::make_unique<LooseSpheres>(fluid.state(), spheres, radii, place);
}

}  // namespace talus
