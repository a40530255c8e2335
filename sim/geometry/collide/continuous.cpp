// The first contact of a vertex and a face, or of two edges. Time is halved until kernels/geometry/collide/continuous.h
// rules a span out, or nothing moves by more than rounding within it.
#include <cfloat>

#include "kernels/geometry/collide/deforming.cl"
#include "sim/geometry/collide/common.hpp"

namespace talus::collide {
namespace {

using Passage = kernels::Passage<double>;
using Point = kernels::Xyz<double>;

constexpr double shortest_span = DBL_EPSILON;
// A grazing passage can take any number. What is undecided after these counts as a contact.
constexpr int most_spans = 4096;

Passage passage_of(const Features& features) {
    Passage passage{};
    std::array<Point, 4> points{};
    std::ranges::transform(features.from, points.begin(), xyz_of<double>);
    kernels::set_differences(passage.from, points.data(), features.edges);
    std::ranges::transform(features.to, points.begin(), xyz_of<double>);
    kernels::set_differences(passage.to, points.data(), features.edges);
    passage.corners = features.edges ? 4 : 3;
    Point size{};
    for (std::size_t k = 0; k < 4; ++k) {
        for (const Point& corner : {passage.from[k], passage.to[k]}) size = larger3(size, larger3(corner, -corner));
    }
    passage.error = size * (4 * DBL_EPSILON);
    return passage;
}

Passage part_of(const Passage& whole, double start, double end) {
    Passage part = whole;
    for (std::size_t k = 0; k < 4; ++k) {
        part.from[k] = whole.from[k] * (1 - start) + whole.to[k] * start;
        part.to[k] = whole.from[k] * (1 - end) + whole.to[k] * end;
    }
    return part;
}

void check_features(const Features& features, std::size_t index) {
    for (std::size_t k = 0; k < 8; ++k)
        check_point((k < 4 ? features.from : features.to)[k % 4], "a point of query", index);
}

kernels::StoredFeatures stored_features(const Features& features) {
    Box bounds = Box::none();
    for (std::size_t k = 0; k < 8; ++k) bounds.include((k < 4 ? features.from : features.to)[k % 4]);
    const Normaliser normaliser(bounds);
    kernels::StoredFeatures stored{{}, features.edges ? 1U : 0U};
    for (std::size_t k = 0; k < 8; ++k)
        store(normaliser((k < 4 ? features.from : features.to)[k % 4]), stored.points[k]);
    return stored;
}

}  // namespace

std::optional<double> first_contact(const Features& features) {
    check_features(features, 0);
    const Passage whole = passage_of(features);
    double start = 0;
    double span = 1;
    for (int tested = 0; start < 1; ++tested) {
        const Passage part = part_of(whole, start, start + span);
        if (may_touch(&part)) {
            if (span <= shortest_span || tested >= most_spans) return start;
            span /= 2;
        } else {
            start += span;
            while (span < 1 && std::fmod(start, 2 * span) == 0) span *= 2;
        }
    }
    return std::nullopt;
}

std::vector<std::optional<double>> first_contacts(const Engine& engine, std::span<const Features> features) {
    for (std::size_t k = 0; k < features.size(); ++k) check_features(features[k], k);
    Executor& executor = engine.executor();
    const auto listed = executor.buffer<kernels::StoredFeatures>("features");
    const auto flags = executor.buffer<std::uint32_t>("doubtful features");
    listed.renew(features.size());
    flags.renew(features.size());
    const auto stored = executor.write(listed);
    for_items(engine, features.size(), 1024, [&](std::size_t k) { stored[k] = stored_features(features[k]); });
    executor.launch(engine.place(), "filter features", TALUS_KERNEL(filter_listed_features), {features.size(), 256},
                    listed, flags);
    const auto doubtful = executor.read(flags);
    std::vector<std::optional<double>> times(features.size());
    for_items(engine, features.size(), 64, [&](std::size_t k) {
        if (doubtful[k] != 0) times[k] = first_contact(features[k]);
    });
    return times;
}

}  // namespace talus::collide
