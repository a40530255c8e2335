// Chooses the stops of a round among its contacts, and hands their impulses out.
//
// A spring is only as stiff as a vertex's mass allows, which a heavy thing hardly feels. So a contact with a body is a
// stop alone, and the spring of a wall or a sphere has one behind it.
#pragma once

#include "kernels/solvers/cloth/stops.cl"
#include "sim/solvers/cloth/solver.hpp"
#include "sim/solvers/cloth/touch.hpp"

namespace talus {

class ClothStops {
public:
    // Ball k is the node `first_ball` + k, and the bodies that give way follow those.
    ClothStops(const ClothRound& round, std::int64_t substeps, const ClothCompany& company, double span,
               std::uint32_t first_ball, AllTouches& touches);

    // After the round: to the touches of walls, to the balls, and to the bodies, which it takes to the round's end.
    void hand_out();

    std::vector<kernels::ClothStop> stops;
    std::vector<std::uint32_t> islands{0};  // where each starts, and then the end
    std::vector<kernels::Rotor> rotors;
    std::vector<kernels::VertexMotion> body_flights;  // with the velocity that they gain

private:
    enum class Kind : std::uint8_t { body, ball, wall, cloth };

    // One of the two things that a stop is between.
    struct End {
        Kind kind;
        std::uint32_t index;  // of the wall, the body or the ball
        ClothTouch* touch;    // of that with the cloth
    };

    // It pushes the first end along its normal.
    struct Plan {
        std::uint32_t kind;
        std::array<End, 2> ends;
        ClothPoint point;
        Vec3 at;  // on the second end
        Vec3 normal;
        double slack;
        double friction;
    };

    // What is behind a point of the cloth, perhaps behind further layers.
    struct Backing {
        End end;
        double gap;
        double friction;
    };

    End end_of(ClothTouch& touch, bool is_ball) const;
    double mass_of(const End& end) const;
    Vec3 arm_of(const End& end, const Vec3& at) const;
    Vec3 velocity_of(const End& end, const Vec3& at) const;
    Plan plan_for(const End& end) const;
    std::optional<Backing> backing_of(std::uint32_t vertex, const End& front, const Vec3& normal, int layers) const;
    void add_pinches(std::span<const Plan> contacts);
    void add_if_needed(Plan plan);
    void choose_yielding_bodies();
    void join(kernels::ClothStop& stop, const Plan& plan, const End& end, double sign);
    void lay_out();

    const ClothRound& round_;
    double substep_;
    ClothCompany company_;
    double span_;
    std::uint32_t first_ball_;
    AllTouches& touches_;
    double heaviest_ = 0;  // of the bodies
    std::vector<Plan> plans_;
    std::vector<std::uint32_t> places_;       // of their stops
    std::vector<std::uint32_t> body_rotors_;  // NONE for one that does not give way
    std::vector<std::uint32_t> ball_rotors_;
};

}  // namespace talus
