// Sorts the contacts into islands and colours, and runs the passes of a step over them.
#include <numeric>

#include "scheduler/parallel.hpp"
#include "sim/core/disjoint_sets.hpp"
#include "sim/solvers/rigid/impacts.hpp"

namespace talus {
namespace {

constexpr double quiet_before_sleep = 0.5;  // s
constexpr std::uint32_t blocks_in_grain = 12;

kernels::JointPass joint_pass_of(const RigidState& state, std::uint32_t pass, std::int64_t substep, bool last) {
    const auto count = static_cast<float>(state.settings.substeps);
    const float speed_lag = static_cast<float>(substep + 1) / count - 0.5F;
    const float done = static_cast<float>(substep + (pass == PUSHING ? 0 : 1)) / count;
    const float error_lag = done * (done - 1 + 1 / count) * state.step.duration / 2;
    return {speed_lag,     error_lag, pass == WARMING ? 1U : 0U, pass == RELAXING ? 1U : 0U, 1 / state.step.substep,
            last ? 1U : 0U};
}

void run_linkages(RigidState& state, const kernels::JointPass& pass) {
    if (state.linkages.empty()) return;
    const auto motions = state.executor.write(state.body_velocities);
    for_items(state.executor, "solve linkages", state.linkages.size(), 8,
              [&](std::uint32_t k) { state.linkages[k].solve(pass, state.linked_rows, motions); });
}

void run_joints(RigidState& state, const kernels::JointPass& joint_pass) {
    const Colours& colours = state.joint_colours;
    const auto launch = [&](std::uint32_t first, std::uint32_t items, std::uint32_t run) {
        if (items * run > 0)
            state.executor.launch(state.plan.place, "solve joints", TALUS_KERNEL(solve_joints), {items, 64}, joint_pass,
                                  first, run, state.joint_rows, state.body_velocities);
    };
    for (std::size_t k = 1; k < colours.starts.size(); ++k)
        launch(colours.starts[k - 1], colours.starts[k] - colours.starts[k - 1], 1);
    launch(colours.starts.back(), 1, colours.serial);
}

void run_pass(RigidState& state, std::uint32_t pass, std::int64_t substep, bool last = false) {
    const kernels::JointPass joint_pass = joint_pass_of(state, pass, substep, last);
    run_joints(state, joint_pass);
    const Colours& colours = state.colours;
    const std::uint32_t groups = ROW_LANES / state.executor.shape(state.plan.place).lanes;
    const auto launch = [&](std::uint32_t block, std::uint32_t items, std::uint32_t run) {
        if (items * run > 0)
            state.executor.launch(state.plan.place, "solve contacts", TALUS_KERNEL(solve_rows),
                                  {items, blocks_in_grain}, state.step, pass, block * groups, run, state.rows,
                                  state.rolling_rows, state.body_velocities);
    };
    for (std::size_t k = 1; k < colours.starts.size(); ++k)
        launch(colours.starts[k - 1], (colours.starts[k] - colours.starts[k - 1]) * groups, 1);
    launch(colours.starts.back(), 1, colours.serial * groups);
    if (state.scene.rigid.solver == ConstraintSolver::jacobi && state.links.size() > 0)
        state.executor.launch(state.plan.place, "average bodies", TALUS_KERNEL(average_copies),
                              {state.count(), body_grain}, state.copy_starts, state.body_velocities);
    // They come last, so that it is the contacts that give.
    run_linkages(state, joint_pass);
}

// For Jacobi. Returns the first record that is still spare.
std::uint32_t hand_out_copies(RigidState& state, std::span<kernels::Link> links) {
    std::vector<std::uint32_t> starts(state.count() + 1);
    starts[0] = state.ground() + 1;
    for (const kernels::Link& link : links) {
        for (const std::uint32_t body : link.read) {
            if (state.moves(body)) ++starts[body + 1];
        }
    }
    std::partial_sum(starts.begin(), starts.end(), starts.begin());
    std::vector<std::uint32_t> next = starts;
    for (kernels::Link& link : links) {
        for (std::size_t side = 0; side < 2; ++side) {
            const std::uint32_t body = link.read[side];
            if (!state.moves(body)) continue;
            link.write[side] = next[body]++;
            link.shares[side] = static_cast<float>(starts[body + 1] - starts[body]);
        }
    }
    state.executor.assign(state.copy_starts, starts);
    return starts.back();
}

}  // namespace

void settle_islands(RigidState& state) {
    const auto is_quiet = [](const BodyState& body) { return body.quiet >= quiet_before_sleep; };
    if (std::ranges::none_of(state.bodies, [&](const BodyState& body) { return is_quiet(body) || body.asleep != 0; }))
        return;
    const auto counts = state.executor.read(state.counts[0]);
    DisjointSets islands(state.count());
    for (std::size_t k = 0; k < state.pairs.size(); ++k) {
        const kernels::BodyPair& pair = state.pairs[k];
        if (counts[k] == 0) continue;
        if (state.moves(pair.a) && state.moves(pair.b)) islands.join(pair.a, pair.b);
        if (pair.b >= state.count() && state.walls[pair.b - state.count()].moves()) state.bodies[pair.a].quiet = 0;
    }
    for (const JointBuild& joint : state.joint_builds) {
        const auto [a, b] = joint.bodies;
        if (state.moves(a) && state.moves(b) && state.holds(joint)) islands.join(a, b);
    }
    std::vector<bool> restless(state.count());
    for (std::uint32_t index = 0; index < state.count(); ++index) {
        if (!is_quiet(state.bodies[index])) restless[islands.of(index)] = true;
    }
    for (std::uint32_t index = 0; index < state.count(); ++index) {
        BodyState& body = state.bodies[index];
        body.asleep = state.moves(index) && !restless[islands.of(index)] ? 1 : 0;
        if (body.asleep != 0) body.velocity = body.momentum = {};
    }
    for (std::size_t k = 0; k < state.pairs.size(); ++k) {
        const kernels::BodyPair& pair = state.pairs[k];
        if (state.bodies[state.moves(pair.a) ? pair.a : pair.b].asleep != 0) state.pair_marks[k] |= ASLEEP_PAIR;
    }
}

void link_contacts(RigidState& state) {
    const bool jacobi = state.scene.rigid.solver == ConstraintSolver::jacobi;
    const auto counts = state.executor.read(state.counts[0]);
    // Within a colour they go by their number of points, so that lanes finish together.
    std::vector<std::array<std::uint32_t, 2>> active;
    active.reserve(state.pairs.size());
    std::vector<std::uint32_t> places;
    Palette palette(state);
    for (std::uint32_t k = 0; k < state.pairs.size(); ++k) {
        const kernels::BodyPair& pair = state.pairs[k];
        if (!state.has_rows(k, counts[k])) continue;
        const std::uint32_t bin = 4 * (jacobi ? 0 : palette.colour(pair.a, pair.b)) + 4 - counts[k];
        if (bin >= places.size()) places.resize(bin / 4 * 4 + 4);
        ++places[bin];
        active.push_back({k, bin});
    }
    std::vector<std::uint32_t> blocks(places.size() / 4);
    std::uint32_t slots = 0;
    for (std::size_t colour = 0; colour < blocks.size(); ++colour) {
        const std::uint32_t first = slots;
        for (std::uint32_t& place : std::span(places).subspan(4 * colour, 4)) slots += std::exchange(place, slots);
        slots = round_up(slots, ROW_LANES);
        blocks[colour] = (slots - first) / ROW_LANES;
    }
    // On a GPU even a few manifolds are quicker side by side.
    state.colours = colours_of(blocks, state.executor.shape(state.plan.place).lanes > 1 ? 2 * blocks_in_grain : 0);
    state.links.renew(slots);
    state.rows.renew(slots / ROW_LANES);
    const auto links = state.executor.write(state.links);
    const std::uint32_t ground = state.ground();
    std::ranges::fill(links, kernels::Link{{ground, ground}, {}, 0, 0, {1, 1}});
    std::vector<std::uint32_t> summed;
    for (const auto& [k, bin] : active) {
        const kernels::BodyPair& pair = state.pairs[k];
        if (state.sums_wall_impulses && pair.b >= state.count()) {
            state.summed_pairs.push_back(k);
            summed.push_back(places[bin]);
        }
        links[places[bin]++] = {{pair.a, pair.b},
                                {pair.a, pair.b},
                                k,
                                counts[k] | (state.pair_marks[k] & HIDDEN_POINTS) << HIDDEN_SHIFT,
                                {1, 1}};
    }
    if (!summed.empty()) state.executor.assign(state.summed_links, summed);
    state.summed_impulses.renew(summed.size());
    std::uint32_t spare = jacobi ? hand_out_copies(state, links) : ground + 1;
    for (kernels::Link& link : links) {
        for (std::size_t side = 0; side < 2; ++side) {
            if (!state.moves(link.read[side])) link.write[side] = spare++;
        }
    }
    state.body_velocities.renew(spare);
}

void solve_constraints(RigidState& state, Impacts& impacts) {
    Executor& executor = state.executor;
    const Place place = state.plan.place;
    const std::size_t slots = state.links.size();
    const unsigned lanes = executor.shape(place).lanes;
    const std::uint32_t warm = state.scene.rigid.warm_start ? 1 : 0;
    const bool resists_rolling = slots > 0 && state.step.resists_rolling != 0;
    if (slots > 0)
        executor.launch(place, "prepare contacts", TALUS_KERNEL(prepare_rows), {slots / lanes, blocks_in_grain},
                        state.step, warm, state.links, state.solver_bodies, state.surfaces, state.manifolds[0],
                        state.rows);
    if (resists_rolling) {
        state.rolling_rows.renew(slots / ROW_LANES);
        executor.launch(place, "prepare grips", TALUS_KERNEL(prepare_rolling_rows), {slots, body_grain}, state.step,
                        warm, state.links, state.solver_bodies, state.shapes, state.surfaces, state.manifolds[0],
                        state.couples[0], state.rolling_rows);
        executor.launch(place, "weigh grips", TALUS_KERNEL(weigh_rolling_rows), {slots / lanes, blocks_in_grain},
                        state.rows, state.rolling_rows);
    }
    const auto sum_impulses = [&](std::int64_t substep) {
        if (!state.summed_pairs.empty())
            executor.launch(place, "sum impulses on walls", TALUS_KERNEL(sum_impulses),
                            {state.summed_pairs.size(), body_grain}, substep == 0 ? 1U : 0U, state.summed_links,
                            state.links, state.rows, state.summed_impulses);
    };
    for (std::int64_t substep = 0; substep < state.settings.substeps; ++substep) {
        impacts.resolve(substep);
        executor.launch(place, "accelerate bodies", TALUS_KERNEL(begin_substep), state.count(), substep > 0 ? 1U : 0U,
                        state.kicks, state.body_velocities);
        if (substep == 0) run_pass(state, WARMING, substep);
        for (std::int64_t k = 0; k < state.settings.iterations; ++k) run_pass(state, PUSHING, substep);
        executor.launch(place, "move bodies", TALUS_KERNEL(move_bodies), state.ground(), state.step.substep,
                        state.body_velocities);
        for (std::int64_t k = 0; k < state.settings.iterations; ++k)
            run_pass(state, RELAXING, substep, k + 1 == state.settings.iterations);
        sum_impulses(substep);
    }
    if (slots == 0) return;
    executor.launch(place, "keep impulses", TALUS_KERNEL(keep_impulses), {slots, body_grain}, state.links, state.rows,
                    state.manifolds[0]);
    if (resists_rolling)
        executor.launch(place, "keep couples", TALUS_KERNEL(keep_couples), {slots, body_grain}, state.links,
                        state.rolling_rows, state.couples[0]);
}

}  // namespace talus
