#include "sim/plan/shorten.hpp"

namespace talus {
namespace {

// Replaces the poses between `first` and `last` by others.
struct Detour {
    std::size_t first = 0;
    std::size_t last = 0;
    std::vector<Placing> poses;
    float gain = 0;
};

Placing between(const Placing& from, const Placing& to, float share) {
    const kernels::Course course = kernels::course_between(from, to);
    return kernels::placing_along(&course, share);
}

// Tries them all at once, and takes the free ones that gain most and do not overlap.
void take_detours(const collide::Engine& engine, const FreeSpace& space, std::vector<Placing>& path,
                  std::vector<Detour> detours) {
    // A short cut keeps further off than a search has to, so that the path does not graze what it need not.
    const kernels::Margins wary{space.caution.clearance, space.berth, 0.2F * space.berth};
    collide::for_items(engine, detours.size(), 1, [&](std::size_t k) {
        Detour& detour = detours[k];
        std::vector<Placing> whole{path[detour.first]};
        whole.insert(whole.end(), detour.poses.begin(), detour.poses.end());
        whole.push_back(path[detour.last]);
        const float before = length_of(space, std::span(path).first(detour.last + 1).subspan(detour.first));
        detour.gain = (detour.poses.empty() ? 1.001F : 0.999F) * before - length_of(space, whole);
        // Only the middle is new. The rest lies on proven edges, to within far less than their clearance.
        const std::size_t middle = detour.poses.size() / 2;
        if (detour.gain > 0 && !space.is_free(whole[middle], whole[middle + 1], wary)) detour.gain = 0;
    });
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
        path.insert(at, detour.poses.begin(), detour.poses.end());
    }
}

void skip_poses(const collide::Engine& engine, const FreeSpace& space, std::vector<Placing>& path) {
    for (std::size_t before = SIZE_MAX; path.size() < before - before / 8;) {
        before = path.size();
        for (const std::size_t span : {8, 3, 2}) {
            std::vector<Detour> detours;
            for (std::size_t first = 0; first + span < path.size(); first += span / 2 + 1)
                detours.push_back({first, first + span, {}});
            take_detours(engine, space, path, std::move(detours));
        }
    }
}

}  // namespace

float length_of(const FreeSpace& space, std::span<const Placing> path) {
    float sum = 0;
    for (std::size_t k = 1; k < path.size(); ++k) {
        // In parts, since the distance is a chord.
        Placing last = path[k - 1];
        for (const float share : {0.25F, 0.5F, 0.75F, 1.0F}) {
            const Placing next = between(path[k - 1], path[k], share);
            sum += space.distance(std::exchange(last, next), next);
        }
    }
    return sum;
}

std::vector<Placing> shortened(const collide::Engine& engine, const FreeSpace& space, std::vector<Placing> path,
                               std::uint64_t seed) {
    constexpr int rounds = 8;
    constexpr std::size_t cuts_in_round = 16;
    skip_poses(engine, space, path);
    std::uint64_t random = kernels::stream_for(seed, UINT64_MAX);
    for (int round = 0; round < rounds && path.size() > 2; ++round) {
        std::vector<Detour> detours(cuts_in_round);
        for (Detour& detour : detours) {
            const std::size_t first = any_under(path.size() - 2, random);
            const std::size_t last = first + 2 + any_under(1 + any_under(path.size() - 2 - first, random), random);
            const Placing leaves = between(path[first], path[first + 1], kernels::next_random(&random));
            detour = {first, last, {leaves, between(path[last - 1], path[last], kernels::next_random(&random))}};
        }
        take_detours(engine, space, path, std::move(detours));
    }
    skip_poses(engine, space, path);
    // Cutting corners rounds them. Those of neighbours overlap, so it takes two rounds to reach all.
    for (int round = 0; round < 4; ++round) {
        std::vector<Detour> detours;
        for (std::size_t k = 1; k + 1 < path.size(); ++k)
            detours.push_back(
                {k - 1, k + 1, {between(path[k - 1], path[k], 0.7F), between(path[k], path[k + 1], 0.3F)}});
        take_detours(engine, space, path, std::move(detours));
    }
    return path;
}

}  // namespace talus
