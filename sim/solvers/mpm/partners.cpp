// What the solver of continua lends to its partners, and takes from them.
#include "sim/solvers/mpm/state.hpp"

namespace talus {
namespace {

// Between two sorts.
Box room_of_block(const PointSet& set, std::size_t block) {
    return {set.grid.position_of(set.blocks[block], {0.5, 0.5, 0.5}),
            set.grid.position_of(set.blocks[block], {6.5, 6.5, 6.5})};
}

}  // namespace

PointSize ContinuumSolver::point_of(std::size_t continuum) const {
    const PointSet& set = state_->set;
    return {set.radius_of(continuum), set.parts[continuum].volume, set.mass_of(continuum)};
}

Box ContinuumSolver::bounds() const {
    const PointSet& set = state_->set;
    Box box = Box::none();
    for (std::size_t block = 0; block < set.blocks.size(); ++block) {
        const Box room = room_of_block(set, block);
        box.include(room.min);
        box.include(room.max);
    }
    return box;
}

void ContinuumSolver::lend_points(const BlockChoice& is_wanted, std::vector<LentPoint>& points) {
    ContinuumState& s = *state_;
    const PointSet& set = s.set;
    const auto starts = set.executor.read(set.starts);
    std::vector<kernels::BlockOnLoan> blocks;
    std::uint32_t rows = 0;
    for (std::uint32_t block = 0; block < set.blocks.size(); ++block) {
        if (is_wanted(room_of_block(set, block)))
            blocks.push_back({block, std::exchange(rows, rows + starts[block + 1] - starts[block])});
    }
    points.clear();
    if (rows == 0) return;
    set.executor.assign(s.lent_blocks, blocks);
    s.lent_points.renew(rows);
    set.executor.launch(set.place, "lend points", TALUS_KERNEL(lend_points), {blocks.size(), 32}, s.lent_blocks,
                        set.starts, set.places, set.points, s.lent_points);
    const auto lent = set.executor.read(s.lent_points);
    for (std::size_t k = 0; k < blocks.size(); ++k) {
        const Vec3 corner = room_of_block(set, blocks[k].block).min;
        const Vec3 quantum = set.grid.cell * (1.0 / ONE_CELL);
        for (std::uint32_t row = blocks[k].row; row < (k + 1 < blocks.size() ? blocks[k + 1].row : rows); ++row) {
            const auto& [place, velocity, continuum] = lent[row];
            if (place.id == NONE) continue;
            const Vec3 way{place.at[0] * quantum[0], place.at[1] * quantum[1], place.at[2] * quantum[2]};
            points.push_back({corner + way, std::to_array(velocity), place.id, continuum});
        }
    }
}

void ContinuumSolver::set_loads(LoadSource source, std::vector<PointLoad> loads) {
    ContinuumState& s = *state_;
    PointSet& set = s.set;
    std::vector<PointLoad>& own = s.point_loads.at(static_cast<std::size_t>(source));
    const std::uint32_t first = s.step.first_id = set.first_id;
    // A restored run knows only the ids of the points that are left.
    std::erase_if(loads, [&](const PointLoad& load) { return load.id < first || load.id >= set.parts.back().end_id; });
    if (own.empty() && loads.empty()) return;
    if (set.loads.size() == 0) set.executor.lengthen(set.loads, set.parts.back().end_id - first);
    const auto sums = set.executor.write(set.loads);
    for (const std::vector<PointLoad>& each : s.point_loads) {
        for (const PointLoad& load : each) sums[load.id - first] = {};
    }
    own = std::move(loads);
    const auto per_unit = static_cast<float>(1 / set.mass_unit);
    s.step.has_loads = 0;
    for (const std::vector<PointLoad>& each : s.point_loads) {
        for (const PointLoad& load : each) {
            for (std::size_t axis = 0; axis < 3; ++axis)
                sums[load.id - first].force[axis] += load.force[axis] * per_unit;
        }
        s.step.has_loads |= each.empty() ? 0U : 1U;
    }
}

void ContinuumSolver::serialize_partners(const Archive& archive) {
    ContinuumState& s = *state_;
    for (const auto& partner : partners_) partner->serialize(archive);
    for (std::size_t k = 0; k < load_source_names.size(); ++k) {
        const std::string name = "loads_of_" + std::string(load_source_names.at(k));
        std::vector<PointLoad> loads = s.point_loads.at(k);
        if (archive.is_loading() || !loads.empty()) archive.list(name, loads);
        if (!archive.is_loading()) continue;
        for (const PointLoad& load : loads) require(are_sane(load.force), "continua." + name);
        set_loads(static_cast<LoadSource>(k), std::move(loads));
    }
}

}  // namespace talus
