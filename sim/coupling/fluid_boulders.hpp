// A fluid against the spheres and bodies that it resolves. Each is a face of the particles near it, and takes their
// reactions. Spheres need nothing of the host, which only gives bodies their faces and adds up the sums of ranks.
#pragma once

#include <map>

#include "kernels/coupling/boulder_loads.cl"
#include "sim/coupling/fluid_bodies.hpp"
#include "sim/world/samples.hpp"

namespace talus {

class WetBoulders {
public:
    WetBoulders(FluidState& fluid, Place place, const kernels::SampleScale& scale, bool has_bodies);

    // Each boulder has a row, in the order of ids. These are their last loads.
    void set_rows(const std::vector<OutsideLoad>& last);
    // For each row: its body as it is at the end of the next span, or nothing for a sphere.
    void see_bodies(std::vector<std::optional<BodyView>> bodies);

    // Lists the clusters near each, where it is `early` seconds before its sample. It waits for their number.
    void find(double early);
    // The same in two turns of a batch. The first halts it if it has no room, and is then repeated.
    void start_search(double early);
    void finish_search();
    Access wettings_taken() const { return reads(taken_); }
    // For as many as the last search found. False if it had that already.
    bool make_room();

    std::vector<Task> touch_tasks();
    // After the forces of each step. The last of a span replaces the loads with the next span's.
    void take_reactions(bool starts_span, bool ends_span);

    // Of the light ones. A loaded history waits for its row.
    void serialize(const Archive& archive);

    // By row. A sample is of the end of the span.
    Samples samples;
    Buffer<OutsideLoad> loads;

private:
    const SolidMap* map_of(const BodyView& body);
    void send_shapes(double early);
    void list_body_wettings();
    // Those of all ranks.
    const Buffer<kernels::WetBoulder>& joined_sums();
    std::map<std::uint32_t, kernels::LightHistory> known_histories() const;

    FluidState& fluid_;
    Executor& executor_;
    Place place_;
    kernels::BoulderSearch search_{};
    kernels::AnsweringFluid answering_{};
    std::vector<std::uint32_t> ids_;
    std::vector<std::optional<BodyView>> bodies_;
    std::vector<BodyView> moved_;  // where the search took those to be
    std::vector<BodyWetting> body_wettings_;
    std::map<const Form*, std::optional<SolidMap>> maps_;

    Buffer<kernels::BoulderShape> shapes_;
    Buffer<kernels::WettingLink> links_;
    Words taken_;
    Buffer<kernels::Wetting> wettings_;
    Words clusters_;
    Buffer<kernels::WetPatches> patches_;
    Buffer<kernels::WetBoulder> wet_;
    Buffer<kernels::WetBoulder> wet_on_ranks_;
    Buffer<kernels::LightHistory> histories_;
    Buffer<kernels::LightAnswer> answers_;
};

}  // namespace talus
