// The things of one kind at one moment, as columns of numbers.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <variant>
#include <vector>

#include "sim/core/vectors.hpp"

namespace talus {

struct Column {
    std::vector<std::size_t> shape;  // such as {count, 3}; the last index runs fastest
    std::variant<std::vector<double>, std::vector<float>, std::vector<std::int64_t>, std::vector<Vec3>> values;
};

// It has "id" and "position", and then the fields by the names that a recording has for them. Of a wall or a body's
// surface, the positions are the vertices of the "triangles", and all else belongs to those. A cloth has "triangles"
// too. A contact has two positions, and a "partner", which is -1 for a wall.
using Table = std::map<std::string, Column>;

}  // namespace talus
