// The spheres in a fluid, and its bodies as spheres: the boulders that it resolves, and the grains that it does not.
// They come as samples, and their loads go back, in buffers that have a row for each in the order of ids.
#pragma once

#include "sim/coupling/fluid_boulders.hpp"
#include "sim/coupling/fluid_grains.hpp"

namespace talus {

class WetSpheres {
public:
    // The samples are in that space, and the boulders' work is done at that place.
    WetSpheres(FluidState& fluid, Place place, const Space& space, const Sizes& radii, bool has_bodies);

    // With their last loads. It reads the samples, if there may be both boulders and grains. The bodies are by id.
    void set_rows(const std::vector<OutsideLoad>& last, std::span<const BodyView> bodies = {});

    // As those of Immersed. The loads are the next span's once the last step of this one has ended.
    std::vector<Task> tasks_before() const { return boulders ? boulders->touch_tasks() : std::vector<Task>{}; }
    void before_forces(double early);
    void after_forces(bool starts_span, bool ends_span);
    void serialize(const Archive& archive) const;

    // The first part of before_forces().
    void take_boulders() const;
    bool has_grains() const { return grains_.has_value(); }

    Samples samples;  // at the end of the span
    Buffer<OutsideLoad> loads;
    std::unique_ptr<WetBoulders> boulders;  // null where there are none

private:
    FluidState& fluid_;
    std::optional<WetGrains> grains_;
    Place parted_at_;
    Words boulder_rows_;
};

}  // namespace talus
