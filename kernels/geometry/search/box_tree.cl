// A linear BVH: the radix tree of the items' Morton codes, cut off at leaves of up to four.
//
// Nodes are in depth-first order. So a node's first child follows it, its second is the first's `skip`, a leaf's `skip`
// is the next node, and a walk needs no stack. One more node at the end closes the last leaf's items.
#pragma once

#include "kernels/geometry/search/aabb.h"
#include "kernels/geometry/search/outbox.h"

KERNELS_BEGIN

#define LEAF_ITEMS 4U
#define DEEPEST_NODE 64U  // a code has as many bits

// From twice a point to its cell among 1024 along each axis.
typedef struct {
    float origin[3];
    float scale;
} MortonFrame;

FUNCTION uint morton_code(const MortonFrame* frame, Extent box) {
    const Corner origin = corner_of(frame->origin[0], frame->origin[1], frame->origin[2]);
    const Corner at = (without_word(box.low) + without_word(box.high) - origin) * frame->scale;
    CornerInts bits =
        to_corner_ints(lower(higher(at, corner_of(0.0F, 0.0F, 0.0F)), corner_of(1023.0F, 1023.0F, 1023.0F)));
    bits = (bits | (bits << 16)) & 0x030000ff;
    bits = (bits | (bits << 8)) & 0x0300f00f;
    bits = (bits | (bits << 4)) & 0x030c30c3;
    bits = (bits | (bits << 2)) & 0x09249249;
    return (uint)(PART_X(bits) | PART_Y(bits) << 1 | PART_Z(bits) << 2);
}

KERNEL box_codes(ITEMS, READS(Aabb) boxes, MortonFrame frame, WRITES(uint) keys) {
    FOR_EACH_ITEM(i) {
        keys[i] = morton_code(&frame, extent_of(boxes + i));
    }
}

// Larger for a split nearer the root. Equal keys are split by the bits of their places.
FUNCTION uint split_before(GLOBAL const uint* keys, uint i) {
    const uint differing = keys[i - 1] ^ keys[i];
    return differing != 0 ? differing | 0x80000000U : i ^ (i - 1);
}

// A bit for each of 32 items: whether a leaf begins there. It does where three more splits lie below the one before it.
KERNEL mark_leaves(ITEMS, READS(uint) keys, uint count, WRITES(uint) marks, WRITES(uint) counts) {
    FOR_EACH_ITEM(word) {
        const uint first = word * 32;
        uint splits[38];
        if (word > 0 && first + 35 <= count) {
            for (uint k = 0; k < 38; ++k) splits[k] = split_before(keys, first + k - 3);
        } else {
            for (uint k = 0; k < 38; ++k)
                splits[k] = first + k > 3 && first + k - 3 < count ? split_before(keys, first + k - 3) : NONE;
        }
        uint bits = word == 0;
        for (uint k = 0; k < 32; ++k) {
            const uint* at = splits + k;
            const uint left1 = at[2] < at[3];
            const uint left2 = left1 & (at[1] < at[3]);
            const uint right1 = at[4] < at[3];
            const uint right2 = right1 & (at[5] < at[3]);
            bits |= ((left2 & ((at[0] < at[3]) | right1)) | (right2 & ((at[6] < at[3]) | left1))) << k;
        }
        if (count - first < 32) bits &= (1U << (count - first)) - 1;
        marks[word] = bits;
        counts[word] = (uint)popcount((ulong)bits);
    }
}

// A leaf's code is its first item's key, and then that item's place.
KERNEL list_leaves(ITEMS, READS(uint) keys, READS(uint) marks, READS(uint) firsts, WRITES(ulong) codes) {
    FOR_EACH_ITEM(word) {
        uint leaf = firsts[word];
        for (uint bits = marks[word]; bits != 0; bits &= bits - 1) {
            const uint i = word * 32 + lowest_bit(bits);
            codes[leaf++] = (ulong)keys[i] << 32U | i;
        }
    }
}

// For the node that splits after each leaf but the last, its last leaf.
KERNEL find_last_leaves(ITEMS, READS(ulong) codes, uint leaves, WRITES(uint) lasts) {
    FOR_EACH_ITEM(leaf) {
        const ulong differing = codes[leaf] ^ codes[leaf + 1];
        const uint upper = (uint)(differing >> 32U);
        const ulong highest = codes[leaf] | ~(ulong)0 >> (upper != 0 ? clz(upper) : 32 + clz((uint)differing));
        uint last = leaf + 1;
        uint stride = 4;
        for (; last + stride < leaves && codes[last + stride] <= highest; stride *= 2) last += stride;
        for (stride /= 2; stride > 0; stride /= 2) {
            const uint further = min(last + stride, leaves - 1);
            last = codes[further] <= highest ? further : last;
        }
        lasts[leaf] = last;
    }
}

