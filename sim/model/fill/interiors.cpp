#include "sim/model/fill/interiors.hpp"

#include <fmt/core.h>

#include <map>

#include "sim/core/words.hpp"

namespace talus {
namespace {

using FluidPosition = FillSample::FluidPosition;

Box posed(const Box& box, const Pose& pose) {
    Box around = Box::none();
    for (unsigned corner = 0; corner < 8; ++corner) around.include(pose(box.corner(corner)));
    return around;
}

bool is_out_of_reach(const Wall& wall, const World& world, const Box& fill) {
    return wall.motions.empty() && std::ranges::count(world.periodic, true) == 0 && !bounds_of(wall, world).meets(fill);
}

// One shell, and the spots of a fill on either side of it.
class ShellInFill {
public:
    ShellInFill(const Scene& scene, const FillSample& sample, std::size_t wall, const Shells& shells,
                std::uint32_t shell)
        : scene_(scene), sample_(sample), wall_(wall), shells_(shells), shell_(shell) {
        const Vec3& gravity = scene.world.gravity;
        for (std::size_t axis = 0; axis < 2; ++axis)
            upright_ = std::abs(gravity[axis]) > std::abs(gravity[upright_]) ? axis : upright_;
    }

    // `share` of the fill is inside, and `rest` outside. Nothing if it may be either.
    std::optional<bool> is_vessel(double share, std::span<const FluidPosition> rest, bool is_nested) const {
        if (share >= 0.98) return true;
        if (share < 0.15) return false;
        // The cavity of a vessel with thick walls, or a part that was drawn into one file with its drum.
        if (is_nested) return share >= 0.5 ? std::optional(true) : std::nullopt;
        const bool fenced = holds_for_most(rest, [&](const FluidPosition& spot) { return is_fenced(spot); });
        const bool carried = holds_for_most(rest, [&](const FluidPosition& spot) { return lies_over(spot); });
        if (fenced && carried) return false;
        if (!fenced && share >= 0.75) return true;
        if (!fenced && !carried && fits()) return share >= 1.0 / 3 ? std::optional(true) : std::nullopt;
        return share < 0.5 ? std::optional(false) : std::nullopt;
    }

private:
    static constexpr int paces = 100;

    template <class Test>
    static bool holds_for_most(std::span<const FluidPosition> spots, const Test& test) {
        const std::size_t tried = std::min<std::size_t>(spots.size(), 48);
        std::size_t held = 0;
        for (std::size_t k = 0; k < tried; ++k) held += test(spots[k * spots.size() / tried]) ? 1 : 0;
        return 10 * held >= 7 * tried;
    }

    // From a spot to a little beyond one side of the fill, in equal steps.
    Vec3 pace_from(const FluidPosition& spot, std::size_t axis, bool rising) const {
        const Box& box = sample_.bounds;
        const double margin = 0.2 * box.size()[axis];
        Vec3 pace{};
        pace[axis] = ((rising ? box.max[axis] + margin : box.min[axis] - margin) - spot.point[axis]) / paces;
        return pace;
    }

    // Whether walls stand on all four sides of it.
    bool is_fenced(const FluidPosition& spot) const {
        Obstacles walls(scene_, sample_.moments[spot.moment], {scene_.world, {}, {}});
        const auto meets_wall = [&](const Vec3& pace) {
            for (int k = 0; k <= paces; ++k) {
                for (const Boundary& face : walls.near(spot.point + pace * k, 1.5 * length(pace), nullptr)) {
                    if (dot(face.normal, pace) < -0.2 * length(pace)) return true;
                }
            }
            return false;
        };
        for (std::size_t side = 0; side < 6; ++side) {
            if (side / 2 == upright_ || spans_period(scene_.world, sample_.bounds, side / 2)) continue;
            if (!meets_wall(pace_from(spot, side / 2, side % 2 == 1))) return false;
        }
        return true;
    }

