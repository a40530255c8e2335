// What follows from results: the fastest variants, the model's projections and the verdict. The table, the
// page and the viewer all show these.
#pragma once

#include <span>

#include "app/report/results.hpp"

namespace talus {

// Sixteen lanes of PCIe 4.0, as they perform with pinned memory.
inline constexpr Link usual_link{24e9, 10e-6};

// "1.23 ms"
std::string time_text(double seconds);
// Without control characters, which a terminal would obey.
std::string printable(std::string_view text);
// "hybrid, shared". It names the device only where the machine has several.
std::string name_of(const Results& results, const Setup& setup, bool with_grid = false);
// "Radeon 780M (APU)"
std::string name_of(const DeviceResult& device);

// The fastest grid build of each mode, device and memory strategy.
std::vector<const VariantResult*> best_variants(const Results& results);

// A mode on a device, in shared memory and over a link. It starts from the measured step in the strategy
// that is the device's own, and adds the difference between two replays of the journal.
class Projection {
public:
    Projection(const Results& results, std::size_t device, const ModeJournal& journal, const VariantResult& shared,
               const VariantResult& copy);

    double over(const Link& link) const { return offset + replay(*journal, machine, &link) / steps; }
    double in_shared_memory() const { return offset + replay(*journal, machine, nullptr) / steps; }
    // The test of the model: the copy variant's step, from the shared one's and the device's own link.
    double predicted_copy() const;

    std::string name;
    bool shared_is_measured;  // not on a discrete GPU, where that is the model's APU
    const VariantResult* shared;
    const VariantResult* copy;
    const Journal* journal;
    ReplayMachine machine;
    Link own_link;
    double steps;
    double offset;  // what the replay leaves out of a measured step
};

std::vector<Projection> projections_of(const Results& results);

// For each device that was swept, a sentence on the size from which it is faster than the threads.
Notes crossovers_of(const Results& results);

// One sentence, from measurements alone.
std::string verdict_of(std::span<const Results> machines);

// What a reader must know before trusting the figures: failed devices, disagreements, unlike runs.
Notes cautions_of(std::span<const Results> machines);

}  // namespace talus
