#include "sim/core/rank_frames.hpp"

#include <numeric>

namespace talus {
namespace {

// How many of this rank's rows are among the first `rows` of the whole, for each of those.
std::vector<std::size_t> cuts_by_id(const Frame& part, Ranks& ranks, std::span<const std::size_t> rows) {
    const auto below = [&](std::uint32_t id) {
        return static_cast<std::size_t>(std::ranges::lower_bound(part.ids, id) - part.ids.begin());
    };
    std::vector<std::uint32_t> ids(rows.size());
    std::vector<double> counts(rows.size());
    for (std::uint32_t bit = 1U << 31U; bit != 0; bit >>= 1U) {
        for (std::size_t k = 0; k < ids.size(); ++k) counts[k] = static_cast<double>(below(ids[k] | bit));
        ranks.reduce(counts, Reduction::sum);
        for (std::size_t k = 0; k < ids.size(); ++k) ids[k] |= counts[k] <= static_cast<double>(rows[k]) ? bit : 0;
    }
    std::vector<std::size_t> cuts(rows.size());
    std::ranges::transform(ids, cuts.begin(), below);
    return cuts;
}

}  // namespace

Frame dealt_in_order(const Frame& part, Ranks& ranks, std::size_t multiple) {
    const std::vector<std::size_t> sizes = ranks.gather(std::vector{part.ids.size()});
    const std::size_t before = std::reduce(sizes.begin(), sizes.begin() + ranks.rank());
    const std::size_t all = std::reduce(sizes.begin(), sizes.end());
    const std::size_t share = (all / ranks.count() / multiple + 1) * multiple;
    std::vector<std::size_t> cuts(ranks.count() + 1);
    for (std::size_t k = 0; k < cuts.size(); ++k) cuts[k] = std::min(k * share, all);
    if (part.corners == 1) {
        cuts = cuts_by_id(part, ranks, cuts);
    } else {
        for (std::size_t& cut : cuts) cut = std::clamp(cut, before, before + part.ids.size()) - before;
    }
    const auto deal = [&]<class T>(const std::vector<T>& values, std::size_t each) {
        std::vector<std::span<const T>> outgoing;
        for (std::size_t k = 0; k < ranks.count(); ++k)
            outgoing.push_back(std::span(values).subspan(cuts[k] * each, (cuts[k + 1] - cuts[k]) * each));
        return ranks.exchange(outgoing);
    };
    Frame dealt{part.kind, part.step,   part.time, deal(part.ids, 1), deal(part.positions, part.corners),
                {},        part.corners};
    for (const Field& field : part.fields)
        dealt.fields.push_back({field.id, deal(field.values, kind_of(field.id).components())});
    if (part.corners == 1) {
        order_by_id(dealt);
    } else {
        dealt.partners = deal(part.partners, 1);
        dealt.cells.resize(dealt.positions.size());
        std::iota(dealt.cells.begin(), dealt.cells.end(), 0);
    }
    return dealt;
}

}  // namespace talus
