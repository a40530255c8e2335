// The springs of a cloth's contacts with a wall, a ball or itself. For a round of a few substeps each keeps its normal
// and its weights, so it needs only the velocities.
#pragma once

#include "kernels/solvers/cloth/fabric.cl"

KERNELS_BEGIN

// The weighted sum of its nodes' velocities, less `surface`, is how fast it opens and slides.
typedef struct {
    uint nodes[4];
    float weights[4];
    float normal[3];
    float gap;
    float surface[3];
    float friction;
    float spring[3];
    float stiffness;
    float impulse[3];  // of the round, on a node with the weight 1
    float damping;
} ClothContact;

typedef struct {
    uint contact;
    float weight;
} ContactShare;

// A sphere that a contact spins answers 3.5 times as readily as one that it pushes.
#define SLIDING_SHARE 0.28F

// `advance` is the time since the gaps were right.
KERNEL press_cloth(ITEMS, ClothStep step, float advance, READS(VertexMotion) flights, WRITES(ClothContact) contacts,
                   WRITES(VertexForce) impulses) {
    FOR_EACH_ITEM(i) {
        GLOBAL ClothContact* contact = contacts + i;
        XYZ velocity = -xyz_at(contact->surface);
        for (uint k = 0; k < 4; ++k)
            velocity = velocity + xyz_at(flights[contact->nodes[k]].velocity) * contact->weights[k];
        const XYZ normal = xyz_at(contact->normal);
        const float opening = dot3(velocity, normal);
        contact->gap += opening * advance;
        XYZ spring = xyz(0, 0, 0);
        XYZ impulse = spring;
        if (contact->gap < 0) {
            const float pressing = larger(-contact->stiffness * contact->gap - contact->damping * opening, 0.0F);
            const float limit = contact->friction * pressing;
            const float stiffness = SLIDING_SHARE * contact->stiffness;
            const XYZ sliding = velocity - normal * opening;
            spring = xyz_at(contact->spring) + sliding * step.duration;
            spring = spring * share_of(limit, stiffness * sqrt(squared(spring)));
            const XYZ friction_impulse = spring * stiffness + sliding * (SLIDING_SHARE * contact->damping);
            impulse = (normal * pressing - friction_impulse * share_of(limit, sqrt(squared(friction_impulse)))) *
                      step.duration;
            store_xyz(contact->impulse, xyz_at(contact->impulse) + impulse);
        }
        store_xyz(contact->spring, spring);
        store_xyz(impulses[i].force, impulse);
    }
}

// An item is a node that has contacts.
KERNEL kick_nodes(ITEMS, ClothStep step, READS(uint) nodes, READS(uint) starts, READS(ContactShare) shares,
                  READS(VertexForce) impulses, WRITES(VertexMotion) flights, WRITES(VertexForce) borne) {
    FOR_EACH_ITEM(i) {
        XYZ sum = xyz(0, 0, 0);
        for (uint k = starts[i]; k < starts[i + 1]; ++k)
            sum = sum + xyz_at(impulses[shares[k].contact].force) * shares[k].weight;
        GLOBAL VertexMotion* flight = flights + nodes[i];
        store_xyz(flight->velocity, xyz_at(flight->velocity) + sum * flight->inverse_mass);
        if (flight->inverse_mass == 0 && nodes[i] < step.vertices)
            store_xyz(borne[nodes[i]].force, xyz_at(borne[nodes[i]].force) + sum);
    }
}

KERNELS_END
