// What follows from the energies of contacts: damage and fracture, the counts of collisions, and impact wear.
// kernels/solvers/dem/impacts.cl has the laws.
#pragma once

#include "kernels/solvers/dem/impacts.cl"
#include "sim/solvers/dem/sphere_set.hpp"

namespace talus {

struct GranularState;
struct SizeClass;

// What the kernels of one set's lists need. Each set has its own tables, so that neither side of a hybrid run maps the
// other's.
struct ImpactPass {
    const kernels::Step& step;  // which the tasks follow
    kernels::ImpactUses uses;
    const SphereSet& set;
    Buffer<kernels::ClumpState> clumps;
    Buffer<kernels::PairConstants> table;
    Buffer<float> shares;
    Buffer<float> damage_constants;
    Buffer<kernels::Spectrum> spectra;
    Words counts;
    Buffer<float> sums;
};

bool needs_impacts(const Scene& scene);

class ImpactTasks {
public:
    explicit ImpactTasks(GranularState& state);

    // At the end of a rebuild.
    void make_room() const;
    // Once in each step, when its forces are complete.
    std::vector<Task> tasks() const;
    // Since the last call: for each probe of collisions, those in each band. Collective.
    std::vector<double> take_collisions() const;

private:
    const ImpactPass& pass_of(const SizeClass& owner) const;

    GranularState& state_;
    std::vector<ImpactPass> passes_;  // for each class
    Buffer<float> entry_sums_;
};

}  // namespace talus
