// The state of the small or of the large spheres, kept in spatial order at one place.
#pragma once

#include <functional>
#include <span>
#include <string>

#include "kernels/solvers/dem/reorder.cl"
#include "scheduler/reducer.hpp"
#include "sim/model/fill/population.hpp"
#include "sim/world/space.hpp"

namespace talus {

// The fewest spheres worth a thread's while.
inline constexpr std::size_t contact_grain = 512;
inline constexpr std::size_t light_grain = 2048;

// A sphere in the solver's form, on its way into a set.
struct PlacedSphere {
    kernels::SphereRecord stash;
    kernels::Page page;
    std::uint32_t id;
};

PlacedSphere placed_in(const Space& space, const Sphere& sphere, std::uint32_t id);

struct SphereSet {
    SphereSet(Executor& executor, Place place, const std::string& name, const Space& space,
              const std::vector<kernels::Outlet>& all_outlets, std::uint32_t history_words);

    // Asks for its first spheres in order.
    void start_loading(std::size_t spheres, const std::function<PlacedSphere(std::size_t)>& sphere_at);
    // Takes the rest of its memory, which can wait until the population has been freed.
    void finish_loading();
    // Both at the start of a rebuild, once the springs have been saved.
    void make_room(std::uint32_t spheres);
    void append(std::span<const PlacedSphere> spheres);
    // Those that have left since the last rebuild, in no fixed order.
    std::vector<kernels::Departed> departed() const;
    // Puts them into `departures`, with no wait.
    void list_departed() const;

    // Leaves the bits of its square in `top_speed`.
    Access start_top_speed() const;

    // A rebuild starts the reduction, reads its result, and then reorders.
    void start_reduction() const;
    kernels::SphereReduction finish_reduction() const;
    // `order` starts with the `present` spheres. `max_travel` is the furthest one can go on the new lists.
    void reorder(const Words& order, std::uint32_t present, float max_travel);
    void renew_loads(bool with_squares) const;

    // The items of a kernel that takes LANES spheres at a time.
    Work lanes(std::size_t spheres_in_grain) const;

    Executor& executor;
    Place place;
    std::string name;
    kernels::Lattice lattice;
    std::uint32_t history_words;  // of each of its contacts
    std::uint32_t count = 0;      // spheres that left since the last rebuild included
    std::uint32_t left = 0;       // those, as the last flags said

    Buffer<kernels::Position> positions;
    Buffer<kernels::Motion> motions;
    Buffer<kernels::Page> pages;
    Words anchors;
    Buffer<float> carries;
    Words ids;
    Buffer<float> loads;    // during a rebuild, the saved springs of the set's own contacts
    Buffer<float> squares;  // of the forces from other spheres, summed; empty unless damping is shared
    Buffer<float> outside;  // loads from another solver, likewise tiled; empty in a scene without one
    Buffer<kernels::Status> status;
    Buffer<kernels::Outlet> outlets;
    Buffer<kernels::Remains> remains;  // written only where a sphere leaves
    Words top_speed;

    // For rebuilds.
    Words moved_to;    // where the last reordering put each sphere; NONE for those it dropped
    Words clump_rows;  // see go_unlisted()
    Words counts;
    Buffer<kernels::Departed> departures;
    Words departure_count;
    Reducer<kernels::SphereReduction> reducer;
    // Between rebuilds this holds the springs of the set's own contacts, the largest array there is.
    Words scratch;
    std::optional<Buffer<kernels::StashedSphere>> loaded;  // until finish_loading()
};

// The items of a kernel that takes LANES of `rows` at a time. It follows the variable.
Work work_in_lanes(const Executor& executor, Place place, const std::uint32_t& rows, std::size_t rows_in_grain);

}  // namespace talus