    bool lies_over(const FluidPosition& spot) const {
        const std::optional<Pose>& pose = sample_.moments[spot.moment][wall_];
        const Vec3 pace = pace_from(spot, upright_, scene_.world.gravity[upright_] > 0);
        for (int k = 1; pose && k <= paces; ++k) {
            if (std::ranges::count(shells_.around(*pose, spot.point + pace * k), shell_) > 0) return true;
        }
        return false;
    }

    // Whether the fill looks drawn round the shell: it pokes out little, and spans most of it along two axes.
    bool fits() const {
        const Box& fill = sample_.bounds;
        int most_spanned = 0;
        for (const WallPoses& poses : sample_.moments) {
            const std::optional<Pose>& pose = poses[wall_];
            if (!pose) continue;
            const Box box = posed(shells_.bounds(shell_), *pose);
            int spanned = 0;
            for (std::size_t axis = 0; axis < 3; ++axis) {
                const double size = box.size()[axis];
                if (std::max(box.min[axis] - fill.min[axis], fill.max[axis] - box.max[axis]) > 0.2 * size) return false;
                spanned += fill.size()[axis] > 0.7 * size ? 1 : 0;
            }
            most_spanned = std::max(most_spanned, spanned);
        }
        return most_spanned >= 2;
    }

    const Scene& scene_;
    const FillSample& sample_;
    std::size_t wall_;
    const Shells& shells_;
    std::uint32_t shell_;
    std::size_t upright_ = 2;
};

[[noreturn]] void refuse_unclear(const Wall& wall, const Origin& fill, double share) {
    throw BadInput(
        wall.origin,
        fmt::format("the closed wall{} encloses {:.0f}% of what {} fills, and may be its vessel or a solid part in it",
                    wall.name.empty() ? "" : " " + in_quotes(wall.name), 100 * share, fill.text()),
        R"(give the wall inside = "hollow" if it is a thin skin to be filled, or inside = "solid" if it bounds metal)");
}

}  // namespace

// A shell with some spots in it.
struct Interiors::Enclosed {
    ClosedWall* wall = nullptr;
    std::uint32_t shell = 0;
    std::vector<std::size_t> spots;    // ascending
    std::vector<std::uint32_t> outer;  // the larger shells of its wall that enclose all of those

