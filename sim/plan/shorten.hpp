// Makes a free path shorter and smoother. Every edge that it adds is proven free.
#pragma once

#include "sim/plan/free_space.hpp"

namespace talus {

float length_of(const FreeSpace& space, std::span<const Placing> path);
std::vector<Placing> shortened(const collide::Engine& engine, const FreeSpace& space, std::vector<Placing> path,
                               std::uint64_t seed);

}  // namespace talus
