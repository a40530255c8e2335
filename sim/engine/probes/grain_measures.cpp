#include "sim/engine/probes/grain_measures.hpp"

#include "sim/solvers/dem/branches.hpp"

namespace talus {
namespace {

// Of a short line. In a box it is exact, and any other region is sampled.
class ShareInside {
public:
    ShareInside(const Region& region, const World& world)
        : region_(region), world_(world), images_(world.image_shifts()) {
        if (const Box* box = std::get_if<Box>(&region)) box_ = part_in_world(*box, world);
    }

    double operator()(const Vec3& from, const Vec3& way) const {
        constexpr int samples = 16;
        double share = 0;
        for (int k = 0; !box_ && k < samples; ++k)
            share += contains(region_, world_, from + way * ((k + 0.5) / samples)) ? 1.0 / samples : 0;
        if (!box_) return share;
        const Vec3 nearest = box_->centre() + world_.separation(from, box_->centre());
        for (const Vec3& image : images_) share += in_box(*box_, nearest + image, way);
        return share;
    }

private:
    static double in_box(const Box& box, const Vec3& from, const Vec3& way) {
        double enters = 0;
        double leaves = 1;
        for (std::size_t axis = 0; axis < 3; ++axis) {
            if (way[axis] == 0) {
                if (from[axis] < box.min[axis] || from[axis] >= box.max[axis]) return 0;
                continue;
            }
            const double low = (box.min[axis] - from[axis]) / way[axis];
            const double high = (box.max[axis] - from[axis]) / way[axis];
            enters = std::max(enters, std::min(low, high));
            leaves = std::min(leaves, std::max(low, high));
        }
        return std::max(leaves - enters, 0.0);
    }

    const Region& region_;
    const World& world_;
    std::vector<Vec3> images_;
    std::optional<Box> box_;
};

std::vector<double> stress_in(const Region& region, const World& world, SphereSystem& spheres) {
    const ShareInside share_of(region, world);
    const double volume = volume_of(region, world);
    std::vector<double> stress(6);
    for_each_branch(spheres, world, Partners::all_and_bonded, [&](const Branch& branch) {
        const double weight = share_of(branch.from, branch.way) / volume;
        std::ranges::transform(stress, branch.moment(), stress.begin(),
                               [&](double sum, double part) { return sum + weight * part; });
    });
    spheres.ranks().reduce(stress, Reduction::sum);
    return stress;
}

double mean_or_zero(Ranks& ranks, double sum, double weight) {
    std::array sums{sum, weight};
    ranks.reduce(sums, Reduction::sum);
    return sums[1] > 0 ? sums[0] / sums[1] : 0;
}

double coordination_in(const Region& region, const World& world, SphereSystem& spheres, std::size_t grains) {
    double ends = 0;
    for_each_branch(spheres, world, Partners::all, [&](const Branch& branch) {
        if (branch.contact.with_wall || branch.contact.overlap <= 0) return;
        for (const Vec3& centre : {branch.from, branch.from + branch.way})
            ends += contains(region, world, centre) ? 1 : 0;
    });
    return mean_or_zero(spheres.ranks(), ends, static_cast<double>(grains));
}

double bonds_in(const Region& region, const World& world, SphereSystem& spheres) {
    double count = 0;
    spheres.for_each_contact(Partners::bonded, [&](const Contact& bond) {
        count += contains(region, world, (bond.centre + bond.partner_centre) * 0.5) ? 1 : 0;
    });
    return spheres.ranks().sum(count);
}

double temperature_among(const Scene& scene, const Frame& frame, std::span<const std::size_t> rows, Ranks& ranks) {
    double heat = 0;
    double capacity = 0;
    for (const std::size_t row : rows) {
        const Material& material = scene.materials[static_cast<std::size_t>(frame.find(FieldId::material)[row])];
        const double temperature = frame.find(FieldId::temperature)[row];
        const double mass = frame.find(FieldId::mass)[row];
        const Sphere fixed{.radius = frame.find(FieldId::radius)[row], .density = material.density.value_or(0)};
        // An exact body has no temperature.
        const double own =
            temperature > 0 ? (mass > 0 ? mass : sphere_mass(fixed)) * material.heat_capacity.value_or(0) : 0;
        heat += own * temperature;
        capacity += own;
    }
    return mean_or_zero(ranks, heat, capacity);
}

std::vector<double> sizes_among(const Frame& frame, std::span<const std::size_t> rows, Ranks& ranks) {
    std::vector<std::array<float, 2>> grains;  // the radius and the mass
    for (const std::size_t row : rows)
        grains.push_back({frame.find(FieldId::radius)[row], frame.find(FieldId::mass)[row]});
    grains = ranks.gather(grains);
    std::ranges::sort(grains);
    double all = 0;
    for (const auto& [radius, mass] : grains) all += mass;
    std::vector<double> diameters;
    for (const double share : {0.1, 0.5, 0.9}) {
        double passing = 0;
        const auto last =
            std::ranges::find_if(grains, [&](const auto& grain) { return (passing += grain[1]) >= share * all; });
        diameters.push_back(all > 0 ? 2 * (*last)[0] : 0);
    }
    return diameters;
}

}  // namespace

std::vector<double> measure_grains(const GrainProbe& probe, std::optional<std::size_t> material, const Scene& scene,
                                   const World& world, SphereSystem& spheres, const Frame& frame) {
    std::vector<std::size_t> rows;
    for (std::size_t row = 0; row < frame.ids.size(); ++row) {
        if (material && static_cast<std::size_t>(frame.find(FieldId::material)[row]) != *material) continue;
        if (contains(probe.region, world, frame.positions[row])) rows.push_back(row);
    }
    switch (probe.quantity) {
        case GrainProbe::Quantity::stress: return stress_in(probe.region, world, spheres);
        case GrainProbe::Quantity::coordination: return {coordination_in(probe.region, world, spheres, rows.size())};
        case GrainProbe::Quantity::bonds: return {bonds_in(probe.region, world, spheres)};
        case GrainProbe::Quantity::temperature: return {temperature_among(scene, frame, rows, spheres.ranks())};
        default: return sizes_among(frame, rows, spheres.ranks());
    }
}

}  // namespace talus
