// The stresses of level ground under its own weight, from the column of geostatic continua over each point.
#pragma once

#include <map>

#include "sim/model/fill/continuum_fill.hpp"

namespace talus {

class Overburden {
public:
    Overburden(const Scene& scene, std::span<const ContinuumFill> fills);

    // Along the axes, with tension positive.
    Vec3 stress_at(std::size_t continuum, const Vec3& position) const;
    // From the lowest point to the highest.
    double height() const { return height_; }

private:
    using Column = std::array<std::int64_t, 2>;
    struct Stratum {
        Vec3 corner;
        Vec3 pitch;
        double weight;                                  // of a layer of points, Pa
        std::map<Column, std::vector<double>> heights;  // rising
    };

    Column column_of(const Stratum& stratum, const Vec3& position) const;

    const Scene& scene_;
    std::size_t axis_ = 2;  // that gravity is nearest to
    double up_ = 1;
    double height_ = 0;
    std::vector<Stratum> strata_;
};

}  // namespace talus
