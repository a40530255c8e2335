// What a stretch of work asked of the device, the threads and the link between them, in the order of the
// task graph, and a replay of it over any link.
//
// A journal is kept in shared memory with one task running at a time, so each time is that task's alone.
// It holds the transfers that separate memory would have needed, although none was made.
#pragma once

#include <cstdint>
#include <vector>

namespace talus {

struct Operation {
    enum class Kind {
        kernel,    // these three are queued for the device, and the host goes on
        pack,      // gathers `bytes` of records for a transfer; only where memory is separate
        transfer,  // likewise only there
        compute,   // these three hold up the host
        unpack,    // spreads the records; only where memory is separate
        wait,      // until the first `queued` of the device's operations are done
    };

    Kind kind = Kind::kernel;
    double seconds = 0;  // of a kernel or a computation
    std::uint64_t bytes = 0;
    std::uint64_t queued = 0;
};

using Journal = std::vector<Operation>;

struct Link {
    double bytes_per_second = 0;
    double latency = 0;  // of each transfer, s
};

struct ReplayMachine {
    double wait_seconds = 0;  // from the device finishing to the host going on
    // In packing and unpacking, which are not in the journal's times.
    double device_bytes_per_second = 0;
    double host_bytes_per_second = 0;
    bool shares_cores = false;  // the device is the host's own processor, so the two never overlap
};

// Seconds from the first operation to the last. With no link, memory is shared.
double replay(const Journal& journal, const ReplayMachine& machine, const Link* link);

std::uint64_t bytes_transferred(const Journal& journal);

}  // namespace talus
