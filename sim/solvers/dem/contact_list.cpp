#include "sim/solvers/dem/contact_list.hpp"

#include <fmt/core.h>

#include "kernels/solvers/dem/layout.cl"
#include "scheduler/host_memory.hpp"

namespace talus {

void check_list_fits(const std::string& name, std::uint64_t entries, std::size_t bytes_each) {
    if (entries < NONE - TILE && entries * bytes_each <= usable_host_memory()) return;
    throw std::runtime_error(
        fmt::format("the {} lists need {:.3g} GB, more than there is room for: there are too many spheres, or they "
                    "overlap heavily",
                    name, static_cast<double>(entries * bytes_each) / 1e9));
}

ContactList::ContactList(SphereSet& owners, Kind kind, Place place, const std::string& name)
    : shape{0, owners.executor.shape(place).block, 0, owners.history_words, kind == Kind::across ? 1U : 0U},
      near(owners.executor.buffer<std::uint32_t>(name + " rows")),
      first_slot(owners.executor.buffer<std::uint32_t>(name + " blocks")),
      entries(owners.executor.buffer<std::uint32_t>(name + " lists")),
      warm(owners.executor.buffer<std::uint32_t>(name + " warm slots")),
      springs(kind == Kind::within ? owners.scratch.as<float>() : owners.executor.buffer<float>(name + " springs")),
      executor_(owners.executor),
      owners_(owners),
      kind_(kind),
      place_(place),
      name_(name),
      counts_(kind == Kind::within ? owners.counts : executor_.buffer<std::uint32_t>(name + " row lengths")),
      draft_(kind == Kind::within ? owners.scratch : executor_.buffer<std::uint32_t>(name + " draft")),
      flags_(counts_),
      row_scanner_(executor_, owners.place),
      layout_scanner_(executor_, owners.place),
      spring_scanner_(executor_, place),
      first_saved_(executor_.buffer<std::uint32_t>(name + " spring counts")),
      saved_(kind == Kind::within ? owners.loads.as<kernels::SavedSpring>()
                                  : executor_.buffer<kernels::SavedSpring>(name + " saved springs")) {}

std::vector<Access> ContactList::totals() const {
    return {reads(spring_scanner_.total_word()), reads(row_scanner_.total_word()), reads(layout_scanner_.total_word())};
}

void ContactList::count_springs() {
    const Work work = lanes(2048);
    const auto items = static_cast<std::uint32_t>(work.items());
    first_saved_.renew(items + 1);
    executor_.launch(place_, "save springs " + name_, TALUS_KERNEL(count_springs), {items + 1, work.grain()}, shape,
                     mutual(), first_slot, entries, warm, springs, first_saved_);
    spring_scanner_.scan(first_saved_, items + 1);
}

void ContactList::save_springs() {
    saved_.renew(std::size_t{spring_scanner_.total()} * kernels::saved_records(shape.words));
    executor_.launch(place_, "save springs " + name_, TALUS_KERNEL(save_springs), lanes(2048), shape, mutual(), near,
                     first_slot, entries, springs, first_saved_, saved_);
    // The old lists are dead, and must not be copied to where the search runs.
    entries.renew(0);
    first_slot.renew(0);
}

void ContactList::choose_rows(const Words& flags) {
    flags_ = flags;
    row_scanner_.scan(flags_, owners_.count + 1);
    list_rows();
}

void ContactList::list_rows() {
    shape.rows = round_up(std::min(row_room_, owners_.count), shape.width);
    near.renew(shape.rows);
    executor_.launch(owners_.place, "lay out " + name_, TALUS_KERNEL(list_flagged), owners_.count, flags_,
                     owners_.count, shape.width, shape.rows, near);
}

void ContactList::lay_out() {
    if (kind_ == Kind::within) shape.rows = owners_.count;
    counts_.renew(round_up(shape.rows, shape.width));
    draft_.renew(counts_.size() * draft_room());
    search_(0);
    first_slot.renew(blocks() + 1);
    executor_.launch(owners_.place, "lay out " + name_, TALUS_KERNEL(measure_blocks), blocks() + 1, shape, counts_,
                     first_slot);
    layout_scanner_.scan(first_slot, blocks() + 1);
}

void ContactList::measure_in_tree(const SphereTree& tree, const SphereSet& partners, float skin) {
    measure(TALUS_KERNEL(search_tree), executor_.shape(owners_.place).lanes, skin, partners.count, near,
            row_scanner_.total_word(), owners_.positions, owners_.pages, owners_.motions, owners_.clump_rows, mutual(),
            tree.shape(), tree.boxes(), partners.positions, partners.pages, partners.motions);
}

void ContactList::fill() {
    if (kind_ == Kind::across) {
        const std::uint32_t rows = row_scanner_.total();
        row_room_ = rows + rows / 2 + 1024;
        if (rows > shape.rows) {
            list_rows();
            lay_out();
        }
        shape.rows = rows;
        near.shorten(round_up(rows, shape.width));
        first_slot.shorten(blocks() + 1);
    }
    const std::uint64_t count = std::uint64_t{layout_scanner_.total()} * shape.width;
    check_list_fits(name_, count, (1 + shape.words) * sizeof(float));
    entries.renew(count);
    search_(1);
}

void ContactList::count(const SphereSet& partners, float deep, const Buffer<kernels::Tally>& tallies) const {
    const Work work = lanes(light_grain);
    tallies.renew(work.items());
    executor_.launch(place_, "count contacts", TALUS_KERNEL(census_of_spheres), work, owners_.lattice, deep, shape,
                     near, owners_.positions, partners.positions, first_slot, entries, owners_.ids, partners.ids,
                     tallies);
}

void ContactList::conduct(const HeatPass& pass, const SphereSet& partners, const Buffer<float>& temperatures,
                          const Buffer<float>& entry_heats) const {
    entry_heats.renew(kind_ == Kind::across ? entries.size() : 0);
    executor_.launch(owners_.place, "heat " + name_, TALUS_KERNEL(heat_in_rows), {shape.rows, contact_grain}, pass.step,
                     shape, executor_.shape(place_).lanes, pass.table, pass.conductions, owners_.positions,
                     owners_.motions, owners_.loads, pass.temperatures, partners.positions, partners.motions,
                     partners.loads, temperatures, near, first_slot, entries, warm, springs, pass.heats, entry_heats);
}

Task ContactList::impacts(const ImpactPass& pass, const ImpactPass& partners, const Buffer<float>& entry_sums) const {
    return kernel_task(place_, "impacts " + name_, TALUS_KERNEL(impacts_in_rows), lanes(contact_grain),
                       std::cref(pass.step), pass.uses, std::cref(shape), partners.table, partners.shares,
                       partners.spectra, owners_.positions, owners_.motions, owners_.clump_rows, pass.clumps,
                       partners.set.positions, partners.set.motions, partners.set.clump_rows, partners.clumps, near,
                       first_slot, entries, warm, partners.counts, pass.sums, entry_sums);
}

void ContactList::restore_springs(const SphereSet& partners) {
    const std::string task = "restore springs " + name_;
    springs.renew(shape.words * entries.size());
    const Work work = lanes(2048);
    warm.renew(work.items());
    executor_.launch(place_, task, TALUS_KERNEL(reset_springs), work, shape.words, first_slot, warm, springs);
    revive(saved_, partners.moved_to);
}

void ContactList::revive(const Buffer<kernels::SavedSpring>& records, const Words& partner_moved_to) {
    executor_.launch(place_, "restore springs " + name_, TALUS_KERNEL(restore_springs),
                     records.size() / kernels::saved_records(shape.words), shape, mutual(), records, owners_.moved_to,
                     partner_moved_to, near, first_slot, entries, springs);
}

// With the place of each one's first word of springs, and whether its slot is warm.
template <class Body>
void ContactList::for_each_entry(const Body& body) const {
    const auto spheres = executor_.read(near);
    const auto starts = executor_.read(first_slot);
    const auto partners = executor_.read(entries);
    const auto warm_slots = executor_.read(warm);
    const unsigned lanes = executor_.shape(place_).lanes;
    for (std::uint32_t row = 0; row < shape.rows; ++row) {
        const std::size_t start = starts[row / shape.width];
        for (std::size_t slot = start; slot < starts[row / shape.width + 1]; ++slot) {
            const std::size_t entry = slot * shape.width + row % shape.width;
            if (partners[entry] == shape.nobody) continue;
            body(shape.mapped != 0 ? spheres[row] : row, partners[entry],
                 kernels::words_of_entry(entry, shape.width, shape.words), slot - start < warm_slots[row / lanes]);
        }
    }
}

void ContactList::for_each_pair(const Visit& visit) const {
    const auto words = executor_.read(springs);
    for_each_entry([&](std::uint32_t owner, std::uint32_t partner, std::size_t first, bool is_warm) {
        History history{};
        for (std::size_t word = 0; word < shape.words && is_warm; ++word)
            history[word] = words[first + word * shape.width];
        visit(owner, partner, history);
    });
}

void ContactList::set_histories(const Recall& recall) {
    const auto words = executor_.write(springs);
    for_each_entry([&](std::uint32_t owner, std::uint32_t partner, std::size_t first, bool /*is_warm*/) {
        const History history = recall(owner, partner);
        for (std::size_t word = 0; word < shape.words; ++word) words[first + word * shape.width] = history[word];
    });
}

}  // namespace talus
