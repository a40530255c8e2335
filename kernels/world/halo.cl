// Packs what other ranks need of a sum, and adds up what they send.
#pragma once

#include "kernels/core/lanes.h"

KERNELS_BEGIN

// How a particle's words lie in an array of floats: in tiles of `tile` particles, word by word.
typedef struct {
    uint words;
    uint tile;
    uint first;   // the place of these words in a letter's record
    uint record;  // words in that
} HaloField;

FUNCTION size_t halo_word(HaloField field, uint particle, uint word) {
    return ((size_t)(particle / field.tile) * field.words + word) * field.tile + particle % field.tile;
}

KERNEL pack_halo(ITEMS, HaloField field, READS(uint) sent, READS(float) values, WRITES(float) outbox) {
    FOR_EACH_ITEM(k) {
        GLOBAL const float* from = values + halo_word(field, sent[k], 0);
        for (uint word = 0; word < field.words; ++word)
            outbox[(size_t)k * field.record + field.first + word] = from[(size_t)word * field.tile];
    }
}

// A target's terms are records of the inbox, or NONE for its own value. Every rank adds them in the same order.
KERNEL unpack_halo(ITEMS, HaloField field, READS(uint) targets, READS(uint) first_term, READS(uint) terms,
                   READS(float) inbox, WRITES(float) values) {
    FOR_EACH_ITEM(k) {
        GLOBAL float* to = values + halo_word(field, targets[k], 0);
        for (uint word = 0; word < field.words; ++word) {
            float sum = 0.0F;
            for (uint term = first_term[k]; term < first_term[k + 1]; ++term)
                sum += terms[term] == NONE ? to[(size_t)word * field.tile]
                                           : inbox[(size_t)terms[term] * field.record + field.first + word];
            to[(size_t)word * field.tile] = sum;
        }
    }
}

KERNELS_END
