// A user's hand, which draws matter of any kind towards a point with a critically damped spring. Its force and its
// speed are bounded, so walls and joints resist it, and no move of it can make a run unstable. docs/touch.md has the
// law.
#pragma once

#include "sim/engine/engine.hpp"

namespace talus {

class Hand {
public:
    // Takes a body, a boulder or a cloth's vertex alone, and of finer matter a handful. Throws BadInput for what is
    // fixed or has gone.
    Hand(Engine& engine, const Grip& grip);

    // It stays within the world, since what leaves that is lost.
    void move_to(const Vec3& target, const World& world);

    // The clock's steps from one pull to the next.
    std::int64_t period() const { return period_; }
    bool gives_loads() const { return hold_ == Hold::body || hold_ == Hold::grains; }
    // For the solvers, and good until the next call. Loads include the `others` that a user holds.
    Control pull(const Engine& engine, std::span<const OutsideLoad> others);

private:
    enum class Hold { body, grains, cloth, fluid, continuum };

    struct Held {
        std::uint32_t id;
        Vec3 offset;  // from the hand
    };

    void take_body(const Engine& engine, const BodyView& body, const Vec3& offset);
    void take_grains(std::span<const Frame> matter, const Engine& engine, const Vec3& centre, double own_radius);
    void take_particles(const Frame& frame, std::size_t row, const Scene& scene);
    // `mobility` is how much more easily the held point gives than the whole mass would.
    void tune_spring(const Model& model, std::int64_t span, double mobility = 1);
    Vec3 acceleration_of(const Vec3& offset, const Vec3& position, const Vec3& velocity, const Engine& engine) const;
    // With the id, the mass and the acceleration of each that is held in the frame.
    template <class Visit>
    void for_each_held(const Frame& frame, const Engine& engine, const Visit& visit) const;
    std::vector<OutsideLoad> loads_on_body(const Engine& engine) const;
    std::vector<OutsideLoad> loads_on_grains(const Engine& engine) const;
    FrameRequest request_for_held() const;

    Hold hold_ = Hold::grains;
    std::vector<Held> held_;            // by id
    Vec3 arm_{};                        // of the grip on a body, along its principal axes
    bool carries_ = true;               // whether it takes the weight, beside the spring
    std::optional<std::size_t> solid_;  // the material of a continuum that holds together
    double tautness_ = 1;               // the share of the spring that acts
    Vec3 target_{};
    double size_ = 0;
    double most_acceleration_ = 0;
    double top_speed_ = 0;
    double rate_ = 0;  // the spring's natural frequency, rad/s
    std::int64_t period_ = 1;
    std::vector<OutsideLoad> loads_;
    std::vector<VelocityChange> kicks_;
};

}  // namespace talus
