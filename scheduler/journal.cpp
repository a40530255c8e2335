#include "scheduler/journal.hpp"

#include <algorithm>

namespace talus {

// app/report/page.js has the same replay, for the page's own controls. A test keeps them equal.
double replay(const Journal& journal, const ReplayMachine& machine, const Link* link) {
    using Kind = Operation::Kind;
    // A scattered record costs its cache line on one side, and itself on the other.
    constexpr double traffic_per_packed_byte = 4;
    double host = 0;
    double device = 0;
    std::vector<double> done{0};
    for (const Operation& operation : journal) {
        if (operation.kind == Kind::wait) {
            const double ready = done[std::min<std::size_t>(operation.queued, done.size() - 1)];
            if (ready > host) host = ready + machine.wait_seconds;
            continue;
        }
        double seconds = operation.seconds;
        if (link != nullptr) {
            const auto bytes = static_cast<double>(operation.bytes);
            if (operation.kind == Kind::transfer) seconds = link->latency + bytes / link->bytes_per_second;
            if (operation.kind == Kind::pack)
                seconds = traffic_per_packed_byte * bytes / machine.device_bytes_per_second;
            if (operation.kind == Kind::unpack)
                seconds = traffic_per_packed_byte * bytes / machine.host_bytes_per_second;
        }
        if (operation.kind == Kind::compute || operation.kind == Kind::unpack) {
            if (machine.shares_cores && device > host) device += seconds;
            host += seconds;
        } else {
            done.push_back(device = std::max(device, host) + seconds);
        }
    }
    return std::max(host, device);
}

std::uint64_t bytes_transferred(const Journal& journal) {
    std::uint64_t bytes = 0;
    for (const Operation& operation : journal)
        bytes += operation.kind == Operation::Kind::transfer ? operation.bytes : 0;
    return bytes;
}

}  // namespace talus
