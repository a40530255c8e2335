#include "sim/solvers/mpm/implicit.hpp"

#include <numeric>

#include "kernels/solvers/mpm/scatter.cl"

namespace talus {

ImplicitSolve::ImplicitSolve(PointSet& set, PointContacts& contacts, const kernels::PointStep& step,
                             const MpmChoices& choices)
    : set_(set),
      contacts_(contacts),
      choices_(choices),
      unknowns_(set.executor.buffer<float>("unknowns of the grid")),
      tangents_(set.executor.buffer<float>("tangents of material points")),
      changes_(set.executor.buffer<float>("changes of stress")),
      drag_starts_(set.executor.buffer<std::uint32_t>("starts of drags")),
      drags_(set.executor.buffer<kernels::NearDrag>("drags on material points")),
      answer_changes_(set.executor, "changes of forces on material points"),
      sums_(set.executor.buffer<float>("sums over the grid")) {
    sums_.renew(std::size_t{3} * TERM_SUMS);
    Executor& executor = set.executor;
    const Place place = set.place;
    const Task spread = kernel_task(place, "spread velocities", TALUS_KERNEL(spread_velocities), set.over_nodes(),
                                    set.bricks, set.covers, unknowns_, set.patches);
    start_.emplace(executor, set.scatter(step, WITH_MOMENTUM, set.exertions, set.answers, set.patches) +
                                 std::vector{kernel_task(place, "start solve", TALUS_KERNEL(start_solve),
                                                         set.over_nodes(), std::cref(step), std::cref(fall_),
                                                         set.bricks, set.covers, set.patches, unknowns_)});
    spread_.emplace(executor, std::vector{spread});
    trial_.emplace(executor, std::vector{spread, contacts.sample_task(step), contacts.walls.sample_task(step),
                                         contacts.walls.press_task(step),
                                         kernel_task(place, "try stresses", TALUS_KERNEL(try_points), set.over_points(),
                                                     std::cref(step), set.patches, set.substances, set.places,
                                                     set.points, set.exertions, tangents_),
                                         contacts.contact_task()});
    residual_.emplace(executor,
                      set.scatter(step, WITH_FORCES | WITH_LOADS, set.exertions, set.answers, set.patches) +
                          std::vector{kernel_task(place, "take residual", TALUS_KERNEL(take_residual), set.over_nodes(),
                                                  std::cref(step), set.bricks, set.covers, set.patches, unknowns_),
                                      sum_task()});
    product_.emplace(
        executor,
        std::vector{
            kernel_task(place, "turn direction", TALUS_KERNEL(turn_direction), set.over_nodes(), std::cref(kept_),
                        set.bricks, set.covers, unknowns_, set.patches),
            kernel_task(place, "stiffen points", TALUS_KERNEL(stiffen_points), set.over_points(), std::cref(step),
                        set.patches, set.places, set.points, set.exertions, tangents_, changes_)} +
            contacts.sample_with_guests(step) +
            std::vector{kernel_task(place, "stiffen contacts", TALUS_KERNEL(stiffen_contacts),
                                    {[this] { return contacts_.rows(); }, 1024}, drag_starts_, drags_,
                                    contacts.sampled(), answer_changes_.of_others),
                        contacts.walls.sample_task(step), contacts.walls.stiffen_task(answer_changes_.of_walls)} +
            set.scatter(step, WITH_FORCES, changes_, answer_changes_, set.patches) +
            std::vector{kernel_task(place, "take product", TALUS_KERNEL(take_product), set.over_nodes(), set.bricks,
                                    set.covers, set.patches, unknowns_),
                        sum_task()});
    descent_.emplace(executor, std::vector{kernel_task(place, "descend", TALUS_KERNEL(descend_nodes), set.over_nodes(),
                                                       std::cref(stride_), unknowns_),
                                           sum_task()});
}

void ImplicitSolve::set_trial(bool is_trial) {
    contacts_.pass.is_trial = is_trial;
    contacts_.walls.begin_turn(0, contacts_.pass);
}

Task ImplicitSolve::sum_task() const {
    return kernel_task(set_.place, "sum over nodes", TALUS_KERNEL(sum_node_terms),
                       {TERM_SUMS / set_.executor.shape(set_.place).lanes, 32}, std::cref(nodes_), unknowns_, sums_);
}

Vec3 ImplicitSolve::read_sums() const {
    const auto sums = set_.executor.read(sums_);
    Vec3 total{};
    for (std::size_t k = 0; k < sums.size(); ++k) total[k / TERM_SUMS] += sums[k];
    set_.ranks.reduce(total, Reduction::sum);
    return total;
}

void ImplicitSolve::send_drags() {
    const std::vector<RowDrag> all = contacts_.drags();
    std::vector<std::uint32_t> starts(contacts_.rows() + 2);
    for (const RowDrag& each : all) ++starts[each.row + 2];
    std::partial_sum(starts.begin(), starts.end(), starts.begin());
    drags_.renew(all.size());
    const auto drags = set_.executor.write(drags_);
    for (const RowDrag& each : all) drags[starts[each.row + 1]++] = each.drag;
    set_.executor.assign(drag_starts_, starts);
}

std::int64_t ImplicitSolve::descend(double residual, double goal, std::int64_t most) {
    std::int64_t taken = 0;
    for (kept_ = 0; taken < most && residual > goal;) {
        ++taken;
        product_->run();
        const double curvature = read_sums()[0];
        if (!(curvature > 0)) break;
        stride_ = static_cast<float>(residual / curvature);
        descent_->run();
        const double before = std::exchange(residual, read_sums()[0]);
        kept_ = static_cast<float>(residual / before);
    }
    return taken;
}

bool ImplicitSolve::solve(double ratio, std::int64_t& iterations) {
    // Of the residual, for one round of conjugate gradients. The tangents are not worth more.
    constexpr double reduction = 0.03;
    nodes_ = static_cast<std::uint32_t>(set_.counted_nodes());
    unknowns_.renew(set_.nodes() * NODE_WORDS);
    tangents_.renew(std::size_t{set_.padded()} * TANGENT_WORDS);
    changes_.renew(std::size_t{set_.padded()} * EXERTION_WORDS);
    answer_changes_.of_others.renew(contacts_.rows());
    answer_changes_.of_walls.renew(contacts_.walls.rows());
    // What rests on something is nearer to staying than to falling.
    fall_ = set_.ranks.any(!contacts_.reactions().empty() || contacts_.walls.bear_any()) ? 0 : 1;
    set_trial(true);
    start_->run();
    bool met = false;
    for (std::int64_t left = choices_.iterations;;) {
        trial_->run();
        contacts_.meet();
        residual_->run();
        const auto [residual, change, motion] = read_sums();
        // The stiffness magnifies the rounding of the velocities.
        const double noise = 3e-7 * (1 + ratio * ratio);
        const double goal = choices_.tolerance * choices_.tolerance * change + noise * noise * motion;
        met = residual <= goal;
        if (met || left == 0 || !std::isfinite(residual)) break;
        send_drags();
        const std::int64_t taken = descend(residual, std::max(0.5 * goal, reduction * reduction * residual), left);
        left -= taken;
        iterations += taken;
    }
    set_trial(false);
    spread_->run();
    return met;
}

}  // namespace talus
