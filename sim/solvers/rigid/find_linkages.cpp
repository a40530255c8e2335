// Finds the linkages among the joints, and the order in which each is factored.
#include <map>
#include <set>

#include "sim/core/disjoint_sets.hpp"
#include "sim/solvers/rigid/state.hpp"

namespace talus {
namespace {

// Of the factor, for each row. A chain needs 8, and a close net far more.
constexpr std::size_t most_entries = 40;
// For the many joints on one body of a hand, say.
constexpr std::size_t entries_to_spare = 2000;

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
        if (entries > most_entries * joints.size() + entries_to_spare) return {};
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
    state.is_linked.resize(state.joint_builds.size());
    for (auto& [root, joints] : groups) {
        if (joints.size() < 2) continue;
        const std::vector<std::vector<std::uint32_t>> later = eliminate(state, joints);
        if (later.empty()) continue;
        state.linkages.emplace_back(state, joints, later);
        for (const std::uint32_t joint : joints) state.is_linked[joint] = true;
    }
    if (!state.linkages.empty()) state.linked_rows.resize(state.joint_builds.size());
}

}  // namespace talus
