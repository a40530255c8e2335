// The tree of box_tree.cl over triangles, which keeps no box for each.
#pragma once

#include "kernels/geometry/search/box_tree.cl"

KERNELS_BEGIN

typedef struct {
    uint vertex[3];
    uint index;  // in its mesh
} Face;

FUNCTION Extent face_extent(GLOBAL const Vertex* vertices, GLOBAL const Face* face) {
    const Corner a = CORNER_AT(vertices + face->vertex[0]);
    const Corner b = CORNER_AT(vertices + face->vertex[1]);
    const Corner c = CORNER_AT(vertices + face->vertex[2]);
    return extent_from(lower(a, lower(b, c)), higher(a, higher(b, c)));
}

KERNEL face_codes(ITEMS, READS(Vertex) vertices, READS(Face) faces, MortonFrame frame, WRITES(uint) keys) {
    FOR_EACH_ITEM(i) {
        keys[i] = morton_code(&frame, face_extent(vertices, faces + i));
    }
}

KERNEL gather_faces(ITEMS, READS(Face) faces, READS(uint) order, WRITES(Face) sorted) {
    FOR_EACH_ITEM(i) {
        sorted[i] = faces[order[i]];
    }
}

KERNEL fit_to_faces(ITEMS, READS(Vertex) vertices, READS(Face) sorted, uint count, uint length, WRITES(Aabb) nodes) {
    FOR_EACH_ITEM(run) {
#define SORTED_EXTENT(i) face_extent(vertices, sorted + (i))
        FIT_RUN(nodes, count, run, length, SORTED_EXTENT)
#undef SORTED_EXTENT
    }
}

KERNELS_END
