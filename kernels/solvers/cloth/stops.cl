// What no spring of a cloth could bear: contacts that do not give way at all. After a substep has moved the vertices,
// Gauss and Seidel's method finds the impulses that would have kept them out, and corrects that move.
#pragma once

#include "kernels/solvers/cloth/fabric.cl"

KERNELS_BEGIN

#define PLAIN_STOP 0U
// Between two things with cloth in between, whose vertices are far too light to pass a load on in a few sweeps.
#define PINCH_STOP 1U
// Two follow a pinch. Each is the cloth against one of its things, and adds to the friction that goes through both.
#define SIDE_STOP 2U

#define MOST_SWEEPS 16U
// Of the first sweep's change, or of a tenth of what gravity adds in a substep.
#define SETTLED_SHARE 0.02F

// Of a ball or a body that gives way to the cloth: the spin that it has gained in the round, and its inverse inertia.
typedef struct {
    float spin[3];
    float moments[3];   // xx, yy, zz
    float products[3];  // xy, xz, yz
} Rotor;

// It opens and slides by the weighted sum of its nodes' velocities, and of its rotors' at their arms, less `surface`.
typedef struct {
    uint kind;
    uint node_count;
    uint rotor_count;
    uint nodes[4];
    float weights[4];
    uint rotors[2];
    float arms[2][3];
    float surface[3];
    float gain[3];  // of that in a substep
    float normal[3];
    float slack;     // that it may close by
    float recovery;  // 1/s: how quickly it opens where that is negative
    float friction;
    float pressing;  // the impulses of a substep
    float friction_impulse[3];
    float impulse[3];  // of the round
    float swept[3];    // the sum over the substeps of that so far
} ClothStop;

FUNCTION XYZ spin_by(GLOBAL const Rotor* rotor, XYZ torque) {
    return xyz(dot3(xyz(rotor->moments[0], rotor->products[0], rotor->products[1]), torque),
               dot3(xyz(rotor->products[0], rotor->moments[1], rotor->products[2]), torque),
               dot3(xyz(rotor->products[1], rotor->products[2], rotor->moments[2]), torque));
}

FUNCTION XYZ velocity_of_stop(GLOBAL const ClothStop* stop, GLOBAL const VertexMotion* flights,
                              GLOBAL const Rotor* rotors) {
    XYZ sum = -xyz_at(stop->surface);
    for (uint k = 0; k < stop->node_count; ++k) sum = sum + xyz_at(flights[stop->nodes[k]].velocity) * stop->weights[k];
    for (uint k = 0; k < stop->rotor_count; ++k)
        sum = sum + cross3(xyz_at(rotors[stop->rotors[k]].spin), xyz_at(stop->arms[k]));
    return sum;
}

// The impulse along a unit vector that changes the velocity along it by 1; 0 if nothing gives way.
FUNCTION float mass_of_stop(GLOBAL const ClothStop* stop, XYZ way, GLOBAL const VertexMotion* flights,
                            GLOBAL const Rotor* rotors) {
    float sum = 0;
    for (uint k = 0; k < stop->node_count; ++k)
        sum += flights[stop->nodes[k]].inverse_mass * stop->weights[k] * stop->weights[k];
    for (uint k = 0; k < stop->rotor_count; ++k) {
        const XYZ lever = cross3(xyz_at(stop->arms[k]), way);
        sum += dot3(lever, spin_by(rotors + stop->rotors[k], lever));
    }
    return sum > 0 ? 1 / sum : 0;
}

FUNCTION void push_stop(GLOBAL const ClothStop* stop, XYZ impulse, GLOBAL VertexMotion* flights, GLOBAL Rotor* rotors) {
    for (uint k = 0; k < stop->node_count; ++k) {
        GLOBAL VertexMotion* flight = flights + stop->nodes[k];
        store_xyz(flight->velocity, xyz_at(flight->velocity) + impulse * (flight->inverse_mass * stop->weights[k]));
    }
    for (uint k = 0; k < stop->rotor_count; ++k) {
        GLOBAL Rotor* rotor = rotors + stop->rotors[k];
        store_xyz(rotor->spin, xyz_at(rotor->spin) + spin_by(rotor, cross3(xyz_at(stop->arms[k]), impulse)));
    }
}

// What is left of `own` once its sum with `shared` is within Coulomb's limit.
FUNCTION XYZ within_friction(XYZ own, XYZ shared, float limit) {
    const XYZ sum = own + shared;
    return sum * share_of(limit, sqrt(squared(sum))) - shared;
}

