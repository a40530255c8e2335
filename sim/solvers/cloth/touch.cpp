#include "sim/solvers/cloth/touch.hpp"

#include "sim/geometry/collide/common.hpp"

namespace talus {
namespace {

// An overlap of a thickness is undone in this time.
constexpr double easing_time = 0.02;
// Or at the speed of a throw to this share of the thickness, on earth.
constexpr double easing_throw = 0.01;
constexpr std::size_t most_to_compare = 16;

const ClothTouch* forerunner(std::span<const ClothTouch> before, std::uint32_t piece, const Vec3& normal) {
    if (before.size() > most_to_compare) {
        const auto found = std::ranges::lower_bound(before, piece, {}, &ClothTouch::piece);
        return found != before.end() && found->piece == piece ? &*found : nullptr;
    }
    const ClothTouch* best = nullptr;
    double most = 0.7;
    for (const ClothTouch& touch : before) {
        if (dot(normal_of(touch), normal) <= most) continue;
        most = dot(normal_of(touch), normal);
        best = &touch;
    }
    return best;
}

}  // namespace

std::span<const ClothTouch> touches_of(const Touches& all, std::uint64_t owner) {
    const auto first = std::ranges::lower_bound(all, owner, {}, &ClothTouch::owner);
    return {first, std::find_if(first, all.end(), [&](const ClothTouch& touch) { return touch.owner != owner; })};
}

bool gives_way(const ClothRound& round, const ClothPoint& point, const Meeting& meeting, std::uint32_t partner) {
    double free = 0;
    for (std::size_t k = 0; k < 3; ++k)
        free += round.fabric.inverse_masses[point.vertices[k]] > 0 ? point.weights[k] : 0;
    const bool is_clear = meeting.gap > -round.cloth_at(point.vertices[0]).thickness / 2;
    // Beside a pin, a small overlap would lever the free vertices far.
    if (free > (is_clear ? 0.1 : 0.999)) return true;
    const std::size_t walls = round.scene.walls.size();
    return is_clear && partner >= walls && round.bodies[partner - walls].view.mass > 0;
}

bool has_turned_round(std::span<const ClothTouch> before, const Vec3& normal) {
    return std::ranges::any_of(before, [&](const ClothTouch& touch) { return dot(normal_of(touch), normal) < -0.5; }) &&
           std::ranges::none_of(before, [&](const ClothTouch& touch) { return dot(normal_of(touch), normal) > 0.5; });
}

ClothTouch touch_from(const ClothRound& round, const Meeting& meeting, std::uint64_t owner, std::uint32_t piece,
                      std::uint32_t partner, std::span<const ClothTouch> before) {
    const ClothTouch* last = forerunner(before, piece, meeting.normal);
    double allowance = std::max(-meeting.gap, 0.0);
    if (last != nullptr && allowance > 0) {
        const double easing = meeting.is_firm
                                  ? std::sqrt(2 * 9.81 * easing_throw * round.cloth_at(meeting.nodes[0]).thickness)
                                  : round.fabric.thickest / easing_time;
        allowance = std::clamp(last->allowance - easing * round.duration, 0.0, allowance);
    }
    ClothTouch touch{owner,
                     piece,
                     partner,
                     static_cast<float>(allowance),
                     static_cast<float>(std::clamp(2 - 2 * meeting.gap / meeting.margin, 0.0, 1.0)),
                     {}};
    kernels::ClothContact& contact = touch.contact;
    for (std::size_t k = 0; k < 4; ++k) {
        contact.nodes[k] = meeting.nodes[k];
        contact.weights[k] = static_cast<float>(meeting.weights[k]);
    }
    collide::store(meeting.normal, contact.normal);
    collide::store(meeting.surface, contact.surface);
    contact.gap = static_cast<float>(meeting.gap + allowance);
    contact.friction = static_cast<float>(meeting.friction);
    if (last == nullptr) return touch;
    const Vec3 spring{last->contact.spring[0], last->contact.spring[1], last->contact.spring[2]};
    collide::store(spring - meeting.normal * dot(spring, meeting.normal), contact.spring);
    return touch;
}

Vec3 upward(const Scene& scene) {
    const Vec3 gravity = scene.gravity_at(0);
    return gravity == Vec3{} ? Vec3{0, 0, 1} : unit(gravity) * -1;
}

Vec3 spin_from(const BodyView& body, const Vec3& impulse) {
    const Vec3 own = body.pose.rotation.inverse()(impulse);
    const Vec3 about = body.moments();
    return body.pose.rotation({own[0] / about[0], own[1] / about[1], own[2] / about[2]});
}

Straying::Straying(std::span<const Vec3> from, std::span<const Vec3> to) {
    Box moves = Box::none();
    for (std::size_t k = 0; k < to.size(); ++k) moves.include(to[k] - from[k]);
    drift = moves.centre();
    for (std::size_t k = 0; k < to.size(); ++k)
        most = std::max(most, dot(to[k] - from[k] - drift, to[k] - from[k] - drift));
    most = std::sqrt(most);
}

}  // namespace talus
