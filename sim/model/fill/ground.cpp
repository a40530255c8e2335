#include "sim/model/fill/ground.hpp"

#include <fmt/core.h>

#include "sim/core/words.hpp"
#include "sim/model/fill/fluid_fill.hpp"
#include "sim/model/fill/interiors.hpp"

namespace talus {

// The spots of a fill on the two sides of an open mesh.
class Ground::Survey {
public:
    using FluidPosition = FillSample::FluidPosition;

    Survey(const Scene& scene, const FillSample& sample, const Ground& ground)
        : scene_(scene), sample_(sample), ground_(ground) {
        for (const FluidPosition& spot : sample.spots) {
            const std::optional<Pose>& pose = sample.moments[spot.moment][ground.wall_];
            if (!pose) continue;
            const Column column = ground.column_at(*pose, spot.point);
            if (column.is_beneath()) {
                beneath_.push_back(spot);
                under_layers_ += column.over > 1 ? 1 : 0;
                lowest_ = std::min(lowest_, dot(spot.point, ground.up_) + column.ceiling);
                highest_ = std::max(highest_, dot(spot.point, ground.up_) + column.ceiling);
            } else if (column.under > 0) {
                over_.push_back(spot);
                roofed_ += column.over > 0 ? 1 : 0;
            } else {
                beside_.push_back(spot);
            }
        }
    }

    // Nothing if it is unclear.
    std::optional<bool> finds_ground() {
        const Wall& wall = scene_.walls[ground_.wall_];
        // A drum or a pipe has two layers. The fill in an upright leg of a pipe may have only one of them over it.
        if (over_.empty() || 2 * under_layers_ > beneath_.size() || 2 * roofed_ > over_.size()) return false;
        // A small corner of the fill may dip under it all the same.
        if (beneath_.empty()) return beside_.empty() && roofed_ == 0 && wall.motions.empty();
        for (const Wall& wall : scene_.walls) walls_.emplace_back(wall, scene_.world);
        const double open = open_share();
        const bool is_level = highest_ - lowest_ < 0.01 * std::ranges::max(sample_.bounds.size());
        const auto is_held = [&](const FluidPosition& spot) { return meets_wall(spot, ground_.up_ * -1).has_value(); };
        if (share_of(beneath_, is_held) < 0.5) return open < 0.02 || (!is_level && is_overhung());
        // A gate or a piston.
        if (open >= 0.005 || (is_level && (wall.until || !wall.motions.empty()))) return false;
        if (open > 0 || is_level || share_of(beneath_, [&](const FluidPosition& spot) { return leaks(spot); }) > 0.1)
            return std::nullopt;
        // It may be a lid, with the corners of the fill over it.
        const auto is_fenced = [&](const FluidPosition& spot) {
            return std::ranges::all_of(sideways(), [&](const Vec3& way) { return meets_wall(spot, way).has_value(); });
        };
        if (share_beneath() > 0.5 && share_of(beneath_, is_fenced) > 0.5 && share_of(over_, is_fenced) < 0.5)
            return std::nullopt;
        return true;
    }

    double share_beneath() const {
        return static_cast<double>(beneath_.size()) /
               static_cast<double>(beneath_.size() + over_.size() + beside_.size());
    }

private:
    template <class Test>
    static double share_of(std::span<const FluidPosition> spots, const Test& test, std::size_t most = 128) {
        const std::size_t tried = std::min(spots.size(), most);
        double held = 0;
        for (std::size_t k = 0; k < tried; ++k) held += test(spots[k * spots.size() / tried]) ? 1 : 0;
        return held / static_cast<double>(tried);
    }

    // The share of the way at which the first wall is.
    std::optional<double> first_wall(const FluidPosition& spot, const Vec3& to) const {
        std::optional<double> first;
        for (std::size_t k = 0; k < walls_.size(); ++k) {
            const std::optional<Pose>& pose = sample_.moments[spot.moment][k];
            if (!pose) continue;
            if (const auto found = walls_[k].between(*pose, spot.point, to); !found.empty())
                first = std::min(first.value_or(1), found[0].share);
        }
        return first;
    }

    // Along an axis, to the world's face.
    double room_from(const FluidPosition& spot, const Vec3& way) const {
        const Box& world = scene_.world.box;
        return std::max({dot(world.min - spot.point, way), dot(world.max - spot.point, way), 0.0});
    }

    // How far it is to one within the world.
    std::optional<double> meets_wall(const FluidPosition& spot, const Vec3& way) const {
        const double room = room_from(spot, way) + 1e-3 * std::ranges::min(scene_.world.box.size());
        const std::optional<double> share = first_wall(spot, spot.point + way * room);
        return share ? std::optional(*share * room) : std::nullopt;
    }

    std::vector<Vec3> sideways() const {
        std::vector<Vec3> ways;
        for (std::size_t side = 0; side < 6; ++side) {
            if (ground_.up_[side / 2] != 0 || scene_.world.periodic[side / 2]) continue;
            ways.emplace_back()[side / 2] = side % 2 == 0 ? -1 : 1;
        }
        return ways;
    }

