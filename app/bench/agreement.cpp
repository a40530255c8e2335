#include "app/bench/agreement.hpp"

namespace talus {
namespace {

double squared_difference(const Frame& a, std::size_t i, const Frame& b, std::size_t j) {
    const Vec3 linear = a.vector(FieldId::velocity, i) - b.vector(FieldId::velocity, j);
    const Vec3 rim = (a.vector(FieldId::spin, i) - b.vector(FieldId::spin, j)) * a.find(FieldId::radius)[i];
    return dot(linear, linear) + dot(rim, rim);
}

}  // namespace

double deviation_between(const Frame& start, const Frame& reference, const Frame& other, double least_change) {
    if (reference.ids != other.ids) return 1;
    double difference = 0;
    double change = 0;
    for (std::size_t i = 0, before = 0; i < reference.ids.size(); ++i) {
        while (before < start.ids.size() && start.ids[before] < reference.ids[i]) ++before;
        difference += squared_difference(reference, i, other, i);
        if (before < start.ids.size() && start.ids[before] == reference.ids[i])
            change += squared_difference(reference, i, start, before);
    }
    if (difference == 0) return 0;
    const double deviation = std::sqrt(
        difference / std::max(change, least_change * least_change * static_cast<double>(reference.ids.size())));
    return std::isfinite(deviation) ? deviation : 1;
}

bool have_same_bits(const Frame& a, const Frame& b) {
    return a.ids == b.ids && a.positions == b.positions &&
           std::ranges::equal(a.fields, b.fields, {}, &Field::values, &Field::values);
}

}  // namespace talus
