#include "sim/geometry/collide/hierarchy.hpp"

#include "sim/geometry/collide/common.hpp"

namespace talus::collide {
namespace {

using Axes = std::array<Vec3, 3>;
constexpr Axes mesh_axes{{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};

// Below these, groups are halved by count, which keeps the largest mesh within VOLUME_LEVELS.
constexpr unsigned levels_by_area = 6;

struct Item {
    Corners corners;
    std::uint32_t index;
};

using Items = std::span<Item>;

Vec3 along(const Axes& axes, const Vec3& point) {
    return {dot(axes[0], point), dot(axes[1], point), dot(axes[2], point)};
}

Box box_along(const Axes& axes, Items items) {
    Box box = Box::none();
    for (const Item& item : items) {
        for (const Vec3& corner : item.corners) box.include(along(axes, corner));
    }
    return box;
}

// Half the surface, and a little of the edges for boxes that have none.
double surface_of(const Box& box) {
    const auto [x, y, z] = box.size();
    return x * y + y * z + z * x + 1e-3 * (x * x + y * y + z * z);
}

// The eigenvectors of the corners' covariance, by Jacobi's rotations.
Axes principal_axes(Items items) {
    const Vec3 origin = items[0].corners[0];
    Vec3 sum{};
    Axes moments{};
    double weights = 0;
    for (const Item& item : items) {
        const double weight = length(area_vector(item.corners)) + 1e-100;
        for (const Vec3& corner : item.corners) {
            const Vec3 way = corner - origin;
            sum = sum + way * weight;
            for (std::size_t k = 0; k < 3; ++k) moments[k] = moments[k] + way * (way[k] * weight);
        }
        weights += 3 * weight;
    }
    for (std::size_t k = 0; k < 3; ++k) moments[k] = moments[k] - sum * (sum[k] / weights);
    Axes axes = mesh_axes;
    for (std::size_t turn = 0; turn < 9; ++turn) {
        Vec3& p = axes[turn % 3];
        Vec3& q = axes[(turn + 1) % 3];
        const double mixed = 2 * dot(p, along(moments, q));
        const double apart = dot(p, along(moments, p)) - dot(q, along(moments, q));
        if (!(std::abs(mixed) > 1e-6 * std::abs(apart))) continue;
        const double ratio = apart / mixed;
        const double tangent = std::copysign(1, ratio) / (std::abs(ratio) + std::sqrt(ratio * ratio + 1));
        const double cosine = 1 / std::sqrt(tangent * tangent + 1);
        std::tie(p, q) = std::pair((p + q * tangent) * cosine, (q - p * tangent) * cosine);
    }
    return axes;
}

Axes axes_of(const Corners& at) {
    Vec3 longest = at[1] - at[0];
    for (const Vec3& edge : {at[2] - at[1], at[0] - at[2]})
        longest = dot(edge, edge) > dot(longest, longest) ? edge : longest;
    if (!(length(longest) > 1e-60)) return mesh_axes;
    const Vec3 first = unit(longest);
    const Vec3 second = is_degenerate(at) ? across(first) : unit(cross(area_vector(at), first));
    return {first, second, cross(first, second)};
}

struct Fit {
    Axes axes;
    Box box;  // along them
};

Fit tightest_fit(Items items, Volume volume) {
    Fit best{mesh_axes, box_along(mesh_axes, items)};
    if (volume == Volume::aabb) return best;
    const auto consider = [&](const Axes& axes) {
        const Box box = box_along(axes, items);
        if (surface_of(box) < surface_of(best.box)) best = {axes, box};
    };
    consider(axes_of(std::ranges::max(items, {}, [](const Item& item) {
                         const Vec3 area = area_vector(item.corners);
                         return dot(area, area);
                     }).corners));
    if (items.size() > 1) consider(principal_axes(items));
    return best;
}

// Flattens a box across its thinnest side, and returns the radius. The rectangle is as small as will do.
double sweep_rectangle(Fit& fit, Items items) {
    const Vec3 size = fit.box.size();
    const auto thin = static_cast<std::size_t>(std::ranges::min_element(size) - size.begin());
    const double radius = size[thin] / 2;
    const Vec3 centre = fit.box.centre();
    Box rectangle{centre, centre};
    for (const Item& item : items) {
        for (const Vec3& corner : item.corners) {
            const Vec3 at = along(fit.axes, corner);
            const double height = at[thin] - centre[thin];
            const double overhang = std::sqrt(std::max(radius * radius - height * height, 0.0) / 2);
            for (const std::size_t axis : {(thin + 1) % 3, (thin + 2) % 3}) {
                rectangle.min[axis] = std::min(rectangle.min[axis], at[axis] + overhang);
                rectangle.max[axis] = std::max(rectangle.max[axis], at[axis] - overhang);
            }
        }
    }
    fit.box = rectangle;
    return radius;
}

struct Group {
    Items items;
    Box box;
};

double middle_along(const Item& item, const Vec3& axis) {
    return dot(item.corners[0] + item.corners[1] + item.corners[2], axis);
}

// Sorts the items to two sides of the plane that gives the least area times count, and returns the first side's count.
std::size_t part_by_area(const Group& group, const Axes& axes) {
    constexpr std::size_t slices = 16;
    const auto slice_of = [&](const Item& item, std::size_t axis) {
        const double share =
            (middle_along(item, axes[axis]) / 3 - group.box.min[axis]) / (group.box.size()[axis] + 1e-200);
        return static_cast<std::size_t>(std::clamp(share * slices, 0.0, slices - 1.0));
    };
    struct Slice {
        Box box = Box::none();
        double count = 0;

        void add(const Slice& other) {
            if (other.count == 0) return;
            box.include(other.box.min);
            box.include(other.box.max);
            count += other.count;
        }
    };
    std::array<std::array<Slice, slices>, 3> sliced;
    for (Item& item : group.items) {
        const Slice own{box_along(axes, {&item, 1}), 1};
        for (std::size_t axis = 0; axis < 3; ++axis) sliced[axis][slice_of(item, axis)].add(own);
    }
    // A node costs the same with any number of children.
    const auto cost_of = [](const Slice& side) { return surface_of(side.box) * std::ceil(side.count / CHILDREN); };
    std::tuple best(HUGE_VAL, std::size_t{0}, std::size_t{0});
    for (std::size_t axis = 0; axis < 3; ++axis) {
        std::array<Slice, slices> above = sliced[axis];
        for (std::size_t k = slices - 1; k-- > 0;) above[k].add(above[k + 1]);
        Slice below;
        for (std::size_t k = 1; k < slices; ++k) {
            below.add(sliced[axis][k - 1]);
            if (below.count > 0 && above[k].count > 0)
                best = std::min(best, {cost_of(below) + cost_of(above[k]), axis, k});
        }
    }
    const auto is_below = [&](const Item& item) { return slice_of(item, std::get<1>(best)) < std::get<2>(best); };
    return static_cast<std::size_t>(std::partition(group.items.begin(), group.items.end(), is_below) -
                                    group.items.begin());
}

std::size_t part_by_count(const Group& group, const Axes& axes) {
    const Vec3 size = group.box.size();
    const Vec3& axis = axes[static_cast<std::size_t>(std::ranges::max_element(size) - size.begin())];
    std::ranges::nth_element(group.items, group.items.begin() + std::ssize(group.items) / 2, {},
                             [&](const Item& item) { return middle_along(item, axis); });
    return group.items.size() / 2;
}

std::vector<Group> children_of(Items items, const Fit& fit, bool by_area) {
    std::vector<Group> groups;
    groups.reserve(CHILDREN);
    if (items.size() <= CHILDREN) {
        for (Item& item : items) groups.push_back({{&item, 1}, {}});
        return groups;
    }
    for (groups.push_back({items, fit.box}); groups.size() < CHILDREN;) {
        Group& largest = *std::ranges::max_element(groups, {}, [&](const Group& group) {
            const auto count = static_cast<double>(group.items.size());
            return count <= CHILDREN ? -1 : by_area ? surface_of(group.box) : count;
        });
        if (largest.items.size() <= CHILDREN) break;
        std::size_t count = by_area ? part_by_area(largest, fit.axes) : 0;
        if (count == 0) count = part_by_count(largest, fit.axes);
        const Items second = largest.items.subspan(count);
        largest = {largest.items.first(count), box_along(fit.axes, largest.items.first(count))};
        groups.push_back({second, box_along(fit.axes, second)});
    }
    return groups;
}

class Builder {
public:
    Builder(Hierarchy& hierarchy, Volume volume) : hierarchy_(hierarchy), volume_(volume) {}

    std::uint32_t add_node() {
        AlignedNode node{};
        std::ranges::fill(node.radius, -FAR_AWAY);
        hierarchy_.nodes.push_back(node);
        return static_cast<std::uint32_t>(hierarchy_.nodes.size() - 1);
    }

    void fill_place(std::uint32_t node, std::size_t place, Items items, unsigned level) {
        Fit fit = tightest_fit(items, volume_);
        const bool is_triangle = items.size() == 1 && level > 0;
        const std::uint32_t below = is_triangle ? TRIANGLE_BIT | add_triangle(items[0]) : add_node();
        if (!is_triangle) {
            const std::vector<Group> groups = children_of(items, fit, level < levels_by_area);
            for (std::size_t k = 0; k < groups.size(); ++k) fill_place(below, k, groups[k].items, level + 1);
        }
        kernels::VolumeNode& stored = hierarchy_.nodes[node];
        stored.below[place] = below;
        stored.size[place] = is_triangle ? -1 : static_cast<float>(length(fit.box.size()));
        stored.radius[place] = volume_ == Volume::rss ? static_cast<float>(sweep_rectangle(fit, items)) : 0;
        const Vec3 centre = fit.box.centre();
        for (std::size_t k = 0; k < 3; ++k) {
            stored.centre[k][place] = static_cast<float>(dot(centre, {fit.axes[0][k], fit.axes[1][k], fit.axes[2][k]}));
            stored.axes[k][place] = static_cast<float>(fit.axes[0][k]);
            stored.axes[3 + k][place] = static_cast<float>(fit.axes[1][k]);
            stored.reach[k][place] = static_cast<float>(fit.box.size()[k] / 2);
        }
    }

private:
    std::uint32_t add_triangle(const Item& item) {
        kernels::StoredTri& stored = hierarchy_.triangles.emplace_back();
        for (std::size_t k = 0; k < 3; ++k) store(item.corners[k], stored.at[k]);
        hierarchy_.indices.push_back(item.index);
        return static_cast<std::uint32_t>(hierarchy_.indices.size() - 1);
    }

    Hierarchy& hierarchy_;
    Volume volume_;
};

std::array<Vec3, 8> corners_of(const kernels::VolumeNode& node, std::size_t place, const Vec3& middle) {
    const auto column = [&](const auto* rows) { return Vec3{rows[0][place], rows[1][place], rows[2][place]}; };
    const Axes axes{column(node.axes), column(node.axes + 3), cross(column(node.axes), column(node.axes + 3))};
    const Vec3 reach = column(node.reach) + Vec3{1, 1, 1} * node.radius[place];
    std::array<Vec3, 8> corners{};
    for (unsigned k = 0; k < 8; ++k) {
        const Vec3 at = Box{reach * -1, reach}.corner(k);
        corners[k] = middle + column(node.centre) + axes[0] * at[0] + axes[1] * at[1] + axes[2] * at[2];
    }
    return corners;
}

}  // namespace

Hierarchy hierarchy_of(const Mesh& mesh, Volume volume) {
    std::vector<Item> items(mesh.triangles.size());
    for (std::uint32_t k = 0; k < items.size(); ++k) items[k] = {mesh.corners(k), k};
    Hierarchy hierarchy;
    hierarchy.middle = box_along(mesh_axes, items).centre();
    for (Item& item : items) {
        for (Vec3& corner : item.corners) {
            corner = corner - hierarchy.middle;
            hierarchy.radius = std::max(hierarchy.radius, length(corner));
        }
    }
    hierarchy.nodes.reserve(items.size() / 4 + 2);
    Builder builder(hierarchy, volume);
    builder.fill_place(builder.add_node(), 0, items, 0);
    return hierarchy;
}

std::vector<std::array<Vec3, 8>> volumes_at(const Hierarchy& hierarchy, unsigned level) {
    std::vector<std::array<Vec3, 8>> volumes;
    for (std::vector<std::pair<std::uint32_t, unsigned>> waiting{{0, 0}}; !waiting.empty();) {
        const auto [number, depth] = waiting.back();
        waiting.pop_back();
        const kernels::VolumeNode& node = hierarchy.nodes[number];
        for (std::size_t place = 0; place < CHILDREN && node.radius[place] >= 0; ++place) {
            if (depth == level) {
                volumes.push_back(corners_of(node, place, hierarchy.middle));
            } else if ((node.below[place] & TRIANGLE_BIT) == 0) {
                waiting.emplace_back(node.below[place], depth + 1);
            }
        }
    }
    return volumes;
}

}  // namespace talus::collide
