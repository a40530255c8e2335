#include "sim/solvers/dem/impacts.hpp"

#include "kernels/solvers/dem/merge.cl"
#include "sim/solvers/dem/state.hpp"

namespace talus {
namespace {

// The softer of two takes more. A linear spring may have no moduli to go by.
double share_of_energy(const Material& own, const Material& other) {
    if (own.rigid != other.rigid) return own.rigid ? 0 : 1;
    if (own.rigid || !own.young || !other.young) return 0.5;
    const double compliance = (1 - own.poisson * own.poisson) / *own.young;
    return compliance / (compliance + (1 - other.poisson * other.poisson) / *other.young);
}

std::vector<kernels::Spectrum> spectra_of(const Scene& scene) {
    std::vector<kernels::Spectrum> spectra;
    for (const Probe& probe : scene.probes) {
        const auto* own = std::get_if<CollisionProbe>(&probe.kind);
        if (own == nullptr) continue;
        spectra.push_back({probe.material ? static_cast<std::uint32_t>(*probe.material) : NONE,
                           spectra.empty() ? 0 : spectra.back().first + spectra.back().bands,
                           static_cast<std::uint32_t>(own->bands()), static_cast<float>(own->min),
                           static_cast<float>(static_cast<double>(own->per_decade) / std::numbers::ln10)});
    }
    return spectra;
}

}  // namespace

bool needs_impacts(const Scene& scene) {
    return scene.has_breakage() || !spectra_of(scene).empty() ||
           (has_mesh_walls(scene) && scene.records(FieldId::impact_wear));
}

ImpactTasks::ImpactTasks(GranularState& state)
    : state_(state), entry_sums_(state.executor.buffer<float>("impacts on boulders")) {
    const Scene& scene = state.scene;
    Executor& executor = state.executor;
    std::vector<float> shares;
    std::vector<float> damage_constants;
    for (const Material& own : scene.materials) {
        damage_constants.push_back(static_cast<float>(own.breakage.value_or(Breakage{}).damage_constant));
        for (const Material& other : scene.materials) shares.push_back(static_cast<float>(share_of_energy(own, other)));
    }
    const std::vector<kernels::Spectrum> spectra = spectra_of(scene);
    for (const SizeClass* each : state.classes()) {
        const kernels::ImpactUses uses{
            scene.has_breakage() ? 1U : 0U, static_cast<std::uint32_t>(spectra.size()),
            each->walls && scene.records(FieldId::impact_wear) ? each->walls->triangle_count() : 0};
        passes_.push_back({state.last_step, uses, each->set,
                           each->clumps ? each->clumps->states() : executor.buffer<kernels::ClumpState>("no clumps"),
                           each->table, executor.buffer<float>("shares of impacts"),
                           executor.buffer<float>("damage constants"), executor.buffer<kernels::Spectrum>("spectra"),
                           executor.buffer<std::uint32_t>("collisions"),
                           executor.buffer<float>(each->set.name + " impacts")});
        const ImpactPass& pass = passes_.back();
        executor.assign(pass.shares, shares);
        executor.assign(pass.damage_constants, damage_constants);
        executor.assign(pass.spectra, spectra);
        executor.assign(pass.counts, std::vector<std::uint32_t>(
                                         spectra.empty() ? 0 : 2 * (spectra.back().first + spectra.back().bands)));
    }
}

const ImpactPass& ImpactTasks::pass_of(const SizeClass& owner) const {
    return &owner == &state_.small ? passes_.front() : passes_.back();
}

void ImpactTasks::make_room() const {
    if (!state_.scene.has_breakage()) return;
    for (const ImpactPass& pass : passes_)
        fill_words(state_.executor, pass.set.place, pass.sums.as<std::uint32_t>(),
                   pass.set.positions.size() * STRESSING_WORDS, 0);
    if (state_.mixed) entry_sums_.renew(state_.mixed->list.entries.size() * STRESSING_WORDS);
}

std::vector<Task> ImpactTasks::tasks() const {
    const GranularState& s = state_;
    const kernels::ImpactUses& uses = passes_.front().uses;
    const bool of_pairs = uses.breaks != 0 || uses.spectra > 0;
    std::vector<Task> tasks;
    for (const SizeClass* each : state_.classes()) {
        if (of_pairs) tasks.push_back(each->pairs->impacts(pass_of(*each)));
        if (each->walls) tasks.push_back(each->walls->impacts(pass_of(*each), s.wall_plan));
    }
    if (s.mixed && of_pairs) tasks.push_back(s.mixed->list.impacts(pass_of(s.small), pass_of(s.large), entry_sums_));
    if (uses.breaks == 0) return tasks;
    if (const SphereSet& large = s.large.set; s.mixed)
        tasks.push_back(kernel_task(large.place, "merge impacts", TALUS_KERNEL(merge_entry_sums),
                                    {[&large] { return large.count; }, light_grain}, STRESSING_WORDS,
                                    s.mixed->by_large.start(), s.mixed->by_large.order(), entry_sums_,
                                    pass_of(s.large).sums));
    if (const std::vector<Halo::Field> sums{{passes_.back().sums, STRESSING_WORDS, 1}}; s.mixed && s.large.halo)
        tasks = tasks + s.large.halo->exchange(sums);
    for (const SizeClass* each : state_.classes()) {
        const AttributeColumns& own = each->attributes;
        tasks.push_back(kernel_task(each->set.place, "follow " + each->set.name + " loads", TALUS_KERNEL(follow_loads),
                                    each->set.lanes(light_grain), pass_of(*each).damage_constants, each->set.motions,
                                    pass_of(*each).sums, *own.find(FieldId::fracture_energy),
                                    *own.find(FieldId::peak_energy), *own.find(FieldId::broken)));
    }
    return tasks;
}

std::vector<double> ImpactTasks::take_collisions() const {
    std::vector<double> counts(passes_.front().counts.size() / 2);
    for (const ImpactPass& pass : passes_) {
        const auto sides = state_.executor.write(pass.counts.as<std::uint64_t>());
        for (std::size_t k = 0; k < counts.size(); ++k)
            counts[k] += static_cast<double>(std::exchange(sides[k], 0)) / 2;
    }
    state_.ranks.reduce(counts, Reduction::sum);
    return counts;
}

}  // namespace talus
