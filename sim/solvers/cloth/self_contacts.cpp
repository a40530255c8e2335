#include "sim/solvers/cloth/self_contacts.hpp"

#include <numeric>

#include "scheduler/parallel.hpp"
#include "sim/core/disjoint_sets.hpp"
#include "sim/geometry/collide/common.hpp"
#include "sim/geometry/search/cell_grid.hpp"

namespace talus {
namespace {

// Of the thickness. No two features come nearer, which leaves the continuous tests room for rounding.
constexpr double least_gap = 0.05;
// Near neighbours that keep this share of their distance at rest are not folding towards each other.
constexpr double unfolded = 0.8;
// Of the longest edge. Nor can they have met before an edge has changed by this much.
constexpr double most_wrinkling = 0.15;

// The most that an edge's end has moved against its start.
double wrinkling(const Fabric& fabric, std::span<const Vec3> from, std::span<const Vec3> to) {
    double most = 0;
    for (const auto& [a, b] : fabric.edges) {
        const Vec3 change = to[a] - to[b] - (from[a] - from[b]);
        most = std::max(most, dot(change, change));
    }
    return std::sqrt(most);
}

double longest_of(const Fabric& fabric, std::span<const Vec3> at) {
    double most = 0;
    for (const auto& [a, b] : fabric.edges) most = std::max(most, dot(at[a] - at[b], at[a] - at[b]));
    return std::sqrt(most);
}

// A cloth that spans a period stands for an endless one, whose rims there do not touch each other.
World world_between(const ClothRound& round, std::uint32_t a, std::uint32_t b) {
    World world = round.scene.world;
    const Cloth& cloth = round.cloth_at(a);
    for (std::size_t axis = 0; axis < 3 && &cloth == &round.cloth_at(b); ++axis) {
        if (cloth.surface->bounds().size()[axis] + cloth.thickness > world.box.size()[axis])
            world.periodic[axis] = false;
    }
    return world;
}

// Two features that are within reach have two vertices within that radius, which are strangers, or neighbours that are
// folding over. Smooth cloth has none, and costs no more than this search. Each pair is there both ways, in order.
std::vector<Edge> find_meetings(const ClothRound& round, std::span<const Vec3> at, double radius) {
    const Fabric& fabric = round.fabric;
    const CellGrid grid(at, 2 * radius);
    const std::vector<Vec3> images = round.scene.world.image_shifts();
    return collect<Edge>(round.executor, "find folds", at.size(), 512, [&](std::uint32_t a, std::vector<Edge>& found) {
        if (fabric.is_gone(a)) return;
        const std::size_t first = found.size();
        grid.for_each_near(at[a], radius, [&](std::uint32_t b) {
            const Vec3 rest = fabric.rest.vertices[a] - fabric.rest.vertices[b];
            if (a != b && !fabric.is_gone(b) &&
                (dot(at[a] - at[b], at[a] - at[b]) < unfolded * unfolded * dot(rest, rest) ||
                 !fabric.are_near_neighbours(a, b)))
                found.push_back({a, b});
        });
        for (const Vec3& image : std::span(images).subspan(1)) {
            grid.for_each_near(at[a] + image, radius, [&](std::uint32_t b) {
                if (!fabric.is_gone(b) && length(world_between(round, a, b).separation(at[a], at[b])) <= radius &&
                    length(at[a] - at[b]) > radius)
                    found.push_back({a, b});
            });
        }
        std::ranges::sort(std::span(found).subspan(first));
    });
}

class Meetings {
public:
    Meetings(std::vector<Edge> pairs, std::size_t vertices) : pairs_(std::move(pairs)), starts_(vertices + 1) {
        for (const Edge& pair : pairs_) ++starts_[pair[0] + 1];
        std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
    }

    // The features from `least` on that have a corner which one of those vertices meets, each once and in order. Good
    // until the thread's next call.
    std::span<const std::uint32_t> features_met(std::span<const std::uint32_t> vertices, const Incidence& around,
                                                std::uint32_t least) const {
        thread_local std::vector<std::uint32_t> found;
        found.clear();
        for (const std::uint32_t vertex : vertices) {
            for (std::uint32_t k = starts_[vertex]; k < starts_[vertex + 1]; ++k)
                std::ranges::copy_if(around.of(pairs_[k][1]), std::back_inserter(found),
                                     [&](std::uint32_t feature) { return feature >= least; });
        }
        std::ranges::sort(found);
        return {found.begin(), std::unique(found.begin(), found.end())};
    }

private:
    std::vector<Edge> pairs_;
    std::vector<std::uint32_t> starts_;
};

class Zones {
public:
    explicit Zones(std::size_t count) : sets_(count) {}

