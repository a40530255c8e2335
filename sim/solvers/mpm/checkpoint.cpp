// The continua's part of a checkpoint. One rank keeps its lists too, and so goes on with the same bits. Several keep
// only their points, with what those remember. Any number of ranks reads either form.
#include "sim/solvers/mpm/migration.hpp"
#include "sim/solvers/mpm/state.hpp"

namespace talus {

struct OwedImpulse {
    std::uint64_t id;
    Wrench impulse;
};
TALUS_RECORD(OwedImpulse, id, impulse);
TALUS_RECORD(ContinuumState::StepBounds, speed, wave, longest, sorted);

void ContinuumSolver::serialize_listed(const Archive& archive) {
    ContinuumState& s = *state_;
    Ranks& ranks = environment_.ranks;
    s.set.serialize_points(archive);
    s.set.first_id = static_cast<std::uint32_t>(ranks.total(s.set.first_id));
    if (!ranks.is_first()) return;
    s.contacts.serialize(archive, s.bounds.sorted != 0);
    serialize_loads_on_points(archive);
}

void ContinuumSolver::serialize_loose(const Archive& archive) {
    ContinuumState& s = *state_;
    archive.is_loading() ? restore_loose_points(s, archive) : save_loose_points(s, archive);
    s.contacts.serialize_reactions(archive);
    s.contacts.walls.serialize_loads(archive);
}

void ContinuumSolver::serialize(const Archive& whole) {
    const Archive archive = whole.under("continua");
    ContinuumState& s = *state_;
    Ranks& ranks = environment_.ranks;
    std::vector<OwedImpulse> owed;
    owed.reserve(s.owed.size());
    for (const auto& [id, impulse] : s.owed) owed.push_back({id, impulse});
    archive.list_in_shares("owed", owed, ranks);
    archive.list_in_shares("loads", loads_, ranks);
    archive.value("totals", s.totals);
    archive.value("bounds", s.bounds);
    s.set.serialize_parts(archive);
    const bool is_loose = archive.is_loading() ? archive.has("loose.first_id") : ranks.are_several();
    is_loose ? serialize_loose(archive) : serialize_listed(archive);
    for (const auto& partner : partners_) partner->serialize(archive);
    if (!archive.is_loading()) return;

    for (const auto& [id, impulse] : owed)
        s.owed[static_cast<std::uint32_t>(id)] = s.owed[static_cast<std::uint32_t>(id)] + impulse;
    loads_ = summed_by_id(std::move(loads_));
    const ContinuumTotals& totals = s.totals;
    require(is_within(static_cast<double>(totals.present), 0, ranks.sum(s.set.count())) &&
                are_sane(totals.steps, totals.sorts, totals.rebuilds, totals.iterations, totals.shortenings),
            "continua.totals");
    require(is_within(s.bounds.speed, 0, 1e18) && is_within(s.bounds.wave, 0, 1e30) && s.bounds.longest > 0,
            "continua.bounds");
    s.contacts.set_constants();
    s.batches.build_graphs();
    if (!is_loose && !ranks.are_several()) return;
    start_migrating();
    sort();
    s.migrated = 0;
    make_first_lists();
}

}  // namespace talus
