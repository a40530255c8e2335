#include "sim/geometry/shape/terrain.hpp"

#include <set>

namespace talus {
namespace {

// In half cells from the lower corner, so a cell's centre has two odd numbers.
using HalfPlace = std::array<std::int64_t, 2>;

// The square between four centres is flat in two halves. Where one has no data, each of the others has its quarter.
class TerrainMesher {
public:
    explicit TerrainMesher(const ElevationGrid& terrain)
        : terrain_(terrain),
          vertices_(static_cast<std::size_t>((2 * terrain.cells[0] + 1) * (2 * terrain.cells[1] + 1)), UINT32_MAX) {}

    // About a corner of the cells.
    void add_square(const HalfPlace& middle) {
        // Anticlockwise, with centres at the even places.
        std::array<HalfPlace, 8> ring{{{-1, -1}, {0, -1}, {1, -1}, {1, 0}, {1, 1}, {0, 1}, {-1, 1}, {-1, 0}}};
        std::vector<HalfPlace> rim;
        for (std::size_t k = 0; k < 8; ++k) {
            const bool is_needed =
                k % 2 == 0 || !is_whole({middle[0] + 2 * ring.at(k)[0], middle[1] + 2 * ring.at(k)[1]});
            ring.at(k) = {middle[0] + ring.at(k)[0], middle[1] + ring.at(k)[1]};
            if (is_needed) rim.push_back(ring.at(k));
        }
        if (!is_whole(middle)) {
            for (std::size_t k = 0; k < 8; k += 2) {
                if (std::isnan(height_at(ring.at(k)))) continue;
                add(middle, ring.at((k + 7) % 8), ring.at(k));
                add(middle, ring.at(k), ring.at(k + 1));
            }
        } else if (rim.size() == 4) {
            add(rim[0], rim[1], rim[2]);
            add(rim[0], rim[2], rim[3]);
        } else {
            for (std::size_t k = 0; k < rim.size(); ++k) add(middle, rim[k], rim[(k + 1) % rim.size()]);
        }
    }

    Mesh mesh;

private:
    // Of the one, two or four cells there that have data: the sum of their heights, and their number.
    std::pair<double, int> heights_at(const HalfPlace& place) const {
        std::pair<double, int> all{0, 0};
        for (std::int64_t y = (place[1] - 1) >> 1; y <= place[1] >> 1; ++y) {
            for (std::int64_t x = (place[0] - 1) >> 1; x <= place[0] >> 1; ++x) {
                if (const double height = terrain_.at(x, y); !std::isnan(height))
                    all = {all.first + height, all.second + 1};
            }
        }
        return all;
    }
    double height_at(const HalfPlace& place) const {
        const auto [sum, count] = heights_at(place);
        return count > 0 ? sum / count : NAN;
    }
    bool is_whole(const HalfPlace& middle) const { return heights_at(middle).second == 4; }

    std::uint32_t vertex_at(const HalfPlace& place) {
        std::uint32_t& vertex = vertices_[static_cast<std::size_t>(place[1] * (2 * terrain_.cells[0] + 1) + place[0])];
        if (vertex != UINT32_MAX) return vertex;
        mesh.vertices.push_back({terrain_.corner[0] + static_cast<double>(place[0]) * terrain_.cell[0] / 2,
                                 terrain_.corner[1] + static_cast<double>(place[1]) * terrain_.cell[1] / 2,
                                 height_at(place)});
        return vertex = static_cast<std::uint32_t>(mesh.vertices.size() - 1);
    }
    void add(const HalfPlace& a, const HalfPlace& b, const HalfPlace& c) {
        mesh.triangles.push_back({vertex_at(a), vertex_at(b), vertex_at(c)});
    }

    const ElevationGrid& terrain_;
    std::vector<std::uint32_t> vertices_;
};

}  // namespace

ElevationGrid ElevationGrid::around(const Box& box) const {
    ElevationGrid part{{}, {}, cell, {}};
    std::array<std::int64_t, 2> first{};
    for (std::size_t axis = 0; axis < 2; ++axis) {
        const auto within = [&](double index) {
            return std::llround(std::clamp(index, 0.0, static_cast<double>(cells[axis])));
        };
        first[axis] = within(std::floor((box.min[axis] - corner[axis]) / cell[axis]) - 2);
        part.cells[axis] = within(std::ceil((box.max[axis] - corner[axis]) / cell[axis]) + 2) - first[axis];
        part.corner[axis] = corner[axis] + static_cast<double>(first[axis]) * cell[axis];
    }
    for (std::int64_t y = 0; y < part.cells[1]; ++y) {
        for (std::int64_t x = 0; x < part.cells[0]; ++x) part.heights.push_back(at(first[0] + x, first[1] + y));
    }
    return part;
}

Mesh surface_of(const ElevationGrid& terrain) {
    TerrainMesher mesher(terrain);
    for (std::int64_t y = 0; y <= terrain.cells[1]; ++y) {
        for (std::int64_t x = 0; x <= terrain.cells[0]; ++x) mesher.add_square({2 * x, 2 * y});
    }
    return std::move(mesher.mesh);
}

Mesh ground_under(Mesh surface, double bottom) {
    const auto count = static_cast<std::uint32_t>(surface.vertices.size());
    for (std::uint32_t k = 0; k < count; ++k)
        surface.vertices.push_back({surface.vertices[k][0], surface.vertices[k][1], bottom});
    std::set<std::array<std::uint32_t, 2>> rim;
    for (const auto& at : std::vector(surface.triangles)) {
        surface.triangles.push_back({at[0] + count, at[2] + count, at[1] + count});
        for (std::size_t k = 0; k < 3; ++k) {
            if (rim.erase({at.at((k + 1) % 3), at.at(k)}) == 0) rim.insert({at.at(k), at.at((k + 1) % 3)});
        }
    }
    for (const auto& [from, to] : rim) {
        surface.triangles.push_back({to, from, from + count});
        surface.triangles.push_back({to, from + count, to + count});
    }
    return surface;
}

}  // namespace talus
