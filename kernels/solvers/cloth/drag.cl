// The viscous drag of a fluid on a cloth. It is implicit, and follows the other forces of a substep, so a light cloth
// in a thick fluid is stable and has the right slip.
#pragma once

#include "kernels/solvers/cloth/fabric.cl"

KERNELS_BEGIN

typedef struct {
    float flow[3];  // the velocity of the fluid on it
    float drag;     // N s/m
    float impulse[3];
    uint vertex;
} WetVertex;

KERNEL drag_cloth(ITEMS, ClothStep step, WRITES(WetVertex) all, WRITES(VertexMotion) flights,
                  WRITES(VertexPosition) fixed_positions, WRITES(VertexPosition) leads, WRITES(VertexForce) borne) {
    FOR_EACH_ITEM(i) {
        GLOBAL WetVertex* wet = all + i;
        GLOBAL VertexMotion* flight = flights + wet->vertex;
        const float mass = wet->drag * step.duration;
        const XYZ impulse = (xyz_at(wet->flow) - xyz_at(flight->velocity)) * (mass / (1 + mass * flight->inverse_mass));
        store_xyz(wet->impulse, xyz_at(wet->impulse) + impulse);
        store_xyz(flight->velocity, xyz_at(flight->velocity) + impulse * flight->inverse_mass);
        nudge_vertex(&step, impulse * flight->inverse_mass, fixed_positions + wet->vertex, leads + wet->vertex);
        if (flight->inverse_mass == 0) store_xyz(borne[wet->vertex].force, xyz_at(borne[wet->vertex].force) + impulse);
    }
}

KERNELS_END
