#include "sim/plan/nearest.hpp"

#include <numeric>

namespace talus {
namespace {

constexpr std::uint32_t points_in_node = 8 * TILE;

// As a k-d tree does: halves them across their widest axis, down to tiles.
void order_by_halves(std::span<std::uint32_t> order, std::span<const float> rows, std::size_t words) {
    if (order.size() <= TILE) return;
    std::array<float, MOST_POINT_WORDS> sums{};
    std::array<float, MOST_POINT_WORDS> squares{};
    for (std::size_t k = 0; k < order.size(); k += order.size() / TILE) {
        for (std::size_t word = 0; word < words; ++word) {
            const float way = rows[order[k] * words + word] - rows[order[0] * words + word];
            sums[word] += way;
            squares[word] += way * way;
        }
    }
    for (std::size_t word = 0; word < words; ++word) squares[word] -= sums[word] * sums[word] / TILE;
    const auto widest = static_cast<std::size_t>(std::ranges::max_element(std::span(squares).first(words)) -
                                                 std::span(squares).first(words).begin());
    const std::size_t middle = order.size() / 2;
    std::ranges::nth_element(order, order.begin() + static_cast<std::ptrdiff_t>(middle), {},
                             [&](std::uint32_t row) { return rows[row * words + widest]; });
    order_by_halves(order.first(middle), rows, words);
    order_by_halves(order.subspan(middle), rows, words);
}

}  // namespace

void NearestIndex::add(const float* point) {
    const std::uint32_t place = layout.count++;
    if (place % TILE == 0) {
        points.resize(points.size() + std::size_t{TILE} * layout.words, NO_POINT);
        ids.resize(ids.size() + TILE, NONE);
    }
    for (std::size_t word = 0; word < layout.words; ++word) word_at(place, word) = point[word];
    ids[place] = place;
    if (layout.count < points_in_node) return;
    // Runs of equal length are merged, as in a binary counter, so each point is sorted again only log n times.
    const std::uint32_t first = layout.count % points_in_node == 0 ? layout.count & place : place;
    if (first < place) sort_from(first);
    const bool deepens = layout.count > (7 * layout.first_leaf + 1) * TILE;
    if (deepens) {
        layout.first_leaf = 8 * layout.first_leaf + 1;
        boxes.clear();
    }
    fit_boxes_from(deepens ? 0 : first);
}

kernels::NearPoints NearestIndex::nearest(const float* to, std::uint32_t wanted) const {
    return kernels::nearest_points(layout, points.data(), ids.data(), boxes.data(), to, NONE, wanted);
}

void NearestIndex::sort_from(std::uint32_t first) {
    const std::size_t words = layout.words;
    const std::vector<std::uint32_t> old_ids(ids.begin() + first, ids.end());
    std::vector<float> rows(old_ids.size() * words);
    for (std::uint32_t k = 0; k < old_ids.size(); ++k) {
        for (std::size_t word = 0; word < words; ++word) rows[k * words + word] = word_at(first + k, word);
    }
    std::vector<std::uint32_t> order(old_ids.size());
    std::iota(order.begin(), order.end(), 0U);
    order_by_halves(order, rows, words);
    for (std::uint32_t k = 0; k < order.size(); ++k) {
        ids[first + k] = old_ids[order[k]];
        for (std::size_t word = 0; word < words; ++word) word_at(first + k, word) = rows[order[k] * words + word];
    }
}

void NearestIndex::fit_box(std::uint32_t node) {
    const std::size_t words = layout.words;
    const bool is_leaf = node >= layout.first_leaf;
    const std::uint32_t first = (node - layout.first_leaf) * TILE;
    const std::size_t count = is_leaf ? std::min(TILE, layout.count - first) : 8;
    float* box = &boxes[kernels::place_of_box(node, layout.words)];
    for (std::size_t word = 0; word < words; ++word) {
        const float* lows =
            is_leaf ? &word_at(first, word) : &boxes[kernels::place_of_box(8 * node + 1, layout.words) + 8 * word];
        box[8 * word] = std::ranges::min(std::span(lows, count));
        box[8 * (words + word)] = std::ranges::max(std::span(is_leaf ? lows : lows + 8 * words, count));
    }
}

void NearestIndex::fit_boxes_from(std::uint32_t first) {
    std::uint32_t low = layout.first_leaf + first / TILE;
    std::uint32_t high = layout.first_leaf + (layout.count - 1) / TILE;
    while (boxes.size() <= kernels::place_of_box(high, layout.words)) {
        for (const float side : {NO_POINT, -NO_POINT}) boxes.insert(boxes.end(), std::size_t{8} * layout.words, side);
    }
    for (; high > 0; low = (low - 1) / 8, high = (high - 1) / 8) {
        for (std::uint32_t node = low; node <= high; ++node) fit_box(node);
    }
}

}  // namespace talus
