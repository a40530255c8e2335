// The stages of a probabilistic roadmap, each a batch.
#pragma once

#include "kernels/geometry/collide/rigid.cl"
#include "kernels/plan/nearest.h"
#include "kernels/plan/poses.h"

KERNELS_BEGIN

#define UNCHECKED_EDGE 0U
#define FREE_EDGE 1U
#define BLOCKED_EDGE 2U

typedef struct {
    uint from;
    uint to;
    float length;
    uint state;
} RoadEdge;

// Each query sets its own.
FUNCTION Relation unplaced_relation(const Robot* robot) {
    const Placing unplaced = placing_from(xyz(0.0F, 0.0F, 0.0F), 1.0F, xyz(0.0F, 0.0F, 0.0F));
    return relation_at(robot, &unplaced);
}

// An even item is one pose anywhere. An odd one is a free pose beside one that collides, which is where passages are.
KERNEL sample_poses(ITEMS, TWO_MESHES, Robot robot, ulong seed, ulong first, WRITES(Placing) poses, WRITES(uint) free) {
    Meshes meshes = {nodes_a, nodes_b, triangles_a, triangles_b, unplaced_relation(&robot)};
    FOR_EACH_ITEM(i) {
        ulong state = stream_for(seed, first + i);
        Placing placing = random_placing(&robot, &state);
        uint hits = 0;
        Placing kept = placing;
        for (uint k = 0; k <= i % 2; ++k) {
            if (collides_at(&meshes, &robot, placing)) {
                ++hits;
            } else {
                kept = placing;
            }
            placing = placing_near(&robot, placing, 0.5F * robot.reach, &state);
        }
        poses[i] = kept;
        free[i] = hits == i % 2 ? 1U : 0U;
    }
}

// For the points from the id `first` on, among those before each. `places` says where each id is.
KERNEL find_near_points(ITEMS, NearestLayout layout, READS(float) points, READS(uint) ids, READS(uint) places,
                        READS(float) boxes, uint first, WRITES(NearPoints) neighbours) {
    FOR_EACH_ITEM(i) {
        float own[MOST_POINT_WORDS];
        for (uint word = 0; word < layout.words; ++word)
            own[word] = points[tiled(places[first + i], layout.words) + word * TILE];
        neighbours[i] = nearest_points(layout, points, ids, boxes, own, first + i, MOST_NEIGHBOURS);
    }
}

// An item is two poses.
KERNEL check_edges(ITEMS, TWO_MESHES, Robot robot, Margins caution, READS(Placing) ends, WRITES(uint) free) {
    Meshes meshes = {nodes_a, nodes_b, triangles_a, triangles_b, unplaced_relation(&robot)};
    FOR_EACH_ITEM(i) {
        free[i] = is_free_between(&meshes, &robot, ends[2 * i], ends[2 * i + 1], caution) ? 1U : 0U;
    }
}

typedef struct {
    float length;  // of the shortest way from the start that is known
    uint edge;     // the last of that way
} RoadWay;

// A round of Bellman and Ford's search. Only a node that the last round woke looks at its edges. `woken` holds the
// round in which each is to, for two rounds in turn, and `progress` the last in which any way grew shorter.
KERNEL relax_roads(ITEMS, uint round, READS(uint) starts, READS(uint) incident, READS(RoadEdge) edges,
                   READS(RoadWay) ways, WRITES(RoadWay) next, WRITES(uint) woken, WRITES(uint) progress) {
    FOR_EACH_ITEM(node) {
        RoadWay way = ways[node];
        const uint end = round == 1 || woken[2 * node + round % 2] == round ? starts[node + 1] : 0U;
        for (uint k = starts[node]; k < end; ++k) {
            const RoadEdge edge = edges[incident[k]];
            const float length = ways[edge.from ^ edge.to ^ node].length + edge.length;
            if (edge.state == BLOCKED_EDGE || length >= way.length) continue;
            way.length = length;
            way.edge = incident[k];
        }
        next[node] = way;
        if (way.length == ways[node].length) continue;
        atomic_max(progress, round);
        for (uint k = starts[node]; k < end; ++k) {
            const RoadEdge edge = edges[incident[k]];
            atomic_max(woken + 2 * (edge.from ^ edge.to ^ node) + (round + 1) % 2, round + 1);
        }
    }
}

KERNELS_END
