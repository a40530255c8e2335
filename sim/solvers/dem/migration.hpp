// Hands spheres between ranks in a rebuild, with the history of their contacts.
//
// A sphere belongs to the rank whose region has its centre, and is a ghost on those that may touch it. A small one's
// owner finds its whole load. A large one may span many regions, so each rank adds the push of its own small spheres.
// A rank has the right history for every pair with a sphere of its own.
//
// The spheres of a clump have owners in the same way, but a rank that holds one holds all, and moves the clump by their
// loads. The owner of the first sends it on.
#pragma once

#include "kernels/solvers/dem/migrate.cl"
#include "scheduler/scan.hpp"
#include "sim/core/partition.hpp"
#include "sim/model/fill/population.hpp"
#include "sim/model/fill/saved_grains.hpp"
#include "sim/world/exchange.hpp"

namespace talus {

struct GranularState;
struct SizeClass;

class Migration {
public:
    Migration(GranularState& state, const Partition& partition);

    // Once the springs have been saved, and before the sets are reordered.
    void start();
    // Once the lists have been built.
    void finish();

    const Partition& partition() const { return partition_; }
    const RankCounts& holdings() const { return holdings_; }
    // Before a rebuild in which any sphere may be far from its region.
    void expect_strays() { has_strays_ = true; }
    // Of a loose sphere or a clump.
    Holding holding_of(std::uint32_t id);
    bool is_copy(const Clump& clump) const;

private:
    using Migrants = std::vector<kernels::Migrant>;

    // A sphere that is held here after the exchange, and is large or has other holders.
    struct Held {
        std::uint32_t id;
        std::uint32_t place;  // before the reordering
        Vec3 centre;
        float radius;
        bool fixed;
        bool is_large;
        // The ranks within this reach of this point hold it.
        Vec3 middle;
        double reach;
    };
    struct SentClump {
        SavedClump saved;
        OutsideLoad load;
    };
    // Of one class, for each rank.
    struct Post {
        std::vector<Migrants> spheres;
        std::vector<std::vector<SentClump>> clumps;
    };

    struct Parting {
        std::uint32_t id;
        unsigned owner;
    };

    struct SentAttribute {
        std::uint32_t id;
        std::uint32_t column;
        float value;
    };

    struct PartingSpring {
        std::uint32_t list;  // a place in pair_lists()
        std::array<kernels::SavedSpring, 2> records;
    };

    double least_stretch() const;
    double reach_of(double radius, const SizeClass& owner) const;
    // A loose sphere, or those of a clump.
    void describe(const SizeClass& owner, std::span<const kernels::Migrant> unit, std::vector<Held>& held) const;
    const Held* find(std::uint32_t id) const;
    std::optional<unsigned> destination_of(std::uint32_t id) const;
    // Runs `pass`, which counts on when `listed` is full, until all that it finds have room.
    template <class T, class Pass>
    std::span<const T> list_into(const Buffer<T>& listed, std::uint32_t records, const Pass& pass);
    Migrants list_border(const SizeClass& owner);
    // These two leave in `changes` what is to be written into the set.
    Post send_off(SizeClass& owner, const Migrants& border, Migrants& changes);
    void take_in(SizeClass& owner, std::span<const kernels::Migrant> arrivals, Migrants& changes);
    // Returns whether it stays here without being sent again.
    bool send_off(std::span<const kernels::Migrant> unit, std::span<const Held> held, Post& post, Migrants& changes);
    void take_in(SizeClass& owner, std::span<const SentClump> arrivals);
    // For each rank, those of the spheres that it is sent.
    std::vector<std::vector<SentAttribute>> attributes_of(const SizeClass& owner,
                                                          const std::vector<Migrants>& outgoing);
    void take_in(std::span<const SentAttribute> arrivals);
    void exchange_springs();
    void exchange_touches();
    void exchange_outside_loads();
    void exchange_bonds();
    void revive_springs();
    void list_halo(SizeClass& owner);

    GranularState& state_;
    const Partition& partition_;
    Ranks& ranks_;
    RankCounts holdings_;
    std::vector<Held> held_;        // by id
    std::vector<Parting> parting_;  // by id
    std::vector<PartingSpring> springs_;
    std::vector<WallTouch> touches_;
    std::vector<Bond> bonds_;
    double bonded_gap_;  // the widest that there can be
    std::vector<unsigned> holders_;
    bool has_strays_ = true;
    std::vector<std::uint32_t> parting_clumps_;                     // ascending
    std::vector<std::pair<std::uint32_t, Holding>> shared_clumps_;  // by id
    std::optional<std::vector<std::uint32_t>> own_ids_;             // ascending, once asked for
    Words count_;
    Buffer<kernels::Migrant> border_;
    Buffer<kernels::Migrant> changes_;
    Buffer<kernels::SavedSpring> listed_springs_;
    Buffer<kernels::SavedSpring> arrived_springs_;
};

}  // namespace talus
