// The feeds of a scene: what each owes, where there is room for it, and whether it keeps its rate.
//
// A sphere's radius follows from its number in its feed, and the places tried from the step, so the
// totals are all the state that there is.
#pragma once

#include "sim/model/fill/room.hpp"

namespace talus {

struct FeedTotal {
    std::int64_t count = 0;
    double mass = 0;
    std::int64_t waiting = 0;     // spheres that were due at the last batch, and have found no room
    std::int64_t on_time_at = 0;  // the last step at which it inserted all that it owed
};
TALUS_RECORD(FeedTotal, count, mass, waiting, on_time_at);

// What is due is the rate times the time since the feed began, and the lead. That makes up for earlier rates.
struct FeedPace {
    double rate = 0;
    double lead = 0;
};
TALUS_RECORD(FeedPace, rate, lead);

// A feed has not delivered its rate. The state of the run is whole, and may be recorded.
struct FeedBehind : std::runtime_error {
    using std::runtime_error::runtime_error;
};

class Feeder {
public:
    // The scene must have its step by the first batch. Throws BadInput.
    explicit Feeder(const Scene& scene);

    // Around the feeds that have spheres to insert at this step; none if there are none.
    Box due_at(std::int64_t step) const;
    // Whether none has anything to insert up to that step.
    bool is_idle_until(std::int64_t step) const;
    // Their spheres, clear of the obstacles and of those that are `present`. A clump comes as the sphere around it.
    std::vector<Sphere> insert(std::int64_t step, std::span<const Sphere> present, Obstacles obstacles);
    // The first that is further behind than it may be. One in a run that goes on has time to catch up.
    std::optional<std::size_t> find_behind(std::int64_t step, bool run_ends) const;

    // In the unit of the scene's.
    double rate_of(std::size_t index) const { return pace_of(index).rate; }
    void set_rate(std::size_t index, double rate, std::int64_t step);

    std::vector<FeedTotal> totals;
    std::vector<FeedPace> paces;  // empty while all have the scene's rates

private:
    std::int64_t steps_in(double seconds) const { return talus::steps_in(seconds, scene_.time.step.value_or(0)); }
    double seconds_at(std::int64_t step) const { return static_cast<double>(step) * scene_.time.step.value_or(0); }
    FeedPace pace_of(std::size_t index) const {
        return paces.empty() ? FeedPace{scene_.feeds[index].rate} : paces[index];
    }
    std::int64_t last_batch(const Feed& feed, std::int64_t step) const;
    bool inserts_at(std::size_t index, std::int64_t step) const;
    Sphere next_of(const Feed& feed, const FeedTotal& total) const;
    double due_by(const Feed& feed, std::int64_t step) const;
    bool is_owed(const Feed& feed, const FeedTotal& total, std::int64_t step) const;
    std::vector<Sphere> owed_by(std::size_t index, std::int64_t step) const;
    double count_owed(std::size_t index, std::int64_t step) const;
    bool is_behind(std::size_t index, std::int64_t step, bool run_ends) const;

    const Scene& scene_;
    std::vector<Room> rooms_;
    std::vector<double> mean_volumes_;
};

// How many spheres the feed will have inserted by the scene's end, or in a second if it has none.
double expected_count(const Feed& feed, const Scene& scene);

}  // namespace talus
