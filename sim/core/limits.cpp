#include "sim/core/limits.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "scheduler/host_memory.hpp"

namespace talus {

namespace {

double machines = 1;

double usable_memory() { return machines * static_cast<double>(usable_host_memory()); }

}  // namespace

void count_on_machines(double count) { machines = count; }

double most_particles(double bytes_each) { return std::min(std::floor(usable_memory() / bytes_each), most_spheres); }

void check_sphere_count(double count, const Origin& origin) {
    const double memory = usable_memory();
    const double most = most_particles(bytes_per_sphere);
    if (count <= most) return;
    throw BadInput(
        origin,
        fmt::format("a count of {:.0f} spheres needs about {:.3g} GB of memory, and {} {:.3g} GB", count,
                    count * bytes_per_sphere / 1e9, machines > 1 ? "these machines have" : "this machine has",
                    memory / 1e9),
        fmt::format("use at most {:.0f} spheres{}", most, most == most_spheres ? ", the limit of one run" : ""));
}

}  // namespace talus
