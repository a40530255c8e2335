// Hands spheres between ranks in a rebuild, with the history of their contacts.
//
// A sphere belongs to the rank whose region has its centre, and is a ghost on those that may touch it. A small one's
// owner finds its whole load. A large one may span many regions, so each rank adds the push of its own small spheres.
// A rank has the right history for every pair with a sphere of its own.
#pragma once

#include "kernels/solvers/dem/migrate.cl"
#include "scheduler/scan.hpp"
#include "sim/core/partition.hpp"
#include "sim/model/fill/population.hpp"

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

private:
    using Migrants = std::vector<kernels::Migrant>;

    // A sphere that is held here after the exchange, and is large or has other holders.
    struct Held {
        std::uint32_t id;
        std::uint32_t place;  // before the reordering
        Vec3 centre;
        float radius;
        bool fixed;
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
    double reach_of(float radius) const;
    Held held_as(const kernels::Migrant& sphere) const;
    const Held* find(std::uint32_t id) const;
    std::optional<unsigned> destination_of(std::uint32_t id) const;
    // Runs `pass`, which counts on when `listed` is full, until all that it finds have room.
    template <class T, class Pass>
    std::span<const T> list_into(const Buffer<T>& listed, std::uint32_t records, const Pass& pass);
    Migrants list_border(const SizeClass& owner);
    // These two leave in `changes` what is to be written into the set.
    void send_off(const Migrants& border, std::vector<Migrants>& outgoing, Migrants& changes);
    void take_in(SizeClass& owner, std::span<const kernels::Migrant> arrivals, Migrants& changes);
    // For each rank, those of the spheres that it is sent.
    std::vector<std::vector<SentAttribute>> attributes_of(const std::vector<Migrants>& outgoing);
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
    Words count_;
    Buffer<kernels::Migrant> border_;
    Buffer<kernels::Migrant> changes_;
    Buffer<kernels::SavedSpring> listed_springs_;
    Buffer<kernels::SavedSpring> arrived_springs_;
};

}  // namespace talus
