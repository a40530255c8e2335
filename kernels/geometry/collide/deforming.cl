// A deforming mesh against itself: normal cones, the front of its tree, and the filters ahead of the host's tests.
// Coordinates are within -1 and 1, and rounding keeps their order, so boxes need no margin.
#pragma once

#include "kernels/geometry/collide/continuous.h"
#include "kernels/geometry/collide/triangles.h"
#include "kernels/geometry/search/triangle_tree.cl"

KERNELS_BEGIN

#define DIFFERENCE_ERROR 6e-7F
#define PATCHES_OF_FACE 4U

// A few rings of triangles around a vertex. Its words are its triangles' vertices, and then its contour's edges'.
typedef struct {
    uint first;
    uint contour;
    uint end;
} Patch;

typedef struct {
    uint patch[PATCHES_OF_FACE];  // or NONE
} Patches;

// Whether two moving vectors, seen against a unit axis, always turn the positive way.
FUNCTION bool keeps_turning(XYZ axis, XYZ u0, XYZ v0, XYZ u1, XYZ v1) {
    const XYZ early = cross3(axis, u0);
    const XYZ late = cross3(axis, u1);
    const float least = smaller(smaller(dot3(early, v0), dot3(late, v1)), (dot3(early, v1) + dot3(late, v0)) / 2);
    const float longest = larger(larger(squared(u0), squared(v0)), larger(squared(u1), squared(v1)));
    return least > 0 && least * least > (36 * DIFFERENCE_ERROR * DIFFERENCE_ERROR) * (longest + 1e-10F);
}

// A patch cannot touch itself while its normals stay in the half-space about an axis, and its contour, seen along that
// axis, goes once round a point without turning back: then no two of its points lie in one line of sight.
KERNEL test_cones(ITEMS, READS(Patch) patches, READS(uint) words, READS(Vertex) from, READS(Vertex) to,
                  WRITES(uint) is_clear) {
    FOR_EACH_ITEM(i) {
        const Patch patch = patches[i];
        XYZ middle0 = xyz(0, 0, 0);
        XYZ middle1 = middle0;
        XYZ axis = middle0;
        for (uint k = patch.contour; k < patch.end; k += 2) {
            middle0 = middle0 + xyz_at(from[words[k]].at) * (2.0F / (float)(patch.end - patch.contour));
            middle1 = middle1 + xyz_at(to[words[k]].at) * (2.0F / (float)(patch.end - patch.contour));
        }
        for (uint k = patch.contour; k < patch.end; k += 2) {
            axis = axis + cross3(xyz_at(from[words[k]].at) - middle0, xyz_at(from[words[k + 1]].at) - middle0) +
                   cross3(xyz_at(to[words[k]].at) - middle1, xyz_at(to[words[k + 1]].at) - middle1);
        }
        bool clear = squared(axis) > 1e-30F;
        if (clear) axis = axis * (1 / sqrt(squared(axis)));
        float chords = 0;  // of the angles that the edges span: under 2 pi for one round, and at least 8 for more
        for (uint k = patch.contour; k < patch.end && clear; k += 2) {
            const XYZ u = xyz_at(from[words[k]].at) - middle0;
            const XYZ v = xyz_at(from[words[k + 1]].at) - middle0;
            clear = keeps_turning(axis, u, v, xyz_at(to[words[k]].at) - middle1, xyz_at(to[words[k + 1]].at) - middle1);
            const XYZ seen_u = cross3(axis, u);
            const XYZ seen_v = cross3(axis, v);
            if (clear)
                chords += sqrt(squared(seen_u * (1 / sqrt(squared(seen_u))) - seen_v * (1 / sqrt(squared(seen_v)))));
        }
        for (uint k = patch.first; k < patch.contour && clear; k += 3) {
            const XYZ a0 = xyz_at(from[words[k]].at);
            const XYZ a1 = xyz_at(to[words[k]].at);
            clear = keeps_turning(axis, xyz_at(from[words[k + 1]].at) - a0, xyz_at(from[words[k + 2]].at) - a0,
                                  xyz_at(to[words[k + 1]].at) - a1, xyz_at(to[words[k + 2]].at) - a1);
        }
        is_clear[i] = clear && chords < 7;
    }
}

// For each sorted triangle, the box that it sweeps and the clear patches that it is in. In place of any other stands a
// number that no two triangles share.
KERNEL sweep_faces(ITEMS, READS(Face) sorted, READS(Vertex) from, READS(Vertex) to, READS(Patches) patches,
                   READS(uint) is_clear, uint uses_cones, WRITES(Aabb) boxes, WRITES(Patches) clear) {
    FOR_EACH_ITEM(i) {
        put_box(boxes + i, joined_extent(face_extent(from, sorted + i), face_extent(to, sorted + i)), sorted[i].index);
        for (uint k = 0; k < PATCHES_OF_FACE; ++k) {
            const uint patch = uses_cones ? patches[sorted[i].index].patch[k] : NONE;
            clear[i].patch[k] = patch != NONE && is_clear[patch] ? patch : ~i;
        }
    }
}

