#include "sim/core/partition.hpp"

#include <numeric>

namespace talus {
namespace {

unsigned middle_of(unsigned first, unsigned end) { return (first + end) / 2; }

// Where that share of all ranks' points lie below. It narrows down twice, and ends on the edge of a bin, so that a
// layer of a lattice is not cut by rounding.
double quantile(Ranks& ranks, std::span<const Vec3* const> points, std::size_t axis, const Box& box, double share) {
    constexpr std::size_t bins = 257;
    const double wanted = share * ranks.sum(static_cast<double>(points.size()));
    double low = box.min[axis];
    double width = box.size()[axis];
    for (int round = 0; round < 2 && width > 0; ++round) {
        width /= bins;
        std::vector<double> below(bins + 1);
        for (const Vec3* point : points) {
            if (const double place = ((*point)[axis] - low) / width; place < bins)
                ++below[place < 0 ? 0 : static_cast<std::size_t>(place) + 1];
        }
        ranks.reduce(below, Reduction::sum);
        std::size_t bin = 0;
        for (double sum = below[0] + below[1]; sum < wanted && bin + 1 < bins; sum += below[bin + 1]) ++bin;
        low += width * static_cast<double>(bin);
    }
    return low;
}

}  // namespace

Partition::Partition(Ranks& ranks, const World& world, std::span<const Vec3> points, std::span<const double> speeds)
    : ranks_(&ranks), world_(world), cuts_(ranks.count()) {
    struct Part {
        unsigned first, end;
        Box region;
        std::span<const Vec3*> points;
    };
    const auto speed_of = [&](unsigned first, unsigned end) {
        return speeds.empty() ? end - first : std::reduce(speeds.begin() + first, speeds.begin() + end);
    };
    std::vector<const Vec3*> all(points.size());
    for (std::size_t i = 0; i < all.size(); ++i) all[i] = &points[i];
    for (std::vector<Part> open{{0, ranks.count(), world.box, all}}; !open.empty();) {
        const Part part = open.back();
        open.pop_back();
        if (part.end - part.first < 2) continue;
        Box box = Box::none();
        for (const Vec3* point : part.points) box.include(*point);
        box = ranks.around(box);
        const bool empty = box.is_none();
        if (empty) box = part.region;
        if (part.end - part.first == ranks.count()) occupied_ = box;
        // Matter falls through a level cut, and across a whole period a cut makes two borders.
        Vec3 merit = box.size();
        for (std::size_t axis = 0; axis < 3; ++axis) {
            if (std::abs(world.gravity[axis]) > 0.7 * length(world.gravity)) merit[axis] /= 2;
            if (world.periodic[axis] && part.region.size()[axis] == world.box.size()[axis]) merit[axis] /= 2;
        }
        const auto axis = static_cast<std::size_t>(std::ranges::max_element(merit) - merit.begin());
        const unsigned middle = middle_of(part.first, part.end);
        const double share = speed_of(part.first, middle) / speed_of(part.first, part.end);
        const double at = std::clamp(
            empty ? std::lerp(box.min[axis], box.max[axis], share) : quantile(ranks, part.points, axis, box, share),
            part.region.min[axis], part.region.max[axis]);
        cuts_[middle] = {axis, at};
        const auto lower =
            static_cast<std::size_t>(std::partition(part.points.begin(), part.points.end(),
                                                    [&](const Vec3* point) { return (*point)[axis] < at; }) -
                                     part.points.begin());
        open.push_back({part.first, middle, part.region, part.points.first(lower)});
        open.back().region.max[axis] = at;
        open.push_back({middle, part.end, part.region, part.points.subspan(lower)});
        open.back().region.min[axis] = at;
    }
}

unsigned Partition::owner_of(const Vec3& point) const {
    unsigned first = 0;
    for (unsigned end = ranks_->count(); end - first > 1;) {
        const unsigned middle = middle_of(first, end);
        (point[cuts_[middle].axis] < cuts_[middle].at ? end : first) = middle;
    }
    return first;
}

void Partition::add_ranks_meeting(const Box& box, unsigned first, unsigned end, std::vector<unsigned>& found) const {
    if (end - first == 1) return found.push_back(first);
    const unsigned middle = middle_of(first, end);
    const auto [axis, at] = cuts_[middle];
    if (box.min[axis] < at) add_ranks_meeting(box, first, middle, found);
    if (box.max[axis] >= at) add_ranks_meeting(box, middle, end, found);
}

void Partition::list_ranks_near(const Vec3& point, double reach, std::vector<unsigned>& found) const {
    found.clear();
    // What sticks out of a periodic face comes back at the other.
    Vec3 shift{};
    unsigned wrapped = 0;
    for (std::size_t axis = 0; axis < 3; ++axis) {
        const bool under = point[axis] - reach < world_.box.min[axis];
        if (!world_.periodic[axis] || (!under && point[axis] + reach < world_.box.max[axis])) continue;
        shift[axis] = (under ? 1 : -1) * world_.box.size()[axis];
        wrapped |= 1U << axis;
    }
    for (unsigned image = 0; image <= wrapped; ++image) {
        if ((image & ~wrapped) == 0)
            add_ranks_meeting(Box::about(Box{point, point + shift}.corner(image), reach), 0, ranks_->count(), found);
    }
    if (wrapped == 0) return;
    std::ranges::sort(found);
    found.erase(std::unique(found.begin(), found.end()), found.end());
}

Box Partition::interior(double depth) const {
    Box box = Box::about({}, HUGE_VAL);
    for (unsigned first = 0, end = ranks_->count(); end - first > 1;) {
        const unsigned middle = middle_of(first, end);
        const auto [axis, at] = cuts_[middle];
        const bool lower = ranks_->rank() < middle;
        if (world_.periodic[axis]) {
            box.min[axis] = std::max(box.min[axis], world_.box.min[axis] + depth);
            box.max[axis] = std::min(box.max[axis], world_.box.max[axis] - depth);
        }
        if (lower) box.max[axis] = std::min(box.max[axis], at - depth);
        if (!lower) box.min[axis] = std::max(box.min[axis], at + depth);
        (lower ? end : first) = middle;
    }
    return box;
}

}  // namespace talus
