// The ranks of an MPI job. Nothing else calls MPI.
#pragma once

#include <memory>
#include <string>

#include "sim/core/ranks.hpp"

namespace talus {

class LaunchedRanks : public Ranks {
public:
    // Waits for all to have got there.
    virtual void finish() = 0;
    // Has the first rank throw RankFailed and end the job. It returns only there, or if that rank does not answer, and
    // gives what to print.
    virtual std::string report(int status, const std::string& message) = 0;
    virtual void abort(int status) = 0;
};

// Only in a build with MPI.
std::unique_ptr<LaunchedRanks> start_mpi();

}  // namespace talus
