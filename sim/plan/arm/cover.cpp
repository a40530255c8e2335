#include "sim/plan/arm/cover.hpp"

#include <map>

#include "kernels/plan/arm/arm.h"
#include "sim/geometry/collide/model.hpp"

namespace talus {
namespace {

constexpr std::size_t usual_spheres = 12;
constexpr std::size_t most_witnesses = 512;

bool is_within_mesh(const collide::Model& mesh, const Vec3& point) {
    if (mesh.closed()) return encloses(mesh, point);
    for (std::size_t k = 0; k < 6; ++k) {
        Vec3 way{};
        way[k / 2] = k % 2 == 0 ? 1 : -1;
        if (!cast(mesh, {point, way})) return false;
    }
    return true;
}

double depth_in(const Solid& solid, const Vec3& point) {
    const auto [x, y, z] = solid.pose.inverse()(point);
    const Vec3& half = solid.half;
    if (solid.kind == Solid::Kind::sphere) return half[0] - length({x, y, z});
    if (solid.kind == Solid::Kind::cylinder) return std::min(half[0] - std::hypot(x, y), half[2] - std::abs(z));
    return std::min({half[0] - std::abs(x), half[1] - std::abs(y), half[2] - std::abs(z)});
}

// Halves its longest edge until none is longer than that.
void add_patches(Corners at, double longest, std::vector<Corners>& patches) {
    while (length(at[1] - at[0]) < std::max(length(at[2] - at[1]), length(at[0] - at[2]))) at = {at[1], at[2], at[0]};
    if (length(at[1] - at[0]) <= longest) return patches.push_back(at);
    const Vec3 middle = (at[0] + at[1]) * 0.5;
    add_patches({at[0], middle, at[2]}, longest, patches);
    add_patches({middle, at[1], at[2]}, longest, patches);
}

// One corner from each cube of a lattice, so that they are spread evenly.
std::vector<Vec3> witnesses_among(std::span<const Corners> patches, double cube) {
    for (;; cube *= 1.2) {
        std::map<Vec3, Vec3> in_cubes;
        for (const Corners& patch : patches) {
            const Vec3 at = patch[0] * (1 / cube);
            in_cubes.emplace(Vec3{std::floor(at[0]), std::floor(at[1]), std::floor(at[2])}, patch[0]);
        }
        if (in_cubes.size() > most_witnesses) continue;
        std::vector<Vec3> witnesses;
        witnesses.reserve(in_cubes.size());
        for (const auto& [place, point] : in_cubes) witnesses.push_back(point);
        return witnesses;
    }
}

// By Badoiu and Clarkson's steps towards the furthest.
Ball ball_round(std::span<const Ball> balls) {
    Vec3 centre = balls[0].centre;
    const auto reach_of = [&](const Ball& ball) { return length(ball.centre - centre) + ball.radius; };
    for (int step = 1; step <= 100; ++step) {
        const Ball furthest = std::ranges::max(balls, {}, reach_of);
        if (furthest.centre != centre)
            centre = centre + unit(furthest.centre - centre) * (reach_of(furthest) / (step + 1));
    }
    return {centre, reach_of(std::ranges::max(balls, {}, reach_of))};
}

// A place for a sphere, and how far each witness is outside the largest there that holds none.
struct Site {
    Vec3 centre;
    std::vector<float> excesses;
};

std::vector<Site> sites_in(const Interior& interior, const Box& bounds, std::span<const Vec3> witnesses) {
    constexpr double lattice_points = 500;
    std::vector<Vec3> centres;
    const Vec3 size = bounds.size();
    const double pitch = std::max(std::cbrt(bounds.volume() / lattice_points), length(size) / 40);
    const Vec3 counts{std::ceil(size[0] / pitch), std::ceil(size[1] / pitch), std::ceil(size[2] / pitch)};
    for (int k = 0; k < counts[0] * counts[1] * counts[2]; ++k) {
        Vec3 at = bounds.min;
        for (int axis = 0, rest = k; axis < 3; rest /= static_cast<int>(counts[axis++]))
            at[axis] += size[axis] * (rest % static_cast<int>(counts[axis]) + 0.5) / counts[axis];
        if (interior.contains(at)) centres.push_back(at);
    }
    // A thin shell may have none inside.
    for (std::size_t k = 0; k < witnesses.size(); k += 1 + witnesses.size() / 128) centres.push_back(witnesses[k]);
    std::vector<Site> sites;
    for (const Vec3& centre : centres) {
        std::vector<float> excesses(witnesses.size());
        for (std::size_t k = 0; k < witnesses.size(); ++k)
            excesses[k] = static_cast<float>(length(witnesses[k] - centre));
        const float depth = std::ranges::min(excesses);
        for (float& excess : excesses) excess -= depth;
        excesses.resize((excesses.size() + LANES - 1) / LANES * LANES);
        sites.push_back({centre, std::move(excesses)});
    }
    return sites;
}

// Greedily. Nothing if it takes too many.
std::vector<Vec3> centres_within(std::span<const Site> sites, double excess) {
    using kernels::lane_bits, kernels::stored_real;
    // A bit for each witness that is left out.
    using Witnesses = std::array<std::uint64_t, most_witnesses / 64>;
    std::vector<Witnesses> missed(sites.size());
    for (std::size_t site = 0; site < sites.size(); ++site) {
        for (std::size_t k = 0; k < sites[site].excesses.size(); k += LANES)
            missed[site][k / 64] |=
                std::uint64_t{lane_bits(REAL_AT(&sites[site].excesses[k]) > static_cast<float>(excess))} << k % 64;
    }
    std::vector<Vec3> centres;
    std::vector<int> counts(sites.size());
    Witnesses left;
    left.fill(UINT64_MAX);
    while (centres.size() < usual_spheres) {
        for (std::size_t site = 0; site < sites.size(); ++site) {
            counts[site] = 0;
            for (std::size_t k = 0; k < left.size(); ++k) counts[site] += std::popcount(missed[site][k] & left[k]);
        }
        const auto best = static_cast<std::size_t>(std::ranges::min_element(counts) - counts.begin());
        centres.push_back(sites[best].centre);
        if (counts[best] == 0) return centres;
        for (std::size_t k = 0; k < left.size(); ++k) left[k] &= missed[best][k];
    }
    return {};
}

std::vector<Vec3> best_centres(std::span<const Site> sites, double size) {
    double low = size / 100;
    double high = 1.01 * size;
    for (int round = 0; round < 6; ++round) {
        const double middle = std::sqrt(low * high);
        (centres_within(sites, middle).empty() ? low : high) = middle;
    }
    return centres_within(sites, high);
}

}  // namespace

Interior::Interior(std::span<const Solid> solids) {
    for (const Solid& solid : solids) {
        if (solid.mesh) {
            meshes_.emplace_back(solid.surface());
        } else {
            primitives_.push_back(solid);
        }
    }
}

bool Interior::contains(const Vec3& point) const {
    return std::ranges::any_of(primitives_, [&](const Solid& solid) { return depth_in(solid, point) > 0; }) ||
           std::ranges::any_of(meshes_, [&](const collide::Model& mesh) { return is_within_mesh(mesh, point); });
}

double Interior::depth_at(const Vec3& point) const {
    double depth = -1;
    for (const Solid& solid : primitives_) depth = std::max(depth, depth_in(solid, point));
    for (const collide::Model& mesh : meshes_) {
        if (is_within_mesh(mesh, point)) depth = std::max(depth, std::abs(signed_distance(mesh, point)));
    }
    return depth;
}

Cover cover_of(const std::vector<Solid>& solids, const Interior& interior) {
    Cover cover;
    std::vector<Ball> balls;
    if (solids.size() <= MOST_PART_BALLS &&
        std::ranges::all_of(solids, [](const Solid& solid) { return solid.kind == Solid::Kind::sphere; })) {
        for (const Solid& solid : solids) {
            balls.push_back({solid.pose.shift, solid.half[0]});
            cover.spheres.push_back({solid.pose.shift, solid.half[0], solid.half[0]});
        }
        cover.whole = ball_round(balls);
        return cover;
    }
    const Mesh surface = surface_of(solids);
    const double size = length(surface.bounds().size());
    const double sagitta = std::ranges::max(solids, {}, &Solid::sagitta).sagitta();
    std::vector<Corners> patches;
    for (std::size_t k = 0; k < surface.triangles.size(); ++k) add_patches(surface.corners(k), size / 11, patches);
    const std::vector<Vec3> witnesses = witnesses_among(patches, std::max(std::sqrt(surface.area() / 300), size / 200));
    for (const Vec3& witness : witnesses) balls.push_back({witness, 0});
    cover.whole = {ball_round(balls).centre, 0};
    for (const Vec3& vertex : surface.vertices)
        cover.whole.radius = std::max(cover.whole.radius, length(vertex - cover.whole.centre) + sagitta);
    for (const Vec3& centre : best_centres(sites_in(interior, surface.bounds(), witnesses), size)) {
        const double depth = std::max(interior.depth_at(centre), 0.0);
        cover.spheres.push_back({centre, depth, depth});
    }
    std::vector<double> excesses(cover.spheres.size());
    // The witnesses only chose the centres. The radii are from the whole surface.
    for (const Corners& patch : patches) {
        const auto reach_from = [&](const Cover::Sphere& sphere) {
            const auto squared = [&](std::size_t k) { return dot(patch[k] - sphere.centre, patch[k] - sphere.centre); };
            return std::sqrt(std::max({squared(0), squared(1), squared(2)})) + sagitta;
        };
        std::ranges::transform(cover.spheres, excesses.begin(),
                               [&](const Cover::Sphere& sphere) { return reach_from(sphere) - sphere.inner; });
        Cover::Sphere& best =
            cover.spheres[static_cast<std::size_t>(std::ranges::min_element(excesses) - excesses.begin())];
        best.outer = std::max(best.outer, reach_from(best));
    }
    return cover;
}

}  // namespace talus
