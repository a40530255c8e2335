#include "kernels/solvers/dem/pair_contacts.cl"

#include <cstring>

#include "kernels/solvers/dem/pair_history.cl"
#include "kernels/solvers/dem/pair_search.cl"
#include "sim/solvers/dem/contact_list.hpp"
#include "sim/solvers/dem/own_contacts.hpp"

namespace talus {
namespace {

// Large tiles list fewer pairs twice, and many tiles keep many cores busy. The size sets the order of
// sums, so it follows the spheres and not the threads.
std::uint32_t tile_for(std::uint32_t spheres) {
    return std::clamp(std::bit_floor(spheres / 24), 256U, LARGEST_PAIR_TILE);
}

// Enough for a dense packing with a wide skin.
constexpr std::uint32_t pairs_drafted_per_sphere = 12;

constexpr std::size_t bytes_to_list = sizeof(std::uint16_t) + sizeof(std::uint32_t);

class PairContacts : public OwnContacts {
public:
    explicit PairContacts(SphereSet& set)
        : set_(set),
          executor_(set.executor),
          name_(set.name + "-" + set.name),
          first_pair_(executor_.buffer<std::uint32_t>(name_ + " tiles")),
          owners_(executor_.buffer<std::uint16_t>(name_ + " owners")),
          partners_(executor_.buffer<std::uint32_t>(name_ + " partners")),
          springs_(set.scratch.as<kernels::PairSpring>()),
          stretched_(executor_.buffer<std::uint32_t>(name_ + " spring counts")),
          saved_(set.loads.as<kernels::SavedSpring>()),
          scanner_(executor_, set.place) {}

    Task forces(const kernels::Step& step, const Buffer<kernels::PairConstants>& table) const override {
        return kernel_task(set_.place, name_,
                           shape_.records == 2 ? TALUS_KERNEL(full_contacts_in_pairs) : TALUS_KERNEL(contacts_in_pairs),
                           tiles(), std::cref(step), std::cref(shape_), table, set_.positions, set_.motions,
                           first_pair_, owners_, partners_, springs_, stretched_, set_.loads, set_.squares);
    }

    std::vector<Access> totals() const override { return {reads(scanner_.total_word())}; }
    void count_springs() override { scan_tiles(stretched_); }

    void save_springs(std::int64_t step) override {
        saved_.renew(std::size_t{scanner_.total()} * shape_.records);
        executor_.launch(set_.place, "save springs " + name_, TALUS_KERNEL(save_pair_springs), tiles(),
                         static_cast<std::uint32_t>(step), shape_, first_pair_, owners_, partners_, springs_,
                         stretched_, saved_);
    }

    void for_each_pair(std::int64_t step, const Visit& visit) const override {
        const auto springs = executor_.read(springs_);
        for_each_entry([&](std::uint32_t owner, std::uint32_t partner, std::size_t record) {
            History history{};
            if (springs[record].written == static_cast<std::uint32_t>(step)) {
                std::ranges::copy(springs[record].stretch, history.begin());
                if (shape_.records == 2)
                    std::memcpy(&history[PLAIN_WORDS], &springs[record + 1], sizeof(kernels::PairSpring));
            }
            visit(owner, partner, history);
        });
    }

    void set_histories(std::int64_t step, const Recall& recall) override {
        const auto springs = executor_.write(springs_);
        for_each_entry([&](std::uint32_t owner, std::uint32_t partner, std::size_t record) {
            const History history = recall(owner, partner);
            springs[record] = {{history[0], history[1], history[2]}, static_cast<std::uint32_t>(step)};
            if (shape_.records == 2)
                std::memcpy(&springs[record + 1], &history[PLAIN_WORDS], sizeof(kernels::PairSpring));
        });
    }

