// Where the work of a run is done.
#pragma once

#include "scheduler/bins.hpp"
#include "sim/core/partition.hpp"

namespace talus {

struct Placement {
    Place small;  // for the even work
    Place large;  // for the uneven work
    GridBuild grid;
    const Partition* partition = nullptr;  // with several ranks; it may change before a rebuild
};

}  // namespace talus
