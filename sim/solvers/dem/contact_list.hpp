// The partners of each sphere and the friction springs between them: within a set, or from small spheres
// to large ones. kernels/solvers/dem/records.h gives the layout.
#pragma once

#include "kernels/solvers/dem/census.cl"
#include "kernels/solvers/dem/history.cl"
#include "kernels/solvers/dem/neighbours.cl"
#include "sim/solvers/dem/heat_flow.hpp"
#include "sim/solvers/dem/impacts.hpp"
#include "sim/solvers/dem/listed_pairs.hpp"
#include "sim/solvers/dem/sphere_set.hpp"
#include "sim/solvers/dem/sphere_tree.hpp"

namespace talus {

// Throws unless memory, and 32-bit indices, can hold that many entries.
void check_list_fits(const std::string& name, std::uint64_t entries, std::size_t bytes_each);

class ContactList : public ListedPairs {
public:
    enum class Kind {
        within,  // both spheres of a pair list it
        across,  // only the spheres in `near` have a row
    };

    // Rows are spheres of `owners`, and are searched where those are. Forces are computed at `place`.
    ContactList(SphereSet& owners, Kind kind, Place place, const std::string& name);

    // A rebuild counts and saves the springs of every list, and reorders the spheres. It then measures every list, and
    // fills and restores each. The host needs totals() before it saves and before it fills.
    void count_springs();
    void save_springs();
    std::vector<Access> totals() const;

    // Before a list across is measured: gives a row to each owner whose flag is 1. The flags are used until it is
    // filled.
    void choose_rows(const Words& flags);

    // The kernel's parameters are those that all of kernels/solvers/dem/neighbours.cl share, then `arguments`.
    // The record after the last of the `partners` must be an absent one.
    template <class Searcher, class... Arguments>
    void measure(Searcher kernel, unsigned rows_per_item, float skin, std::uint32_t partners,
                 const Arguments&... arguments) {
        shape.nobody = partners;
        search_ = [=, this](std::uint32_t final_pass) {
            executor_.launch(owners_.place, "search " + name_, kernel,
                             {round_up(shape.rows, shape.width) / rows_per_item, 256 / rows_per_item},
                             kernels::Search{owners_.lattice, shape, draft_room(), final_pass, skin}, counts_, draft_,
                             first_slot, entries, arguments...);
        };
        lay_out();
    }

    // Among the `partners`, over which the tree has been built.
    void measure_in_tree(const SphereTree& tree, const SphereSet& partners, float skin);
    void fill();

    void count(const SphereSet& partners, float deep, const Buffer<kernels::Tally>& tallies) const;

    // The pass is the owners'. A list across leaves each partner's heat at its entry.
    void conduct(const HeatPass& pass, const SphereSet& partners, const Buffer<float>& temperatures,
                 const Buffer<float>& entry_heats) const;
    // Likewise.
    Task impacts(const ImpactPass& pass, const ImpactPass& partners, const Buffer<float>& entry_sums) const;

    void restore_springs(const SphereSet& partners);

    void for_each_pair(const Visit& visit) const override;
    void set_histories(const Recall& recall) override;
    const Buffer<kernels::SavedSpring>& saved() const override { return saved_; }
    void revive(const Buffer<kernels::SavedSpring>& records, const Words& partner_moved_to) override;

    // The items of a kernel that takes LANES rows at a time.
    Work lanes(std::size_t rows_in_grain) const { return work_in_lanes(executor_, place_, shape.rows, rows_in_grain); }

    const std::string& name() const { return name_; }
    Place place() const { return place_; }

    kernels::ListShape shape;
    Words near;
    Words first_slot;
    Words entries;
    Words warm;
    Buffer<float> springs;

private:
    void list_rows();
    void lay_out();
    // Enough for a row of a dense packing, and for the few boulders that a grain is near.
    std::uint32_t draft_room() const { return kind_ == Kind::within ? 18 : 4; }
    template <class Body>
    void for_each_entry(const Body& body) const;
    std::uint32_t blocks() const { return divide_up(shape.rows, shape.width); }
    std::uint32_t mutual() const { return kind_ == Kind::within ? 1 : 0; }

    Executor& executor_;
    SphereSet& owners_;
    Kind kind_;
    Place place_;
    std::string name_;
    std::function<void(std::uint32_t final_pass)> search_;
    Words counts_;
    Words draft_;  // of a list within a set, that set's scratch, as its springs are
    Words flags_;
    // A list across is measured with this many rows, before the host knows how many it has.
    std::uint32_t row_room_ = 0;
    Scanner row_scanner_;
    Scanner layout_scanner_;
    Scanner spring_scanner_;
    Words first_saved_;
    Buffer<kernels::SavedSpring> saved_;
};

}  // namespace talus
