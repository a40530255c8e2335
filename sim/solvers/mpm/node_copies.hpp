// Finds which of the matter around each node of a brick is connected there.
#pragma once

#include "sim/solvers/mpm/sight.hpp"

namespace talus {

// The points of a cell that no face comes between, and a ball among them that holds no face.
struct Piece {
    Ball clear;
    std::uint32_t cell;  // in its block
};

struct BlockPieces {
    std::vector<Piece> pieces;  // by cell
    std::vector<std::uint32_t> of_points;
};

// A piece has this copy of this node of its block's patch.
struct PieceCopy {
    std::uint32_t block;
    std::uint32_t piece;
    std::uint16_t node;
    std::uint8_t copy;
};

// Adds those for each node that needs several copies. `pieces` is by block.
void find_node_copies(const Neighbourhood& blocks, const Surroundings& around, const BlockSlots& slots,
                      std::span<const BlockPieces> pieces, const Block& brick, std::uint32_t field,
                      std::vector<PieceCopy>& found);

}  // namespace talus
