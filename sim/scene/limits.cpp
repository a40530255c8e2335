#include "sim/scene/limits.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "scheduler/host_memory.hpp"

namespace talus {

void check_sphere_count(double count, const Origin& origin) {
    const auto memory = static_cast<double>(usable_host_memory());
    const double most = std::min(std::floor(memory / bytes_per_sphere), most_spheres);
    if (count <= most) return;
    throw BadInput(
        origin,
        fmt::format("a count of {:.0f} spheres needs about {:.3g} GB of memory, and this machine has {:.3g} GB", count,
                    count * bytes_per_sphere / 1e9, memory / 1e9),
        fmt::format("use at most {:.0f} spheres{}", most, most == most_spheres ? ", the limit of one run" : ""));
}

}  // namespace talus
