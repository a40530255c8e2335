// The step of a GPU that has both the small and the large spheres, in as few launches as with one size.
#pragma once

#include "kernels/solvers/dem/contacts.cl"
#include "kernels/solvers/dem/integrate.cl"
#include "kernels/solvers/dem/merge.cl"
#include "kernels/solvers/dem/wall_loads.cl"
#include "kernels/solvers/dem/walls.cl"

#if LANES == 1

KERNEL all_contacts(PARTS ROWS_WITHIN(PART_0) ROWS_WITHIN(PART_1) ROWS_ACROSS(PART_2)) {
    RUN_PART(0, contacts_within, ROWS_WITHIN);
    RUN_PART(1, contacts_within, ROWS_WITHIN);
    RUN_PART(2, contacts_across, ROWS_ACROSS);
}

KERNEL all_full_contacts(PARTS ROWS_WITHIN(PART_0) ROWS_WITHIN(PART_1) ROWS_ACROSS(PART_2)) {
    RUN_PART(0, full_contacts_within, ROWS_WITHIN);
    RUN_PART(1, full_contacts_within, ROWS_WITHIN);
    RUN_PART(2, full_contacts_across, ROWS_ACROSS);
}

KERNEL walls_and_reactions(PARTS WALL_CONTACTS(PART_0) WALL_CONTACTS(PART_1) REACTION_RUNS(PART_2)) {
    RUN_PART(0, wall_contacts, WALL_CONTACTS);
    RUN_PART(1, wall_contacts, WALL_CONTACTS);
    RUN_PART(2, sum_reaction_runs, REACTION_RUNS);
}

KERNEL merge_both(PARTS MERGE_REACTIONS(PART_0) MERGE_PUSHES(PART_1)) {
    RUN_PART(0, merge_reactions, MERGE_REACTIONS);
    RUN_PART(1, merge_pushes, MERGE_PUSHES);
}

KERNEL merge_and_sum_loads(PARTS MERGE_REACTIONS(PART_0) MERGE_PUSHES(PART_1) WALL_LOADS(PART_2) WALL_LOADS(PART_3)) {
    RUN_PART(0, merge_reactions, MERGE_REACTIONS);
    RUN_PART(1, merge_pushes, MERGE_PUSHES);
    RUN_PART(2, sum_wall_loads, WALL_LOADS);
    RUN_PART(3, sum_wall_loads, WALL_LOADS);
}

KERNEL integrate_both(PARTS INTEGRATE(PART_0) INTEGRATE(PART_1)) {
    RUN_PART(0, integrate, INTEGRATE);
    RUN_PART(1, integrate, INTEGRATE);
}

#endif