    void measure(const SearchIndex& index) override {
        shape_ = {set_.count, tile_for(set_.count), shape_.records};
        const std::uint32_t draft_room = shape_.tile * pairs_drafted_per_sphere;
        search_ = [this, index, draft_room](std::uint32_t final_pass) {
            executor_.launch(
                set_.place, "search " + name_, TALUS_KERNEL(search_pairs), tiles(),
                kernels::PairSearch{set_.lattice, index.grid, shape_, draft_room, final_pass, index.skin, 0},
                index.bin_starts, set_.positions, set_.pages, set_.motions, set_.clump_rows, set_.counts, set_.scratch,
                first_pair_, owners_, partners_);
        };
        set_.counts.renew(set_.count);
        set_.scratch.renew(std::size_t{tile_count()} * draft_room);
        fill_words(executor_, set_.place, first_pair_, tile_count() + 1, 0);
        search_(0);
        scan_tiles(first_pair_);
    }

    void fill(std::int64_t before) override {
        const std::uint32_t pairs = scanner_.total();
        check_list_fits(name_, pairs, bytes_to_list + shape_.records * sizeof(kernels::PairSpring));
        owners_.renew(pairs);
        partners_.renew(pairs);
        search_(1);

        const std::string task = "restore springs " + name_;
        springs_.renew(std::size_t{pairs} * shape_.records);
        fill_words(executor_, set_.place, stretched_, tile_count() + 1, 0);
        executor_.launch(set_.place, task, TALUS_KERNEL(reset_pair_springs), {springs_.size(), 8 * Work::default_grain},
                         static_cast<std::uint32_t>(before), shape_, springs_);
        revive(saved_, set_.moved_to);
    }

    const Buffer<kernels::SavedSpring>& saved() const override { return saved_; }

    void revive(const Buffer<kernels::SavedSpring>& records, const Words& moved_to) override {
        executor_.launch(set_.place, "restore springs " + name_, TALUS_KERNEL(restore_pair_springs),
                         records.size() / shape_.records, shape_, records, moved_to, set_.counts, first_pair_,
                         partners_, springs_);
    }

    void count(float deep, const Buffer<kernels::Tally>& tallies) const override {
        tallies.renew(tile_count());
        executor_.launch(set_.place, "count contacts", TALUS_KERNEL(census_of_pairs), tiles(), set_.lattice, deep,
                         shape_, set_.positions, first_pair_, owners_, partners_, set_.ids, tallies);
    }

    TaskLoad load(std::uint64_t contacts) const override {
        const auto pairs = static_cast<double>(partners_.size());
        const auto touching = static_cast<double>(contacts);
        return {name_,
                set_.count * bytes_to_push_sphere + pairs * bytes_to_list +
                    touching * 2 * shape_.records * sizeof(kernels::PairSpring),
                pairs * flops_to_test + touching * flops_to_push};
    }

private:
    std::uint32_t tile_count() const { return divide_up(shape_.spheres, shape_.tile); }
    Work tiles() const {
        return {[this] { return std::size_t{tile_count()}; }, 1};
    }

    // With the place of each one's first record of springs.
    template <class Body>
    void for_each_entry(const Body& body) const {
        const auto first_pair = executor_.read(first_pair_);
        const auto owners = executor_.read(owners_);
        const auto partners = executor_.read(partners_);
        for (std::uint32_t tile = 0; tile < tile_count(); ++tile) {
            for (std::size_t pair = first_pair[tile]; pair < first_pair[tile + 1]; ++pair) {
                const std::uint32_t partner = INDEX_AT(partners[pair]);
                if (partner != shape_.spheres)
                    body(tile * shape_.tile + INDEX_AT(owners[pair]), partner, pair * shape_.records);
            }
        }
    }

    // A count for each tile, and a place after them for the total.
    void scan_tiles(const Words& counts) { scanner_.scan(counts, static_cast<std::uint32_t>(counts.size())); }

    SphereSet& set_;
    Executor& executor_;
    std::string name_;
    kernels::PairShape shape_{0, TILE, kernels::saved_records(set_.history_words)};
    Words first_pair_;
    Buffer<std::uint16_t> owners_;
    Words partners_;
    Buffer<kernels::PairSpring> springs_;
    Words stretched_;
    Buffer<kernels::SavedSpring> saved_;
    Scanner scanner_;
    std::function<void(std::uint32_t final_pass)> search_;
};

}  // namespace

std::unique_ptr<OwnContacts> contacts_in_pairs(SphereSet& set) { return std::make_unique<PairContacts>(set); }

}  // namespace talus
