// Which closed walls are vessels for one fill or feed, and which are solid parts; and which open ones are its ground.
//
// A closed surface does not say which of its sides is metal. That is judged for each shell from how much of the fill it
// encloses, and from what would become of the rest. docs/walls.md gives the rule.
#pragma once

#include "sim/model/fill/ground.hpp"
#include "sim/model/fill/obstacles.hpp"

namespace talus {

// Places spread evenly over a fill, where the walls' surfaces leave room for a particle.
struct FillSample {
    struct FluidPosition {
        Vec3 point;
        std::size_t moment = 0;
    };

    Box bounds;
    std::vector<WallPoses> moments;  // a feed has several
    std::vector<FluidPosition> spots = {};
};

class Interiors {
public:
    // Throws BadInput for a wall that may be either. `origin` is of the fill.
    Interiors(const Scene& scene, const FillSample& sample, const Origin& origin);

    // Whether the point is within the vessels, in no solid part and over the ground.
    bool admit(const WallPoses& poses, const Vec3& point) const;
    bool admit_all() const { return closed_.empty() && grounds_.empty(); }

private:
    enum class Role : std::uint8_t {
        solid,
        vessel,         // the fill lies within all of these
        stated_vessel,  // and within one of these
        casing,         // the outside of a stated vessel's metal
    };

    struct ClosedWall {
        std::size_t index;
        Shells shells;
        std::vector<Role> roles;
    };

    struct Enclosed;
    static std::vector<Enclosed> enclosed_by(std::span<ClosedWall> walls, const FillSample& sample);

    void judge_shells(const Scene& scene, const FillSample& sample, const Origin& origin);
    bool is_underground(const WallPoses& poses, const Vec3& point) const;

    std::vector<ClosedWall> closed_;
    std::vector<Ground> grounds_;
};

}  // namespace talus
