#include "kernels/solvers/dem/pair_contacts.cl"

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
          held_(executor_.buffer<std::uint32_t>(name_ + " touches")),
          springs_(set.scratch.as<float>()),
          stretched_(executor_.buffer<std::uint32_t>(name_ + " spring counts")),
          saved_(set.loads.as<kernels::SavedSpring>()),
          scanner_(executor_, set.place) {}

    Task forces(const kernels::Step& step, const Buffer<kernels::PairConstants>& table) const override {
        return kernel_task(
            set_.place, name_,
            shape_.words == FULL_WORDS ? TALUS_KERNEL(full_contacts_in_pairs) : TALUS_KERNEL(contacts_in_pairs),
            tiles(), std::cref(step), std::cref(shape_), table, set_.positions, set_.motions, first_pair_, owners_,
            partners_, held(), springs_, stretched_, set_.loads, set_.squares);
    }

    std::vector<Access> totals() const override { return {reads(scanner_.total_word())}; }
    void count_springs() override { scan_tiles(stretched_); }

    void save_springs() override {
        saved_.renew(std::size_t{scanner_.total()} * kernels::saved_records(shape_.words));
        executor_.launch(set_.place, "save springs " + name_, TALUS_KERNEL(save_pair_springs), tiles(), shape_,
                         first_pair_, owners_, partners_, held(), springs_, stretched_, saved_);
    }

    void for_each_pair(const Visit& visit) const override {
        const auto springs = executor_.read(springs_);
        for_each_entry([&](const Entry& entry) {
            History history{};
            for (std::size_t word = 0; entry.holds && word < shape_.words; ++word)
                history[word] = springs[entry.first_word + word * entry.word_stride];
            visit(entry.owner, entry.partner, history);
        });
    }

    void set_histories(const Recall& recall) override {
        slacken();
        const auto springs = executor_.write(springs_);
        for_each_entry([&](const Entry& entry) {
            const History history = recall(entry.owner, entry.partner);
            for (std::size_t word = 0; word < shape_.words; ++word)
                springs[entry.first_word + word * entry.word_stride] = history[word];
        });
    }

    void measure(const SearchIndex& index) override {
        shape_ = {set_.count, tile_for(set_.count), shape_.words};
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

    void fill() override {
        const std::uint32_t pairs = scanner_.total();
        check_list_fits(name_, pairs, bytes_to_list + shape_.words * sizeof(float));
        owners_.renew(pairs);
        partners_.renew(pairs);
        search_(1);
        slacken();
        revive(saved_, set_.moved_to);
    }

    const Buffer<kernels::SavedSpring>& saved() const override { return saved_; }

    void revive(const Buffer<kernels::SavedSpring>& records, const Words& moved_to) override {
        executor_.launch(set_.place, "restore springs " + name_, TALUS_KERNEL(restore_pair_springs),
                         records.size() / kernels::saved_records(shape_.words), shape_, records, moved_to, set_.counts,
                         first_pair_, partners_, springs_);
    }

    void conduct(const HeatPass& pass) const override {
        executor_.launch(set_.place, "heat " + name_, TALUS_KERNEL(heat_in_pairs), tiles(), pass.step, shape_,
                         pass.table, pass.conductions, set_.positions, set_.motions, set_.loads, pass.temperatures,
                         first_pair_, owners_, partners_, held(), springs_, pass.heats);
    }

    Task impacts(const ImpactPass& pass) const override {
        return kernel_task(set_.place, "impacts " + name_, TALUS_KERNEL(impacts_in_pairs), tiles(),
                           std::cref(pass.step), pass.uses, std::cref(shape_), pass.table, pass.shares, pass.spectra,
                           set_.positions, set_.motions, set_.clump_rows, pass.clumps, first_pair_, owners_, partners_,
                           held(), pass.counts, pass.sums);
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
                set_.count * bytes_to_push_sphere + pairs * bytes_to_list + touching * 2 * shape_.words * sizeof(float),
                pairs * flops_to_test + touching * flops_to_push};
    }

private:
    std::uint32_t tile_count() const { return divide_up(shape_.spheres, shape_.tile); }
    Work tiles() const {
        return {[this] { return std::size_t{tile_count()}; }, 1};
    }

    Buffer<std::uint8_t> held() const { return held_.as<std::uint8_t>(); }

    // Gives every pair an empty history.
    void slacken() {
        fill_words(executor_, set_.place, held_, divide_up(partners_.size(), 32), NONE);
        fill_words(executor_, set_.place, set_.scratch, partners_.size() * shape_.words, 0);
        fill_words(executor_, set_.place, stretched_, tile_count() + 1, 0);
    }

    struct Entry {
        std::uint32_t owner;
        std::uint32_t partner;
        bool holds;  // a history, which is then at these words
        std::size_t first_word;
        std::size_t word_stride;
    };

    template <class Body>
    void for_each_entry(const Body& body) const {
        const auto first_pair = executor_.read(first_pair_);
        const auto owners = executor_.read(owners_);
        const auto partners = executor_.read(partners_);
        const auto holding = executor_.read(held());
        for (std::uint32_t tile = 0; tile < tile_count(); ++tile) {
            std::size_t word = std::size_t{first_pair[tile]} * shape_.words;
            for (std::size_t pair = first_pair[tile]; pair < first_pair[tile + 1]; ++pair) {
                const Entry entry{tile * shape_.tile + INDEX_AT(owners[pair]), INDEX_AT(partners[pair]),
                                  kernels::holds_history(holding.data(), pair) != 0, word,
                                  first_pair[tile + 1] - first_pair[tile]};
                if (entry.partner != shape_.spheres) body(entry);
                word += entry.holds ? 1 : 0;
            }
        }
    }

    // A count for each tile, and a place after them for the total.
    void scan_tiles(const Words& counts) { scanner_.scan(counts, static_cast<std::uint32_t>(counts.size())); }

    SphereSet& set_;
    Executor& executor_;
    std::string name_;
    kernels::PairShape shape_{0, TILE, set_.history_words};
    Words first_pair_;
    Buffer<std::uint16_t> owners_;
    Words partners_;
    Words held_;
    Buffer<float> springs_;
    Words stretched_;
    Buffer<kernels::SavedSpring> saved_;
    Scanner scanner_;
    std::function<void(std::uint32_t final_pass)> search_;
};

}  // namespace

std::unique_ptr<OwnContacts> contacts_in_pairs(SphereSet& set) { return std::make_unique<PairContacts>(set); }

}  // namespace talus
