// Frames and samples of a fluid, its forces on walls, and the size of its work.
#include "kernels/solvers/sph/gauges.cl"
#include "sim/solvers/sph/state.hpp"

namespace talus {

Frame FluidSolver::frame(const FrameRequest& request) {
    FluidState& s = *state_;
    s.executor.fetch(
        {reads(s.cloud.ids), reads(s.cloud.positions), reads(s.flows), reads(s.accelerations), reads(s.mixes)});
    const auto ids = s.executor.read(s.cloud.ids);
    const auto positions = s.executor.read(s.cloud.positions);
    const auto flows = s.executor.read(s.flows);
    const auto accelerations = s.executor.read(s.accelerations);
    const auto mixes = s.executor.read(s.mixes);
    std::vector<std::uint32_t> chosen;
    for (std::uint32_t i = 0; i < ids.size(); ++i) {
        if (ids[i] != NONE && !s.is_ghost(i) && ids[i] >= request.first_id && ids[i] < request.end_id)
            chosen.push_back(i);
    }
    Frame frame{"fluid", clock_.steps, 0, {}, {}, {}};
    frame.ids.reserve(chosen.size());
    frame.positions.reserve(chosen.size());
    for (const std::uint32_t i : chosen) {
        frame.ids.push_back(ids[i]);
        frame.positions.push_back(s.space.world.wrap(s.space.position_of(positions[i].at)));
    }
    const auto add = [&](FieldId id, bool always, const auto& value) {
        if (!always && std::ranges::count(request.fields, id) == 0) return;
        std::vector<float>& values = frame.fields.emplace_back(Field{id, {}}).values;
        values.reserve(chosen.size() * kind_of(id).components());
        for (const std::uint32_t i : chosen) {
            for (std::size_t axis = 0; axis < kind_of(id).components(); ++axis)
                values.push_back(static_cast<float>(value(i, axis)));
        }
    };
    const auto fluid_of = [&](std::uint32_t i) { return kernels::tag_of(&positions[i]) & FLUID_BITS; };
    const auto mass_of = [&, cube = std::pow(s.settings.spacing, 3)](std::uint32_t i) {
        return cube * s.liquids[fluid_of(i)].density * s.liquids[fluid_of(i)].volume;
    };
    add(FieldId::velocity, false, [&](std::uint32_t i, std::size_t k) {
        return kernels::present_velocity(&s.step, flows.data(), accelerations.data(), mixes.data(), i, k);
    });
    add(FieldId::radius, true, [&](auto, auto) { return s.settings.spacing / 2; });
    add(FieldId::material, false, [&](std::uint32_t i, auto) { return fluid_of(i); });
    add(FieldId::force, false, [&](std::uint32_t i, std::size_t k) {
        return mass_of(i) * (accelerations[i].at[k] + (mixes.empty() ? 0 : mixes[i].at[k]));
    });
    add(FieldId::mass, false, [&](std::uint32_t i, auto) { return mass_of(i); });
    add(FieldId::pressure, true, [&](std::uint32_t i, auto) { return accelerations[i].at[3]; });
    if (request.by_id) order_by_id(frame);
    return frame;
}

const Space& FluidSolver::sample_space() const { return state_->space.fine; }

void FluidSolver::sample(const Samples& into) {
    const FluidState& s = *state_;
    into.renew(s.cloud.places());
    s.executor.launch(s.cloud.place, "sample fluid", TALUS_KERNEL(sample_fluid), into.size(), s.step,
                      s.space.fine_world(0, 0), s.liquid_samples, s.cloud.positions, s.cloud.ids, s.ghost_table,
                      s.flows, s.accelerations, s.mixes, into);
}

void FluidSolver::for_each_wall_force(const WallForceVisit& visit) {
    FluidState& s = *state_;
    const auto positions = s.executor.read(s.cloud.positions);
    const auto ranges = s.executor.read(s.walls.lists.ranges);
    const auto all = s.executor.read(s.walls.lists.faces);
    const double cube = std::pow(s.settings.spacing, 3);
    for (std::size_t cluster = 0; cluster < ranges.size(); ++cluster) {
        for (const kernels::Faces& faces : all.subspan(ranges[cluster].first, ranges[cluster].count)) {
            for (std::size_t lane = 0; lane < CLUSTER; ++lane) {
                if (faces.owner[lane] == NONE || s.is_ghost(cluster * CLUSTER + lane)) continue;
                const Vec3 point = s.space.position_of(positions[cluster * CLUSTER + lane].at) -
                                   lane_of(faces.normal, lane) * (faces.distance[lane] * s.settings.spacing);
                const Vec3 force = lane_of(faces.force, lane) * -cube;
                visit({.wall = faces.owner[lane],
                       .point = point,
                       .force = force,
                       .pressing = -dot(force, lane_of(faces.normal, lane))});
            }
        }
    }
}

// A sum reads the lists and each particle's position and motion, and writes one or two records.
std::vector<TaskLoad> FluidSolver::task_loads() {
    const FluidState& s = *state_;
    const auto lists = static_cast<double>(s.neighbours.flattened(s.cloud).size() * sizeof(kernels::Run));
    const auto sum = [&](const char* name, double records, std::int64_t runs) {
        return TaskLoad{name, lists + (2 + records) * sizeof(kernels::Quad) * s.cloud.places(), 0, runs};
    };
    const TaskLoad forces = sum("fluid forces", 2, s.progress.steps);
    if (s.settings.method == SphMethod::wcsph) return {sum("fluid density", 1, s.progress.steps), forces};
    return {sum("fluid divergence", 1, s.progress.iterations), sum("fluid pressure", 1, s.progress.iterations), forces};
}

}  // namespace talus
