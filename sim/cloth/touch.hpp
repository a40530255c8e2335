// A cloth's contacts on the host, where they are found anew for each round and take over what the last ones remember.
#pragma once

#include "kernels/cloth/contacts.cl"
#include "scheduler/executor.hpp"
#include "sim/cloth/fabric.hpp"

namespace talus {

// Checkpoints keep it, so it has no padding. Lists are in the order of owners.
struct ClothTouch {
    std::uint64_t owner;    // the same from round to round, for all the contacts between two things
    std::uint32_t piece;    // a triangle, where one ball has several
    std::uint32_t partner;  // the place of the wall, body or ball in this round
    float allowance;        // of an overlap that it came with, which is undone gently
    float nearness;         // from 1, where it may close within the round, down to 0
    kernels::ClothContact contact;
};

using Touches = std::vector<ClothTouch>;

// The cloths at the start of a round.
struct ClothRound {
    Executor& executor;
    const Scene& scene;
    const Fabric& fabric;
    std::span<const Vec3> positions;
    std::span<const Vec3> velocities;
    std::span<const double> frictions;  // for each cloth, against each material and then each cloth
    double duration;

    const Cloth& cloth_at(std::uint32_t vertex) const { return scene.cloths[fabric.cloth_of[vertex]]; }
    double friction(std::uint32_t vertex, std::size_t against) const {
        return frictions[fabric.cloth_of[vertex] * (scene.materials.size() + scene.cloths.size()) + against];
    }
    // Gaps up to this are watched.
    double margin(double speed) const { return 2 * speed * duration + 0.1 * fabric.thinnest; }
};

// What a search has found.
struct Meeting {
    std::array<std::uint32_t, 4> nodes;
    std::array<double, 4> weights;
    Vec3 normal;
    double gap;
    double margin;
    double friction;
    Vec3 surface{};
};

std::span<const ClothTouch> touches_of(const Touches& all, std::uint64_t owner);
inline Vec3 normal_of(const ClothTouch& touch) {
    return {touch.contact.normal[0], touch.contact.normal[1], touch.contact.normal[2]};
}
inline Vec3 impulse_of(const ClothTouch& touch) {
    return {touch.contact.impulse[0], touch.contact.impulse[1], touch.contact.impulse[2]};
}
// Whether the normal is against one that the owner had, and like none: what it touches has gone through.
bool has_turned_round(std::span<const ClothTouch> before, const Vec3& normal);

// `before` are the owner's in the last round.
ClothTouch touch_from(const ClothRound& round, const Meeting& meeting, std::uint64_t owner, std::uint32_t piece,
                      std::uint32_t partner, std::span<const ClothTouch> before);

// The weights of the corners at the triangle's nearest point.
Vec3 nearest_weights(const Corners& at, const Vec3& point);

// How far points have moved against each other since they were at `from`, at most and for each one.
struct Straying {
    Straying(std::span<const Vec3> from, std::span<const Vec3> to);

    Vec3 drift{};  // that they share
    double most = 0;
};

}  // namespace talus
