#include "kernels/solvers/dem/layout.cl"
#include "sim/solvers/dem/contact_list.hpp"
#include "sim/solvers/dem/own_contacts.hpp"

namespace talus {
namespace {

class RowContacts : public OwnContacts {
public:
    explicit RowContacts(SphereSet& set)
        : set_(set), list_(set, ContactList::Kind::within, set.place, set.name + "-" + set.name) {}

    Task forces(const kernels::Step& step, const Buffer<kernels::PairConstants>& table) const override {
        return kernel_task(
            set_.place, list_.name(),
            set_.history_words == FULL_WORDS ? TALUS_KERNEL(full_contacts_within) : TALUS_KERNEL(contacts_within),
            set_.lanes(contact_grain), std::cref(step), table, set_.positions, set_.motions, list_.first_slot,
            list_.entries, list_.warm, list_.springs, set_.loads, set_.squares);
    }

    void count_springs() override { list_.count_springs(); }
    std::vector<Access> totals() const override { return list_.totals(); }
    void save_springs() override { list_.save_springs(); }
    void for_each_pair(const Visit& visit) const override { list_.for_each_pair(visit); }
    void set_histories(const Recall& recall) override { list_.set_histories(recall); }
    const Buffer<kernels::SavedSpring>& saved() const override { return list_.saved(); }
    void revive(const Buffer<kernels::SavedSpring>& records, const Words& moved_to) override {
        list_.revive(records, moved_to);
    }

    void measure(const SearchIndex& index) override {
        if (index.tree != nullptr) {
            list_.measure_in_tree(*index.tree, set_, index.skin);
        } else {
            list_.measure(TALUS_KERNEL(search_grid), 1, index.skin, set_.count, index.grid, index.bin_starts,
                          set_.positions, set_.pages, set_.motions, set_.clump_rows);
        }
    }

    void fill() override {
        list_.fill();
        set_.executor.launch(set_.place, "sort " + list_.name(), TALUS_KERNEL(sort_nearest_first), list_.lanes(1024),
                             set_.lattice, set_.positions, list_.first_slot, list_.entries);
        list_.restore_springs(set_);
    }

    void conduct(const HeatPass& pass) const override { list_.conduct(pass, set_, pass.temperatures, no_sums_); }
    Task impacts(const ImpactPass& pass) const override { return list_.impacts(pass, pass, no_sums_); }

    void count(float deep, const Buffer<kernels::Tally>& tallies) const override { list_.count(set_, deep, tallies); }

    TaskLoad load(std::uint64_t contacts) const override {
        const auto entries = static_cast<double>(list_.entries.size());
        const double sides = 2 * static_cast<double>(contacts);
        return {list_.name(),
                set_.count * bytes_to_push_sphere + entries * sizeof(std::uint32_t) +
                    sides * 2 * set_.history_words * sizeof(float),
                entries * flops_to_test + sides * flops_to_push};
    }

private:
    SphereSet& set_;
    ContactList list_;
    Buffer<float> no_sums_ = set_.executor.buffer<float>("no sums");
};

}  // namespace

std::unique_ptr<OwnContacts> contacts_in_rows(SphereSet& set) { return std::make_unique<RowContacts>(set); }

}  // namespace talus
