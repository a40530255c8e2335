// An open mesh that is the ground for one fill or feed, which then puts nothing under it.
//
// A terrain looks like a shelf or a chute. They are told apart by whether the fill reaches round the mesh, and by what
// would become of its lower part. docs/walls.md gives the rule.
#pragma once

#include "sim/core/bad_input.hpp"
#include "sim/model/fill/shells.hpp"
#include "sim/model/fill/wall_crossings.hpp"
#include "sim/scene/scene.hpp"

namespace talus {

struct FillSample;

class Ground {
public:
    // Nothing for a wall that is filled on both sides. Throws BadInput for one that may be either.
    static std::optional<Ground> of(const Scene& scene, const FillSample& sample, std::size_t wall,
                                    const Shells& shells, const Origin& fill);

    std::size_t wall() const { return wall_; }
    bool covers(const Pose& pose, const Vec3& point) const;

private:
    // The open parts of the mesh straight over and under a point.
    struct Column {
        std::size_t over = 0;
        std::size_t under = 0;
        double ceiling = 0;  // how far the first one over it is

        bool is_beneath() const { return over > 0 && under == 0; }
    };

    class Survey;

    Ground(const Scene& scene, std::size_t wall, Shells shells);
    Column column_at(const Pose& pose, const Vec3& point) const;

    std::size_t wall_;
    Shells shells_;
    WallCrossings crossings_;
    Box bounds_;
    Vec3 up_{};  // along an axis; 0 without gravity
};

}  // namespace talus
