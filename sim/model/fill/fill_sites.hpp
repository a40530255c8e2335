// A lattice that fills a box evenly, and which of its sites a fluid or a continuum may take.
#pragma once

#include <map>
#include <span>

#include "sim/core/ranks.hpp"
#include "sim/model/fill/solid_obstacles.hpp"

namespace talus {

class FillSites {
public:
    using Index = std::array<std::int64_t, 3>;

    static Index counts_for(const Box& box, double spacing);

    // All are taken at first.
    FillSites(const Scene& scene, const Box& box, double spacing)
        : FillSites(scene, box, spacing, counts_for(box, spacing)) {}
    FillSites(const Scene& scene, const Box& box, double spacing, const Index& counts);
    const Vec3& pitch() const { return pitch_; }

    // With z running fastest.
    template <class Visit>
    void for_each_taken(const Visit& visit) {
        for (std::size_t site = 0; site < taken_.size(); ++site) {
            if (taken_[site] != 0) visit(site, position_of(index_of(site)));
        }
    }

    // Where its particle starts, which is further off for a site close to a wall or a boulder.
    Vec3 start_of(std::size_t site) const;
    // Whether the nearest site is.
    bool is_taken_at(const Vec3& point) const;
    void drop(std::size_t site) { taken_[site] = 0; }
    std::size_t count() const { return static_cast<std::size_t>(std::ranges::count(taken_, 1)); }

    // Keeps what cannot run out sideways or downwards.
    void keep_held_by(std::size_t vessel);
    // Also what is in solid parts, or outside a closed vessel. Throws BadInput for a wall that may be either.
    void leave_out_walls(const Origin& origin);
    void leave_out_solids(const SolidObstacles& solids);
    // Grains take their volume out of the lattice, a site here and a site there.
    void leave_out_spheres(std::span<const Sphere> spheres, Ranks& ranks = Ranks::alone());

private:
    Index index_of(std::size_t site) const;
    Vec3 position_of(const Index& index) const;
    // In sites from the first, for the image nearest the box.
    Vec3 place_of(const Vec3& point) const;
    // Nothing beyond an open side.
    std::optional<std::size_t> site_at(Index index) const;
    std::vector<std::uint8_t> inside_of(const Wall& wall);
    void keep_clear(std::size_t site, const Boundary& surface);
    void leave_out_boulder(const Sphere& boulder);

    const Scene& scene_;
    Box box_;
    double spacing_;
    Index counts_;
    Vec3 pitch_{};
    std::vector<std::uint8_t> taken_;
    std::map<std::size_t, Vec3> nudges_;
};

}  // namespace talus
