#include "app/bench/timed_run.hpp"

#include <fmt/core.h>

#include "sim/engine/engine.hpp"
#include "sim/engine/totals.hpp"
#include "sim/engine/tuning/sample.hpp"
#include "sim/engine/tuning/timed_spheres.hpp"
#include "sim/solvers/mpm/solver.hpp"

namespace talus {
namespace {

struct SphereStart {
    Scene scene;
    GranularSettings settings;
    Population population;
};

class SphereRun final : public TimedRun {
public:
    SphereRun(Executor& executor, const SphereStart& from, const Execution& execution)
        : spheres_(executor, from.scene, from.settings, execution, from.population) {}

    void advance(std::int64_t steps) override {
        if (!spheres_.advance(steps))
            throw BlowUp(fmt::format("the simulation blew up at step {}; talus run names the sphere and the cause",
                                     spheres_.system().steps()));
    }
    void rebuild() override { spheres_.system().rebuild(); }
    std::uint64_t rebuilds() override { return spheres_.system().rebuilds(); }
    Census census() override { return spheres_.system().census(); }
    std::vector<TaskLoad> task_loads() override { return spheres_.system().task_loads(); }
    Frame state() override { return spheres_.system().frame({}); }

private:
    TimedSpheres spheres_;
};

class EngineRun final : public TimedRun {
public:
    EngineRun(Executor& executor, const Scene& scene, const MemoryArchive& saved, const Execution& execution)
        : engine_(scene, Archive::loading(saved), execution, &executor) {
        // Once untimed, to hand the buffers over.
        engine_.advance_to(engine_.steps() + engine_.longest_period());
    }

    void advance(std::int64_t steps) override { engine_.advance_to(engine_.steps() + steps); }
    std::uint64_t rebuilds() override {
        const Solvers& solvers = engine_.solvers();
        const std::int64_t sorts = solvers.continua != nullptr ? solvers.continua->totals().sorts : 0;
        return rebuilds_of(solvers) + static_cast<std::uint64_t>(fluid_totals_of(solvers).rebuilds + sorts);
    }
    Census census() override { return census_of(engine_.solvers()); }
    std::vector<TaskLoad> task_loads() override {
        std::vector<TaskLoad> all;
        for (const auto& solver : engine_.solvers()) std::ranges::move(solver->task_loads(), std::back_inserter(all));
        return all;
    }
    Frame state() override { return state_of(engine_); }

private:
    Engine engine_;
};

}  // namespace

RunStarter starter_from(Engine& engine, std::size_t most_spheres) {
    if (!has_only_loose_spheres(engine.scene())) {
        const auto saved = std::make_shared<MemoryArchive>();
        engine.save(Archive::saving(*saved));
        return {[saved, scene = engine.scene()](Executor& executor, const Setup& setup) {
                    return std::make_unique<EngineRun>(executor, scene, *saved, Execution{setup.mode, setup.grid, {}});
                },
                engine.particle_counts().present()};
    }
    const auto from = std::make_shared<SphereStart>(
        SphereStart{engine.scene(), engine.settings(), engine.solvers().spheres()->hand_over()});
    from->scene.particles.clear();
    if (from->population.spheres.size() > most_spheres)
        from->population = sample_of(from->population, from->scene.world, most_spheres);
    return {[from](Executor& executor, const Setup& setup) {
                return std::make_unique<SphereRun>(executor, *from, Execution{setup.mode, setup.grid, {}});
            },
            from->population.spheres.size()};
}

Frame state_of(Engine& engine) {
    Frame all{"", 0, 0, {}, {}, {{FieldId::velocity, {}}, {FieldId::spin, {}}, {FieldId::radius, {}}}};
    constexpr std::array<std::string_view, 5> kinds{"grain", "body", "cloth", "fluid", "continuum"};
    for (const Frame& frame : engine.frames({{FieldId::velocity, FieldId::spin}})) {
        if (std::ranges::count(kinds, frame.kind) == 0) continue;
        std::ranges::copy(frame.ids, std::back_inserter(all.ids));
        std::ranges::copy(frame.positions, std::back_inserter(all.positions));
        for (auto& [id, values] : all.fields) {
            const std::size_t components = kind_of(id).components();
            if (const float* own = frame.find(id))
                values.insert(values.end(), own, own + frame.ids.size() * components);
            values.resize(all.ids.size() * components);
        }
    }
    order_by_id(all);
    return all;
}

}  // namespace talus
