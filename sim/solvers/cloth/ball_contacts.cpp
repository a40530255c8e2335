#include "sim/solvers/cloth/ball_contacts.hpp"

#include "scheduler/parallel.hpp"

namespace talus {
namespace {

// Of the longest edge.
constexpr double cloth_skin = 0.15;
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

Foot foot_on(const ClothRound& round, std::span<const Vec3> at, std::uint32_t triangle, Vec3 point) {
    const Corners corners = corners_of(round.fabric, at, triangle);
    if (is_periodic(round.scene.world)) {
        const Vec3 middle = (corners[0] + corners[1] + corners[2]) * (1.0 / 3);
        point = middle + round.scene.world.separation(point, middle);
    }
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

bool is_at_rim(const Fabric& fabric, const Foot& foot) {
    const auto& corners = fabric.rest.triangles[foot.triangle];
    bool at_rim = std::ranges::min(foot.weights) == 0;
    for (std::size_t k = 0; k < 3; ++k) at_rim = at_rim && (foot.weights[k] == 0 || fabric.on_rim[corners[k]] != 0);
    return at_rim;
}

Wetting wetting_at(const ClothRound& round, std::uint32_t ball, const Foot& foot) {
    const auto& corners = round.fabric.rest.triangles[foot.triangle];
    Wetting wetting{ball, {corners, foot.weights}, foot.distance, 0};
    if (is_at_rim(round.fabric, foot)) {
        const Vec3 normal = unit(area_vector(corners_of(round.fabric, round.positions, foot.triangle)));
        wetting.height = std::abs(dot(foot.way, normal));
        wetting.aside = length(cross(foot.way, normal));
    }
    wetting.height -= round.cloth_at(corners[0]).thickness / 2;
    return wetting;
}

// Whether the centre has been pressed through since the last round, and has not gone round a rim.
bool has_crossed(const Fabric& fabric, const Foot& foot, std::span<const ClothTouch> before) {
    const auto& corners = fabric.rest.triangles[foot.triangle];
    return !is_at_rim(fabric, foot) && has_turned_round(before, foot.way * (1 / foot.distance)) &&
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
        if (strayed_ <= cloth_skin * fabric.longest_edge) return;
    }
    anchors_.assign(round.positions.begin(), round.positions.end());
    images_ = round.scene.world.image_shifts();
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
    const auto offer = [&](std::uint32_t triangle) {
        const double distance = foot_on(round, anchors_, triangle, centre).distance;
        if (distance < reach) near.triangles.emplace_back(distance, triangle);
    };
    for (const Vec3& shift : images_) grid_.for_each_near(centre + shift, reach + widest_, offer);
    std::ranges::sort(near.triangles);
    near.triangles.erase(std::unique(near.triangles.begin(), near.triangles.end()), near.triangles.end());
}

std::vector<Wetting> BallContacts::wettings() const {
    std::vector<Wetting> all;
    for (const Near& near : near_) {
        if (near.wetting) all.push_back(*near.wetting);
    }
    return all;
}

Touches BallContacts::find(const ClothRound& round, std::span<const ClothBall> balls, std::uint32_t first_node,
                           const Touches& before) {
    line_up(balls);
    if (balls.empty()) return {};
    const Fabric& fabric = round.fabric;
    follow_cloth(round);
    const double fastest = round.stride / round.duration;
    return collect<ClothTouch>(
        round.executor, "cloth-particle", balls.size(), 128, [&](std::uint32_t index, Touches& found) {
            const ClothBall& ball = balls[index];
            if (ball.radius < 0) return;
            // The ball is seen again only after its own period.
            const double ahead = std::max(ball.period / round.duration, 1.0);
            const double reach =
                ball.radius + fabric.thickest / 2 + round.margin((length(ball.velocity) + fastest) * ahead);
            const bool wets = ball.material - first_fluid_material < round.scene.fluids.size();
            const double wet_reach = wets ? 2 * no_drag_beyond * ball.radius + fabric.thickest / 2 : 0;
            Near& near = near_[index];
            const Vec3 centre = ball.position - drift_;
            if (length(centre - near.anchor) + strayed_ + std::max(reach, wet_reach) > near.reach)
                list(round, near, centre, std::max(reach, wet_reach) + 2 * cloth_skin * fabric.longest_edge);
            const double doubt = length(centre - near.anchor) + strayed_;
            thread_local std::vector<Foot> feet;
            feet.clear();
            Foot wet{NONE, {}, {}, wet_reach};
            for (const auto& [distance, triangle] : near.triangles) {
                if (distance - doubt > std::max(reach, wet.distance * (1 + 1e-9))) break;
                if (fabric.is_gone(fabric.rest.triangles[triangle][0])) continue;
                const Foot foot = foot_on(round, round.positions, triangle, ball.position);
                if (foot.distance < reach && foot.distance > 0) feet.push_back(foot);
                if (std::pair(foot.distance, triangle) < std::pair(wet.distance, wet.triangle)) wet = foot;
            }
            near.wetting = wets && wet.triangle != NONE ? std::optional(wetting_at(round, index, wet)) : std::nullopt;
            std::ranges::sort(feet, {}, &Foot::triangle);
            if (feet.empty()) return;
            const std::span<const ClothTouch> last = touches_of(before, ball.key);
            const Foot nearest = std::ranges::min(feet, {}, &Foot::distance);
            if (has_crossed(fabric, nearest, last))
                feet.assign(1, {nearest.triangle, nearest.weights, nearest.way, -nearest.distance});
            if (feet.size() > 1 && (feet.size() <= most_to_sift || ball.radius < fabric.longest_edge)) sift(feet);
            for (const Foot& foot : feet) {
                const auto& [a, b, c] = fabric.rest.triangles[foot.triangle];
                const Vec3 normal = foot.way * (1 / foot.distance);
                const Vec3 cloth = ClothPoint{{a, b, c}, foot.weights}.of(round.velocities);
                const Meeting meeting{
                    {first_node + index, a, b, c},
                    {1, -foot.weights[0], -foot.weights[1], -foot.weights[2]},
                    normal,
                    foot.distance - ball.radius - round.cloth_at(a).thickness / 2,
                    round.margin(std::min(length(cloth - ball.velocity), length(ball.velocity) + fastest) * ahead),
                    ball.is_fluid() ? 0 : round.friction(a, ball.material),
                    cross(ball.spin, normal * ball.radius)};
                if (meeting.gap < meeting.margin)
                    found.push_back(touch_from(round, meeting, ball.key, foot.triangle, index, last));
            }
        });
}

}  // namespace talus
