// Rays against the tree of a mesh whose coordinates are within -1 and 1. A ray that passes within rounding of an edge
// is left to the host's exact test, so none leaks.
#pragma once

#include "kernels/geometry/collide/triangles.h"
#include "kernels/geometry/search/triangle_tree.cl"

KERNELS_BEGIN

#define RAY_ERROR 2e-6F

// It starts within 2.5 of the middle, and its direction has unit length.
typedef struct {
    Vertex origin;
    Vertex direction;
} StoredRay;

typedef struct {
    Corner origin;
    Corner per_length;
    uint node;
} RayWalk;

FUNCTION float inverse_or_large(float x) { return 1 / (fabs(x) < 1e-20F ? 1e-20F : x); }

FUNCTION RayWalk start_ray_walk(const StoredRay* ray) {
    const float* way = ray->direction.at;
    const RayWalk walk = {corner_of(ray->origin.at[0], ray->origin.at[1], ray->origin.at[2]),
                          corner_of(inverse_or_large(way[0]), inverse_or_large(way[1]), inverse_or_large(way[2])), 0};
    return walk;
}

// The next leaf that the ray may enter within reach, or NONE.
FUNCTION uint next_leaf_on(GLOBAL const Aabb* nodes, uint count, float reach, RayWalk* walk) {
    for (uint node = walk->node; node < count;) {
        const Corner one = (without_word(CORNER_AT(nodes[node].low)) - (walk->origin + RAY_ERROR)) * walk->per_length;
        const Corner other =
            (without_word(CORNER_AT(nodes[node].high)) - (walk->origin - RAY_ERROR)) * walk->per_length;
        const Corner in = lower(one, other);
        const Corner out = higher(one, other);
        const float enters = larger(larger(PART_X(in), PART_Y(in)), larger(PART_Z(in), 0.0F));
        const float leaves = smaller(smaller(PART_X(out), PART_Y(out)), smaller(PART_Z(out), reach));
        if (enters > leaves) {
            node = nodes[node].skip;
        } else if (is_leaf(nodes, node++)) {
            walk->node = node;
            return node - 1;
        }
    }
    return NONE;
}

// An answer has the triangle in `a`, and whether it is sure in its tag.
KERNEL cast_rays(ITEMS, READS(StoredRay) rays, READS(Aabb) nodes, uint count, READS(Face) sorted,
                 READS(Vertex) vertices, WRITES(Pairing) answers) {
    FOR_EACH_ITEM(i) {
        const StoredRay ray = rays[i];
        const XYZ origin = xyz_at(rays[i].origin.at);
        const XYZ way = xyz_at(rays[i].direction.at);
        RayWalk walk = start_ray_walk(&ray);
        Pairing answer = {0, 0, APART};
        float earliest = FAR_AWAY;  // the bounds of the best sure hit
        float latest = FAR_AWAY;
        float rival = FAR_AWAY;  // the earliest that any other can be
        for (uint leaf; (leaf = next_leaf_on(nodes, count, latest, &walk)) != NONE;) {
            for (uint face = nodes[leaf].index; face < nodes[leaf + 1].index; ++face) {
                XYZ seen[3];
                float ahead[3];
                for (uint k = 0; k < 3; ++k) {
                    const XYZ corner = xyz_at(vertices[sorted[face].vertex[k]].at) - origin;
                    ahead[k] = dot3(corner, way);
                    seen[k] = corner - way * ahead[k];
                }
                const float widest = sqrt(larger(squared(seen[0]), larger(squared(seen[1]), squared(seen[2]))));
                const float doubt = 2 * RAY_ERROR * (widest + RAY_ERROR);
                float weights[3];
                uint any = 0;
                uint all = 3;
                for (uint k = 0; k < 3; ++k) {
                    weights[k] = dot3(way, cross3(seen[(k + 1) % 3], seen[(k + 2) % 3]));
                    any |= sure_sign(weights[k], doubt);
                    all &= sure_sign(weights[k], doubt);
                }
                if (any == 3) continue;
                float from = smaller(ahead[0], smaller(ahead[1], ahead[2])) - RAY_ERROR;
                float to = larger(ahead[0], larger(ahead[1], ahead[2])) + RAY_ERROR;
                if (all != 0) {
                    const float sum = weights[0] + weights[1] + weights[2];
                    const float at = (weights[0] * ahead[0] + weights[1] * ahead[1] + weights[2] * ahead[2]) / sum;
                    const float spread = 2 * RAY_ERROR + 3 * (to - from) * doubt / fabs(sum);
                    from = at - spread;
                    to = at + spread;
                }
                if (to < 0) continue;
                if (all != 0 && from > 0 && to < latest) {
                    rival = smaller(rival, earliest);
                    earliest = from;
                    latest = to;
                    answer.a = sorted[face].index;
                    answer.tag = MEETING;
                } else {
                    rival = smaller(rival, from);
                }
            }
        }
        if (rival < latest) answer.tag = DOUBTFUL;
        answers[i] = answer;
    }
}

KERNELS_END
