// A cloth's contacts on the host, where they are found anew for each round and take over what the last ones remember.
#pragma once

#include "kernels/solvers/cloth/contacts.cl"
#include "scheduler/executor.hpp"
#include "sim/geometry/shape/closest_point.hpp"
#include "sim/model/fabric.hpp"
#include "sim/solvers/cloth/solver.hpp"

namespace talus {

// Of the thickness: nearer a surface than this, rounding would decide which side a cloth is on.
inline constexpr double just_touching = 1e-4;

// Checkpoints keep it, so it has no padding. Lists are in the order of owners.
struct ClothTouch {
    std::uint64_t owner;    // the same from round to round, for all the contacts between two things
    std::uint32_t piece;    // a triangle or a feature of an outline, where one owner has several
    std::uint32_t partner;  // the place of the wall, body or ball in this round
    float allowance;        // of an overlap that it came with, which is undone gently
    float nearness;         // from 1, where it may close within the round, down to 0
    kernels::ClothContact contact;
};

using Touches = std::vector<ClothTouch>;

struct AllTouches {
    Touches surfaces;  // of vertices, with walls and bodies
    Touches outlines;  // of edges and triangles, with those
    Touches balls;
    Touches itself;
};

struct ClothPoint {
    std::array<std::uint32_t, 3> vertices;
    Vec3 weights;

    // Its position or its velocity.
    Vec3 of(std::span<const Vec3> values) const {
        return values[vertices[0]] * weights[0] + values[vertices[1]] * weights[1] + values[vertices[2]] * weights[2];
    }
    std::uint32_t nearest_vertex() const {
        return vertices[static_cast<std::size_t>(std::ranges::max_element(weights) - weights.begin())];
    }
};

// `is_second` where the first node is a ball, or a vertex of another layer.
inline ClothPoint point_of(const ClothTouch& touch, bool is_second) {
    const std::uint32_t* nodes = touch.contact.nodes + (is_second ? 1 : 0);
    return {{nodes[0], nodes[1], nodes[2]},
            is_second ? vec_at(touch.contact.weights + 1) * -1 : vec_at(touch.contact.weights)};
}

// The cloths at the start of a round.
struct ClothRound {
    Executor& executor;
    const Scene& scene;
    const Fabric& fabric;
    std::span<const Vec3> positions;
    std::span<const Vec3> velocities;
    std::span<const double> frictions;  // for each cloth, against each material and then each cloth
    double duration;
    double stride;  // how far the fastest vertex moves
    std::span<const BodyOnCloth> bodies;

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
    bool is_firm = false;  // of a wall or a body, which would throw the cloth if it undid an overlap quickly
};

std::span<const ClothTouch> touches_of(const Touches& all, std::uint64_t owner);
inline Vec3 normal_of(const ClothTouch& touch) {
    return {touch.contact.normal[0], touch.contact.normal[1], touch.contact.normal[2]};
}
inline Vec3 impulse_of(const ClothTouch& touch) {
    return {touch.contact.impulse[0], touch.contact.impulse[1], touch.contact.impulse[2]};
}
// Of a touch with a ball.
inline double opening_of(const ClothTouch& touch, const ClothRound& round, std::span<const ClothBall> balls) {
    return dot(balls[touch.partner].velocity - point_of(touch, true).of(round.velocities), normal_of(touch));
}
// Whether the point or its partner, a wall or a body, can yield. A cloth may be pinned within either.
bool gives_way(const ClothRound& round, const ClothPoint& point, const Meeting& meeting, std::uint32_t partner);
// Whether the normal is against one that the owner had, and like none: what it touches has gone through.
bool has_turned_round(std::span<const ClothTouch> before, const Vec3& normal);

// `before` are the owner's in the last round.
ClothTouch touch_from(const ClothRound& round, const Meeting& meeting, std::uint64_t owner, std::uint32_t piece,
                      std::uint32_t partner, std::span<const ClothTouch> before);

// A unit vector against gravity, or else along z.
Vec3 upward(const Scene& scene);
inline bool is_periodic(const World& world) { return world.periodic[0] || world.periodic[1] || world.periodic[2]; }
// What an angular impulse adds to the spin of a body that is not fixed.
Vec3 spin_from(const BodyView& body, const Vec3& impulse);

// How far points have moved against each other since they were at `from`, at most and for each one.
struct Straying {
    Straying(std::span<const Vec3> from, std::span<const Vec3> to);

    Vec3 drift{};  // that they share
    double most = 0;
};

}  // namespace talus
