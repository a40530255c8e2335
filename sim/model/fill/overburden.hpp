// The stresses of level ground under its own weight, from the column of geostatic continua over each point.
// In porous ground under water they are the effective ones.
#pragma once

#include <map>

#include "sim/model/fill/continuum_fill.hpp"

namespace talus {

class Overburden {
public:
    // Collective. It knows the columns of this rank's points.
    Overburden(const Scene& scene, std::span<const ContinuumFill> fills, Ranks& ranks);

    // Along the axes, with tension positive.
    Vec3 stress_at(std::size_t continuum, const Vec3& position) const;
    // From the lowest point to the highest.
    double height() const { return height_; }

private:
    using Column = std::array<std::int64_t, 2>;
    struct Layer {
        double height;
        double weight;  // of its point, less its buoyancy, Pa
        double above;   // that of the layers over it
    };
    struct Stratum {
        Vec3 corner;
        Vec3 pitch;
        std::map<Column, std::vector<Layer>> columns;  // rising
    };

    Column column_of(const Stratum& stratum, const Vec3& position) const;

    const Scene& scene_;
    std::size_t axis_ = 2;  // that gravity is nearest to
    double up_ = 1;
    double height_ = 0;
    std::vector<Stratum> strata_;
};

}  // namespace talus
