#include "sim/core/ranks.hpp"

namespace talus {

Ranks& Ranks::alone() {
    static Ranks one;
    return one;
}

void Ranks::reduce_vectors(std::span<Vec3> vectors, Reduction how) {
    if (!are_several()) return;
    std::vector<double> parts(3 * vectors.size());
    for (std::size_t k = 0; k < parts.size(); ++k) parts[k] = vectors[k / 3][k % 3];
    reduce(parts, how);
    for (std::size_t k = 0; k < parts.size(); ++k) vectors[k / 3][k % 3] = parts[k];
}

Box Ranks::around(const Box& box) {
    std::array corners{box.min[0], box.min[1], box.min[2], -box.max[0], -box.max[1], -box.max[2]};
    reduce(corners, Reduction::least);
    return {{corners[0], corners[1], corners[2]}, {-corners[3], -corners[4], -corners[5]}};
}

std::vector<std::uint64_t> Ranks::announce(std::span<const std::span<const std::byte>> outgoing) {
    std::vector<std::uint64_t> sizes(count_);
    for (unsigned k = 0; k < count_; ++k) sizes[k] = outgoing[k].size();
    swap_sizes(sizes);
    return sizes;
}

void Ranks::transfer(std::span<const std::span<const std::byte>> outgoing, std::span<const std::uint64_t> sizes,
                     std::span<std::byte> incoming) {
    std::vector<Letter> letters;
    std::vector<Slot> slots;
    for (unsigned k = 0; k < count_; ++k) {
        if (k == rank_) {
            std::ranges::copy(outgoing[k], incoming.begin());
        } else {
            letters.push_back({k, outgoing[k]});
            slots.push_back({k, incoming.first(sizes[k])});
        }
        incoming = incoming.subspan(sizes[k]);
    }
    post(letters, slots);
    collect();
}

}  // namespace talus
