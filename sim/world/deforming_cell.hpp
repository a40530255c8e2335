// The strain of a periodic world over time: at the rates that the scene gives, or at those that hold its stresses.
#pragma once

#include "sim/scene/scene.hpp"
#include "sim/world/clock.hpp"

namespace talus {

// The cell may shrink or grow by this factor along each axis.
inline constexpr double most_cell_stretch = 8;

// Along each axis.
struct CellLoad {
    Vec3 stress{};
    Vec3 stiffness{};       // at most, if every grain moves with the cell
    double grain_time = 0;  // the typical diameter times the root of the density
};

class DeformingCell {
public:
    DeformingCell(const Scene& scene, const Clock& clock) : scene_(scene), clock_(clock) {}

    // From the last steering on. All are 0 in a scene without a cell.
    Vec3 strain_at(std::int64_t step) const {
        return course_.strain + course_.rate * clock_.seconds_at(step - course_.since);
    }
    const Vec3& rate() const { return course_.rate; }
    // At the clock's step.
    World world() const;

    bool is_steered_at(std::int64_t step) const;
    // Sets the rates from the clock's step on. It calls `measure` if a stress is to be held.
    void steer(const std::function<CellLoad()>& measure);

    void serialize(const Archive& archive);

    struct Course {
        std::int64_t since = 0;
        Vec3 strain{};
        Vec3 rate{};
        Vec3 steady_rate{};  // the servos' integral term
    };

private:
    const CellStage* stage_of(std::size_t axis) const;

    const Scene& scene_;
    const Clock& clock_;
    Course course_;
};

}  // namespace talus
