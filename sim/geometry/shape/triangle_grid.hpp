// A mesh with a dense grid over its bounds, whose cells list the triangles that pass through them. The
// kernels walk a copy of it; the queries here, in double precision, are for placing spheres.
#pragma once

#include <optional>

#include "sim/geometry/shape/mesh.hpp"

namespace talus {

class TriangleGrid {
public:
    using Cell = std::array<std::int64_t, 3>;

    // A search that reaches far meets a long triangle in fewer cells if they are large.
    explicit TriangleGrid(Mesh mesh, double least_cell = 0);

    const Mesh& mesh() const { return mesh_; }
    const Box& bounds() const { return bounds_; }
    // The cells are cubes, and their middle is that of the bounds.
    double cell_size() const { return cell_size_; }
    const Cell& cells() const { return cells_; }
    // Cell by cell, x fastest: where its triangles start among the listed ones, and then the end.
    const std::vector<std::uint32_t>& starts() const { return starts_; }
    const std::vector<std::uint32_t>& listed() const { return listed_; }
    // For each cell, how many whole layers of cells around it are empty.
    const std::vector<std::uint8_t>& voids() const { return voids_; }

    // The nearest point of the surface, if one is within reach, and the triangle that it is on.
    std::optional<Vec3> nearest(const Vec3& point, double reach, std::uint32_t* triangle = nullptr) const;
    // Replaces `found` by the triangles in the cells that a box reaches, in ascending order.
    void list_near(const Box& box, std::vector<std::uint32_t>& found) const;
    // For a closed mesh, whichever way its triangles face.
    bool encloses(const Vec3& point) const { return crossed_from(point).size() % 2 == 1; }
    // The triangles that a ray along x crosses; none from outside the bounds.
    std::vector<std::uint32_t> crossed_from(const Vec3& point) const;

private:
    bool list_triangles();
    void measure_voids();
    void cover(const Corners& at, Cell low, Cell high, std::vector<std::uint32_t>& found) const;
    Cell cell_of(const Vec3& point) const;
    std::size_t number_of(const Cell& cell) const {
        return static_cast<std::size_t>((cell[2] * cells_[1] + cell[1]) * cells_[0] + cell[0]);
    }

    Mesh mesh_;
    Box bounds_;
    double cell_size_ = 0;
    Cell cells_{};
    Vec3 corner_{};
    std::vector<std::uint32_t> starts_;
    std::vector<std::uint32_t> listed_;
    std::vector<std::uint8_t> voids_;
};

}  // namespace talus
