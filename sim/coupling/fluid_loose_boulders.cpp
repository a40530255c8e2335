#include "sim/coupling/fluid_loose_boulders.hpp"

#include "sim/coupling/fluid_boulders.hpp"

namespace talus {
namespace {

class LooseBoulders final : public Immersed, public ImmersedInBatch {
public:
    LooseBoulders(FluidState& fluid, GranularSolver& solver, Place place)
        : executor_(fluid.executor),
          solver_(solver),
          spheres_(solver.system()),
          place_(place),
          boulders_(fluid, place, spheres_.sample_space(), false),
          ids_(executor_.buffer<std::uint32_t>("ids of wet boulders")) {
        fluid.step.has_bodies = 1;
    }

    std::vector<Task> tasks_before() override { return boulders_.touch_tasks(); }

    void begin_span() override {
        if (turnover_ != spheres_.turnover()) set_rows(executor_.read(boulders_.loads));
    }

    void before_forces(double early) override {
        spheres_.sample_by_id(ids_, boulders_.samples);
        boulders_.find(early);
    }

    void after_forces(bool starts_span, bool ends_span) override {
        boulders_.take_reactions(starts_span, ends_span);
        if (ends_span) spheres_.follow_outside_loads(boulders_.loads);
    }

    void serialize(const Archive& archive) override {
        boulders_.serialize(archive);
        if (!archive.is_loading()) return archive.put("loads", executor_.read(boulders_.loads));
        std::vector<OutsideLoad> last = archive.all<OutsideLoad>("loads");
        std::ranges::sort(last, {}, &OutsideLoad::id);
        set_rows(last);
        spheres_.follow_outside_loads(boulders_.loads);
    }

    ImmersedInBatch* in_batch() override { return place_ == Place::device && spheres_.can_batch() ? this : nullptr; }
    std::int64_t plan_steps(std::int64_t last) override { return solver_.plan_turns(last); }
    void enqueue_step(std::int64_t number) override { spheres_.enqueue_turn(number); }

    void start_search(double early) override {
        spheres_.sample_by_id(ids_, boulders_.samples);
        boulders_.start_search(early);
    }

    void finish_search() override { boulders_.finish_search(); }
    std::vector<Access> results() override { return spheres_.turn_results() + std::vector{boulders_.wettings_taken()}; }

    void end_batch(std::int64_t number, bool has_searched) override {
        boulders_.make_room();
        solver_.end_turns(number, has_searched);
    }

private:
    void set_rows(std::span<const OutsideLoad> last) {
        const std::vector<std::uint32_t> ids = spheres_.held_ids();
        boulders_.set_rows(loads_on(ids, last));
        executor_.assign(ids_, ids);
        turnover_ = spheres_.turnover();
    }

    Executor& executor_;
    GranularSolver& solver_;
    SphereSystem& spheres_;
    Place place_;
    WetBoulders boulders_;
    Words ids_;
    std::optional<std::uint64_t> turnover_;  // of the spheres, when those were listed
};

}  // namespace

std::unique_ptr<Immersed> immersed_loose_boulders(FluidSolver& fluid, GranularSolver& spheres, Place place) {
    return std::make_unique<LooseBoulders>(fluid.state(), spheres, place);
}

}  // namespace talus
