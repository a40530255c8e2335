// Exact bodies on cloths. The cloth's solver takes them through a span first, and their own then follows with what that
// has given them.
#pragma once

#include "sim/solvers/cloth/solver.hpp"
#include "sim/solvers/rigid/solver.hpp"

namespace talus {

class BodiesOnCloth {
public:
    // At the start of a span. Each is expected to speed up by all but the cloths as it did in the last.
    std::span<BodyOnCloth> lend(std::span<const BodyView> bodies, const Vec3& gravity);
    // After the cloths' advance, and before the step of the bodies, which are as they were lent.
    void give_back(std::span<const BodyView> bodies, double span, RigidSolver& rigid) const;
    // After that step.
    void learn(std::span<const BodyView> before, std::span<const BodyView> after, double span, const Vec3& gravity);

    void serialize(const Archive& archive);

    struct Gain {
        std::uint64_t id;
        Vec3 acceleration;
        Vec3 angular_acceleration;
    };

private:
    std::vector<BodyOnCloth> lent_;
    std::vector<Gain> gains_;  // by id
};

}  // namespace talus
