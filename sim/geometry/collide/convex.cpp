// Convex shapes and their contacts: polytopes by separating axes, and rounded or flat ones by GJK.
#include "sim/geometry/collide/convex.hpp"

#include <fmt/core.h>

#include <numeric>

#include "kernels/geometry/collide/polytopes.cl"
#include "sim/geometry/collide/hull.hpp"

namespace talus::collide {
namespace {

constexpr double flat_within = 1e-6;  // of a shape's size
// Separating axes set every edge against every other, so larger shapes go to GJK.
constexpr std::size_t most_edge_pairs = 1U << 20U;

// Joins the facets that lie in one plane, from the largest on. Returns each facet's face.
std::vector<std::uint32_t> join_facets(const Hull& hull, double tolerance,
                                       std::vector<std::vector<std::uint32_t>>& faces) {
    std::vector<std::uint32_t> order(hull.facets().size());
    std::iota(order.begin(), order.end(), 0);
    std::erase_if(order, [&](std::uint32_t facet) { return !hull.facets()[facet].is_live; });
    std::ranges::stable_sort(order, {}, [&](std::uint32_t facet) { return -length(area_vector(hull.corners(facet))); });
    std::vector<std::uint32_t> face_of(hull.facets().size(), NONE);
    for (const std::uint32_t seed : order) {
        if (face_of[seed] != NONE) continue;
        const Corners plane = hull.corners(seed);
        const auto is_in_plane = [&](const Vec3& point) {
            return dot(plane[0] - point, unit(area_vector(plane))) <= tolerance;
        };
        face_of[seed] = static_cast<std::uint32_t>(faces.size());
        std::vector<std::uint32_t>& facets = faces.emplace_back(1, seed);
        for (std::size_t side = 0; side < 3 * facets.size(); ++side) {
            const std::uint32_t other = hull.beyond(facets[side / 3], side % 3);
            if (face_of[other] != NONE || !std::ranges::all_of(hull.corners(other), is_in_plane)) continue;
            face_of[other] = face_of[seed];
            facets.push_back(other);
        }
    }
    return face_of;
}

void describe_polytope(const Hull& hull, Convex::Parts& shape) {
    std::vector<std::vector<std::uint32_t>> faces;
    const std::vector<std::uint32_t> face_of = join_facets(hull, flat_within * shape.size, faces);
    std::vector<std::uint32_t> places(hull.points().size(), NONE);
    shape.points.clear();
    const auto place_of = [&](std::uint32_t point) {
        if (places[point] == NONE) {
            places[point] = static_cast<std::uint32_t>(shape.points.size());
            shape.points.push_back(hull.points()[point]);
        }
        return places[point];
    };
    std::vector<double> planes;
    std::vector<std::uint32_t> edges;
    std::vector<std::uint32_t> sides;
    std::vector<std::uint32_t> starts{0};
    for (std::uint32_t face = 0; face < faces.size(); ++face) {
        const Vec3 normal = unit(area_vector(hull.corners(faces[face][0])));
        double offset = -HUGE_VAL;
        for (std::size_t side = 0; side < 3 * faces[face].size(); ++side) {
            const std::uint32_t facet = faces[face][side / 3];
            const std::uint32_t from = place_of(hull.facets()[facet].corners[side % 3]);
            const std::uint32_t to = place_of(hull.facets()[facet].corners[(side + 1) % 3]);
            const std::uint32_t other = face_of[hull.beyond(facet, side % 3)];
            offset = std::max(offset, dot(normal, shape.points[from]));
            if (other != face) sides.insert(sides.end(), {from, to});
            if (other > face) edges.insert(edges.end(), {from, to, face, other});
        }
        planes.insert(planes.end(), {normal[0], normal[1], normal[2], offset});
        starts.push_back(static_cast<std::uint32_t>(sides.size()));
    }
    if (shape.radius > 0) return;
    for (const Vec3& point : shape.points) shape.numbers.insert(shape.numbers.end(), point.begin(), point.end());
    shape.numbers.insert(shape.numbers.end(), planes.begin(), planes.end());
    for (const std::size_t count : {shape.points.size(), faces.size(), edges.size() / 4})
        shape.words.push_back(static_cast<std::uint32_t>(count));
    for (std::uint32_t& start : starts) start += static_cast<std::uint32_t>(3 + edges.size() + starts.size());
    for (const auto* words : {&edges, &starts, &sides})
        shape.words.insert(shape.words.end(), words->begin(), words->end());
}

bool suit_axes(const Convex::Parts& a, const Convex::Parts& b) {
    return !a.words.empty() && !b.words.empty() && std::size_t{a.words[2]} * b.words[2] <= most_edge_pairs;
}

double tie_between(const Convex::Parts& a, const Convex::Parts& b) {
    return 4 * flat_within * (a.size + a.radius + b.size + b.radius);
}

Gap swollen(Gap gap, const Convex::Parts& a, const Convex::Parts& b) {
    gap.distance -= a.radius + b.radius;
    gap.points = {gap.points[0] + gap.normal * a.radius, gap.points[1] - gap.normal * b.radius};
    return gap;
}

// The deepest point, and the points of either shape that press the same way: a capsule lies on both its ends.
void touch_by_gaps(const Convex::Parts& a, const Convex::Parts& b, const Pose& near,
                   kernels::Gathered<double>& gathered) {
    const Gap deepest = swollen(gap_between(a.points, b.points, near), a, b);
    const auto gather = [&](const Gap& gap) {
        if (gap.distance > 0 || dot(gap.normal, deepest.normal) < 0.95) return;
        gather_contact(&gathered, xyz_of((gap.points[0] + gap.points[1]) * 0.5), xyz_of(gap.normal), -gap.distance);
    };
    if (deepest.distance > 0 || a.points.size() == 1 || b.points.size() == 1) return gather(deepest);
    constexpr int most_points = 32;
    int tried = 0;
    for (const Vec3& point : a.points) {
        if (dot(point - deepest.points[1], deepest.normal) >= -a.radius && tried++ < most_points)
            gather(swollen(gap_between({&point, 1}, b.points, near), a, b));
    }
    tried = 0;
    for (const Vec3& point : b.points) {
        if (dot(near(point) - deepest.points[0], deepest.normal) <= b.radius && tried++ < most_points)
            gather(swollen(gap_between(a.points, {&point, 1}, near), a, b));
    }
    // Last, so that a corner wins a tie.
    gather(deepest);
}

}  // namespace

Convex::Convex(std::span<const Vec3> points, double radius) {
    if (points.empty()) throw BadInput("a convex shape has no points; give it one at least");
    if (!(radius >= 0 && radius <= largest_coordinate))
        throw BadInput(
            fmt::format("a convex shape has the radius {}; it must be from 0 to {:g}", radius, largest_coordinate));
    Parts shape;
    shape.middle = check_vertices(points, points.size()).centre();
    shape.radius = radius;
    for (const Vec3& point : points)
        shape.size = std::max(shape.size, length(shape.points.emplace_back(point - shape.middle)));
    if (const auto hull = Hull::around(shape.points, 100 * flat_within)) describe_polytope(*hull, shape);
    parts_ = std::make_shared<const Parts>(std::move(shape));
}

Gap gap(const Convex& a, const Convex& b, const Pose& pose) {
    check_pose(pose);
    const Convex::Parts& of_a = a.parts();
    const Convex::Parts& of_b = b.parts();
    Gap found =
        swollen(gap_between(of_a.points, of_b.points, between_middles(of_a.middle, of_b.middle, pose)), of_a, of_b);
    for (Vec3& point : found.points) point = point + of_a.middle;
    return found;
}

Contacts contacts(const Convex& a, const Convex& b, const Pose& pose) {
    check_pose(pose);
    const Convex::Parts& of_a = a.parts();
    const Convex::Parts& of_b = b.parts();
    const Pose near = between_middles(of_a.middle, of_b.middle, pose);
    kernels::Gathered<double> gathered;
    gathered.tie = tie_between(of_a, of_b);
    gathered.count = 0;
    if (suit_axes(of_a, of_b)) {
        const kernels::Rigid<double> to_a = rigid_of<double>(near);
        touch_polytopes({of_a.numbers.data(), of_a.words.data()}, {of_b.numbers.data(), of_b.words.data()}, &to_a, 0.0,
                        &gathered);
    } else {
        touch_by_gaps(of_a, of_b, near, gathered);
    }
    kernels::FourContacts<double> four{};
    store_four_contacts(&four, &gathered);
    return contacts_from(four, of_a.middle);
}

std::vector<Contacts> contacts(const Engine& engine, std::span<const Convex> shapes,
                               std::span<const ConvexPair> pairs) {
    std::vector<float> numbers;
    std::vector<std::uint32_t> words;
    std::vector<IndexPair> starts;
    starts.reserve(shapes.size());
    for (const Convex& shape : shapes) {
        starts.push_back({static_cast<std::uint32_t>(numbers.size()), static_cast<std::uint32_t>(words.size())});
        numbers.insert(numbers.end(), shape.parts().numbers.begin(), shape.parts().numbers.end());
        words.insert(words.end(), shape.parts().words.begin(), shape.parts().words.end());
    }
    std::vector<kernels::PolytopePair> listed;
    std::vector<std::uint32_t> places(pairs.size(), NONE);
    for (std::size_t k = 0; k < pairs.size(); ++k) {
        const auto [a, b] = pairs[k].shapes;
        if (std::max(a, b) >= shapes.size())
            throw BadInput(fmt::format("pair {} names shape {}, and there are {}; count them from 0", k, std::max(a, b),
                                       shapes.size()));
        check_pose(pairs[k].pose, k);
        const Convex::Parts& of_a = shapes[a].parts();
        const Convex::Parts& of_b = shapes[b].parts();
        // Beyond those sizes, products of four lengths leave the range of single precision.
        if (!suit_axes(of_a, of_b) || std::min(of_a.size, of_b.size) < 1e-5 || std::max(of_a.size, of_b.size) > 1e5)
            continue;
        places[k] = static_cast<std::uint32_t>(listed.size());
        listed.push_back({rigid_of<float>(between_middles(of_a.middle, of_b.middle, pairs[k].pose)),
                          {starts[a][0], starts[b][0]},
                          {starts[a][1], starts[b][1]},
                          static_cast<float>(tie_between(of_a, of_b))});
    }
    Executor& executor = engine.executor();
    const auto found = executor.buffer<kernels::FourContacts<float>>("contacts");
    found.renew(listed.size());
    executor.launch(engine.place(), "polytope contacts", TALUS_KERNEL(polytope_contacts), {listed.size(), 16},
                    buffer_of(executor, "pairs of shapes", listed), buffer_of(executor, "points of shapes", numbers),
                    buffer_of(executor, "edges of shapes", words), found);
    const auto fours = executor.read(found);
    std::vector<Contacts> results(pairs.size());
    for_items(engine, pairs.size(), 16, [&](std::size_t k) {
        const Convex& a = shapes[pairs[k].shapes[0]];
        results[k] = places[k] == NONE ? contacts(a, shapes[pairs[k].shapes[1]], pairs[k].pose)
                                       : contacts_from(fours[places[k]], a.parts().middle);
    });
    return results;
}

}  // namespace talus::collide
