// The clumps whose spheres are in one set.
#pragma once

#include "kernels/solvers/dem/air.cl"
#include "sim/model/fill/saved_grains.hpp"
#include "sim/solvers/dem/sphere_set.hpp"
#include "sim/world/exchange.hpp"

namespace talus {

class ClumpSet {
public:
    ClumpSet(SphereSet& set, const Space& space, const World& world, std::vector<const Form*> forms);

    // Its id is above those of all before it. Appends its spheres, for the caller to add to the set before a rebuild.
    void add(const Clump& clump, std::vector<PlacedSphere>& spheres);
    // The clump that a sphere belongs to, if it is one of these.
    const Clump* owner_of(std::uint32_t member) const;
    // At the start of a rebuild: takes all spheres of those that have lost one out of the set.
    void drop_departed();
    // Once the set has been reordered.
    void relist();

    Task move(const kernels::Step& step, bool has_outside_loads) const;
    Task push_by_air(const kernels::Step& step, const kernels::Wind& wind, const Buffer<float>& velocities,
                     const Buffer<float>& porosities) const;
    // A kernel with the items of move(), whose first parameters are the count, the slots, the states and the radii.
    template <class Kernel, class... Arguments>
    void launch(const std::string& name, Kernel kernel, const Arguments&... arguments) const {
        executor_.launch(set_.place, name, kernel, items(), count_, first_slot_, slots_, states_, radii_, arguments...);
    }
    const Buffer<kernels::ClumpState>& states() const { return states_; }
    void place_outside_loads(std::span<const OutsideLoad> loads);

    // Appends those that are whole, by id, with their speeds brought on by `lag` seconds.
    void observe(const kernels::Step& step, double lag, bool has_outside_loads, std::vector<Clump>& into) const;
    std::vector<SavedClump> save() const;
    // They replace those that it has, and their spheres have to be in the set by the next relist().
    void restore(std::vector<SavedClump> saved);
    // By id. Only what does not change is current.
    std::span<const Clump> held() const { return clumps_; }
    // From a centre to a surface.
    double widest_reach() const;

private:
    const Form& form_of(const Clump& clump) const { return *forms_[clump.source]; }
    std::vector<kernels::ClumpState> states_by_id() const;
    Vec3 centre_of(const Clump& clump, std::uint32_t row, const kernels::ClumpState& state) const;
    void lay_out();
    Work items() const { return work_in_lanes(executor_, set_.place, count_, contact_grain); }

    SphereSet& set_;
    Executor& executor_;
    const Space& space_;
    World world_;
    std::vector<const Form*> forms_;
    std::vector<Clump> clumps_;  // by id, as they were added
    // In that order, from a change of the clumps until they are laid out again.
    std::optional<std::vector<kernels::ClumpState>> unlisted_;
    std::vector<std::uint32_t> rows_;  // of each clump, in the buffers
    std::uint32_t count_ = 0;
    unsigned relists_ = 0;
    Buffer<kernels::ClumpState> states_;
    Buffer<kernels::MemberSlot> slots_;
    Words first_slot_;
    Buffer<float> radii_;  // of the spheres with their volumes
    Buffer<kernels::ClumpLoad> outside_;
};

}  // namespace talus
