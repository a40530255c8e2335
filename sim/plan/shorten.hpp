// Makes a free path shorter and smoother. Every edge that it adds is proven free.
#pragma once

#include "kernels/plan/random.h"
#include "sim/geometry/collide/common.hpp"

namespace talus {

// A Space has a State, length_between(), between() and is_good_shortcut(). A short cut keeps further off than a search
// has to, so that the path does not graze what it need not.
template <class Space>
class Shortener {
public:
    using State = typename Space::State;

    Shortener(const collide::Engine& engine, const Space& space, std::vector<State> given, std::uint64_t seed)
        : path(std::move(given)), engine_(engine), space_(space), random_(kernels::stream_for(seed, UINT64_MAX)) {}

    float length() const { return length_of(path); }

    void shorten() {
        constexpr int rounds = 8;
        constexpr std::size_t cuts_in_round = 16;
        skip_states();
        for (int round = 0; round < rounds && path.size() > 2; ++round) {
            std::vector<Detour> detours(cuts_in_round);
            for (Detour& detour : detours) {
                const std::size_t first = any_under(path.size() - 2);
                const std::size_t last = first + 2 + any_under(1 + any_under(path.size() - 2 - first));
                const State leaves = along(first, kernels::next_random(&random_));
                detour = {first, last, {leaves, along(last - 1, kernels::next_random(&random_))}};
            }
            take(std::move(detours));
        }
        skip_states();
    }

    // Those of neighbours overlap, so it takes two rounds to reach all.
    void cut_corners() {
        for (int round = 0; round < 4; ++round) {
            std::vector<Detour> detours;
            for (std::size_t k = 1; k + 1 < path.size(); ++k)
                detours.push_back({k - 1, k + 1, {along(k - 1, 0.7F), along(k, 0.3F)}});
            take(std::move(detours));
        }
    }

    std::vector<State> path;

private:
    // Replaces the states between `first` and `last` by others.
    struct Detour {
        std::size_t first = 0;
        std::size_t last = 0;
        std::vector<State> states;
        float gain = 0;
    };

    std::size_t any_under(std::size_t count) { return kernels::any_under(count, &random_); }
    State along(std::size_t edge, float share) const { return space_.between(path[edge], path[edge + 1], share); }

    float length_of(std::span<const State> states) const {
        float sum = 0;
        for (std::size_t k = 1; k < states.size(); ++k) sum += space_.length_between(states[k - 1], states[k]);
        return sum;
    }

    void try_out(Detour& detour) const {
        std::vector<State> whole{path[detour.first]};
        whole.insert(whole.end(), detour.states.begin(), detour.states.end());
        whole.push_back(path[detour.last]);
        const float before = length_of(std::span(path).first(detour.last + 1).subspan(detour.first));
        detour.gain = (detour.states.empty() ? 1.001F : 0.999F) * before - length_of(whole);
        // Only the middle is new. The rest lies on proven edges, to within far less than their clearance.
        const std::size_t middle = detour.states.size() / 2;
        if (detour.gain > 0 && !space_.is_good_shortcut(whole[middle], whole[middle + 1])) detour.gain = 0;
    }

    // Tries them all at once, and takes the free ones that gain most and do not overlap.
    void take(std::vector<Detour> detours) {
        collide::for_items(engine_, detours.size(), 1, [&](std::size_t k) { try_out(detours[k]); });
        std::ranges::stable_sort(detours, std::greater(), &Detour::gain);
        std::vector<Detour> taken;
        for (Detour& detour : detours) {
            const auto overlaps = [&](const Detour& other) {
                return detour.first < other.last && other.first < detour.last;
            };
            if (detour.gain > 0 && std::ranges::none_of(taken, overlaps)) taken.push_back(std::move(detour));
        }
        std::ranges::sort(taken, std::greater(), &Detour::first);
        for (const Detour& detour : taken) {
            const auto at = path.erase(path.begin() + static_cast<std::ptrdiff_t>(detour.first + 1),
                                       path.begin() + static_cast<std::ptrdiff_t>(detour.last));
            path.insert(at, detour.states.begin(), detour.states.end());
        }
    }

    void skip_states() {
        for (std::size_t before = SIZE_MAX; path.size() < before - before / 8;) {
            before = path.size();
            for (const std::size_t span : {8, 3, 2}) {
                std::vector<Detour> detours;
                for (std::size_t first = 0; first + span < path.size(); first += span / 2 + 1)
                    detours.push_back({first, first + span, {}});
                take(std::move(detours));
            }
        }
    }

    const collide::Engine& engine_;
    const Space& space_;
    std::uint64_t random_;
};

}  // namespace talus
