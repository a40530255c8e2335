// The depth of whole meshes. Marches along many directions find translations that part them. The best few then slide
// along the contact towards the origin: near a free translation, each pair of triangles is kept apart by one plane, so
// the shortest translation within all those planes is free too.
#include <numbers>

#include "sim/geometry/collide/exact.hpp"
#include "sim/geometry/collide/model.hpp"

namespace talus::collide {
namespace {

constexpr std::size_t spread_directions = 128;
constexpr std::size_t most_slides = 6;

// The translations whose part along the unit normal is at least the offset.
struct HalfSpace {
    Vec3 normal;
    double offset;

    double room_at(const Vec3& point) const { return dot(normal, point) - offset; }
};

// Calls `visit` with half-spaces of translations of `b` that part it from `a`. Together they hold all that do.
template <class Visit>
void for_each_parting(const Corners& a, const Corners& b, const Visit& visit) {
    const auto along = [&](const Vec3& axis) {
        if (!(dot(axis, axis) > 1e-280)) return;
        const Vec3 normal = unit(axis);
        const auto span_of = [&](const Corners& at) {
            return std::minmax({dot(at[0], normal), dot(at[1], normal), dot(at[2], normal)});
        };
        const auto [low_a, high_a] = span_of(a);
        const auto [low_b, high_b] = span_of(b);
        visit(HalfSpace{normal, high_a - low_b});
        visit(HalfSpace{normal * -1, high_b - low_a});
    };
    const bool parallel =
        length(cross(area_vector(a), area_vector(b))) <= 1e-9 * length(area_vector(a)) * length(area_vector(b));
    for (const Corners& at : {a, b}) {
        along(area_vector(at));
        for (std::size_t k = 0; k < 3 && parallel; ++k) along(cross(area_vector(at), at[(k + 1) % 3] - at[k]));
    }
    for (std::size_t k = 0; k < 9; ++k) along(cross(a[(k / 3 + 1) % 3] - a[k / 3], b[(k + 1) % 3] - b[k % 3]));
}

// The point nearest the origin on all of some planes, if their normals are independent.
std::optional<Vec3> nearest_on_planes(std::span<const HalfSpace> planes) {
    Vec3 point{};
    std::array<Vec3, 3> used{};
    for (std::size_t k = 0; k < planes.size(); ++k) {
        Vec3 way = planes[k].normal;
        for (std::size_t pass = 0; pass < 2 * k; ++pass) way = way - used[pass % k] * dot(way, used[pass % k]);
        if (k == 3 || length(way) < 1e-9) return std::nullopt;
        used[k] = unit(way);
        point = point - used[k] * (planes[k].room_at(point) / length(way));
    }
    return point;
}

// The point nearest the origin within all half-spaces. The most violated one joins the three at most that bind.
Vec3 nearest_within(std::span<const HalfSpace> spaces, double tolerance) {
    Vec3 point{};
    std::vector<HalfSpace> binding;
    for (int round = 0; round < 64; ++round) {
        const HalfSpace worst =
            std::ranges::min(spaces, {}, [&](const HalfSpace& space) { return space.room_at(point); });
        if (worst.room_at(point) >= -tolerance) break;
        const std::vector<HalfSpace> before = binding;
        double least = HUGE_VAL;
        for (unsigned subset = 0; subset < 1U << before.size(); ++subset) {
            std::vector<HalfSpace> planes{worst};
            for (std::size_t k = 0; k < before.size(); ++k) {
                if ((subset >> k & 1U) != 0) planes.push_back(before[k]);
            }
            const std::optional<Vec3> found = nearest_on_planes(planes);
            if (!found || length(*found) >= least) continue;
            if (std::ranges::any_of(before, [&](const HalfSpace& space) { return space.room_at(*found) < -tolerance; }))
                continue;
            point = *found;
            least = length(point);
            binding = planes;
        }
        if (least == HUGE_VAL) break;
    }
    return point;
}

class DepthSearch {
public:
    DepthSearch(const Model& a, const Model& b, const Pose& pose)
        : a_(a),
          b_(b),
          pose_(pose),
          apart_(pose(b.parts().hierarchy.middle) - a.parts().hierarchy.middle),
          size_(a.parts().hierarchy.radius + b.parts().hierarchy.radius),
          margin_(1e-10 * size_ + 1e-13 * (length(a.parts().hierarchy.middle) + length(b.parts().hierarchy.middle)) +
                  1e-100) {}

