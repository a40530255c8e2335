#include "sim/plan/slide.hpp"

#include <numeric>

namespace talus {
namespace {

using Xyz = kernels::Xyz<float>;
using kernels::cross3;
using kernels::dot3;
using kernels::squared;
using kernels::three_at;

// The shift of the robot's centre, and its turns about its principal axes, scaled so that the length of the whole is
// the rms of its surface's motion.
using Twist = std::array<float, 6>;

float product_of(const Twist& a, const Twist& b) { return std::inner_product(a.begin(), a.end(), b.begin(), 0.0F); }

// A twist has to open it by at least `needed`.
struct Stop {
    Twist normal;
    float needed;
};

class TwistFrame {
public:
    TwistFrame(const kernels::Robot& robot, const Placing& placing)
        : robot_(robot),
          placing_(placing),
          centre_(three_at(placing.at) + kernels::turned_by(&placing, three_at(robot.centre))) {
        float whole = 0;
        for (const auto& spread : robot.spreads) whole += squared(three_at(spread));
        for (std::size_t k = 0; k < 3; ++k) {
            const Xyz spread = kernels::turned_by(&placing, three_at(robot.spreads[k]));
            axes_.at(k) = spread * (1 / std::sqrt(squared(spread)));
            radii_.at(k) = std::sqrt(whole - squared(spread));
        }
    }

    Twist towards(const Placing& target) const {
        const kernels::Course course = kernels::course_between(placing_, target);
        const Xyz shift = three_at(target.at) + kernels::turned_by(&target, three_at(robot_.centre)) - centre_;
        Twist twist{shift.x, shift.y, shift.z};
        for (std::size_t k = 0; k < 3; ++k)
            twist.at(3 + k) = course.angle * dot3(course.axis, axes_.at(k)) * radii_.at(k);
        return twist;
    }

    // How a twist moves a point of the robot along a direction.
    Twist along(const Xyz& point, const Xyz& direction) const {
        Twist twist{direction.x, direction.y, direction.z};
        for (std::size_t k = 0; k < 3; ++k)
            twist.at(3 + k) = dot3(cross3(point - centre_, direction), axes_.at(k)) / radii_.at(k);
        return twist;
    }

