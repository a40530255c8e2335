// The edges and triangles of cloths against the edges and corners of walls and exact bodies.
#pragma once

#include <map>

#include "sim/solvers/cloth/outline.hpp"
#include "sim/solvers/cloth/solver.hpp"
#include "sim/solvers/cloth/touch.hpp"

namespace talus {

class OutlineContacts {
public:
    OutlineContacts(const Scene& scene, const Fabric& fabric);

    // A partner is the place of a wall, or after those of a body.
    Touches find(const ClothRound& round, std::span<const WallSweep> walls, const Touches& before) const;

private:
    std::vector<Outline> walls_;
    std::map<const Form*, Outline> forms_;
    std::vector<std::uint8_t> own_sides_;  // for each triangle, a bit for each side that it stands for
};

}  // namespace talus
