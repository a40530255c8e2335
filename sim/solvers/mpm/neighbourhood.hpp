// A rank's blocks and their points' places, for the searches that the host makes. With several ranks, guests follow its
// own: copies of the other ranks' blocks that lie next to its region.
#pragma once

#include "sim/solvers/mpm/point_set.hpp"

namespace talus {

class Neighbourhood {
public:
    // With no guests.
    explicit Neighbourhood(PointSet& points) : set(points) {}

    // Collective. Each rank lends those of its blocks that it chooses.
    void invite(const std::function<bool(std::uint32_t block)>& is_lent);
    // The places of these blocks, which ascend, are current from then on, as PointSet::read_places() has it. Guests'
    // always are.
    void read(std::span<const std::uint32_t> blocks, std::uint32_t most = NONE);
    void read_all();

    std::size_t size() const { return set.blocks.size() + guests_.size(); }
    bool is_own(std::size_t block) const { return block < set.blocks.size(); }
    const Block& block(std::size_t k) const { return is_own(k) ? set.blocks[k] : guest(k).at; }
    std::uint32_t field(std::size_t k) const { return is_own(k) ? set.block_fields[k] : guest(k).field; }
    std::span<const kernels::PointPlace> places(std::size_t k) const;
    // The index of a block's first point. Those of the guests follow the set's.
    std::uint32_t first_point(std::size_t k) const { return is_own(k) ? starts_[k] : set.count() + guest(k).first; }
    std::size_t points() const { return set.count() + guest_places_.size(); }
    // Not wrapped round periodic faces.
    Vec3 position_of(const kernels::PointPlace& at, std::size_t k) const { return position_in(set.grid, block(k), at); }
    // The rank of a guest's point, and its index there.
    std::pair<unsigned, std::uint32_t> home_of(std::size_t k, std::uint32_t index) const {
        return {guest(k).rank, guest(k).first_at_home + index - first_point(k)};
    }

    // Visits the blocks of all fields there, with what to add to their points' positions across periodic faces.
    template <class Visit>
    void for_each_block_at(const Block& place, const Visit& visit) const {
        const Block wrapped = set.grid.wrap(place);
        const Vec3 shift = set.grid.position_of(place, {}) - set.grid.position_of(wrapped, {});
        for (auto at = std::ranges::lower_bound(set.blocks, wrapped); at != set.blocks.end() && *at == wrapped; ++at)
            visit(static_cast<std::uint32_t>(at - set.blocks.begin()), shift);
        for (auto at = std::ranges::lower_bound(guests_, wrapped, {}, &Guest::at);
             at != guests_.end() && at->at == wrapped; ++at)
            visit(static_cast<std::uint32_t>(std::ssize(set.blocks) + (at - guests_.begin())), shift);
    }
    // Likewise in the 26 places around too.
    template <class Visit>
    void for_each_block_near(const Block& place, const Visit& visit) const {
        for (int k = 0; k < 27; ++k) for_each_block_at(moved_by(place, k), visit);
    }

    PointSet& set;

private:
    struct Guest {
        Block at;
        std::uint32_t field;
        unsigned rank;
        std::uint32_t first_at_home;
        std::uint32_t count;
        std::uint32_t first;  // among the guests' places
    };
    const Guest& guest(std::size_t k) const { return guests_[k - set.blocks.size()]; }

    std::span<const kernels::PointPlace> places_;
    std::span<const std::uint32_t> starts_;
    std::vector<Guest> guests_;  // by place
    std::vector<kernels::PointPlace> guest_places_;
};

}  // namespace talus
