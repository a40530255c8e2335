// What is open to choice in a run, given what its flags and its scene have pinned.
#pragma once

#include "sim/engine/execution.hpp"
#include "sim/model/granular_settings.hpp"

namespace talus {

struct Choices {
    Execution execution;
    GranularSettings settings;
    double handicap = 1;  // its measured cost counts this many times
};

class OpenChoices {
public:
    OpenChoices(const ExecutionRequest& request, const Scene& scene, const Population& population);

    // Each gives `best`, and then what could take its place.
    std::vector<Choices> places(const Choices& best) const;  // the mode, the device and the memory strategy
    std::vector<Choices> thresholds(const Choices& best) const;
    std::vector<Choices> skins(const Choices& best) const;
    std::vector<Choices> grids(const Choices& best) const;
    std::vector<Choices> groupings(const Choices& best) const;

    Choices placed(Choices choices, Mode mode, std::optional<std::size_t> device, MemoryStrategy memory) const;
    const std::vector<DeviceInfo>& devices() const { return devices_; }

private:
    const ExecutionRequest& request_;
    const Scene& scene_;
    const Population& population_;
    bool automatic_;
    std::vector<DeviceInfo> devices_;
};

}  // namespace talus
