#include "sim/solvers/sph/run_lists.hpp"

namespace talus {

void RunLists::search(const Cloud& owners, const Cloud& partners, double reach, const FluidWalls& walls) {
    do {
        start_search(owners, partners, reach, walls);
    } while (!had_room(owners.executor));
}

void RunLists::start_search(const Cloud& owners, const Cloud& partners, double reach, const FluidWalls& walls) const {
    const std::uint32_t clusters = owners.clusters();
    // A little further, for rounding.
    const kernels::RunSearch search{owners.space.smoothing,
                                    partners.columns,
                                    static_cast<float>(1.0001 * reach / owners.space.quantum),
                                    clusters,
                                    clusters + spare_chunks_,
                                    &owners == &partners && walls.has_thin_ones() ? 1U : 0U};
    runs.renew(std::size_t{search.chunks} * RUNS_IN_CHUNK);
    fill_words(owners.executor, owners.place, taken_, 1, 0);
    owners.executor.launch(owners.place, "search fluid", TALUS_KERNEL(search_runs), {clusters, 16}, search,
                           owners.positions, owners.boxes, partners.positions, partners.boxes, partners.first_clusters,
                           walls.lists.ranges, walls.looks, walls.lists.faces, runs, taken_);
}

bool RunLists::had_room(Executor& executor) {
    const std::uint32_t taken = executor.read(taken_)[0];
    return taken <= std::exchange(spare_chunks_, std::max(spare_chunks_, taken + taken / 4));
}

std::vector<kernels::Run> RunLists::flattened(const Cloud& owners) const {
    const auto all = owners.executor.read(runs);
    std::vector<kernels::Run> flat;
    for (std::size_t cluster = 0; cluster < owners.clusters(); ++cluster) {
        for (std::size_t at = cluster * RUNS_IN_CHUNK;; ++at) {
            if (all[at].bits == 0 && (all[at].first & VIEW_BIT) == 0) at = std::size_t{all[at].first} * RUNS_IN_CHUNK;
            flat.push_back(all[at]);
            if (all[at].first == NONE) break;
        }
    }
    return flat;
}

void RunLists::restore(const Cloud& owners, std::span<const kernels::Run> flat) const {
    const std::uint32_t clusters = owners.clusters();
    kernels::RunSearch search{{}, {}, 0, clusters, clusters + divide_up(flat.size(), RUNS_IN_CHUNK - 1), 0};
    runs.renew(std::size_t{search.chunks} * RUNS_IN_CHUNK);
    std::uint32_t taken = 0;
    kernels::RunWriter out{owners.executor.write(runs).data(), &taken, 0, 0, 0, {}};
    std::uint32_t cluster = 0;
    for (const kernels::Run& run : flat) {
        kernels::put_run(&search, &out, run.first, run.bits);
        if (run.first != NONE) continue;
        out.chunk = ++cluster;
        out.filled = 0;
    }
}

}  // namespace talus
