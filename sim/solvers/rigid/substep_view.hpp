// The bodies and their contacts at any moment of a substep, as the host sees them between two passes of the kernels.
#pragma once

#include <map>

#include "sim/geometry/search/body_grid.hpp"
#include "sim/solvers/rigid/state.hpp"

namespace talus {

struct NearPoint {
    std::array<Vec3, 2> arms;
    Vec3 normal;  // towards b
    double gap;
    double closing;
    bool loaded;
};

// Moments count from the substep's start. Pairs are numbered as the step's, and those that are added follow.
class SubstepView {
public:
    explicit SubstepView(RigidState& state);

    void begin(std::int64_t substep);
    double start() const { return start_; }
    double length() const { return state_.step.substep; }
    // Of the step, from the substep's start.
    double rest() const { return state_.plan.step - start_; }

    std::size_t pair_count() const { return state_.pairs.size() + added_.size(); }
    const kernels::BodyPair& pair(std::uint32_t k) const {
        return k < state_.pairs.size() ? state_.pairs[k] : added_[k - state_.pairs.size()];
    }
    std::uint32_t marks(std::uint32_t k) const { return k < state_.pairs.size() ? state_.pair_marks[k] : 0; }
    template <class Visit>
    void for_each_pair_of(std::uint32_t body, const Visit& visit) const {
        for (const std::uint32_t k : state_.pairs_of(body)) visit(k);
        for (auto [at, end] = added_of_.equal_range(body); at != end; ++at) visit(at->second);
    }
    // Adds the pairs that a body may come to, where its new speeds take it further than `allowance` out of its bounds.
    void look_ahead(std::uint32_t body, double allowance);

    const kernels::SolverBody& first_solver_body(std::uint32_t body) const { return solver_bodies_[body]; }
    std::span<const kernels::ContactPoint> first_points(std::uint32_t k) const;
    bool has_rows(std::uint32_t k) const { return k < state_.pairs.size() && state_.has_rows(k, counts_[k]); }

    Pose pose_at(std::uint32_t body, double moment) const;
    // With the pose of that moment.
    Wrench speeds_of(std::uint32_t body, const Pose& pose) const;
    // No point of one moves faster against the other.
    double top_speed(std::uint32_t k) const;
    // Of a pair that began the step with no contact: whether it is still too far apart for one, to the step's end.
    bool stays_clear(std::uint32_t k) const;
    // As its rows have them, if it has any, and else from the shapes. `ahead` is the time that matters.
    void find_points(std::uint32_t k, double moment, double ahead, std::vector<NearPoint>& found) const;
    // Whether the plane of a support, which is any contact of the body, hides that point of the pair.
    bool hides(std::uint32_t body, double moment, const kernels::LocalContact& support, std::uint32_t k,
               const NearPoint& point) const;

    // Gives a body that impulse at that moment.
    void strike(std::uint32_t body, double moment, const Wrench& impulse);

    const kernels::Geometry& geometry() const { return geometry_; }

private:
    Vec3 turned_at(std::uint32_t body, double moment) const;
    Vec3 bare_spin(std::uint32_t body) const;
    kernels::SolverBody solver_body_at(std::uint32_t body, const Pose& pose) const;
    double lever_of(std::uint32_t body, std::uint32_t other) const;
    void add_pair(const kernels::BodyPair& pair);

    RigidState& state_;
    kernels::Geometry geometry_{};
    std::span<const kernels::SolverBody> solver_bodies_;
    std::span<const kernels::Manifold> manifolds_;
    std::span<const std::uint32_t> counts_;
    std::span<const kernels::BodyVelocity> body_velocities_;
    double start_ = 0;

    std::optional<BodyGrid> grid_;
    double longest_way_ = 0;  // of any body in the step
    std::vector<kernels::BodyPair> added_;
    std::multimap<std::uint32_t, std::uint32_t> added_of_;
};

inline kernels::LocalContact foothold_of(const NearPoint& point, bool of_a) {
    return {xyz_of<float>(point.arms[of_a ? 0 : 1]), xyz_of<float>(point.normal * (of_a ? 1 : -1))};
}

}  // namespace talus
