// The spheres that a scene starts with: read, copied and generated, and checked against the world.
#pragma once

#include <cstdint>
#include <map>
#include <vector>

#include "sim/core/partition.hpp"
#include "sim/model/bodies.hpp"
#include "sim/scene/clumps.hpp"

namespace talus {

// Which group each id belongs to.
class GroupRanges {
public:
    void add(std::size_t count) { ends_.push_back(count + (ends_.empty() ? 0 : ends_.back())); }
    std::size_t begin(std::size_t group) const { return group == 0 ? 0 : ends_[group - 1]; }
    std::size_t end(std::size_t group) const { return ends_[group]; }

    const std::vector<std::size_t>& ends() const { return ends_; }
    std::vector<std::size_t>& ends() { return ends_; }

    // The number of groups, for a sphere that a feed brought.
    std::size_t group_of(std::size_t id) const {
        return static_cast<std::size_t>(std::ranges::upper_bound(ends_, id) - ends_.begin());
    }

private:
    std::vector<std::size_t> ends_;
};

// What a contact remembers: its sliding spring; and then its rolling and twisting spring, and whether it clings.
using History = std::array<float, 7>;

// Between two spheres by their ids. Seen from the partner, it has the opposite sign.
struct Spring {
    std::uint32_t owner = 0;
    std::uint32_t partner = 0;
    History history{};
};

// Between two spheres by their ids, the lower first. It is laid out as the BondRecord of kernels/solvers/dem/bonds.cl.
struct Bond {
    std::uint32_t first = 0;
    std::uint32_t second = 0;
    std::uint32_t group = 0;
    float length = 0;
    std::array<float, 3> shear{};
    float tension = 0;
    std::array<float, 3> bending{};
    float twist = 0;
};

// A contact of a sphere, by its id, with a wall.
struct WallTouch {
    std::uint32_t owner;
    std::uint32_t wall;
    std::uint32_t slot;   // among that sphere's contacts with that wall
    std::uint32_t facet;  // of a mesh, its triangle
    std::array<float, 3> normal;
    float overlap;
    std::array<float, 3> force;  // on the sphere
    std::array<float, 3> torque;
    float stiffness;
    History history;
};

// What walls have gone through that does not follow from the time.
struct WallRecord {
    std::vector<double> servo_travel;
    std::vector<std::uint64_t> wear;  // of each triangle, in the solver's unit
    double wear_unit = 0;
};

// An attribute of a sphere, by its id.
struct AttributeValue {
    std::uint32_t id;
    float value;
};

using AttributeValues = std::map<FieldId, std::vector<AttributeValue>>;

// Gives the sphere's, if it has one, to so many ids.
inline void note_temperature(const Sphere& sphere, std::uint32_t first_id, std::size_t count, AttributeValues& known) {
    for (std::uint32_t k = 0; k < count && sphere.temperature > 0; ++k)
        known[FieldId::temperature].push_back({first_id + k, sphere.temperature});
}

// What a solver starts from: a scene's beginning, or where another solver left off.
struct Population {
    std::vector<Sphere> spheres;
    std::vector<std::uint32_t> ids;  // ascending, on one rank
    std::vector<Spring> springs;
    std::int64_t step = 0;
    GroupRanges groups;
    std::vector<WallTouch> touches = {};
    WallRecord walls = {};
    std::vector<Sphere> expected =
        {};  // the clumps' spheres and a sample of what the feeds will bring, for choosing settings
    std::vector<Clump> clumps = {};  // by id
    AttributeValues attributes = {};
    std::vector<Bond> bonds = {};
    // At a scene's start. After the groups' ids come the bodies', the cloths' vertices', and those of clumps' spheres.
    std::size_t id_count = 0;
    Ranks* ranks = &Ranks::alone();  // each has some of the spheres, and the first has those expected

    template <class Visit>
    void for_each_present_or_expected(const Visit& visit) const {
        for (const Sphere& sphere : spheres) visit(sphere);
        for (const Sphere& sphere : expected) visit(sphere);
    }
};

// With the largest and the smallest of each feed. It does not depend on when the run ends.
std::vector<Sphere> expected_spheres(const Scene& scene);

// Each rank gets a run of ids. In a scene with bonds, with clumps or with a checkpoint's spheres, the first gets all.
// Throws BadInput.
Population populate(const Scene& scene, Notes& notes, Ranks& ranks = Ranks::alone());

// The rest are collective, and count the expected spheres too.
// A few that include the two lightest and the two largest of each material, of those that move and of those fixed.
std::vector<Sphere> extremes_of(const Population& population);
// `rank` counts from the smallest.
double radius_with_rank(const Population& population, std::size_t rank);
// Moves the spheres and the clumps, with their attributes, to their owners. The history of contacts stays where it is.
void deliver_spheres(Population& population, const Scene& scene, const Partition& partition);

}  // namespace talus
