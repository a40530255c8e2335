// The feeds of a scene: what each owes, and where there is room for it.
//
// A sphere's radius follows from its number in its feed, and the places tried from the step, so the
// totals are all the state that there is.
#pragma once

#include "sim/scene/obstacles.hpp"

namespace talus {

struct FeedTotal {
    std::int64_t count = 0;
    double mass = 0;
    std::int64_t waiting = 0;     // spheres that were due at the last batch, and found no room
    std::int64_t has_lagged = 0;  // 1 once the user has been told
};

class Feeder {
public:
    // The scene must have its step by the first batch.
    explicit Feeder(const Scene& scene) : totals(scene.feeds.size()), scene_(scene) {}

    // Around the feeds that have spheres to insert at this step; none if there are none.
    Box due_at(std::int64_t step) const;
    // Their spheres, clear of the obstacles and of those that are `present`. A clump comes as the sphere around it.
    std::vector<Sphere> insert(std::int64_t step, std::vector<Sphere> present, Obstacles obstacles, Notes& notes);

    std::vector<FeedTotal> totals;

private:
    double duration() const { return scene_.time.step.value_or(0); }
    bool has_batch(const Feed& feed, std::int64_t step) const;
    Sphere next_of(const Feed& feed, const FeedTotal& total) const;
    bool is_owed(const Feed& feed, const FeedTotal& total, std::int64_t step) const;
    void note_backlog(std::size_t index, std::int64_t step, Notes& notes);

    const Scene& scene_;
};

// How many spheres the feed will have inserted by the scene's end, or in a second if it has none.
double expected_count(const Feed& feed, const Scene& scene);

}  // namespace talus
