// The history of contacts by id, the form in which it passes from one solver to another.
#include <numeric>

#include "sim/solvers/dem/state.hpp"

namespace talus {
namespace {

// Ids may be far apart after feeds have run for long, so they share as many buckets as there are springs.
class SpringsByOwner {
public:
    explicit SpringsByOwner(std::span<const Spring> springs)
        : springs_(springs), starts_(springs.size() + 2), order_(springs.size()) {
        for (const Spring& spring : springs) ++starts_[spring.owner % springs.size() + 2];
        std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
        for (std::uint32_t k = 0; k < springs.size(); ++k) order_[starts_[springs[k].owner % springs.size() + 1]++] = k;
    }

    const History* find(std::uint32_t owner, std::uint32_t partner) const {
        const std::size_t bucket = owner % springs_.size();
        for (std::uint32_t k = starts_[bucket]; k < starts_[bucket + 1]; ++k) {
            const Spring& spring = springs_[order_[k]];
            if (spring.owner == owner && spring.partner == partner) return &spring.history;
        }
        return nullptr;
    }

private:
    std::span<const Spring> springs_;
    std::vector<std::uint32_t> starts_;
    std::vector<std::uint32_t> order_;
};

}  // namespace

void for_each_spring(GranularState& state, const std::function<void(const Spring&)>& visit) {
    for (const PairList& each : state.pair_lists()) {
        const auto owners = state.executor.read(each.owners.ids);
        const auto partners = state.executor.read(each.partners.ids);
        each.list.for_each_pair([&](std::uint32_t owner, std::uint32_t partner, const History& history) {
            if (history != History{}) visit({owners[owner], partners[partner], history});
        });
    }
}

std::vector<WallTouch> export_touches(GranularState& state) {
    std::vector<WallTouch> touches;
    for (const SizeClass* each : state.classes()) {
        if (!each->walls) continue;
        const auto ids = state.executor.read(each->set.ids);
        each->walls->for_each_touch(
            [&](const WallTouch& touch) { touches.emplace_back(touch).owner = ids[touch.owner]; });
    }
    return touches;
}

void import_history(GranularState& state, std::span<const Spring> springs, std::span<const WallTouch> touches,
                    Sides sides) {
    for (SizeClass* each : state.classes()) {
        if (each->walls) each->walls->set_touches(touches);
    }
    if (springs.empty()) return;
    const SpringsByOwner known(springs);
    for (const PairList& each : state.pair_lists()) {
        const auto owners = state.executor.read(each.owners.ids);
        const auto partners = state.executor.read(each.partners.ids);
        each.list.set_histories([&](std::uint32_t owner, std::uint32_t partner) {
            if (const History* own = known.find(owners[owner], partners[partner])) return *own;
            const History* other = sides == Sides::either ? known.find(partners[partner], owners[owner]) : nullptr;
            History mirrored = other != nullptr ? *other : History{};
            // The last word is the same from either side.
            if (other != nullptr) std::transform(other->begin(), other->end() - 1, mirrored.begin(), std::negate());
            return mirrored;
        });
    }
}

}  // namespace talus
