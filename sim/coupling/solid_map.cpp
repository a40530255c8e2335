#include "sim/coupling/solid_map.hpp"

#include <numbers>

namespace talus {
namespace {

constexpr double nodes_in_support = 5;
constexpr double most_nodes = 2e6;
// In ratios, a Gaussian with its variance stands for Wendland's kernel, and it can be summed one axis at a time.
const double deviation_in_nodes = nodes_in_support / std::sqrt(15.0);
// A plane is nearer than anything else, so even in a corner the ratios are under this.
constexpr double greatest_ratio = 4;

double gaussian(double x) { return std::exp(-x * x / 2) / std::sqrt(2 * std::numbers::pi); }

struct SolidSamples {
    std::array<std::size_t, 3> counts;
    std::vector<float> values = std::vector<float>(counts[0] * counts[1] * counts[2]);
};

// The share of each cell that the form fills.
SolidSamples occupancy_of(const Form& form, const Vec3& corner, double pitch,
                          const std::array<std::size_t, 3>& counts) {
    SolidSamples all{counts};
    for (std::size_t row = 0; row < counts[1] * counts[2]; ++row) {
        const std::size_t z = row / counts[1];
        for (std::size_t x = 0; x < counts[0];) {
            const Vec3 place{static_cast<double>(x), static_cast<double>(row % counts[1]), static_cast<double>(z)};
            const double cells = form.boundary_at(corner + place * pitch).distance / pitch;
            // With room for a distance field, whose distances are not exact.
            const auto alike = static_cast<std::size_t>(std::max(0.7 * std::abs(cells) - 1, 1.0));
            for (const std::size_t end = std::min(x + alike, counts[0]); x < end; ++x)
                all.values[row * counts[0] + x] = static_cast<float>(std::clamp(0.5 - cells, 0.0, 1.0));
        }
    }
    return all;
}

enum class Filter { mean, slope, bend };

// Along x, by the Gaussian, minus its derivative or its second one, at every other sample. The axes come back in the
// order y, z, x.
SolidSamples blurred(const SolidSamples& from, Filter filter) {
    const double deviation = 2 * deviation_in_nodes;
    const auto reach = static_cast<std::ptrdiff_t>(6 * deviation);
    std::vector<float> taps;
    for (std::ptrdiff_t k = -reach; k <= reach; ++k) {
        const double x = static_cast<double>(k) / deviation;
        taps.push_back(static_cast<float>(gaussian(x) / deviation *
                                          std::array{1.0, -x, x * x - 1}[static_cast<std::size_t>(filter)]));
    }
    SolidSamples to{{from.counts[1], from.counts[2], from.counts[0] / 2}};
    const std::size_t rows = from.counts[1] * from.counts[2];
    const auto length = static_cast<std::ptrdiff_t>(from.counts[0]);
    for (std::size_t row = 0; row < rows; ++row) {
        const float* line = &from.values[row * from.counts[0]];
        for (std::ptrdiff_t x = 0; x < length; x += 2) {
            float sum = 0;
            for (std::ptrdiff_t k = std::max(-reach, -x); k <= std::min(reach, length - 1 - x); ++k)
                sum += taps[static_cast<std::size_t>(k + reach)] * line[x + k];
            to.values[static_cast<std::size_t>(x / 2) * rows + row] = sum;
        }
    }
    return to;
}

}  // namespace

std::optional<SolidMap> SolidMap::of(const Form& form, double support) {
    const Vec3 middle = vec_at(form.shape.middle);
    const Vec3 half = vec_at(form.shape.extent) + Vec3{support, support, support};
    const Vec3 nodes = half * (2 * nodes_in_support / support) + Vec3{2, 2, 2};
    if (nodes[0] * nodes[1] * nodes[2] > most_nodes) return std::nullopt;
    Counts counts{};
    std::ranges::transform(nodes, counts.begin(), [](double each) { return static_cast<std::size_t>(each); });
    return SolidMap(form, support, {middle - half, middle + half}, counts);
}

SolidMap::SolidMap(const Form& form, double support, const Box& box, const Counts& counts)
    : corner_(box.min), pitch_(support / nodes_in_support), counts_(counts), nodes_(counts[0] * counts[1] * counts[2]) {
    const SolidSamples solid = occupancy_of(form, corner_, pitch_ / 2, {2 * counts[0], 2 * counts[1], 2 * counts[2]});
    const auto filtered = [&](std::size_t axis, Filter filter) {
        const auto along = [&](std::size_t each) { return each == axis ? filter : Filter::mean; };
        return blurred(blurred(blurred(solid, along(0)), along(1)), along(2)).values;
    };
    const std::array sums{filtered(0, Filter::slope), filtered(1, Filter::slope), filtered(2, Filter::slope),
                          filtered(0, Filter::mean)};
    const std::array bends{filtered(0, Filter::bend), filtered(1, Filter::bend), filtered(2, Filter::bend)};
    for (std::size_t node = 0; node < nodes_.size(); ++node) {
        const Counts place{node % counts[0], node / counts[0] % counts[1], node / (counts[0] * counts[1])};
        Vec3 point = corner_;
        for (std::size_t axis = 0; axis < 3; ++axis) point[axis] += static_cast<double>(place[axis]) * pitch_;
        const double distance = std::clamp(form.boundary_at(point).distance / (deviation_in_nodes * pitch_), -5.0, 5.0);
        for (std::size_t part = 0; part < 4; ++part) {
            const double plane = part < 3 ? gaussian(distance) : std::erfc(distance / std::numbers::sqrt2) / 2;
            nodes_[node][part] =
                static_cast<float>(std::clamp(sums[part][node] / plane, -greatest_ratio, greatest_ratio));
        }
        // A face has one moment, along its normal. With the whole trace in it, a body's buoyancy comes out right.
        const double slope = length({sums[0][node], sums[1][node], sums[2][node]});
        nodes_[node][4] = static_cast<float>(bends[0][node] + bends[1][node] + bends[2][node] - slope * distance);
    }
}

SolidMap::Weights SolidMap::at(const Vec3& point) const {
    std::size_t first = 0;
    Vec3 rest{};
    for (std::size_t axis = 3; axis-- > 0;) {
        const double place =
            std::clamp((point[axis] - corner_[axis]) / pitch_, 0.0, static_cast<double>(counts_[axis]) - 1.001);
        first = first * counts_[axis] + static_cast<std::size_t>(place);
        rest[axis] = place - std::floor(place);
    }
    Weights sum{};
    for (std::size_t corner = 0; corner < 8; ++corner) {
        const Counts up{corner & 1U, corner >> 1U & 1U, corner >> 2U};
        double weight = 1;
        for (std::size_t axis = 0; axis < 3; ++axis) weight *= up[axis] != 0 ? rest[axis] : 1 - rest[axis];
        const auto& node = nodes_[first + up[0] + counts_[0] * (up[1] + counts_[1] * up[2])];
        sum = {sum.slope + vec_at(node.data()) * weight, sum.share + node[3] * weight,
               sum.more_moment + node[4] * weight};
    }
    return sum;
}

}  // namespace talus