    // False if they were in one already.
    bool join(const std::array<std::uint32_t, 4>& vertices) {
        bool grown = false;
        for (const std::uint32_t vertex : vertices) {
            grown = sets_.join(vertices[0], vertex) || grown;
            members_.push_back(vertex);
        }
        return grown;
    }

    // Each keeps its momentum, unless it has a pin. Returns the number of their vertices.
    std::size_t move(const ClothRound& round, std::span<Vec3> ends, std::span<Vec3> velocities) {
        std::ranges::sort(members_, {}, [&](std::uint32_t vertex) { return std::pair(sets_.of(vertex), vertex); });
        members_.erase(std::unique(members_.begin(), members_.end()), members_.end());
        for (auto first = members_.begin(); first != members_.end();) {
            const auto end = std::find_if(first, members_.end(),
                                          [&](std::uint32_t vertex) { return sets_.of(vertex) != sets_.of(*first); });
            double mass = 0;
            Vec3 shift{};
            Vec3 velocity{};
            for (const std::uint32_t vertex : std::span(first, end)) {
                const double own = round.fabric.masses[vertex];
                mass += round.fabric.inverse_masses[vertex] == 0 ? HUGE_VAL : own;
                shift = shift + (ends[vertex] - round.positions[vertex]) * own;
                velocity = velocity + velocities[vertex] * own;
            }
            for (double& part : shift) part = std::round(part / mass / round.fabric.quantum) * round.fabric.quantum;
            for (; first != end; ++first) {
                ends[*first] = round.positions[*first] + shift;
                velocities[*first] = velocity * (1 / mass);
            }
        }
        return members_.size();
    }

private:
    DisjointSets sets_;
    std::vector<std::uint32_t> members_;
};

}  // namespace

Vec3 SelfContacts::image_of(const Pair& pair, const ClothRound& round, std::span<const Vec3> positions) {
    if (!is_periodic(round.scene.world)) return {};
    const auto& [a, b, c, d] = pair.vertices;
    const Vec3 way = pair.edges() ? (positions[c] + positions[d] - positions[a] - positions[b]) * 0.5
                                  : (positions[b] + positions[c] + positions[d]) * (1.0 / 3) - positions[a];
    return world_between(round, a, d).separation(way, {}) - way;
}

// Returns the weights that give the way from the second feature's nearest point to the first's.
std::array<double, 4> SelfContacts::measure(Pair& pair, std::span<const Vec3> positions, const Vec3& image) {
    const auto at = [&](std::size_t k) -> const Vec3& { return positions[pair.vertices[k]]; };
    const Vec3 origin = at(0) - image;
    std::array<double, 4> weights{};
    Vec3 way{};
    if (pair.edges()) {
        const Vec3 u = at(1) - at(0);
        const Vec3 v = at(3) - at(2);
        const Vec3 apart = at(2) - origin;
        const Vec3 normal = cross(u, v);
        const double guess = kernels::share_of(dot(cross(apart, v), normal), dot(normal, normal));
        const double second = kernels::share_of(dot(u * guess - apart, v), dot(v, v));
        const double first = kernels::share_of(dot(apart + v * second, u), dot(u, u));
        weights = {1 - first, first, second - 1, -second};
        way = u * first - apart - v * second;
    } else {
        const Vec3 shares = nearest_weights({at(1), at(2), at(3)}, origin);
        weights = {1, -shares[0], -shares[1], -shares[2]};
        for (std::size_t k = 1; k < 4; ++k) way = way + (at(k) - origin) * weights[k];
    }
    pair.distance = length(way);
    pair.normal = pair.distance > 0 ? way * (1 / pair.distance) : Vec3{0, 0, 1};
    return weights;
}

void SelfContacts::relist(const ClothRound& round, std::vector<Vec3> anchors, double skin) {
    const Fabric& fabric = round.fabric;
    anchors_ = std::move(anchors);
    skin_ = skin;
    const double thickness = std::ranges::max(round.scene.cloths, {}, &Cloth::self_thickness).self_thickness;
    const double reach = 1.2 * thickness + 2 * skin;
    const double longest = longest_of(fabric, anchors_);
    const Meetings meetings(find_meetings(round, anchors_, std::sqrt(reach * reach + longest * longest / 2)),
                            anchors_.size());
    const auto offer = [&](Pair pair, std::vector<Pair>& found) {
        measure(pair, anchors_, image_of(pair, round, anchors_));
        if (pair.distance < reach) found.push_back(pair);
    };
    pairs_ = collect<Pair>(
        round.executor, "list folds", anchors_.size(), 512, [&](std::uint32_t vertex, std::vector<Pair>& found) {
            for (const std::uint32_t triangle : meetings.features_met({&vertex, 1}, fabric.triangles_at, 0)) {
                const auto& [a, b, c] = fabric.rest.triangles[triangle];
                if (a != vertex && b != vertex && c != vertex)
                    offer({std::uint64_t{vertex} << 32U | triangle, {vertex, a, b, c}}, found);
            }
        });
    const std::vector<Pair> crossing = collect<Pair>(
        round.executor, "list folds", fabric.edges.size(), 1024, [&](std::uint32_t own, std::vector<Pair>& found) {
            const Edge& edge = fabric.edges[own];
            for (const std::uint32_t other : meetings.features_met(edge, fabric.edges_at, own + 1)) {
                const auto& [a, b] = fabric.edges[other];
                if (a != edge[0] && a != edge[1] && b != edge[0] && b != edge[1])
                    offer({(std::uint64_t{1} << 31U | own) << 32U | other, {edge[0], edge[1], a, b}}, found);
            }
        });
    pairs_.insert(pairs_.end(), crossing.begin(), crossing.end());
}

Touches SelfContacts::find(const ClothRound& round, const Touches& before) {
    return collect<ClothTouch>(
        round.executor, "cloth-cloth", pairs_.size(), 1024, [&](std::uint32_t index, Touches& found) {
            Pair& pair = pairs_[index];
            const std::array<double, 4> weights =
                measure(pair, round.positions, image_of(pair, round, round.positions));
            // Where an edge's end is nearest, that vertex meets the other's triangles in the same place.
            if (pair.edges() && std::ranges::count(weights, 0.0) > 0) return;
            const auto& vertices = pair.vertices;
            Vec3 velocity{};
            for (std::size_t k = 0; k < 4; ++k) velocity = velocity + round.velocities[vertices[k]] * weights[k];
            const double gap =
                pair.distance -
                (round.cloth_at(vertices[0]).self_thickness + round.cloth_at(vertices[3]).self_thickness) / 2;
            const double margin = round.margin(std::max(-dot(velocity, pair.normal), 0.0));
            if (gap >= margin) return;
            const double friction =
                round.friction(vertices[0], round.scene.materials.size() + round.fabric.cloth_of[vertices[3]]);
            found.push_back(touch_from(round, {vertices, weights, pair.normal, gap, margin, friction}, pair.key, 0, 0,
                                       touches_of(before, pair.key)));
        });
}

bool SelfContacts::is_unsafe(const Pair& pair, const ClothRound& round, std::span<const Vec3> ends) {
    const double floor = std::min(least_gap * round.fabric.thinnest, pair.distance);
    // A plane that parts them at both times parts them in between.
    const std::size_t split = pair.edges() ? 2 : 1;
    const Vec3 image = image_of(pair, round, round.positions);
    const auto corner = [&](std::size_t k, std::span<const Vec3> at) {
        return k < split ? at[pair.vertices[k]] : at[pair.vertices[k]] + image;
    };
    const auto parted_by = [&](std::span<const Vec3> at) {
        double first = HUGE_VAL;
        double second = -HUGE_VAL;
        for (std::size_t k = 0; k < 4; ++k) {
            const double height = dot(corner(k, at) - at[pair.vertices[0]], pair.normal);
            first = k < split ? std::min(first, height) : first;
            second = k < split ? second : std::max(second, height);
        }
        return first - second;
    };
    if (parted_by(ends) >= floor && parted_by(round.positions) > 0) return false;
    Pair after = pair;
    measure(after, ends, image);
    if (after.distance < floor) return true;
    collide::Features features{pair.edges()};
    for (std::size_t k = 0; k < 4; ++k) {
        features.from[k] = corner(k, round.positions);
        features.to[k] = corner(k, ends);
    }
    return collide::first_contact(features).has_value();
}

std::size_t SelfContacts::guard(const ClothRound& round, std::span<Vec3> ends, std::span<Vec3> velocities) {
    std::optional<Zones> zones;
    std::size_t stopped = 0;
    for (bool grown = true; grown;) {
        const Straying moves(round.positions, ends);
        if (Straying(anchors_, round.positions).most + moves.most > skin_ ||
            (!zones && wrinkling(round.fabric, anchors_, ends) > most_wrinkling * round.fabric.longest_edge)) {
            relist(round, {round.positions.begin(), round.positions.end()},
                   std::max(usual_skin(round.fabric), 1.01 * moves.most));
        }
        const auto unsafe =
            collect<std::uint32_t>(round.executor, "continuous tests", pairs_.size(), 2048,
                                   [&](std::uint32_t index, std::vector<std::uint32_t>& found) {
                                       if (pairs_[index].distance < round.fabric.thinnest + 2 * moves.most &&
                                           is_unsafe(pairs_[index], round, ends))
                                           found.push_back(index);
                                   });
        if (unsafe.empty()) break;
        if (!zones) zones.emplace(ends.size());
        grown = false;
        for (const std::uint32_t index : unsafe) grown = zones->join(pairs_[index].vertices) || grown;
        stopped = zones->move(round, ends, velocities);
    }
    return stopped;
}

}  // namespace talus
