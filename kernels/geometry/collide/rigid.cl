// Queries between two rigid meshes: a pose for each work-item, or one pose for all.
#pragma once

#include "kernels/geometry/collide/volumes.h"
#include "kernels/geometry/search/outbox.h"

KERNELS_BEGIN

#define TWO_MESHES \
    READS(VolumeNode) nodes_a, READS(VolumeNode) nodes_b, READS(StoredTri) triangles_a, READS(StoredTri) triangles_b

// The tag of an answer says whether they meet. Where they are apart, `measuring` gives the nearest triangles too.
KERNEL query_poses(ITEMS, TWO_MESHES, READS(Relation) relations, uint measuring, WRITES(Pairing) answers) {
    FOR_EACH_ITEM(i) {
        const Meshes meshes = {nodes_a, nodes_b, triangles_a, triangles_b, relations[i]};
        Pairing answer = {0, 0, APART};
        PairWalk walk;
        start_pair_walk(&walk);
        while (answer.tag != MEETING && next_triangles(&meshes, 0, &walk)) {
            const uint meeting = meeting_at(&meshes, walk.a, walk.b);
            if (meeting != APART) answer.tag = meeting;
        }
        start_pair_walk(&walk);
        for (float least = ANY_REACH; measuring && answer.tag == APART && next_triangles(&meshes, least, &walk);) {
            const float distance = distance_at(&meshes, walk.a, walk.b);
            if (distance >= least) continue;
            least = distance;
            answer.a = walk.a;
            answer.b = walk.b;
        }
        answers[i] = answer;
    }
}

// One test for each entry of a front, from `first` on. The tag of an entry has a bit for each child that it still
// answers for; a child that comes within reach becomes an entry of its own.
KERNEL advance_volume_front(ITEMS, TWO_MESHES, Relation relation, float reach, uint first, WRITES(Pairing) front,
                            WRITES(uint) front_tally, uint front_room, WRITES(Pairing) found, WRITES(uint) found_tally,
                            uint found_room) {
    const Meshes meshes = {nodes_a, nodes_b, triangles_a, triangles_b, relation};
    Outbox deeper;
    Outbox results;
    open_outbox(&deeper, front, front_tally, front_room);
    open_outbox(&results, found, found_tally, found_room);
    FOR_EACH_ITEM(i) {
        Pairing entry = front[first + i];
        if (entry.tag == 0) continue;
        const Opened opened = open_volumes(&meshes, entry.a, entry.b, reach);
        for (uint near = opened.near & entry.tag; near != 0; near &= near - 1) {
            const uint child = lowest_bit(near);
            const uint volume_a = opened.of_a ? opened.first + child : entry.a;
            const uint volume_b = opened.of_a ? entry.b : opened.first + child;
            if (!are_triangles(&meshes, volume_a, volume_b)) {
                post(&deeper, volume_a, volume_b, NONE >> (32 - CHILDREN));
                entry.tag &= ~(1U << child);
                front[first + i].tag = entry.tag;
                continue;
            }
            const uint a = below_of(nodes_a, volume_a) & ~TRIANGLE_BIT;
            const uint b = below_of(nodes_b, volume_b) & ~TRIANGLE_BIT;
            const uint verdict = reach == 0                                             ? meeting_at(&meshes, a, b)
                                 : distance_at(&meshes, a, b) <= reach + relation.slack ? DOUBTFUL
                                                                                        : APART;
            if (verdict != APART) post(&results, a, b, verdict);
        }
    }
    send_off(&deeper);
    send_off(&results);
}

KERNELS_END
