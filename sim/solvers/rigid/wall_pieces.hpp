// The walls as exact bodies touch them: planes, triangles, and the edges where a surface ends or bends.
#pragma once

#include "kernels/solvers/rigid/records.h"
#include "sim/world/moving_walls.hpp"

namespace talus {

class WallPieces {
public:
    explicit WallPieces(const Scene& scene);

    // Each about the middle of its wall.
    const std::vector<kernels::WallPiece>& all() const { return pieces_; }
    // Appends those of a wall that may be within reach of a point, in ascending order.
    void list_near(std::size_t wall, const WallSweep& sweep, const Vec3& point, double reach,
                   std::vector<std::uint32_t>& found) const;

private:
    struct Surface {
        std::shared_ptr<const TriangleGrid> grid;  // null for a plane
        Vec3 middle;
        std::uint32_t first;
        std::vector<std::array<std::uint32_t, 3>> edges = {};  // the pieces on each triangle's sides, or NONE
    };

    void add_triangles(Surface& surface);
    void add(std::uint32_t kind, const std::array<Vec3, 4>& at);

    std::vector<kernels::WallPiece> pieces_;
    std::vector<Surface> surfaces_;
};

}  // namespace talus