// How many nodes begin with each leaf.
KERNEL count_nodes(ITEMS, READS(ulong) codes, READS(uint) lasts, uint leaves, WRITES(uint) counts) {
    FOR_EACH_ITEM(leaf) {
        const ulong before = leaf > 0 ? codes[leaf - 1] ^ codes[leaf] : ~(ulong)0;
        uint count = 1;
        for (uint last = leaf; last + 1 < leaves && (codes[last] ^ codes[last + 1]) < before; last = lasts[last])
            ++count;
        counts[leaf] = count;
    }
}

KERNEL link_nodes(ITEMS, READS(ulong) codes, READS(uint) lasts, READS(uint) firsts, uint leaves, uint count,
                  WRITES(Aabb) nodes) {
    FOR_EACH_ITEM(leaf) {
        const uint end = 2 * leaves - 1;
        uint node = leaf + 1 < leaves ? firsts[leaf + 1] : end;
        if (node == end) {
            const Aabb closing = {{0, 0, 0}, count, {0, 0, 0}, NONE};
            nodes[end] = closing;
        }
        for (uint last = leaf;; last = lasts[last]) {
            const Aabb linked = {{0, 0, 0}, (uint)codes[leaf], {0, 0, 0}, last + 1 < leaves ? firsts[last + 1] : end};
            nodes[--node] = linked;
            if (node == firsts[leaf]) break;
        }
    }
}

FUNCTION bool is_leaf(GLOBAL const Aabb* nodes, uint node) { return nodes[node].skip == node + 1; }

FUNCTION Extent extent_of_children(GLOBAL const Aabb* nodes, uint node) {
    return joined_extent(extent_of(nodes + node + 1), extent_of(nodes + nodes[node + 1].skip));
}

// Fits, from the back, each node of a run that has all below it in that run. No work-item waits for another.
// The run before reads the index of this one's first node.
#define FIT_RUN(nodes, count, run, length, item_extent)                                                        \
    const uint run_start = (run) * (length);                                                                   \
    const uint run_end = min(count, run_start + (length));                                                     \
    for (uint node = run_end; node-- > run_start;) {                                                           \
        Extent all;                                                                                            \
        if (is_leaf(nodes, node)) {                                                                            \
            const uint first = nodes[node].index;                                                              \
            const uint last = nodes[node + 1].index - 1;                                                       \
            all = item_extent(first);                                                                          \
            for (uint k = 1; k < LEAF_ITEMS; ++k) all = joined_extent(all, item_extent(min(first + k, last))); \
        } else {                                                                                               \
            if (nodes[node].skip > run_end) continue;                                                          \
            all = extent_of_children(nodes, node);                                                             \
        }                                                                                                      \
        if (node == run_start) {                                                                               \
            set_extent_alone(nodes + node, all);                                                               \
        } else {                                                                                               \
            set_extent(nodes + node, all);                                                                     \
        }                                                                                                      \
    }

KERNEL fit_to_boxes(ITEMS, READS(Aabb) sorted, uint count, uint length, WRITES(Aabb) nodes) {
    FOR_EACH_ITEM(run) {
#define SORTED_EXTENT(i) extent_of(sorted + (i))
        FIT_RUN(nodes, count, run, length, SORTED_EXTENT)
#undef SORTED_EXTENT
    }
}

// The same for the nodes that runs of the `shorter` length have left.
KERNEL fit_across_runs(ITEMS, uint count, uint shorter, uint length, WRITES(Aabb) nodes) {
    FOR_EACH_ITEM(run) {
        const uint end = min(count, (run + 1) * length);
        for (uint part = (end + shorter - 1) / shorter; part-- > run * (length / shorter);) {
            const uint part_end = min(end, (part + 1) * shorter);
            uint left[DEEPEST_NODE];
            uint waiting = 0;
            for (uint node = part * shorter; node < part_end;) {
                const uint skip = nodes[node].skip;
                if (skip > part_end && skip <= end) left[waiting++] = node;
                node = skip > part_end ? node + 1 : skip;
            }
            while (waiting-- > 0) set_extent(nodes + left[waiting], extent_of_children(nodes, left[waiting]));
        }
    }
}

// Each leaf walks on from its own place, and so meets every later one once.
KERNEL box_tree_pairs(ITEMS, READS(Aabb) nodes, READS(Aabb) sorted, uint count, WRITES(Pairing) pairs,
                      WRITES(uint) tally, uint room) {
    Outbox outbox;
    open_outbox(&outbox, pairs, tally, room);
    FOR_EACH_ITEM(leaf) {
        if (!is_leaf(nodes, leaf)) continue;
        const Extent own = extent_of(nodes + leaf);
        for (uint node = leaf; node < count && !outbox.past_limit;) {
            if (!extents_meet(own, extent_of(nodes + node))) {
                node = nodes[node].skip;
                continue;
            }
            for (uint j = nodes[node].index; j < nodes[node + 1].index; ++j) {
                const Extent other = extent_of(sorted + j);
                for (uint i = nodes[leaf].index; i < min(j, nodes[leaf + 1].index); ++i) {
                    const Extent box = extent_of(sorted + i);
                    if (extents_meet(box, other))
                        post(&outbox, sorted[i].index, sorted[j].index, only_touch(box, other));
                }
            }
            ++node;
        }
    }
    send_off(&outbox);
}

KERNELS_END