    // Whether it can come out from under the mesh, within the world.
    bool leaks(const FluidPosition& spot) const {
        const Pose pose = sample_.moments[spot.moment][ground_.wall_].value_or(Pose{});
        return std::ranges::any_of(sideways(), [&](const Vec3& way) {
            const double free = meets_wall(spot, way).value_or(room_from(spot, way));
            return ground_.column_at(pose, spot.point + way * (0.98 * free)).over == 0;
        });
    }

    // Whether the mesh has hardly a hole, and the fill reaches only a little beyond its sides.
    bool is_overhung() const {
        const auto is_in_hole = [&](const FluidPosition& spot) {
            const Box& box = ground_.bounds_;
            const Vec3 own = sample_.moments[spot.moment][ground_.wall_].value_or(Pose{}).inverse()(spot.point);
            return length(cross(box.clamp(own) - own, ground_.up_)) == 0;
        };
        const auto covered = static_cast<double>(beneath_.size() + over_.size());
        const auto beside = static_cast<double>(beside_.size());
        return beside < covered && share_of(beside_, is_in_hole) * beside < 0.05 * covered;
    }

    // Of the lower part of the fill and what is beside the mesh with a free way to that, the share of the latter.
    double open_share() const {
        if (beside_.empty()) return 0;
        const auto sees_beneath = [&](const FluidPosition& spot) {
            constexpr std::ptrdiff_t tried = 6;
            std::vector<std::pair<double, const FluidPosition*>> near;
            for (const FluidPosition& other : beneath_) {
                if (other.moment == spot.moment) near.emplace_back(length(other.point - spot.point), &other);
            }
            const auto end = near.begin() + std::min(tried, std::ssize(near));
            std::partial_sort(near.begin(), end, near.end());
            return std::any_of(near.begin(), end,
                               [&](const auto& each) { return !first_wall(spot, each.second->point); });
        };
        const double open = share_of(beside_, sees_beneath, 512) * static_cast<double>(beside_.size());
        return open / (open + static_cast<double>(beneath_.size()));
    }

    const Scene& scene_;
    const FillSample& sample_;
    const Ground& ground_;
    std::vector<WallCrossings> walls_;
    std::vector<FluidPosition> beneath_;
    std::vector<FluidPosition> over_;
    std::vector<FluidPosition> beside_;
    std::size_t under_layers_ = 0;  // of those beneath, how many have more than one over them
    std::size_t roofed_ = 0;        // of those over it, how many have another part over them
    // Of the mesh over the spots.
    double lowest_ = HUGE_VAL;
    double highest_ = -HUGE_VAL;
};

Ground::Ground(const Scene& scene, std::size_t wall, Shells shells)
    : wall_(wall),
      shells_(std::move(shells)),
      crossings_(scene.walls[wall], scene.world),
      bounds_(bounds_of(scene.walls[wall], scene.world)) {
    const Vec3 gravity = settling_part(scene.gravity_at(0), scene.world);
    const auto strongest = std::ranges::max_element(gravity, {}, [](double part) { return std::abs(part); });
    const auto axis = static_cast<std::size_t>(strongest - gravity.begin());
    if (*strongest != 0) up_[axis] = *strongest < 0 ? 1 : -1;
    if (*strongest == 0 && scene.walls[wall].inside == Inside::solid) up_[2] = 1;
}

std::optional<Ground> Ground::of(const Scene& scene, const FillSample& sample, std::size_t wall, const Shells& shells,
                                 const Origin& fill) {
    const Wall& own = scene.walls[wall];
    if (!shells.has_open_part() || own.inside == Inside::hollow) return std::nullopt;
    Ground ground(scene, wall, shells);
    if (ground.up_ == Vec3{}) return std::nullopt;
    if (own.inside == Inside::solid && shells.size() == 0) return ground;
    Survey survey(scene, sample, ground);
    const std::optional<bool> is_ground = survey.finds_ground();
    if (is_ground.value_or(own.inside == Inside::solid)) return ground;
    if (is_ground) return std::nullopt;
    throw BadInput(
        own.origin,
        fmt::format("the open mesh{} lies over {:.0f}% of what {} fills, and may be the ground or a thin part in it",
                    own.name.empty() ? "" : " " + in_quotes(own.name), 100 * survey.share_beneath(), fill.text()),
        R"(give the wall inside = "solid" to leave what is under it empty, or inside = "hollow" to fill both sides)");
}

Ground::Column Ground::column_at(const Pose& pose, const Vec3& point) const {
    const double reach = std::abs(dot(point - pose(bounds_.centre()), up_)) + length(bounds_.size());
    Column column;
    for (const auto& [share, triangle] : crossings_.between(pose, point - up_ * reach, point + up_ * reach)) {
        if (!shells_.is_open(triangle)) continue;
        if (share > 0.5 && column.over == 0) column.ceiling = (2 * share - 1) * reach;
        ++(share > 0.5 ? column.over : column.under);
    }
    return column;
}

bool Ground::covers(const Pose& pose, const Vec3& point) const { return column_at(pose, point).is_beneath(); }

}  // namespace talus
