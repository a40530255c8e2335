#include "sim/solvers/mpm/neighbourhood.hpp"

namespace talus {

void Neighbourhood::invite(const std::function<bool(std::uint32_t block)>& is_lent) {
    if (!set.shared) return;
    Ranks& ranks = set.ranks;
    std::vector<std::uint32_t> lent;
    std::vector<std::vector<unsigned>> hosts;
    for (std::uint32_t k = 0; k < set.blocks.size(); ++k) {
        std::vector<unsigned> around = is_lent(k) ? set.ranks_around(set.blocks[k]) : std::vector<unsigned>{};
        if (around.empty()) continue;
        lent.push_back(k);
        hosts.push_back(std::move(around));
    }
    if (!lent.empty()) read(lent);
    std::vector<std::vector<Guest>> blocks(ranks.count());
    std::vector<std::vector<kernels::PointPlace>> sent(ranks.count());
    for (std::size_t k = 0; k < lent.size(); ++k) {
        const auto own = places(lent[k]);
        for (const unsigned rank : hosts[k]) {
            blocks[rank].push_back({block(lent[k]), field(lent[k]), ranks.rank(), first_point(lent[k]),
                                    static_cast<std::uint32_t>(own.size()), 0});
            sent[rank].insert(sent[rank].end(), own.begin(), own.end());
        }
    }
    guests_ = ranks.exchange(blocks);
    guest_places_ = ranks.exchange(sent);
    std::uint32_t first = 0;
    for (Guest& each : guests_) each.first = std::exchange(first, first + each.count);
    std::ranges::stable_sort(guests_, {}, &Guest::at);
}

void Neighbourhood::read(std::span<const std::uint32_t> blocks, std::uint32_t most) {
    places_ = set.read_places({blocks.begin(), std::ranges::lower_bound(blocks, set.blocks.size())}, most);
    starts_ = set.executor.read(set.starts);
}

void Neighbourhood::read_all() {
    places_ = set.executor.read(set.places);
    starts_ = set.executor.read(set.starts);
}

std::span<const kernels::PointPlace> Neighbourhood::places(std::size_t k) const {
    if (is_own(k)) return places_.subspan(starts_[k], starts_[k + 1] - starts_[k]);
    return std::span(guest_places_).subspan(guest(k).first, guest(k).count);
}

}  // namespace talus
