#include "app/cli/job.hpp"

#include <cstdlib>
#include <iostream>

#include "sim/core/limits.hpp"

namespace talus {
namespace {

// As the launchers of Open MPI, MPICH and Slurm say it. With PMIx alone there is a rank, and no count.
bool may_be_one_of_several() {
    for (const char* name : {"OMPI_COMM_WORLD_SIZE", "PMI_SIZE"}) {
        // NOLINTNEXTLINE(concurrency-mt-unsafe): no thread has started
        if (const char* count = std::getenv(name)) return std::string_view(count) != "1";
    }
    return std::getenv("PMIX_RANK") != nullptr;  // NOLINT(concurrency-mt-unsafe)
}

}  // namespace

Ranks& Job::join() {
    if (!may_be_one_of_several()) return Ranks::alone();
#ifdef TALUS_MPI
    ranks_ = start_mpi();
    count_on_machines(ranks_->sum(ranks_->local_rank() == 0 ? 1 : 0));
    return *ranks_;
#else
    throw BadInput({"mpirun"}, "this talus was built without MPI",
                   "install it (libopenmpi-dev) and build again, or run without mpirun");
#endif
}

int Job::finish(int status) {
    if (ranks_) ranks_->finish();
    return status;
}

int Job::fail(int status, const std::string& message) {
    const std::string own = ranks_ ? ranks_->report(status, message) : message;
    std::cerr << "talus: error: " + own + '\n' << std::flush;
    if (ranks_) ranks_->abort(status);
    return status;
}

}  // namespace talus
