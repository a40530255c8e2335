#include "sim/solvers/dem/bond_set.hpp"

#include <unordered_map>

#include "sim/solvers/dem/set_on_host.hpp"
#include "sim/solvers/dem/state.hpp"

namespace talus {
namespace {

kernels::BondConstants constants_of(const Bonding& bonding) {
    const auto single = [](double value) { return static_cast<float>(std::min(value, 1e30)); };
    return {single(bonding.young),
            single(bonding.shear_modulus()),
            single(bonding.radius_ratio),
            single(2 * bonding.damping),
            single(bonding.tensile_strength),
            single(bonding.shear_strength),
            {}};
}

}  // namespace

BondSet::BondSet(const SphereSet& set, const Scene& scene)
    : set_(set),
      executor_(set.executor),
      kinds_(executor_.buffer<kernels::BondConstants>("kinds of bond")),
      records_(executor_.buffer<kernels::BondRecord>(set.name + " bonds")),
      loads_(executor_.buffer<float>(set.name + " bond forces")),
      ends_(executor_, set.place, GridBuild::sorted) {
    for (const ParticleGroup& group : scene.particles)
        constants_.push_back(constants_of(group.bonds.value_or(Bonding{})));
    executor_.assign(kinds_, constants_);
}

void BondSet::load(std::span<const Bond> bonds) {
    const auto ids = executor_.read(set_.ids);
    const auto motions = executor_.read(set_.motions);
    std::unordered_map<std::uint32_t, std::uint32_t> places(set_.count);
    for (std::uint32_t i = 0; i < set_.count; ++i) places.emplace(ids[i], i);
    std::vector<kernels::BondRecord> records;
    for (const Bond& bond : bonds) {
        const auto first = places.find(bond.first);
        const auto second = places.find(bond.second);
        if (first == places.end() || second == places.end() ||
            (motions[first->second].tag & motions[second->second].tag & GHOST_BIT) != 0)
            continue;
        kernels::BondRecord& record = records.emplace_back(std::bit_cast<kernels::BondRecord>(bond));
        record.first = first->second;
        record.second = second->second;
    }
    // New ones take the order of their spheres, for the cache. Later it has to stay, since it is that of the sums.
    if (!records.empty() && records.back().length == 0)
        std::ranges::stable_sort(records, {},
                                 [](const kernels::BondRecord& each) { return std::min(each.first, each.second); });
    records.resize(round_up(records.size(), LANES), {set_.count, set_.count, 0, -1, {}, 0, {}, 0});
    std::vector<std::uint32_t> keys;
    for (const kernels::BondRecord& record : records) keys.insert(keys.end(), {record.first, record.second});
    executor_.assign(records_, records);
    if (records.empty()) return;
    std::ranges::copy(keys, executor_.write(ends_.new_keys(static_cast<std::uint32_t>(keys.size()))).begin());
    group_ends();
}

void BondSet::reorder() {
    if (records_.size() == 0) return;
    executor_.launch(set_.place, "reorder " + set_.name + " bonds", TALUS_KERNEL(move_bond_ends), records_.size(),
                     set_.count, set_.moved_to, records_,
                     ends_.new_keys(static_cast<std::uint32_t>(2 * records_.size())));
    group_ends();
}

void BondSet::group_ends() {
    ends_.build(set_.count, loads_.as<std::uint32_t>());
    loads_.renew(records_.size() * BOND_LOAD_WORDS);
}

std::vector<Task> BondSet::forces(const kernels::Step& step) const {
    const unsigned lanes = executor_.shape(set_.place).lanes;
    const std::string name = set_.name + " bonds";
    return {kernel_task(set_.place, name, TALUS_KERNEL(strain_bonds),
                        {[this, lanes] { return records_.size() / lanes; }, contact_grain / lanes}, std::cref(step),
                        kinds_, set_.positions, set_.motions, records_, loads_),
            kernel_task(set_.place, "add " + name, TALUS_KERNEL(add_bond_loads),
                        {[this, lanes] { return records_.size() > 0 ? divide_up(set_.count, lanes) : 0; },
                         contact_grain / lanes},
                        std::cref(set_.count), ends_.start(), ends_.order(), loads_, set_.loads)};
}

void BondSet::conduct(const HeatPass& pass) const {
    if (records_.size() == 0) return;
    executor_.launch(set_.place, "heat " + set_.name + " bonds", TALUS_KERNEL(heat_in_bonds), set_.count,
                     pass.step.materials, pass.conductions, kinds_, ends_.start(), ends_.order(), records_,
                     set_.positions, set_.motions, pass.temperatures, pass.heats);
}

template <class Visit>
void BondSet::for_each_intact(Share share, const Visit& visit) const {
    const auto ids = executor_.read(set_.ids);
    const auto motions = executor_.read(set_.motions);
    for (const kernels::BondRecord& record : executor_.read(records_)) {
        if (record.length < 0 ||
            (share == Share::reported && !reports_pair(ids[record.first], motions[record.first].tag, ids[record.second],
                                                       motions[record.second].tag)))
            continue;
        visit(record, ids[record.first], ids[record.second]);
    }
}

void BondSet::collect(Share share, std::vector<Bond>& all) const {
    for_each_intact(share, [&](const kernels::BondRecord& record, std::uint32_t first, std::uint32_t second) {
        Bond& bond = all.emplace_back(std::bit_cast<Bond>(record));
        bond.first = first;
        bond.second = second;
    });
}

void BondSet::report(const Space& space, const std::function<void(const Contact&)>& visit) const {
    using kernels::splat;
    const SetOnHost set(set_);
    for_each_intact(Share::reported, [&](const kernels::BondRecord& bond, std::uint32_t first, std::uint32_t second) {
        const kernels::Positions a = kernels::splat_position(set.positions[bond.first]);
        const kernels::Positions b = kernels::splat_position(set.positions[bond.second]);
        const Vec3 apart = first_lane(kernels::separation(&space.lattice(), a, b));
        const kernels::Rod rod =
            kernels::rod_of(kernels::gather_four_by_lane(constants_.data(), 2, kernels::splat_uint(bond.kind)),
                            kernels::lesser(a.radius, b.radius), splat(bond.length));
        const Vec3 shear = vec_at(bond.shear);
        const Vec3 bending = vec_at(bond.bending);
        const double energy = (std::pow(bond.tension, 2) / rod.normal[0] + dot(shear, shear) / rod.shear[0] +
                               dot(bending, bending) / rod.bending[0] + std::pow(bond.twist, 2) / rod.twisting[0]) /
                              2;
        const Vec3 centre = set.centre(bond.first, space);
        visit({first,
               second,
               false,
               0,
               centre,
               centre - apart,
               unit(apart),
               shear - unit(apart) * bond.tension,
               {},
               energy,
               0,
               rod.normal[0],

               kernels::greatest_tensile_stress(rod, splat(bond.tension), kernels::SPLAT_THREE(bond.bending))[0]});
    });
}

}  // namespace talus