    bool is_free(const Vec3& shift) const { return !posed(shift).any_meeting() && !is_inside(shift); }

    Vec3 shortest() const {
        std::vector<Vec3> starts;
        double best = HUGE_VAL;
        for (const Vec3& way : directions()) {
            if (const auto found = march(way, 2 * best)) {
                starts.push_back(*found);
                best = std::min(best, length(*found));
            }
        }
        std::ranges::stable_sort(starts, {}, length);
        Vec3 result = starts[0];
        std::vector<Vec3> tried;
        for (const Vec3& start : starts) {
            if (tried.size() == most_slides || length(start) > 2 * best) break;
            if (std::ranges::any_of(tried, [&](const Vec3& way) { return dot(way, unit(start)) > 0.9; })) continue;
            tried.push_back(unit(start));
            if (const Vec3 end = slide(start); length(end) < length(result) - margin_) result = end;
        }
        // The choice of planes can hide a way down from a corner.
        for (int round = 0; round < 32; ++round) {
            const std::optional<Vec3> shorter = probe_around(result);
            if (!shorter) break;
            result = slide(*shorter);
        }
        return result;
    }

private:
    Pose shifted(const Vec3& shift) const { return {pose_.rotation, pose_.shift + shift}; }
    PosedModels posed(const Vec3& shift) const { return {a_, b_, shifted(shift)}; }

    // Of any piece of either, for meshes that do not meet.
    bool is_inside(const Vec3& shift) const { return burial(a_, b_, shifted(shift)) != Containment::neither; }

    std::vector<Vec3> directions() const {
        std::vector<Vec3> ways;
        const auto add = [&](const Vec3& way) {
            if (!(length(way) > 1e-140)) return;
            if (std::ranges::any_of(ways, [&](const Vec3& other) { return dot(other, unit(way)) > 0.9999; })) return;
            ways.push_back(unit(way));
            ways.push_back(unit(way) * -1);
        };
        add(apart_);
        for (const Vec3& axis : {Vec3{1, 0, 0}, Vec3{0, 1, 0}, Vec3{0, 0, 1}}) {
            add(axis);
            add(pose_.rotation(axis));
        }
        // For shapes of few faces, the answer is among the planes of the triangles that meet.
        const PosedModels start = posed({});
        std::size_t pairs = 0;
        start.for_each_within(0, [&](const IndexPair& pair) {
            const std::array<Corners, 2> at = start.corners(pair);
            for_each_parting(at[0], at[1], [&](const HalfSpace& space) { add(space.normal); });
            return ++pairs < 256 && ways.size() < spread_directions;
        });
        for (std::size_t k = 0; k < spread_directions / 2; ++k) {
            const double height = (2 * static_cast<double>(k) + 1) / spread_directions;
            const double angle = static_cast<double>(k) * std::numbers::pi * (3 - std::sqrt(5.0));
            add(Vec3{std::cos(angle), std::sin(angle), 0} * std::sqrt(1 - height * height) + Vec3{0, 0, height});
        }
        return ways;
    }

    // A free translation along a way. The first steps go just past one obstacle each, and so find a narrow gap.
    std::optional<Vec3> march(const Vec3& way, double limit) const {
        const double clear = 1.01 * (size_ + length(apart_)) + 2 * margin_;
        double blocked = 0;
        double at = 0;
        for (int step = 0; at < clear; ++step) {
            const PosedModels here = posed(way * at);
            double exit = HUGE_VAL;
            if (const auto pair = here.any_meeting()) {
                const std::array<Corners, 2> corners = here.corners(*pair);
                for_each_parting(corners[0], corners[1], [&](const HalfSpace& space) {
                    if (dot(space.normal, way) > 1e-9)
                        exit = std::min(exit, (space.offset + margin_) / dot(space.normal, way));
                });
            } else if (is_inside(way * at)) {
                exit = here.closest().distance;
            } else {
                break;
            }
            if (at >= limit) return std::nullopt;
            blocked = at;
            at += std::max({exit == HUGE_VAL ? 0 : exit, margin_, step < 32 ? 0 : at / 8});
            at = std::min({at, clear, limit});
        }
        while (at - blocked > at / 64 + margin_) {
            const double middle = (at + blocked) / 2;
            (is_free(way * middle) ? at : blocked) = middle;
        }
        return way * at;
    }

