#include "sim/cloth/ball_contacts.hpp"

#include "scheduler/parallel.hpp"

namespace talus {
namespace {

// Of the longest edge.
constexpr double cloth_leash = 0.15;
constexpr std::size_t most_to_sift = 24;

struct Foot {
    std::uint32_t triangle;
    Vec3 weights;
    Vec3 way;  // to the ball's centre
    double distance;
};

Corners corners_of(const Fabric& fabric, std::span<const Vec3> at, std::uint32_t triangle) {
    const auto& [a, b, c] = fabric.rest.triangles[triangle];
    return {at[a], at[b], at[c]};
}

Foot foot_on(const Fabric& fabric, std::span<const Vec3> at, std::uint32_t triangle, const Vec3& point) {
    const Corners corners = corners_of(fabric, at, triangle);
    const Vec3 weights = nearest_weights(corners, point);
    const Vec3 way =
        point - corners[0] - (corners[1] - corners[0]) * weights[1] - (corners[2] - corners[0]) * weights[2];
    return {triangle, weights, way, length(way)};
}

// A foot on or behind the tangent plane of a nearer one is the same contact, seen from the next triangle.
void sift(std::vector<Foot>& feet) {
    std::ranges::stable_sort(feet, {}, &Foot::distance);
    auto kept = feet.begin();
    for (const Foot& foot : feet) {
        const bool hidden = std::any_of(feet.begin(), kept, [&](const Foot& nearer) {
            const Vec3 apart = nearer.way - foot.way;
            return dot(apart, nearer.way) <= (0.01 * length(apart) + 1e-6 * nearer.distance) * nearer.distance;
        });
        if (!hidden) *kept++ = foot;
    }
    feet.erase(kept, feet.end());
}

// Whether the centre has been pressed through since the last round, and has not gone round a rim.
bool has_crossed(const Fabric& fabric, const Foot& foot, std::span<const ClothTouch> before) {
    const auto& corners = fabric.rest.triangles[foot.triangle];
    bool at_rim = std::ranges::min(foot.weights) == 0;
    for (std::size_t k = 0; k < 3; ++k) at_rim = at_rim && (foot.weights[k] == 0 || fabric.on_rim[corners[k]] != 0);
    return !at_rim && has_turned_round(before, foot.way * (1 / foot.distance)) &&
           std::ranges::any_of(before, [&](const ClothTouch& touch) {
               return std::ranges::any_of(fabric.rest.triangles[touch.piece], [&](std::uint32_t vertex) {
                   return fabric.are_near_neighbours(vertex, corners[0]);
               });
           });
}

}  // namespace

void BallContacts::follow_cloth(const ClothRound& round) {
    const Fabric& fabric = round.fabric;
    if (!anchors_.empty()) {
        const Straying straying(anchors_, round.positions);
        drift_ = straying.drift;
        strayed_ = straying.most;
        if (strayed_ <= cloth_leash * fabric.longest_edge) return;
    }
    anchors_.assign(round.positions.begin(), round.positions.end());
    drift_ = {};
    strayed_ = widest_ = 0;
    std::vector<Vec3> middles(fabric.rest.triangles.size());
    for (std::uint32_t triangle = 0; triangle < middles.size(); ++triangle) {
        Box box = Box::none();
        for (const Vec3& corner : corners_of(fabric, anchors_, triangle)) box.include(corner);
        middles[triangle] = box.centre();
        widest_ = std::max(widest_, length(box.size()) / 2);
    }
    grid_ = CellGrid(middles, 3 * widest_);
    for (Near& near : near_) near.reach = -1;
}

void BallContacts::line_up(std::span<const ClothBall> balls) {
    if (std::ranges::equal(near_, balls, {}, &Near::key, &ClothBall::key)) return;
    std::vector<Near> lined(balls.size());
    auto old = near_.begin();
    for (std::size_t k = 0; k < balls.size(); ++k) {
        while (old != near_.end() && old->key < balls[k].key) ++old;
        lined[k] = old != near_.end() && old->key == balls[k].key ? std::move(*old++) : Near{balls[k].key};
    }
    near_ = std::move(lined);
}

void BallContacts::list(const ClothRound& round, Near& near, const Vec3& centre, double reach) const {
    near.anchor = centre;
    near.reach = reach;
    near.triangles.clear();
    grid_.for_each_near(centre, reach + widest_, [&](std::uint32_t triangle) {
        const double distance = foot_on(round.fabric, anchors_, triangle, centre).distance;
        if (distance < reach) near.triangles.emplace_back(triangle, distance);
    });
    std::ranges::sort(near.triangles);
}

Touches BallContacts::find(const ClothRound& round, std::span<const ClothBall> balls, std::uint32_t first_node,
                           const Touches& before) {
    if (balls.empty()) return {};
    const Fabric& fabric = round.fabric;
    follow_cloth(round);
    line_up(balls);
    double fastest = 0;
    for (const Vec3& velocity : round.velocities) fastest = std::max(fastest, dot(velocity, velocity));
    fastest = std::sqrt(fastest);
    return collect<ClothTouch>(
        round.executor, "cloth-particle", balls.size(), 128, [&](std::uint32_t index, Touches& found) {
            const ClothBall& ball = balls[index];
            if (ball.radius < 0) return;
            // The ball is seen again only after its own period.
            const double ahead = std::max(ball.period / round.duration, 1.0);
            const double reach =
                ball.radius + fabric.thickest / 2 + round.margin((length(ball.velocity) + fastest) * ahead);
            Near& near = near_[index];
            const Vec3 centre = ball.position - drift_;
            if (length(centre - near.anchor) + strayed_ + reach > near.reach)
                list(round, near, centre, reach + 2 * cloth_leash * fabric.longest_edge);
            const double listed = length(centre - near.anchor) + strayed_ + reach;
            thread_local std::vector<Foot> feet;
            feet.clear();
            for (const auto& [triangle, distance] : near.triangles) {
                if (distance > listed) continue;
                const Foot foot = foot_on(fabric, round.positions, triangle, ball.position);
                if (foot.distance < reach && foot.distance > 0) feet.push_back(foot);
            }
            if (feet.empty()) return;
            const std::span<const ClothTouch> last = touches_of(before, ball.key);
            const Foot nearest = std::ranges::min(feet, {}, &Foot::distance);
            if (has_crossed(fabric, nearest, last))
                feet.assign(1, {nearest.triangle, nearest.weights, nearest.way, -nearest.distance});
            if (feet.size() > 1 && (feet.size() <= most_to_sift || ball.radius < fabric.longest_edge)) sift(feet);
            for (const Foot& foot : feet) {
                const auto& [a, b, c] = fabric.rest.triangles[foot.triangle];
                const Vec3 normal = foot.way * (1 / foot.distance);
                const Vec3 cloth = round.velocities[a] * foot.weights[0] + round.velocities[b] * foot.weights[1] +
                                   round.velocities[c] * foot.weights[2];
                const Meeting meeting{
                    {first_node + index, a, b, c},
                    {1, -foot.weights[0], -foot.weights[1], -foot.weights[2]},
                    normal,
                    foot.distance - ball.radius - round.cloth_at(a).thickness / 2,
                    round.margin(std::min(length(cloth - ball.velocity), length(ball.velocity) + fastest) * ahead),
                    ball.material == NONE ? 0 : round.friction(a, ball.material),
                    cross(ball.spin, normal * ball.radius)};
                if (meeting.gap < meeting.margin)
                    found.push_back(touch_from(round, meeting, ball.key, foot.triangle, index, last));
            }
        });
}

}  // namespace talus