    double size() const { return wall->shells.bounds(shell).volume(); }
    Role& role() const { return wall->roles[shell]; }
};

// The largest first.
std::vector<Interiors::Enclosed> Interiors::enclosed_by(std::span<ClosedWall> walls, const FillSample& sample) {
    std::vector<Enclosed> all;
    for (ClosedWall& wall : walls) {
        std::map<std::uint32_t, Enclosed> found;
        for (std::size_t k = 0; k < sample.spots.size(); ++k) {
            const std::optional<Pose>& pose = sample.moments[sample.spots[k].moment][wall.index];
            if (!pose) continue;
            const std::vector<std::uint32_t> around = wall.shells.around(*pose, sample.spots[k].point);
            for (const std::uint32_t shell : around) {
                Enclosed& each = found.try_emplace(shell, Enclosed{&wall, shell, {}, around}).first->second;
                each.spots.push_back(k);
                std::erase_if(each.outer, [&](std::uint32_t other) {
                    return wall.shells.bounds(other).volume() <= each.size() || std::ranges::count(around, other) == 0;
                });
            }
        }
        for (auto& [shell, each] : found) all.push_back(std::move(each));
    }
    std::ranges::stable_sort(all, std::greater(), &Enclosed::size);
    return all;
}

Interiors::Interiors(const Scene& scene, const FillSample& sample, const Origin& origin) {
    for (std::size_t index = 0; index < scene.walls.size(); ++index) {
        if (is_out_of_reach(scene.walls[index], scene.world, sample.bounds) &&
            scene.walls[index].inside != Inside::solid)
            continue;
        Shells shells(scene.walls[index], scene.world);
        if (auto ground = Ground::of(scene, sample, index, shells, origin)) grounds_.push_back(std::move(*ground));
        if (const std::size_t count = shells.size(); count > 0) {
            closed_.push_back({index, std::move(shells), {}});
            closed_.back().roles.assign(count, Role::solid);
        }
    }
    FillSample over_ground = sample;
    std::erase_if(over_ground.spots,
                  [&](const FluidPosition& spot) { return is_underground(sample.moments[spot.moment], spot.point); });
    judge_shells(scene, over_ground, origin);
}

bool Interiors::is_underground(const WallPoses& poses, const Vec3& point) const {
    return std::ranges::any_of(grounds_, [&](const Ground& ground) {
        const std::optional<Pose>& pose = poses[ground.wall()];
        return pose && ground.covers(*pose, point);
    });
}

void Interiors::judge_shells(const Scene& scene, const FillSample& sample, const Origin& origin) {
    const std::vector<Enclosed> all = enclosed_by(closed_, sample);
    const auto stated = [&](const Enclosed& each) { return scene.walls[each.wall->index].inside; };
    std::vector<bool> in_stated(sample.spots.size());
    for (const Enclosed& each : all) {
        if (!stated(each) || each.outer.size() != (stated(each) == Inside::hollow ? 0U : 1U)) continue;
        each.role() = Role::stated_vessel;
        for (const std::uint32_t outer : each.outer) each.wall->roles[outer] = Role::casing;
        for (const std::size_t k : each.spots) in_stated[k] = true;
    }
    // Each shell is judged by the spots that the larger ones have left.
    std::vector<bool> left = in_stated;
    if (std::ranges::count(left, true) == 0) left.flip();
    for (const Enclosed& each : all) {
        if (each.role() != Role::solid) continue;
        const auto is_inside = [&](std::size_t k) { return std::ranges::binary_search(each.spots, k); };
        double inside = 0;
        std::vector<FluidPosition> rest;
        for (std::size_t k = 0; k < left.size(); ++k) {
            if (!left[k] || !sample.moments[sample.spots[k].moment][each.wall->index]) continue;
            if (is_inside(k)) ++inside;
            if (!is_inside(k)) rest.push_back(sample.spots[k]);
        }
        if (inside == 0) continue;
        const double share = inside / (inside + static_cast<double>(rest.size()));
        const std::optional<bool> is_vessel =
            stated(each) == Inside::solid ? false
                                          : ShellInFill(scene, sample, each.wall->index, each.wall->shells, each.shell)
                                                .is_vessel(share, rest, !each.outer.empty());
        if (!is_vessel && !stated(each)) refuse_unclear(scene.walls[each.wall->index], origin, share);
        if (is_vessel.value_or(false)) each.role() = Role::vessel;
        for (std::size_t k = 0; k < left.size(); ++k) {
            if (sample.moments[sample.spots[k].moment][each.wall->index])
                left[k] = left[k] && is_inside(k) == (each.role() == Role::vessel);
        }
    }
}

bool Interiors::admit(const WallPoses& poses, const Vec3& point) const {
    bool has_stated = false;
    bool in_stated = false;
    for (const auto& [index, shells, roles] : closed_) {
        const std::optional<Pose>& pose = poses[index];
        if (!pose) continue;
        std::ptrdiff_t vessels = 0;
        for (const std::uint32_t shell : shells.around(*pose, point)) {
            if (roles[shell] == Role::solid) return false;
            vessels += roles[shell] == Role::vessel ? 1 : 0;
            in_stated = in_stated || roles[shell] == Role::stated_vessel;
        }
        if (vessels < std::ranges::count(roles, Role::vessel)) return false;
        has_stated = has_stated || std::ranges::count(roles, Role::stated_vessel) > 0;
    }
    return (in_stated || !has_stated) && !is_underground(poses, point);
}

}  // namespace talus
