// Factors the joints of each linkage that swings freely, so that the kernel solves them together and at once. Sweeps
// need soft joints to be stable, and in a long chain those would take much of the energy.
#include <map>
#include <set>

#include "scheduler/parallel.hpp"
#include "sim/core/disjoint_sets.hpp"
#include "sim/solvers/rigid/state.hpp"

namespace talus {
namespace {

// Of the factor, for each row. A chain needs 8, and a close net far more.
constexpr std::size_t most_entries = 40;

// The joints in an order that keeps the factor thin: each time the one with the fewest neighbours left. With each, the
// later ones that it is coupled to. Nothing if that takes too many.
std::vector<std::vector<std::uint32_t>> eliminate(const RigidState& state, std::vector<std::uint32_t>& joints) {
    std::map<std::uint32_t, std::set<std::uint32_t>> neighbours;
    std::set<std::pair<std::size_t, std::uint32_t>> waiting;
    for (const std::uint32_t joint : joints) {
        std::set<std::uint32_t>& own = neighbours[joint];
        for (const std::uint32_t body : state.joint_builds[joint].bodies) {
            if (!state.moves(body)) continue;
            if (state.joints_of(body).size() > most_entries) return {};
            own.insert(state.joints_of(body).begin(), state.joints_of(body).end());
        }
        own.erase(joint);
        waiting.emplace(own.size(), joint);
    }
    std::vector<std::vector<std::uint32_t>> later;
    std::size_t entries = 0;
    for (std::uint32_t& next : joints) {
        next = waiting.extract(waiting.begin()).value().second;
        const std::set<std::uint32_t>& own = neighbours[next];
        entries += 5 * own.size();
        if (entries > most_entries * joints.size()) return {};
        later.emplace_back(own.begin(), own.end());
        for (const std::uint32_t other : own) {
            std::set<std::uint32_t>& theirs = neighbours[other];
            waiting.erase({theirs.size(), other});
            theirs.insert(own.begin(), own.end());
            theirs.erase(other);
            theirs.erase(next);
            waiting.emplace(theirs.size(), other);
        }
    }
    return later;
}

Linkage linkage_of(const RigidState& state, std::vector<std::uint32_t> joints) {
    const std::vector<std::vector<std::uint32_t>> later = eliminate(state, joints);
    if (later.empty()) return {};
    Linkage linkage{joints};
    std::map<std::uint32_t, std::uint32_t> firsts;
    const auto count_of = [&](std::uint32_t joint) {
        return row_count_of(state.scene.joints[state.joint_builds[joint].source]);
    };
    for (const std::uint32_t joint : joints) {
        firsts[joint] = static_cast<std::uint32_t>(linkage.rows.size());
        for (std::uint32_t row = 0; row < count_of(joint); ++row) linkage.rows.push_back({joint, row, 0, 0, 0, 0});
    }
    for (std::size_t k = 0; k < joints.size(); ++k) {
        for (std::uint32_t row = 0; row < count_of(joints[k]); ++row) {
            kernels::LinkedRow& own = linkage.rows[firsts[joints[k]] + row];
            own.first = static_cast<std::uint32_t>(linkage.entries.size());
            const auto add = [&](std::uint32_t joint, std::uint32_t from) {
                for (; from < count_of(joint); ++from) linkage.entries.push_back({firsts[joint] + from, 0});
            };
            add(joints[k], row + 1);
            for (const std::uint32_t other : later[k]) add(other, 0);
            own.end = static_cast<std::uint32_t>(linkage.entries.size());
            std::ranges::sort(std::span(linkage.entries).subspan(own.first), {}, &kernels::FactorEntry::row);
        }
    }
    return linkage;
}

// How the speed of one row answers an impulse of another.
double coupling_of(std::span<const kernels::JointRows> all, const kernels::LinkedRow& a, const kernels::LinkedRow& b) {
    double sum = 0;
    for (std::size_t sides = 0; sides < 4; ++sides) {
        if (all[a.joint].bodies[sides / 2] != all[b.joint].bodies[sides % 2]) continue;
        for (std::size_t word = 0; word < 8; ++word)
            sum += double{all[a.joint].rows[a.row].measure[sides / 2][word]} *
                   all[b.joint].rows[b.row].effect[sides % 2][word];
    }
    return sum;
}

// As L D L', a column at a time. The give on the diagonal also carries it over the rows that a closed loop has too
// many.
void factor(std::span<const kernels::JointRows> all, Linkage& linkage) {
    std::vector<double> pivots(linkage.rows.size());
    std::vector<double> values(linkage.entries.size());
    for (std::size_t k = 0; k < pivots.size(); ++k) {
        const kernels::LinkedRow& row = linkage.rows[k];
        pivots[k] = (1 + LINKAGE_GIVE) * coupling_of(all, row, row);
        for (std::uint32_t at = row.first; at < row.end; ++at)
            values[at] = coupling_of(all, row, linkage.rows[linkage.entries[at].row]);
    }
    for (std::size_t k = 0; k < pivots.size(); ++k) {
        kernels::LinkedRow& row = linkage.rows[k];
        row.mass = static_cast<float>(1 / pivots[k]);
        for (std::uint32_t at = row.first; at < row.end; ++at) {
            const double share = values[at] / pivots[k];
            const std::uint32_t other = linkage.entries[at].row;
            linkage.entries[at].share = static_cast<float>(share);
            pivots[other] -= share * values[at];
            for (std::uint32_t from = at + 1, to = linkage.rows[other].first; from < row.end; ++from) {
                while (linkage.entries[to].row != linkage.entries[from].row) ++to;
                values[to] -= share * values[from];
            }
        }
    }
}

}  // namespace

void build_linkages(RigidState& state) {
    DisjointSets sets(state.count());
    for (const JointBuild& joint : state.joint_builds) {
        if (state.moves(joint.bodies[0]) && state.moves(joint.bodies[1])) sets.join(joint.bodies[0], joint.bodies[1]);
    }
    std::map<std::uint32_t, std::vector<std::uint32_t>> groups;
    for (std::uint32_t k = 0; k < state.joint_builds.size(); ++k) {
        const auto [a, b] = state.joint_builds[k].bodies;
        groups[sets.of(state.moves(a) ? a : b)].push_back(k);
    }
    const auto gives_way = [&](std::uint32_t k) {
        const Joint& joint = state.scene.joints[state.joint_builds[k].source];
        return joint.motor_limit || joint.limits || joint.spring || joint.type == JointType::rope ||
               std::isfinite(joint.strength);
    };
    for (const auto& [root, joints] : groups) {
        if (joints.size() < 2 || std::ranges::any_of(joints, gives_way)) continue;
        if (Linkage linkage = linkage_of(state, joints); !linkage.rows.empty())
            state.linkages.push_back(std::move(linkage));
    }
}

void factor_linkages(RigidState& state, std::span<kernels::JointRows> all) {
    if (state.linkages.empty()) return;
    list_pairs_by_body(state);
    const auto bears_load = [&](std::uint32_t body) {
        return state.moves(body) && std::ranges::any_of(state.pairs_of(body), [&](std::uint32_t k) {
                   return (state.pair_marks[k] & LOADED_PAIR) != 0;
               });
    };
    for_items(state.executor, "factor linkages", state.linkages.size(), 4, [&](std::uint32_t k) {
        const std::vector<std::uint32_t>& joints = state.linkages[k].joints;
        // Contacts are solved by sweeps, and against those the joints have to give.
        if (std::ranges::any_of(joints, [&](std::uint32_t joint) {
                return all[joint].count == 0 || std::ranges::any_of(all[joint].bodies, bears_load);
            }))
            return;
        factor(all, state.linkages[k]);
        for (const std::uint32_t joint : joints) all[joint].linked = 1;
    });
    std::vector<kernels::LinkagePlace> places;
    std::vector<kernels::LinkedRow> rows;
    std::vector<kernels::FactorEntry> entries;
    for (const Linkage& linkage : state.linkages) {
        if (all[linkage.joints[0]].linked == 0) continue;
        places.push_back({static_cast<std::uint32_t>(rows.size()), static_cast<std::uint32_t>(linkage.rows.size()),
                          static_cast<std::uint32_t>(entries.size())});
        rows.insert(rows.end(), linkage.rows.begin(), linkage.rows.end());
        entries.insert(entries.end(), linkage.entries.begin(), linkage.entries.end());
    }
    state.free_linkages = places.size();
    if (places.empty()) return;
    state.executor.assign(state.linkage_places, places);
    state.executor.assign(state.linked_rows, rows);
    state.executor.assign(state.factor_entries, entries);
}

}  // namespace talus
