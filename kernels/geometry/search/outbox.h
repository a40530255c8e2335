// Appends pairs to a queue in batches, so that an atomic addition is rare. A full queue goes on counting, and the host
// repeats the pass with a larger one.
#pragma once

#include "kernels/core/dialect.h"

KERNELS_BEGIN

#define OUTBOX_ROOM (8U * LANES + 8U)
#define MOST_PAIRINGS 0x8000000U

typedef struct {
    uint a, b;
    uint tag;
} Pairing;

// The words of a queue's tally.
#define TALLY_COUNT 0
#define TALLY_PAST_LIMIT 1

typedef struct {
    Pairing held[OUTBOX_ROOM];
    GLOBAL Pairing* queue;
    GLOBAL uint* tally;
    uint room;
    uint count;
    uint past_limit;  // the pass is lost, and need not go on
} Outbox;

FUNCTION void open_outbox(Outbox* outbox, GLOBAL Pairing* queue, GLOBAL uint* tally, uint room) {
    outbox->queue = queue;
    outbox->tally = tally;
    outbox->room = room;
    outbox->count = 0;
    outbox->past_limit = 0;
}

FUNCTION void send_off(Outbox* outbox) {
    if (outbox->count > 0 && !outbox->past_limit) {
        const uint first = atomic_add(outbox->tally + TALLY_COUNT, outbox->count);
        outbox->past_limit = first > MOST_PAIRINGS - outbox->count;
        if (outbox->past_limit) {
            atomic_max(outbox->tally + TALLY_PAST_LIMIT, 1U);
        } else if (first + outbox->count <= outbox->room) {
            for (uint k = 0; k < outbox->count; ++k) outbox->queue[first + k] = outbox->held[k];
        }
    }
    outbox->count = 0;
}

FUNCTION void post(Outbox* outbox, uint a, uint b, uint tag) {
    const Pairing pairing = {a, b, tag};
    outbox->held[outbox->count++] = pairing;
    if (outbox->count == OUTBOX_ROOM) send_off(outbox);
}

KERNELS_END
