// Where each particle was last seen, kept where the particles are.
#pragma once

#include "kernels/engine/flows.cl"
#include "sim/core/ranks.hpp"
#include "sim/engine/probes/sample_sums.hpp"

namespace talus {

struct SeenAt {
    std::uint32_t id;
    Vec3 position;
};

class Sightings {
public:
    explicit Sightings(const SampleSums& sums);

    // Their ids ascend from those that it has. It drops those that have left, once they are many.
    void append(std::span<const SeenAt> more);
    // With `have_left` they are not seen again.
    void note(const Samples& samples, bool have_left);
    // Keeps just the particles of the last look. Those that no rank has seen before start where they are. It is
    // collective, and reads them all.
    void match_samples(Ranks& ranks);
    // Of those that have not left, by id.
    std::vector<SeenAt> all() const;

    std::uint32_t rows() const { return rows_; }
    const Buffer<kernels::Sighting>& table() const { return table_; }

private:
    std::vector<kernels::Sighting> present() const;
    void replace(std::vector<kernels::Sighting> sightings);

    const SampleSums& sums_;
    Buffer<kernels::Sighting> table_;  // with room for more
    Buffer<kernels::Sighting> appended_;
    std::uint32_t rows_ = 0;
};

}  // namespace talus
