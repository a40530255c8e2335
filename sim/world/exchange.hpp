// What solvers hand to each other and to the probes.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>

#include "sim/core/archive.hpp"

namespace talus {

// A particle that has left the world or entered an outlet.
struct Departure {
    std::uint32_t id;
    std::optional<std::size_t> outlet;
    std::size_t material;
    double mass;
    Vec3 position;
    // The rest are for the records of outlets, and only spheres and bodies have them.
    std::int64_t step = 0;
    float radius = 0;  // of a body, that of the sphere with its volume
    float entry_time = 0;
    float temperature = 0;
};

// The exact bodies in the way of a wall's servo. Lengths and speeds are along its direction.
struct BodiesAhead {
    double room = 1e18;      // before the next contact closes, of the wall or of a body that it pushes
    double closing = 0;      // the speed of that
    double stiffness = 1;    // and its stiffness
    double presses = 0;      // 1 if the wall presses any
    double pressed_lag = 0;  // how much more slowly than the wall those move
};
TALUS_RECORD(BodiesAhead, room, closing, stiffness, presses, pressed_lag);

// What particles do to a wall.
struct WallLoad {
    Vec3 force{};
    double stiffness = 0;  // of all its contacts together
    double impedance = 0;  // of a fluid against it, N s/m
    BodiesAhead bodies{};
};

// What one of several ranks has of a sphere or a body. Each rank that has a body moves it, so they all need its loads.
enum class Holding : std::uint8_t { none, copy, shared, sole };
inline bool is_owned(Holding holding) { return holding >= Holding::shared; }

// On a sphere, from anything but its contacts and gravity.
struct OutsideLoad {
    std::uint32_t id;
    std::array<float, 3> force;
    std::array<float, 3> torque;

    void operator+=(const OutsideLoad& more) {
        force = narrowed(vec_at(force.data()) + vec_at(more.force.data()));
        torque = narrowed(vec_at(torque.data()) + vec_at(more.torque.data()));
    }
};
TALUS_RECORD(OutsideLoad, id, force, torque);

// By id, as both are.
inline std::vector<OutsideLoad> sum_of_loads(std::span<const OutsideLoad> a, std::span<const OutsideLoad> b) {
    std::vector<OutsideLoad> sums;
    auto next = b.begin();
    for (const OutsideLoad& load : a) {
        while (next != b.end() && next->id < load.id) sums.push_back(*next++);
        sums.push_back(load);
        if (next != b.end() && next->id == load.id) sums.back() += *next++;
    }
    sums.insert(sums.end(), next, b.end());
    return sums;
}

// The parts of one id are added in the order that they come in.
inline std::vector<OutsideLoad> summed_by_id(std::vector<OutsideLoad> parts) {
    std::ranges::stable_sort(parts, {}, &OutsideLoad::id);
    std::vector<OutsideLoad> sums;
    for (const OutsideLoad& part : parts)
        sums.empty() || sums.back().id != part.id ? sums.push_back(part) : sums.back() += part;
    return sums;
}

// One for each of the ids, from those that are known. Both ascend.
inline std::vector<OutsideLoad> loads_on(std::span<const std::uint32_t> ids, std::span<const OutsideLoad> known) {
    std::vector<OutsideLoad> loads(ids.size());
    auto next = known.begin();
    for (std::size_t row = 0; row < loads.size(); ++row) {
        while (next != known.end() && next->id < ids[row]) ++next;
        loads[row] = next != known.end() && next->id == ids[row] ? *next : OutsideLoad{ids[row], {}, {}};
    }
    return loads;
}

}  // namespace talus
