// Gathers the contacts between two bodies, and keeps the four that best hold them up.
#pragma once

#include "kernels/core/xyz.h"

KERNELS_BEGIN

#define GATHERED_ROOM 24U

// In the first body's frame. The normal points to the second.
ANY_PRECISION struct Touching {
    scalar at[3];
    scalar normal[3];
    scalar depth;
};

ANY_PRECISION struct FourContacts {
    TYPED(Touching) contacts[4];
    uint count;
};

ANY_PRECISION struct Gathered {
    TYPED(Touching) contacts[GATHERED_ROOM];
    scalar tie;  // depths that differ by less count as equal
    uint count;
};

GENERIC XYZ place_of(const TYPED(Touching) * contact) { return xyz(contact->at[0], contact->at[1], contact->at[2]); }

// The deepest, the furthest from it, the furthest from their line, and the one that adds the most area. A later contact
// has to be clearly better than an earlier one, so that noise does not change the choice from frame to frame.
GENERIC void reduce_to_four(TYPED(Gathered) * gathered) {
    TYPED(Touching)* all = gathered->contacts;
    uint kept = 0;
    for (; kept < min(gathered->count, 4U); ++kept) {
        const XYZ a = place_of(all);
        const XYZ b = place_of(all + (kept > 1 ? 1 : 0));
        const XYZ c = place_of(all + (kept > 2 ? 2 : 0));
        const XYZ normal = cross3(b - a, c - a);
        uint best = kept == 0 ? 0 : NONE;
        scalar most = kept == 0   ? all[0].depth
                      : kept == 1 ? gathered->tie * gathered->tie
                      : kept == 2 ? gathered->tie * gathered->tie * squared(b - a)
                                  : squared(normal) / 1000;
        for (uint k = kept; k < gathered->count; ++k) {
            const XYZ at = place_of(all + k);
            const scalar merit =
                kept == 0   ? all[k].depth
                : kept == 1 ? squared(at - a)
                : kept == 2 ? squared(cross3(b - a, at - a))
                            : larger(dot3(cross3(at - a, b - a), normal),
                                     larger(dot3(cross3(at - b, c - b), normal), dot3(cross3(at - c, a - c), normal)));
            if (merit <= most + (kept == 0 ? gathered->tie : most / 1000)) continue;
            most = merit;
            best = k;
        }
        if (best == NONE) break;
        const TYPED(Touching) chosen = all[best];
        for (uint k = best; k > kept; --k) all[k] = all[k - 1];
        all[kept] = chosen;
    }
    gathered->count = kept;
}

GENERIC void gather_touching(TYPED(Gathered) * gathered, TYPED(Touching) contact) {
    if (gathered->count == GATHERED_ROOM) reduce_to_four(gathered);
    gathered->contacts[gathered->count++] = contact;
}

GENERIC void gather_contact(TYPED(Gathered) * gathered, XYZ at, XYZ normal, scalar depth) {
    const TYPED(Touching) contact = {{at.x, at.y, at.z}, {normal.x, normal.y, normal.z}, depth};
    gather_touching(gathered, contact);
}

GENERIC void store_four_contacts(GLOBAL TYPED(FourContacts) * four, TYPED(Gathered) * gathered) {
    reduce_to_four(gathered);
    const TYPED(Touching) none = {{0, 0, 0}, {0, 0, 0}, 0};
    for (uint k = 0; k < 4; ++k) {
        if (k >= gathered->count) gathered->contacts[k] = none;
        four->contacts[k] = gathered->contacts[k];
    }
    four->count = gathered->count;
}

KERNELS_END
