// The explicit update of the grid.
#pragma once

#include "kernels/solvers/mpm/bricks.h"

KERNELS_BEGIN

// Turns the momenta into velocities. With `acts`, gravity and the pins act on them too.
KERNEL update_nodes(ITEMS, PointStep step, uint acts, READS(Brick) bricks, READS(BrickCover) covers,
                    WRITES(PatchNode) patches) {
    FOR_EACH_ITEM(item) {
        const uint node = item * ITEM_LANES;
        if (IS_TAKEN_ALREADY(node)) continue;
        const Four sum = sum_patches(bricks, covers, patches, node);
        Vec velocity = velocity_of_node(sum);
        if (acts) velocity = vec_where(!is_pinned(bricks, node), add(velocity, fall_in(&step)));
        // Ahead of a wave the speeds fade into numbers that processors are slow with.
        const real least =
            splat(1e-14F / (step.duration * max(step.per_cell[0], max(step.per_cell[1], step.per_cell[2]))));
        velocity = vec(only_where(!((velocity.x < least) & (velocity.x > -least)), velocity.x),
                       only_where(!((velocity.y < least) & (velocity.y > -least)), velocity.y),
                       only_where(!((velocity.z < least) & (velocity.z > -least)), velocity.z));
        copy_to_patches(bricks, covers, patches, node, velocity, sum.d);
    }
}

KERNELS_END
