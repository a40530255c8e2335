#include "sim/coupling/cloth_bodies.hpp"

#include "sim/solvers/cloth/touch.hpp"

namespace talus {
namespace {

Vec3 no_longer_than(const Vec3& vector, double most) {
    return length(vector) > most ? vector * (most / length(vector)) : vector;
}

}  // namespace

std::span<BodyOnCloth> BodiesOnCloth::lend(std::span<const BodyView> bodies, const Vec3& gravity) {
    lent_.clear();
    auto gain = gains_.begin();
    for (const BodyView& body : bodies) {
        while (gain != gains_.end() && gain->id < body.id) ++gain;
        if (gain != gains_.end() && gain->id == body.id) {
            lent_.push_back({body, gain->acceleration, gain->angular_acceleration});
        } else {
            lent_.push_back({body, body.mass > 0 ? gravity : Vec3{}});
        }
    }
    return lent_;
}

void BodiesOnCloth::give_back(std::span<const BodyView> bodies, double span, RigidSolver& rigid) const {
    for (std::size_t k = 0; k < lent_.size(); ++k) {
        const BodyView& start = bodies[k];
        const BodyOnCloth& end = lent_[k];
        if (end.impulse.force == Vec3{} && end.impulse.torque == Vec3{}) continue;
        rigid.push(start.id, end.impulse);
        // That solver spreads the impulse evenly, and would end elsewhere after one that came early or late.
        rigid.displace(start.id,
                       end.view.pose.shift - start.pose.shift - (start.velocity + end.view.velocity) * (span / 2),
                       end.turned - (start.spin + end.view.spin) * (span / 2));
    }
}

// More than gravity's is an impact, which will not come again, or else a load. A body on a cloth learns of that slowly,
// since the cloth's answer moves the load too: faster than by its share of their inertia, the two would swing.
void BodiesOnCloth::learn(std::span<const BodyView> before, std::span<const BodyView> after, double span,
                          const Vec3& gravity) {
    double mass = 0;
    Vec3 centre{};
    for (const BodyView& body : after) {
        mass += body.mass;
        centre = centre + body.pose.shift * body.mass;
    }
    const auto moment_about = [](const Vec3& point, const Vec3& at, double of) {
        return of * dot(at - point, at - point);
    };
    centre = centre * (mass > 0 ? 1 / mass : 0);
    double moment = 0;
    for (const BodyView& body : after)
        moment += std::ranges::max(body.moments()) + moment_about(centre, body.pose.shift, body.mass);
    gains_.clear();
    std::size_t k = 0;
    for (const BodyView& body : after) {
        while (before[k].id < body.id) ++k;
        if (body.mass == 0) continue;
        const BodyOnCloth& lent = lent_[k];
        const auto next = [&](const Vec3& expected, const Vec3& gained, double usual, double share) {
            const Vec3 seen = gained * (1 / span);
            if (lent.impulse.force == Vec3{}) return no_longer_than(seen, usual);
            return no_longer_than(expected + no_longer_than((seen - expected) * share, usual) * 0.25, usual / share);
        };
        gains_.push_back(
            {body.id,
             next(lent.acceleration, body.velocity - before[k].velocity - lent.impulse.force * (1 / body.mass),
                  length(gravity), body.mass / mass),
             next(lent.angular_acceleration, body.spin - before[k].spin - spin_from(body, lent.impulse.torque),
                  length(gravity) / body.reach(),
                  std::ranges::min(body.moments()) / (moment + moment_about(body.pose.shift, centre, mass)))});
    }
}

TALUS_RECORD(BodiesOnCloth::Gain, id, acceleration, angular_acceleration);

void BodiesOnCloth::serialize(const Archive& archive) {
    archive.list("body_gains", gains_);
    for (const Gain& gain : gains_)
        require(are_sane(gain.acceleration, gain.angular_acceleration), "solids.body_gains");
}

}  // namespace talus