// Any two leaves are below the two children of just one node. A leaf is set against itself.
KERNEL start_box_front(ITEMS, READS(Aabb) nodes, WRITES(Pairing) front) {
    FOR_EACH_ITEM(node) {
        const Pairing entry = {is_leaf(nodes, node) ? node : node + 1,
                               is_leaf(nodes, node) ? node : nodes[node + 1].skip, 1};
        front[node] = entry;
    }
}

FUNCTION bool share_a_patch(GLOBAL const Patches* a, GLOBAL const Patches* b) {
    const CornerInts of_a = as_corner_ints(CORNER_AT(a));
    const CornerInts same = (of_a == (int)b->patch[0]) | (of_a == (int)b->patch[1]) | (of_a == (int)b->patch[2]) |
                            (of_a == (int)b->patch[3]);
    return (PART_X(same) | PART_Y(same) | PART_Z(same) | PART_W(same)) != 0;
}

// An entry whose boxes meet gives way to those of their children, and its tag becomes 0. Two leaves stay.
KERNEL advance_box_front(ITEMS, READS(Aabb) nodes, READS(Aabb) boxes, READS(Patches) clear, uint first,
                         WRITES(Pairing) front, WRITES(uint) front_tally, uint front_room, WRITES(Pairing) found,
                         WRITES(uint) found_tally, uint found_room) {
    Outbox deeper;
    Outbox results;
    open_outbox(&deeper, front, front_tally, front_room);
    open_outbox(&results, found, found_tally, found_room);
    FOR_EACH_ITEM(item) {
        const Pairing entry = front[first + item];
        if (entry.tag == 0 || !extents_meet(extent_of(nodes + entry.a), extent_of(nodes + entry.b))) continue;
        if (is_leaf(nodes, entry.a) && is_leaf(nodes, entry.b)) {
            for (uint j = nodes[entry.b].index; j < nodes[entry.b + 1].index; ++j) {
                const Extent other = extent_of(boxes + j);
                for (uint i = nodes[entry.a].index; i < min(j, nodes[entry.a + 1].index); ++i) {
                    if (!share_a_patch(clear + i, clear + j) && extents_meet(extent_of(boxes + i), other))
                        post(&results, i, j, 0);
                }
            }
            continue;
        }
        front[first + item].tag = 0;
        for (uint a = entry.a + !is_leaf(nodes, entry.a); a < nodes[entry.a].skip; a = nodes[a].skip) {
            for (uint b = entry.b + !is_leaf(nodes, entry.b); b < nodes[entry.b].skip; b = nodes[b].skip)
                post(&deeper, a, b, 1);
        }
    }
    send_off(&deeper);
    send_off(&results);
}

FUNCTION bool has_vertex(const Face* face, uint vertex) {
    return ((uint)(face->vertex[0] == vertex) | (face->vertex[1] == vertex) | (face->vertex[2] == vertex)) != 0;
}

// Neighbours are left to the host.
KERNEL filter_triangles(ITEMS, READS(Pairing) pairs, READS(Face) sorted, READS(Vertex) vertices, WRITES(Pairing) found,
                        WRITES(uint) tally, uint room) {
    Outbox outbox;
    open_outbox(&outbox, found, tally, room);
    FOR_EACH_ITEM(i) {
        const Face a = sorted[pairs[i].a];
        const Face b = sorted[pairs[i].b];
        TYPED(Tri) of_a;
        TYPED(Tri) of_b;
        bool neighbours = false;
        for (uint k = 0; k < 3; ++k) {
            of_a.at[k] = xyz_at(vertices[a.vertex[k]].at);
            of_b.at[k] = xyz_at(vertices[b.vertex[k]].at);
            neighbours = neighbours || has_vertex(&a, b.vertex[k]);
        }
        const uint verdict = neighbours ? DOUBTFUL : meeting_of(&of_a, &of_b, DIFFERENCE_ERROR);
        if (verdict != APART) post(&outbox, a.index, b.index, verdict);
    }
    send_off(&outbox);
}

// The tag of a pair of features: 3 times a's edge plus b's, or these plus the vertex's corner.
#define VERTEX_OF_A 9U
#define VERTEX_OF_B 12U
#define FEATURE_PAIRS 15U

