// A scene compiled for the engine: every choice is made, everything is counted, and each solver has its step. Solvers
// only read it.
#pragma once

#include "sim/model/fill/continuum_fill.hpp"
#include "sim/model/fill/fluid_fill.hpp"
#include "sim/model/solver_spans.hpp"

namespace talus {

struct FluidSchedule {
    std::uint32_t period = 1;  // steps of the clock in a span
    std::uint32_t first_id = 0;
};
TALUS_RECORD(FluidSchedule, period, first_id);

// The ids are those of the groups of spheres, the bodies, the cloths' vertices, the spheres of clumps and the material
// points. Those of the fluid and of what the feeds bring follow.
struct Model {
    Scene scene;  // with every choice that affects the result filled in, so that it repeats the run
    GranularSettings settings;
    GroupRanges groups;
    SolidSteps solids;
    FluidSchedule fluid;
    std::int64_t continuum_period = 1;

    double step() const { return settings.step; }
    std::uint32_t first_body() const { return static_cast<std::uint32_t>(groups.begin(groups.ends().size())); }
    std::uint32_t first_vertex() const { return first_body() + static_cast<std::uint32_t>(scene.body_count()); }
    // Exact bodies, those of particles, and the cloths' vertices.
    std::size_t solid_count() const;
    // Where the scene has it. `id` is not that of a clump's sphere.
    Origin origin_of(std::uint32_t id) const;
    // For messages, as "sphere 7 (from scene.toml:12)".
    std::string describe(std::uint32_t id, bool is_clump = false) const;

    // Takes the settings that timing has chosen, and states them in the scene.
    void adopt(const GranularSettings& chosen);
    // All but the scene. Throws DamagedState.
    void serialize(const Archive& archive);
};

// Of all but the fluid: what has left and what was fed or added included.
struct IdCounts {
    std::uint64_t all = 0;
    std::uint64_t members = 0;  // of those, how many the spheres of clumps have taken
};

// This rank's share of the matter at the start. Each solver takes its own out, to free it early.
struct InitialState {
    Population spheres;
    std::vector<FluidParticle> fluid = {};
    std::vector<ContinuumFill> points = {};
    std::uint32_t first_point = 0;
    IdCounts ids = {};
};

struct CompiledScene {
    Model model;
    InitialState initial;
};

// Collective. Throws BadInput.
CompiledScene compile(Scene given, Ranks& ranks, Notes& notes);

}  // namespace talus
