#include "sim/engine/probes/sightings.hpp"

namespace talus {

Sightings::Sightings(const SampleSums& sums)
    : sums_(sums),
      table_(sums.executor.buffer<kernels::Sighting>("sightings")),
      appended_(sums.executor.buffer<kernels::Sighting>("new sightings")) {
    replace({});
}

std::vector<kernels::Sighting> Sightings::present() const {
    std::vector<kernels::Sighting> kept;
    std::ranges::copy_if(sums_.executor.read(table_).first(rows_), std::back_inserter(kept),
                         [](const kernels::Sighting& each) { return each.has_left == 0; });
    return kept;
}

void Sightings::replace(std::vector<kernels::Sighting> sightings) {
    rows_ = static_cast<std::uint32_t>(sightings.size());
    sightings.resize(rows_ + rows_ / 4 + 64);
    sums_.executor.assign(table_, sightings);
}

void Sightings::append(std::span<const SeenAt> more) {
    if (more.empty()) return;
    const bool has_room = rows_ + more.size() <= table_.size();
    std::vector<kernels::Sighting> listed = has_room ? std::vector<kernels::Sighting>{} : present();
    for (const auto& [id, position] : more) listed.push_back({sums_.space.to_point(position), id, 0});
    if (!has_room) return replace(std::move(listed));
    sums_.executor.assign(appended_, listed);
    sums_.executor.launch(sums_.place, "probes", TALUS_KERNEL(append_sightings), listed.size(), rows_, appended_,
                          table_);
    rows_ += static_cast<std::uint32_t>(listed.size());
}

void Sightings::note(const Samples& samples, bool have_left) {
    if (samples.size() > 0)
        sums_.executor.launch(sums_.place, "probes", TALUS_KERNEL(note_sightings), samples.size(), have_left ? 1U : 0U,
                              rows_, samples, table_);
}

void Sightings::match_samples(Ranks& ranks) {
    std::vector<kernels::Sighting> here;
    for (const Samples& samples : sums_.samples()) {
        for (const kernels::ParticleSample& sample : sums_.executor.read(samples)) {
            if (sample.id != NONE) here.push_back({sample.point, sample.id, 0});
        }
    }
    std::ranges::sort(here, {}, &kernels::Sighting::id);
    const auto take = [&](const kernels::Sighting& last) {
        const auto own = std::ranges::lower_bound(here, last.id, {}, &kernels::Sighting::id);
        if (own == here.end() || own->id != last.id) return false;
        *own = last;
        return true;
    };
    std::vector<kernels::Sighting> strays = present();
    std::erase_if(strays, take);
    ranks.in_turn(strays, [&](std::span<const kernels::Sighting> part) { std::ranges::for_each(part, take); });
    replace(std::move(here));
}

std::vector<SeenAt> Sightings::all() const {
    std::vector<SeenAt> seen;
    for (const kernels::Sighting& each : present()) seen.push_back({each.id, sums_.space.to_position(each.point, {})});
    return seen;
}

}  // namespace talus
