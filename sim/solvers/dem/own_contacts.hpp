// The contacts among the spheres of one set, in the form of list that suits the place where the set is.
#pragma once

#include <memory>

#include "kernels/solvers/dem/census.cl"
#include "kernels/solvers/dem/history.cl"
#include "sim/solvers/dem/heat_flow.hpp"
#include "sim/solvers/dem/impacts.hpp"
#include "sim/solvers/dem/listed_pairs.hpp"
#include "sim/solvers/dem/sphere_set.hpp"
#include "sim/solvers/dem/sphere_system.hpp"
#include "sim/solvers/dem/sphere_tree.hpp"

namespace talus {

// What a set has been ordered by: the grid for small spheres, and the tree for large ones.
struct SearchIndex {
    kernels::Grid grid;
    const Words& bin_starts;
    const SphereTree* tree;  // null for the grid
    float skin;
};

// Counted from contacts.cl and law.h, with a root or a division as one.
inline constexpr double flops_to_test = 11;
inline constexpr double flops_to_push = 190;
inline constexpr double bytes_to_push_sphere =
    sizeof(kernels::Position) + sizeof(kernels::Motion) + sizeof(float) * LOAD_WORDS;

class OwnContacts : public ListedPairs {
public:
    // Starts the set's loads afresh. The task follows the variable `step`.
    virtual Task forces(const kernels::Step& step, const Buffer<kernels::PairConstants>& table) const = 0;

    // The stages of a rebuild. The host needs totals() before it saves and before it fills. The springs lie in the
    // set's scratch, so they are saved before the set is reordered.
    virtual void count_springs() = 0;
    virtual void save_springs() = 0;
    virtual void measure(const SearchIndex& index) = 0;
    virtual void fill() = 0;
    virtual std::vector<Access> totals() const = 0;

    virtual void conduct(const HeatPass& pass) const = 0;
    virtual Task impacts(const ImpactPass& pass) const = 0;

    // Counts each contact from both its spheres.
    virtual void count(float deep, const Buffer<kernels::Tally>& tallies) const = 0;
    virtual TaskLoad load(std::uint64_t contacts) const = 0;
};

// Both spheres of a pair list it and gather their own force: kernels/solvers/dem/contacts.cl.
std::unique_ptr<OwnContacts> contacts_in_rows(SphereSet& set);
// Half the arithmetic and less memory, for a grid at a place with eight lanes: kernels/solvers/dem/pairs.h.
std::unique_ptr<OwnContacts> contacts_in_pairs(SphereSet& set);

}  // namespace talus
