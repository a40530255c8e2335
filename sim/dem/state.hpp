// Everything that the granular solver holds, for the files that make up the solver to share.
#pragma once

#include <optional>

#include "sim/dem/contact_list.hpp"
#include "sim/dem/own_contacts.hpp"
#include "sim/dem/solver.hpp"
#include "sim/dem/tables.hpp"
#include "sim/search/sphere_tree.hpp"

namespace talus {

// The small or the large spheres, with their contacts among themselves and with walls.
struct SizeClass {
    SizeClass(Executor& executor, Place place, const std::string& name, const Space& space,
              const Population& population, const std::function<bool(const Sphere&)>& belongs);

    SphereSet set;
    std::unique_ptr<OwnContacts> pairs;
    ContactList walls;
    // Each class has its own, so that neither side of a hybrid run maps the other's.
    Buffer<kernels::PairConstants> table;
    Buffer<kernels::Face> faces;
};

// Large-small contacts and the buffers that hand their forces over.
struct MixedContacts {
    MixedContacts(SphereSet& small, const SphereSet& large);

    ContactList list;
    Buffer<float> pushes;     // on the small spheres, by row
    Buffer<float> reactions;  // on the large spheres, by entry
    Bins by_large;            // the entries, grouped by their large sphere
    Buffer<float> sums;
};

struct GranularState {
    GranularState(Executor& executor, const Scene& scene, const GranularSettings& settings, Placement placement,
                  const Population& population);

    // Takes the gravity and the materials from the scene.
    void set_constants(const Scene& scene);

    // The classes that the scene has spheres of.
    std::vector<SizeClass*> classes();

    Executor& executor;
    GranularSettings settings;
    Space space;
    SizeClass small;
    SizeClass large;
    std::optional<MixedContacts> mixed;  // if there are both
    bool has_small;
    bool has_large;
    bool has_walls = false;
    Bins grid;
    SphereTree tree;

    // The step whose positions the spheres have, and the one before, whose forces the large still need.
    kernels::Step step{};
    kernels::Step last_step{};
    std::int64_t first_step = 0;
    // The middle of the velocities at the last rebuild, and that step.
    Vec3 drift_velocity{};
    std::int64_t built_at = 0;
};

// How far the lists' frame may drift from the walls, in skins.
inline constexpr double most_drift = 3;

// Saves the springs of all lists, which are unusable from then until they are rebuilt.
void save_springs(GranularState& state);
// Drops the spheres that have left, reorders the rest, and rebuilds all lists with the saved springs.
void rebuild_lists(GranularState& state);

// The saved springs by id, and back.
std::vector<Spring> export_springs(GranularState& state);
void import_springs(GranularState& state, std::span<const Spring> springs);

// Needs the forces of the present step to be complete.
Frame take_frame(GranularState& state, const FrameRequest& request);

Census take_census(GranularState& state);

}  // namespace talus