    // For each pair of triangles within reach, the plane that lets it come nearest. False if there are too many.
    bool gather_planes(const Vec3& shift, double reach, std::size_t most, std::vector<HalfSpace>& spaces) const {
        const PosedModels here = posed(shift);
        std::size_t pairs = 0;
        spaces.clear();
        here.for_each_within(static_cast<float>(reach), [&](const IndexPair& pair) {
            const std::array<Corners, 2> at = here.corners(pair);
            HalfSpace best{{}, HUGE_VAL};
            double widest = 0;
            for_each_parting(at[0], at[1], [&](const HalfSpace& space) {
                widest = std::max(widest, -space.offset);
                const double offset = space.offset + dot(space.normal, shift) + margin_;
                if (space.offset <= -margin_ / 4 && offset < best.offset) best = {space.normal, offset};
            });
            if (best.offset == HUGE_VAL) {
                const Separation between = here.separation_at(pair, false);
                const Vec3 way = between.points[1] - between.points[0];
                const Vec3 normal = length(way) > 0 ? unit(way) : unit(shift);
                best = {normal, dot(normal, shift) - std::max(between.distance - margin_, 0.0)};
            }
            if (widest <= reach) spaces.push_back(best);
            return ++pairs <= most;
        });
        return pairs <= most;
    }

    Vec3 slide(Vec3 shift) const {
        std::vector<HalfSpace> spaces;
        double reach = length(shift) / 16;
        std::size_t most = 2000;
        for (int round = 0; round < 400 && length(shift) > 4 * margin_; ++round) {
            if (!gather_planes(shift, reach, most, spaces)) {
                // Broad faces in contact have many pairs within any reach.
                reach /= 2;
                most += most / 2;
                continue;
            }
            for (const Vec3& axis : {unit(shift), across(shift), cross(unit(shift), across(shift))}) {
                for (const Vec3& normal : {axis, axis * -1}) spaces.push_back({normal, dot(normal, shift) - reach / 2});
            }
            Vec3 step = nearest_within(spaces, margin_ / 4) - shift;
            for (int halving = 0; !is_free(shift + step); ++halving) step = halving < 8 ? step * 0.5 : Vec3{};
            if (length(shift + step) > length(shift) - margin_ / 16) break;
            shift = shift + step;
            if (length(step) > 0.4 * reach) reach = std::min(2 * reach, length(shift));
            most = std::max<std::size_t>(most - most / 3, 2000);
        }
        return shift;
    }

    std::optional<Vec3> probe_around(const Vec3& shift) const {
        const Vec3 first = across(shift);
        const Vec3 second = cross(unit(shift), first);
        for (const double tilt : {0.3, 0.1, 0.03, 0.01, 0.003, 0.001}) {
            for (int k = 0; k < 24 && length(shift) > 1e6 * margin_; ++k) {
                const double angle = k * std::numbers::pi / 12 + tilt * 10;
                const Vec3 way = unit(unit(shift) + (first * std::cos(angle) + second * std::sin(angle)) * tilt);
                if (const Vec3 other = way * (length(shift) * (1 - 1e-5)); is_free(other)) return other;
            }
        }
        return std::nullopt;
    }

    const Model& a_;
    const Model& b_;
    Pose pose_;
    Vec3 apart_;
    double size_;
    double margin_;  // by which an answer clears the contact
};

}  // namespace

Penetration penetration(const Model& a, const Model& b, const Pose& pose) {
    check_pose(pose);
    const DepthSearch search(a, b, pose);
    if (search.is_free({})) return {};
    const Vec3 shift = search.shortest();
    return {length(shift), unit(shift)};
}

}  // namespace talus::collide
