// What material points can touch, at one moment: the walls, and then the boulders and bodies. Each has a slot.
// After them comes one for cloths, which only hide points from each other here.
#pragma once

#include "sim/geometry/shape/body_view.hpp"
#include "sim/geometry/shape/triangle_grid.hpp"
#include "sim/world/walls.hpp"

namespace talus {

// A body, or a sphere, which has no form and its radius for a scale.
struct Boulder {
    BodyView body;

    double reach() const { return body.form != nullptr ? body.reach() : body.scale; }
};

class Surroundings {
public:
    Surroundings(const Scene& scene, const Walls& walls) : scene_(scene), moving_(walls) {}

    // By id, as they are at that time.
    void see(std::vector<Boulder> boulders, double time);
    // Takes the velocities over a span of time, and the poses at a share of it.
    void look(double time, double span, double share);

    std::size_t slots() const { return walls_.size() + boulders_.size(); }
    // The same from one span to the next: a wall's place, or the number of walls and an id.
    std::uint32_t key_of(std::size_t slot) const {
        return static_cast<std::uint32_t>(is_wall(slot) ? slot : walls_.size() + boulder(slot).body.id);
    }
    // Changes when anything comes or goes, open outlets included.
    std::vector<std::uint32_t> signature() const;
    // No surface comes nearer to anything faster.
    double top_speed() const;
    double time() const { return time_; }

    bool is_wall(std::size_t slot) const { return slot < walls_.size(); }
    bool is_sheet(std::size_t slot) const { return slot == slots(); }
    bool is_present(std::size_t slot) const { return !is_wall(slot) || walls_[slot].present; }
    const WallSweep& sweep_of(std::size_t wall) const { return walls_[wall]; }
    const Boulder& boulder(std::size_t slot) const { return boulders_[slot - walls_.size()]; }
    // Whether a point can be behind it. The distance from any other is never negative.
    bool is_solid(std::size_t slot) const {
        return is_wall(slot) ? std::holds_alternative<Plane>(scene_.walls[slot].shape) : !is_sheet(slot);
    }

    // Replaces `found` by the nearest point of each face, always in the same order. A mesh is one face, and is left out
    // if it is beyond reach; the distance from a body is then only known to be more than that.
    void find_faces(std::size_t slot, const Vec3& point, double reach, std::vector<Boundary>& found) const;

    bool stands_still = false;
    std::shared_ptr<const TriangleGrid> sheet;  // or null

private:
    const Scene& scene_;
    const Walls& moving_;
    std::vector<WallSweep> walls_;
    std::vector<Boulder> seen_;
    std::vector<Boulder> boulders_;
    double seen_at_ = 0;
    double time_ = 0;
};

}  // namespace talus