// `pinch` is the last one of that kind. Returns about how much the velocity has changed.
FUNCTION float solve_stop(GLOBAL ClothStop* stop, GLOBAL const ClothStop* pinch, float duration,
                          GLOBAL VertexMotion* flights, GLOBAL Rotor* rotors) {
    const XYZ normal = xyz_at(stop->normal);
    const XYZ before = xyz_at(stop->friction_impulse);
    float change = 0;
    if (stop->kind != SIDE_STOP) {
        const float wanted = -stop->slack * (stop->slack > 0 ? 1 / duration : stop->recovery);
        const float missing = wanted - dot3(velocity_of_stop(stop, flights, rotors), normal);
        if (missing > 0 || stop->pressing > 0) {
            const float mass = mass_of_stop(stop, normal, flights, rotors);
            const float more = larger(missing * mass, -stop->pressing);
            stop->pressing += more;
            push_stop(stop, normal * more, flights, rotors);
            change = mass > 0 ? larger(more, -more) / mass : 0;
        }
    }
    const float pressing = stop->kind == SIDE_STOP ? pinch->pressing : stop->pressing;
    if (pressing == 0 && squared(before) == 0) return change;
    const XYZ velocity = velocity_of_stop(stop, flights, rotors);
    const XYZ sliding = velocity - normal * dot3(velocity, normal);
    const float mass = mass_of_stop(stop, sliding * (1 / (sqrt(squared(sliding)) + 1.0e-15F)), flights, rotors);
    XYZ friction_impulse = before - sliding * (squared(sliding) > 1.0e-24F ? mass : 0);
    if (stop->kind == PINCH_STOP) {
        for (uint side = 1; side < 3; ++side)
            friction_impulse =
                within_friction(friction_impulse, xyz_at(stop[side].friction_impulse), stop[side].friction * pressing);
    } else {
        friction_impulse =
            within_friction(friction_impulse, stop->kind == SIDE_STOP ? xyz_at(pinch->friction_impulse) : xyz(0, 0, 0),
                            stop->friction * pressing);
    }
    store_xyz(stop->friction_impulse, friction_impulse);
    push_stop(stop, friction_impulse - before, flights, rotors);
    return mass > 0 ? change + sqrt(squared((friction_impulse - before) * (1 / mass))) : change;
}

FUNCTION void close_stop(GLOBAL ClothStop* stop, const ClothStep* step, GLOBAL const VertexMotion* flights,
                         GLOBAL VertexPosition* fixed_positions, GLOBAL VertexPosition* leads,
                         GLOBAL VertexForce* borne) {
    const XYZ impulse = xyz_at(stop->normal) * stop->pressing + xyz_at(stop->friction_impulse);
    for (uint k = 0; k < stop->node_count && (stop->pressing > 0 || stop->kind == SIDE_STOP); ++k) {
        const uint node = stop->nodes[k];
        if (node >= step->vertices) continue;
        const XYZ own = impulse * stop->weights[k];
        if (flights[node].inverse_mass == 0) store_xyz(borne[node].force, xyz_at(borne[node].force) + own);
        nudge_vertex(step, own * flights[node].inverse_mass, fixed_positions + node, leads + node);
    }
    store_xyz(stop->impulse, xyz_at(stop->impulse) + impulse);
    store_xyz(stop->swept, xyz_at(stop->swept) + xyz_at(stop->impulse));
    store_xyz(stop->friction_impulse, xyz(0, 0, 0));
    stop->pressing = 0;
}

// An item is an island: stops that share no node with any other.
KERNEL stop_cloth(ITEMS, ClothStep step, READS(uint) islands, WRITES(ClothStop) stops, WRITES(VertexMotion) flights,
                  WRITES(Rotor) rotors, WRITES(VertexPosition) fixed_positions, WRITES(VertexPosition) leads,
                  WRITES(VertexForce) borne) {
    FOR_EACH_ITEM(i) {
        const uint first = islands[i];
        const uint end = islands[i + 1];
        for (uint k = first; k < end; ++k)
            store_xyz(stops[k].surface, xyz_at(stops[k].surface) + xyz_at(stops[k].gain));
        float settled = 0.1F * SETTLED_SHARE * step.duration *
                        sqrt(squared(xyz(step.gravity[0], step.gravity[1], step.gravity[2])));
        for (uint sweep = 0; sweep < MOST_SWEEPS; ++sweep) {
            float most = 0;
            for (uint k = first, pinch = first; k < end; ++k) {
                pinch = stops[k].kind == PINCH_STOP ? k : pinch;
                most = larger(most, solve_stop(stops + k, stops + pinch, step.duration, flights, rotors));
            }
            settled = sweep == 0 ? larger(SETTLED_SHARE * most, settled) : settled;
            if (most <= settled || (end - first == 1 && stops[first].rotor_count == 0)) break;
        }
        for (uint k = first; k < end; ++k) {
            GLOBAL ClothStop* stop = stops + k;
            stop->slack += dot3(velocity_of_stop(stop, flights, rotors), xyz_at(stop->normal)) * step.duration;
            close_stop(stop, &step, flights, fixed_positions, leads, borne);
        }
    }
}

KERNELS_END
