#include "sim/solvers/mpm/volume_traffic.hpp"

namespace talus {

VolumeTraffic::VolumeTraffic(PointSet& set, Words words)
    : set_(set),
      words_(std::move(words)),
      sides_{{{set.executor.buffer<std::uint32_t>("lent volume bricks"), {}},
              {set.executor.buffer<std::uint32_t>("borrowed volume bricks"), {}}}},
      single_(set.executor.buffer<std::uint32_t>("one word of a volume grid")),
      packed_(set.executor.buffer<std::uint32_t>("packed volume bricks")) {
    set.executor.assign(single_, {0});
}

void VolumeTraffic::relist(const Lists& lent, const Lists& borrowed) {
    for (std::size_t k = 0; k < sides_.size(); ++k) {
        std::vector<std::uint32_t> all;
        sides_.at(k).counts.clear();
        for (const std::vector<std::uint32_t>& bricks : k == 0 ? lent : borrowed) {
            all.insert(all.end(), bricks.begin(), bricks.end());
            sides_.at(k).counts.push_back(bricks.size());
        }
        set_.executor.assign(sides_.at(k).bricks, all);
    }
}

std::span<const std::uint32_t> VolumeTraffic::pack(const Words& bricks, std::uint32_t first, std::uint32_t each) {
    packed_.renew(bricks.size() * each);
    set_.executor.launch(set_.place, "pack volume bricks", TALUS_KERNEL(pack_volume_bricks),
                         {packed_.size(), 1U << 14U}, first, each, bricks, words_, packed_);
    return set_.executor.read(packed_);
}

void VolumeTraffic::unpack(const Words& bricks, std::uint32_t first, std::uint32_t each,
                           const std::vector<std::uint32_t>& values) {
    set_.executor.assign(packed_, values);
    set_.executor.launch(set_.place, "add volume bricks", TALUS_KERNEL(add_volume_bricks), {packed_.size(), 1U << 14U},
                         first, each, bricks, packed_, words_);
}

void VolumeTraffic::add(Way way, std::uint32_t first, std::uint32_t each) {
    const Side& from = sides_.at(static_cast<std::size_t>(way));
    std::span<const std::uint32_t> packed = pack(from.bricks, first, each);
    std::vector<std::span<const std::uint32_t>> outgoing;
    for (const std::size_t count : from.counts) {
        outgoing.push_back(packed.first(count * each));
        packed = packed.subspan(count * each);
    }
    unpack(sides_.at(1 - static_cast<std::size_t>(way)).bricks, first, each, set_.ranks.exchange(outgoing));
}

void VolumeTraffic::raise(std::uint32_t word) {
    const std::uint32_t own = pack(single_, word, 1)[0];
    unpack(single_, word, 1, {static_cast<std::uint32_t>(set_.ranks.most(own)) - own});
}

}  // namespace talus