FUNCTION void list_feature_vertices(const uint* a, const uint* b, uint tag, uint* vertices) {
    if (tag < VERTEX_OF_A) {
        vertices[0] = a[tag / 3];
        vertices[1] = a[(tag / 3 + 1) % 3];
        vertices[2] = b[tag % 3];
        vertices[3] = b[(tag + 1) % 3];
    } else {
        // GCC's undefined-behaviour sanitizer miscompiles an index on a choice of pointers.
        const uint* face = tag < VERTEX_OF_B ? b : a;
        vertices[0] = tag < VERTEX_OF_B ? a[tag % 3] : b[tag % 3];
        for (uint k = 0; k < 3; ++k) vertices[k + 1] = face[k];
    }
}

// Each vertex and each edge belongs to one triangle, so that a pair of them comes up once. `owned` has three bits for
// the corners, and three for the edges that start there. Features with a vertex in common are not tested.
FUNCTION uint features_to_test(const Face* a, const Face* b, uint owned_a, uint owned_b) {
    uint tags = 0;
    for (uint i = 0; i < 3; ++i) {
        tags |= (owned_a >> i & (uint)!has_vertex(b, a->vertex[i])) << (VERTEX_OF_A + i);
        tags |= (owned_b >> i & (uint)!has_vertex(a, b->vertex[i])) << (VERTEX_OF_B + i);
        for (uint j = 0; j < 3; ++j) {
            const uint apart = (uint)(a->vertex[i] != b->vertex[j]) & (a->vertex[i] != b->vertex[(j + 1) % 3]) &
                               (a->vertex[(i + 1) % 3] != b->vertex[j]) &
                               (a->vertex[(i + 1) % 3] != b->vertex[(j + 1) % 3]);
            tags |= (owned_a >> (3 + i) & owned_b >> (3 + j) & apart) << (3 * i + j);
        }
    }
    return tags;
}

FUNCTION Extent way_of_vertex(GLOBAL const Vertex* from, GLOBAL const Vertex* to, uint vertex) {
    const Corner start = CORNER_AT(from + vertex);
    return extent_from(lower(start, CORNER_AT(to + vertex)), higher(start, CORNER_AT(to + vertex)));
}

KERNEL filter_features(ITEMS, READS(Pairing) pairs, READS(Face) sorted, READS(uint) owned, READS(Vertex) from,
                       READS(Vertex) to, uint filters, WRITES(Pairing) found, WRITES(uint) tally, uint room) {
    Outbox outbox;
    open_outbox(&outbox, found, tally, room);
    FOR_EACH_ITEM(i) {
        const Face a = sorted[pairs[i].a];
        const Face b = sorted[pairs[i].b];
        for (uint tags = features_to_test(&a, &b, owned[a.index], owned[b.index]); tags != 0; tags &= tags - 1) {
            const uint tag = lowest_bit(tags);
            const bool edges = tag < VERTEX_OF_A;
            uint vertices[4];
            list_feature_vertices(a.vertex, b.vertex, tag, vertices);
            if (filters) {
                const Extent one = joined_extent(way_of_vertex(from, to, vertices[0]),
                                                 way_of_vertex(from, to, vertices[edges ? 1 : 0]));
                const Extent other = joined_extent(
                    way_of_vertex(from, to, vertices[edges ? 2 : 1]),
                    joined_extent(way_of_vertex(from, to, vertices[2]), way_of_vertex(from, to, vertices[3])));
                if (!extents_meet(one, other)) continue;
                TYPED(Passage) passage;
                XYZ points[4];
                for (uint k = 0; k < 4; ++k) points[k] = xyz_at(from[vertices[k]].at);
                set_differences(passage.from, points, edges);
                for (uint k = 0; k < 4; ++k) points[k] = xyz_at(to[vertices[k]].at);
                set_differences(passage.to, points, edges);
                passage.error = xyz(DIFFERENCE_ERROR, DIFFERENCE_ERROR, DIFFERENCE_ERROR);
                passage.corners = edges ? 4 : 3;
                if (!may_touch(&passage)) continue;
            }
            post(&outbox, a.index, b.index, tag);
        }
    }
    send_off(&outbox);
}

// Four points at the start and four at the end, within -1 and 1.
typedef struct {
    float points[8][3];
    uint edges;
} StoredFeatures;

KERNEL filter_listed_features(ITEMS, READS(StoredFeatures) listed, WRITES(uint) doubtful) {
    FOR_EACH_ITEM(i) {
        XYZ points[8];
        for (uint k = 0; k < 8; ++k) points[k] = xyz_at(listed[i].points[k]);
        TYPED(Passage) passage;
        set_differences(passage.from, points, listed[i].edges != 0);
        set_differences(passage.to, points + 4, listed[i].edges != 0);
        passage.error = xyz(DIFFERENCE_ERROR, DIFFERENCE_ERROR, DIFFERENCE_ERROR);
        passage.corners = 3 + listed[i].edges;
        doubtful[i] = may_touch(&passage);
    }
}

KERNELS_END
