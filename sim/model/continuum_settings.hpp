// What follows from a scene's continua: their grid, their constants in the kernels' form, and the step that is stable.
#pragma once

#include "sim/model/fill/continuum_fill.hpp"

namespace talus {

// A cube of 4 cells a side, by its place among all. Its patch's first node is 4 times that.
using Block = std::array<std::int32_t, 3>;

inline Block moved(const Block& block, int x, int y, int z) { return {block[0] + x, block[1] + y, block[2] + z}; }

// From a block to the brick that this eighth of its patch covers, or with a `sign` of -1 back.
inline Block moved_by_eighth(const Block& block, std::uint32_t eighth, int sign) {
    const auto bits = static_cast<int>(eighth);
    return moved(block, bits % 2 * sign, bits / 2 % 2 * sign, bits / 4 * sign);
}

// It has no storage, and no end but along periodic axes, where the cells are fitted to whole blocks.
struct ContinuumGrid {
    explicit ContinuumGrid(const Scene& scene);

    Vec3 origin;
    Vec3 cell{};
    Block period{};  // 0 along an open axis
    // Across a plane problem, the one layer of points lies on the middle node.
    std::array<bool, 3> is_across{};

    double finest() const;
    // Half the spacing of points that have that volume each.
    double radius_for(double volume) const;
    // The mass that a point finds on its nodes within a fill, in points, and the volume that has that mass.
    double points_in_node() const;
    double volume_in_node() const;
    Vec3 in_cells(const Vec3& way) const { return {way[0] / cell[0], way[1] / cell[1], way[2] / cell[2]}; }
    bool has_node_in(const Box& box) const;
    Block wrap(Block block) const {
        for (std::size_t axis = 0; axis < 3; ++axis) {
            if (period[axis] > 0) block[axis] = (block[axis] % period[axis] + period[axis]) % period[axis];
        }
        return block;
    }
    // Of a place that is so many cells from the first node of a block's patch.
    Vec3 position_of(const Block& block, const Vec3& cells) const {
        return {origin[0] + (4.0 * block[0] + cells[0]) * cell[0], origin[1] + (4.0 * block[1] + cells[1]) * cell[1],
                origin[2] + (4.0 * block[2] + cells[2]) * cell[2]};
    }
};

// The field of velocity of each continuum, by the first that has it. Each has its own, but those that are joined share
// one, and so do fluids of one density.
std::vector<std::uint32_t> fields_of(const Scene& scene);

// Boxes around the nodes that hold its points still, as its `pinned` asks.
std::vector<Box> held_nodes_of(const Continuum& continuum, const Scene& scene);

struct Moduli {
    double shear = 0;
    double lame = 0;

    double bulk() const { return lame + 2 * shear / 3; }
};
Moduli moduli_of(const Continuum& continuum, const Scene& scene);

// The limits on a step. docs/continua.md derives them.
class StepLimits {
public:
    // Of the stable step: what the default step takes, and the most that any explicit one does.
    static constexpr double usual_share = 0.6;
    static constexpr double most_share = 0.9;

    explicit StepLimits(const Scene& scene);
    // The square of the fastest wave's speed in the undeformed materials.
    double wave_at_rest() const { return wave_; }
    double stable(double wave) const { return reach_ / (std::sqrt(wave) + diffusion_); }
    // In which nothing of that speed and acceleration moves further than a quarter of a cell.
    double for_speed(double speed, double acceleration) const {
        return cell_ / (2 * (speed + std::sqrt(speed * speed + acceleration * cell_)));
    }

private:
    double cell_;
    double reach_;
    double wave_ = 0;
    double diffusion_ = 0;
};

// The scene's step, or else the longest that suits its continua. Throws BadInput for one that is not stable.
double continuum_step(const Scene& scene);
// That which suits them whatever the scene's is.
double usual_continuum_step(const Scene& scene);

}  // namespace talus