    Placing after(const Twist& twist) const {
        Xyz turn{};
        for (std::size_t k = 0; k < 3; ++k) turn = turn + axes_.at(k) * (twist.at(3 + k) / radii_.at(k));
        const float angle = std::sqrt(squared(turn));
        const kernels::Course turning{placing_, {}, turn * (1 / std::max(angle, 1e-18F)), angle};
        const Placing turned = kernels::placing_along(&turning, 1);
        const Xyz origin =
            centre_ + Xyz{twist[0], twist[1], twist[2]} - kernels::turned_by(&turned, three_at(robot_.centre));
        return kernels::placing_from(kernels::kept_in_bounds(&robot_, origin), turned.w, three_at(turned.v));
    }

private:
    const kernels::Robot& robot_;
    Placing placing_;
    Xyz centre_;
    std::array<Xyz, 3> axes_{};
    std::array<float, 3> radii_{};
};

struct Contact {
    float gap;
    Xyz normal;
    Xyz point;  // on the robot
};

// The nearest first.
void find_contacts(const FreeSpace& space, const Placing& placing, float reach, std::vector<Contact>& contacts) {
    constexpr std::uint32_t most_pairs = 1024;
    const kernels::Meshes meshes = space.meshes_at(placing);
    const float unit = space.robot.unit;
    contacts.clear();
    kernels::PairLanes pairs;
    kernels::PairWalk walk;
    kernels::start_pair_walk(&walk);
    for (std::uint32_t tested = 0; tested < most_pairs; tested += LANES) {
        const std::uint32_t count = kernels::next_pair_lanes(&meshes, reach + space.caution.clearance, &walk, &pairs);
        if (count == 0) break;
        const kernels::PlacedLanes placed = kernels::placed_lanes(&pairs, &meshes.relation.to_a, unit);
        const kernels::Bridge bridge = kernels::bridge_of(&placed);
        const kernels::real gaps = kernels::square_root(bridge.squared) / unit - space.caution.clearance;
        const kernels::Vec normals = kernels::normal_of(&bridge);
        const kernels::Vec points = kernels::scale(kernels::add(bridge.from, bridge.way), kernels::splat(1 / unit));
        for (std::uint32_t k = 0; k < count; ++k) {
            if (gaps[k] < reach)
                contacts.push_back(
                    {gaps[k], {normals.x[k], normals.y[k], normals.z[k]}, {points.x[k], points.y[k], points.z[k]}});
        }
    }
    std::ranges::sort(contacts, {}, &Contact::gap);
}

// The first contacts are left as those of the stops.
void find_stops(std::span<Contact> contacts, const TwistFrame& frame, float margin, std::vector<Stop>& stops) {
    constexpr std::size_t most_stops = 24;
    stops.clear();
    for (std::size_t kept = 0; Contact contact : contacts) {
        // The next triangle of a smooth surface would seem to stand in the way, so it takes the plane of a nearer
        // contact.
        for (const Contact& nearer : contacts.first(kept)) {
            const float height = contact.gap * dot3(contact.normal, nearer.normal);
            if (height < 0.99F * nearer.gap) continue;
            contact = {height, nearer.normal, contact.point};
            break;
        }
        const Stop stop{frame.along(contact.point, contact.normal),
                        (contact.gap > margin ? 1 : 0.5F) * (margin - contact.gap)};
        const auto is_like = [&](const Stop& other) {
            float sum = 0;
            for (std::size_t k = 0; k < stop.normal.size(); ++k)
                sum += (stop.normal[k] - other.normal[k]) * (stop.normal[k] - other.normal[k]);
            return sum < 1e-3F;
        };
        if (std::ranges::any_of(stops, is_like)) continue;
        stops.push_back(stop);
        contacts[kept++] = contact;
        if (kept == most_stops) break;
    }
}

bool is_pinched(std::span<const Contact> contacts) {
    return std::ranges::any_of(contacts, [&](const Contact& a) {
        return std::ranges::any_of(contacts, [&](const Contact& b) { return dot3(a.normal, b.normal) < -0.5F; });
    });
}

Xyz middle_of(std::span<const Contact> contacts) {
    Xyz sum{};
    for (const Contact& contact : contacts) sum = sum + contact.point;
    return sum * (1 / static_cast<float>(contacts.size()));
}

void add_bounds(const kernels::Robot& robot, const Placing& placing, const TwistFrame& frame, float reach,
                std::vector<Stop>& stops) {
    for (std::size_t axis = 0; axis < 3; ++axis) {
        const Xyz way{axis == 0 ? 1.0F : 0.0F, axis == 1 ? 1.0F : 0.0F, axis == 2 ? 1.0F : 0.0F};
        const float below = placing.at[axis] - robot.low[axis];
        const float above = robot.high[axis] - placing.at[axis];
        if (below < reach) stops.push_back({frame.along(three_at(placing.at), way), -below});
        if (above < reach) stops.push_back({frame.along(three_at(placing.at), -way), -above});
    }
}

// The nearest twist that the stops allow, by Hildreth's method. They give a little, since in a gap not all can be met.
Twist retracted(Twist twist, std::span<const Stop> stops, float tolerance) {
    constexpr float give = 1e-3F;
    std::vector<float> pushes(stops.size());
    for (int sweep = 0; sweep < 40; ++sweep) {
        float largest = 0;
        for (std::size_t k = 0; k < stops.size(); ++k) {
            const auto& [normal, needed] = stops[k];
            const float change =
                std::max((needed - product_of(normal, twist) - give * pushes[k]) / (product_of(normal, normal) + give),
                         -pushes[k]);
            if (change == 0) continue;
            pushes[k] += change;
            for (std::size_t part = 0; part < twist.size(); ++part) twist.at(part) += change * normal.at(part);
            largest = std::max(largest, std::abs(change));
        }
        if (largest < tolerance) break;
    }
    return twist;
}

}  // namespace

SlidPath slide_towards(const FreeSpace& space, const Placing& from, const Placing& target, float margin,
                       int most_steps) {
    const kernels::Margins care{space.caution.clearance, 0.25F * margin, 0.1F * margin};
    SlidPath slide;
    Placing at = from;
    float stride = 2 * space.size;
    float stretch = space.robot.stretch;
    std::vector<Contact> contacts;
    std::vector<Stop> stops;
    for (int step = 0, stalls = 0; step < most_steps && stalls < 3; ++step) {
        const TwistFrame frame(space.robot, at);
        Twist wanted = frame.towards(target);
        const float left = std::sqrt(product_of(wanted, wanted));
        if (left < std::max(stride, 8 * margin) && space.is_free(at, target, space.caution)) {
            slide.poses.push_back(target);
            slide.has_arrived = true;
            break;
        }
        const float length = std::min(left, stride);
        for (float& part : wanted) part *= length / std::max(left, 1e-30F);
        find_contacts(space, at, 2 * margin, contacts);
        find_stops(contacts, frame, margin, stops);
        const auto stopping = std::span(contacts).first(stops.size());
        if (!slide.poses.empty() && is_pinched(stopping)) slide.pinch = {slide.poses.size() - 1, middle_of(stopping)};
        add_bounds(space.robot, at, frame, 2 * length, stops);
        const Twist twist = retracted(wanted, stops, 0.02F * margin);
        if (product_of(twist, wanted) < 0.01F * length * length) break;
        const kernels::Course course = kernels::course_between(at, frame.after(twist));
        const float share = space.free_share(course, care, stretch);
        stride = share == 1 ? 2 * length : std::max(std::max(1.5F * share, 0.25F) * length, 2 * margin);
        stalls = share * length < margin && length < 8 * margin ? stalls + 1 : 0;
        if (share > 0) slide.poses.push_back(at = kernels::placing_along(&course, share));
    }
    return slide;
}

}  // namespace talus
