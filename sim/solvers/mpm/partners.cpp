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

std::uint32_t ContinuumState::first_load_of(LoadSource source) {
    const auto number = static_cast<std::uint32_t>(source);
    if ((step.loaded >> number & 1U) == 0) {
        step.loaded |= 1U << number;
        step.first_loads[number] = static_cast<std::uint32_t>(set.loads.size());
        step.first_id = set.first_id;
        step.per_mass_unit = static_cast<float>(1 / set.mass_unit);
        set.executor.lengthen(set.loads, set.loads.size() + set.id_count());
    }
    return step.first_loads[number];
}

void ContinuumSolver::set_cloth_loads(std::vector<PointLoad> loads) {
    ContinuumState& s = *state_;
    PointSet& set = s.set;
    // A restored run knows only the ids of the points that are left.
    std::erase_if(loads, [&](const PointLoad& load) { return load.id - set.first_id >= set.id_count(); });
    const auto put = [&](float factor) {
        if (s.listed_loads.size() > 0)
            set.executor.launch(set.place, "continuum-cloth", TALUS_KERNEL(put_point_loads), s.listed_loads.size(),
                                s.first_load_of(LoadSource::cloth), set.first_id, factor,
                                s.listed_loads.as<kernels::ListedLoad>(), set.loads);
    };
    put(0);
    set.executor.assign(s.listed_loads, loads);
    put(1);
}

std::vector<PointLoad> ContinuumSolver::loads_from(LoadSource source) {
    const PointSet& set = state_->set;
    std::vector<PointLoad> loads;
    if ((state_->step.loaded >> static_cast<std::uint32_t>(source) & 1U) == 0) return loads;
    const auto layer = set.executor.read(set.loads).subspan(state_->first_load_of(source), set.id_count());
    for (std::uint32_t k = 0; k < layer.size(); ++k) {
        if (vec_at(layer[k].force) != Vec3{}) loads.push_back({set.first_id + k, std::to_array(layer[k].force)});
    }
    return loads;
}

void ContinuumSolver::serialize_loads_on_points(const Archive& archive) {
    PointSet& set = state_->set;

    for (std::size_t k = 0; k < load_source_names.size(); ++k) {
        const auto source = static_cast<LoadSource>(k);
        // A cloth sets its own anew before each span.
        if (source == LoadSource::cloth) continue;
        const std::string name = "loads_of_" + std::string(load_source_names.at(k));
        std::vector<PointLoad> loads = loads_from(source);
        if (archive.is_loading() || !loads.empty()) archive.list(name, loads);
        if (!archive.is_loading() || loads.empty()) continue;
        const std::uint32_t first = state_->first_load_of(source);
        const auto layer = set.executor.write(set.loads).subspan(first, set.id_count());
        for (const auto& [id, force] : loads) {
            require(are_sane(force), "continua." + name);
            for (std::size_t axis = 0; axis < 3 && id - set.first_id < layer.size(); ++axis)
                layer[id - set.first_id].force[axis] += force[axis];
        }
    }
}

}  // namespace talus
