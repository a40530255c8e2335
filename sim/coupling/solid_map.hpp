// How much of a fluid's kernel a body fills, against a plane at the same distance. Beside an edge that is less, and in
// a hollow more. A body that counted as a plane everywhere would displace more than its volume.
#pragma once

#include "sim/geometry/shape/form.hpp"

namespace talus {

class SolidMap {
public:
    // As in kernels/solvers/sph/faces.h. The first two are over those of the plane.
    struct Weights {
        Vec3 slope;  // against the gradient of the share
        double share;
        double more_moment;  // than that of a plane with this slope
    };

    // Nothing for a body so large that its edges do not count.
    static std::optional<SolidMap> of(const Form& form, double support);

    // In the form's frame, within the support of its surface.
    Weights at(const Vec3& point) const;

private:
    using Counts = std::array<std::size_t, 3>;

    SolidMap(const Form& form, double support, const Box& box, const Counts& counts);

    Vec3 corner_;
    double pitch_;
    Counts counts_;
    std::vector<std::array<float, 5>> nodes_;  // x fastest
};

}  // namespace talus
