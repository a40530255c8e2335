#include "sim/geometry/shape/triangle_grid.hpp"

#include <numeric>

namespace talus {

TriangleGrid::TriangleGrid(Mesh mesh, double least_cell) : mesh_(std::move(mesh)), bounds_(mesh_.bounds()) {
    // Cells are about as wide as a triangle. A coarse mesh gets finer ones, which keep its large triangles apart.
    constexpr double fewest_cells_across = 24;
    const double longest = std::max(std::ranges::max(bounds_.size()), 1e-30);
    const double triangle = std::sqrt(2 * mesh_.area() / static_cast<double>(mesh_.triangles.size()));
    cell_size_ =
        std::max(std::clamp(triangle, longest / 4096, longest / fewest_cells_across), std::min(least_cell, longest));
    while (!list_triangles()) cell_size_ *= 1.3;
    measure_voids();
}

// The distance to the nearest cell with a triangle, in king's moves, takes one sweep forwards and one back.
void TriangleGrid::measure_voids() {
    voids_.resize(starts_.size() - 1);
    for (std::size_t cell = 0; cell < voids_.size(); ++cell)
        voids_[cell] = starts_[cell] == starts_[cell + 1] ? 254 : 0;
    const auto width = static_cast<std::size_t>(cells_[0]);
    const auto take_from = [&](std::uint8_t* row, const std::uint8_t* other) {
        for (std::size_t x = 0; x < width; ++x) {
            const int nearest = std::min({other[x == 0 ? 0 : x - 1], other[x], other[std::min(x + 1, width - 1)]});
            row[x] = static_cast<std::uint8_t>(std::min<int>(row[x], nearest + 1));
        }
    };
    for (int sweep = 0; sweep < 2; ++sweep) {
        for (std::int64_t z = 0; z < cells_[2]; ++z) {
            for (std::int64_t y = 0; y < cells_[1]; ++y) {
                std::uint8_t* row = &voids_[number_of({0, y, z})];
                for (std::int64_t near = std::max<std::int64_t>(y - 1, 0); z > 0 && near < std::min(y + 2, cells_[1]);
                     ++near)
                    take_from(row, &voids_[number_of({0, near, z - 1})]);
                if (y > 0) take_from(row, row - width);
                take_from(row, row);
            }
        }
        std::ranges::reverse(voids_);
    }
    for (std::uint8_t& layers : voids_) layers = layers == 0 ? 0 : layers - 1;
}

// False if the cells or their lists would take memory out of proportion to the mesh.
bool TriangleGrid::list_triangles() {
    for (std::size_t axis = 0; axis < 3; ++axis) {
        cells_[axis] = static_cast<std::int64_t>(bounds_.size()[axis] / cell_size_ + 1.01);
        corner_[axis] = bounds_.centre()[axis] - static_cast<double>(cells_[axis]) * cell_size_ / 2;
    }
    const auto count = static_cast<std::size_t>(cells_[0] * cells_[1] * cells_[2]);
    const std::size_t budget = std::min(65536 + 64 * mesh_.triangles.size(), std::size_t{1} << 27U);
    if (count > budget) return false;
    std::vector<std::uint32_t> found;
    std::vector<std::size_t> ends;
    for (std::size_t triangle = 0; triangle < mesh_.triangles.size(); ++triangle) {
        const Corners at = mesh_.corners(triangle);
        Box box = Box::none();
        for (const Vec3& corner : at) box.include(corner);
        if (!is_degenerate(at)) cover(at, cell_of(box.min), cell_of(box.max), found);
        if (found.size() > 2 * budget) return false;
        ends.push_back(found.size());
    }
    starts_.assign(count + 2, 0);
    for (const std::size_t cell : found) ++starts_[cell + 2];
    std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
    listed_.resize(found.size());
    for (std::size_t triangle = 0, k = 0; triangle < ends.size(); ++triangle) {
        for (; k < ends[triangle]; ++k) listed_[starts_[found[k] + 1]++] = static_cast<std::uint32_t>(triangle);
    }
    starts_.pop_back();
    return true;
}

// Halves the block of cells, ends included, until the triangle misses it or it is one cell.
void TriangleGrid::cover(const Corners& at, Cell low, Cell high, std::vector<std::uint32_t>& found) const {
    Vec3 middle{};
    Vec3 half{};
    for (std::size_t axis = 0; axis < 3; ++axis) {
        middle[axis] = corner_[axis] + static_cast<double>(low[axis] + high[axis] + 1) * cell_size_ / 2;
        half[axis] = static_cast<double>(high[axis] - low[axis] + 1) * cell_size_ * 0.50001;
    }
    // A gap along the way to the triangle's nearest point parts the two.
    const Vec3 way = nearest_point(at, middle) - middle;
    if (dot(way, way) > std::abs(way[0]) * half[0] + std::abs(way[1]) * half[1] + std::abs(way[2]) * half[2] +
                            1e-6 * cell_size_ * cell_size_)
        return;
    if (low == high) return found.push_back(static_cast<std::uint32_t>(number_of(low)));
    const auto axis = static_cast<std::size_t>(std::ranges::max_element(half) - half.begin());
    Cell lower_end = high;
    lower_end[axis] = (low[axis] + high[axis]) / 2;
    cover(at, low, lower_end, found);
    low[axis] = lower_end[axis] + 1;
    cover(at, low, high, found);
}

TriangleGrid::Cell TriangleGrid::cell_of(const Vec3& point) const {
    Cell cell{};
    for (std::size_t axis = 0; axis < 3; ++axis) {
        const double place = (point[axis] - corner_[axis]) / cell_size_;
        cell[axis] = static_cast<std::int64_t>(std::clamp(place, 0.0, static_cast<double>(cells_[axis] - 1)));
    }
    return cell;
}

std::optional<Vec3> TriangleGrid::nearest(const Vec3& point, double reach, std::uint32_t* triangle) const {
    if (length(bounds_.clamp(point) - point) >= reach) return std::nullopt;
    if (voids_[number_of(cell_of(point))] * cell_size_ > reach) return std::nullopt;
    const Cell low = cell_of(point - Vec3{reach, reach, reach});
    const Cell high = cell_of(point + Vec3{reach, reach, reach});
    const auto gap = [&](std::size_t axis, std::int64_t cell) {
        return std::max(std::abs(corner_[axis] + (static_cast<double>(cell) + 0.5) * cell_size_ - point[axis]) -
                            0.50001 * cell_size_,
                        0.0);
    };
    std::optional<Vec3> best;
    double least = reach * reach;
    for (std::int64_t z = low[2]; z <= high[2]; ++z) {
        for (std::int64_t y = low[1]; y <= high[1]; ++y) {
            const double left = least - gap(1, y) * gap(1, y) - gap(2, z) * gap(2, z);
            if (left < 0) continue;
            const Vec3 chord{std::sqrt(left), 0, 0};
            const std::uint32_t end = starts_[number_of({cell_of(point + chord)[0], y, z}) + 1];
            for (std::uint32_t k = starts_[number_of({cell_of(point - chord)[0], y, z})]; k < end; ++k) {
                const Corners at = mesh_.corners(listed_[k]);
                // Most are beyond the best so far by their bounds or their plane alone.
                Box box = Box::none();
                for (const Vec3& corner : at) box.include(corner);
                if (const Vec3 way = box.clamp(point) - point; dot(way, way) > 1.0001 * least) continue;
                const Vec3 normal = area_vector(at);
                if (const double height = dot(point - at[0], normal);
                    height * height > 1.0001 * least * dot(normal, normal))
                    continue;
                const Vec3 on = nearest_point(at, point);
                if (dot(on - point, on - point) >= least) continue;
                least = dot(on - point, on - point);
                best = on;
                if (triangle != nullptr) *triangle = listed_[k];
            }
        }
    }
    return best;
}

void TriangleGrid::list_near(const Box& box, std::vector<std::uint32_t>& found) const {
    found.clear();
    if (!box.meets(bounds_)) return;
    const Cell low = cell_of(box.min);
    const Cell high = cell_of(box.max);
    for (std::int64_t z = low[2]; z <= high[2]; ++z) {
        for (std::int64_t y = low[1]; y <= high[1]; ++y)
            found.insert(found.end(), listed_.begin() + starts_[number_of({low[0], y, z})],
                         listed_.begin() + starts_[number_of({high[0], y, z}) + 1]);
    }
    std::ranges::sort(found);
    found.erase(std::unique(found.begin(), found.end()), found.end());
}

std::vector<std::uint32_t> TriangleGrid::crossed_from(const Vec3& point) const {
    if (!bounds_.contains(point)) return {};
    // Off any edge that round coordinates would meet exactly.
    const Vec3 from = point + Vec3{0, 1.618e-7, 2.718e-7} * cell_size_;
    const Cell cell = cell_of(from);
    std::vector<std::uint32_t> crossed;
    const std::uint32_t end = starts_[number_of({cells_[0] - 1, cell[1], cell[2]}) + 1];
    for (std::uint32_t k = starts_[number_of(cell)]; k < end; ++k) {
        const Corners at = mesh_.corners(listed_[k]);
        const auto side = [&](std::size_t a, std::size_t b) { return cross(at[a] - from, at[b] - from)[0] > 0; };
        const Vec3 normal = area_vector(at);
        if (side(0, 1) == side(1, 2) && side(1, 2) == side(2, 0) && dot(at[0] - from, normal) * normal[0] > 0)
            crossed.push_back(listed_[k]);
    }
    std::ranges::sort(crossed);
    crossed.erase(std::unique(crossed.begin(), crossed.end()), crossed.end());
    return crossed;
}

}  // namespace talus
