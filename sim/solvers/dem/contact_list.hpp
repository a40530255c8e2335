// The partners of each sphere and the friction springs between them: within a set, or from small spheres
// to large ones. kernels/solvers/dem/records.h gives the layout.
#pragma once

#include "kernels/solvers/dem/census.cl"
#include "kernels/solvers/dem/history.cl"
#include "kernels/solvers/dem/neighbours.cl"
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

    // A rebuild saves the springs of every list, reorders the spheres, and then searches and restores
    // each list. The springs of a list within a set are that set's scratch, so that list comes last.
    void save_springs();

    // Before the search of a list across: gives a row to each owner whose place in `counts` holds 1.
    void choose_rows();

    // The kernel's parameters are those that all of kernels/solvers/dem/neighbours.cl share, then `arguments`.
    // The record after the last of the `partners` must be an absent one.
    template <class Searcher, class... Arguments>
    void search(Searcher kernel, unsigned rows_per_item, float skin, std::uint32_t partners,
                const Arguments&... arguments) {
        shape.nobody = partners;
        const auto pass = [&](const kernels::Search& settings) {
            executor_.launch(owners_.place, "search " + name_, kernel,
                             {round_up(shape.rows, shape.width) / rows_per_item, 256 / rows_per_item}, settings,
                             owners_.counts, owners_.scratch, first_slot, entries, arguments...);
        };
        kernels::Search settings = start_search(skin);
        pass(settings);
        lay_out();
        settings.final_pass = 1;
        pass(settings);
    }

    // Among the `partners`, over which the tree has been built.
    void search_tree(const SphereTree& tree, const SphereSet& partners, float skin);

    void count(const SphereSet& partners, float deep, const Buffer<kernels::Tally>& tallies) const;

    void restore_springs(const SphereSet& partners);

    void for_each_pair(std::int64_t step, const Visit& visit) const override;
    void set_histories(std::int64_t step, const Recall& recall) override;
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
    kernels::Search start_search(float skin);
    void lay_out();
    template <class Body>
    void for_each_entry(const Body& body) const;
    std::uint32_t blocks() const { return divide_up(shape.rows, shape.width); }
    std::uint32_t mutual() const { return kind_ == Kind::within ? 1 : 0; }

    Executor& executor_;
    SphereSet& owners_;
    Kind kind_;
    Place place_;
    std::string name_;
    Scanner layout_scanner_;
    Scanner spring_scanner_;
    Words first_saved_;
    Buffer<kernels::SavedSpring> saved_;
};

}  // namespace talus
