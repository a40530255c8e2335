// How the program begins and ends: on its own, or as one of the ranks that mpirun has started.
#pragma once

#include <memory>
#include <string>

#include "app/mpi/mpi_ranks.hpp"

namespace talus {

class Job {
public:
    // Throws BadInput if it is one of several ranks, and was built without MPI.
    Ranks& join();

    // Both return the exit status. A failure on any rank is printed once, and ends them all.
    int finish(int status);
    int fail(int status, const std::string& message);

private:
    std::unique_ptr<LaunchedRanks> ranks_;
};

}  // namespace talus
