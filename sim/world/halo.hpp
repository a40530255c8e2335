// The particles that this rank shares with others, and the tasks that exchange their sums.
//
// A ghost is a copy of another rank's particle. It gets the sums over its neighbours from the ranks that find them,
// and takes every other part of the step here too. So only sums cross between ranks, and they do so while the
// interior is worked on.
#pragma once

#include "kernels/world/halo.cl"
#include "scheduler/scan.hpp"
#include "sim/core/ranks.hpp"

namespace talus {

// Which items a kernel takes: see CHOSEN_ITEMS.
struct ChosenItems {
    Work work;
    std::uint32_t listed;
    Words items;

    static ChosenItems all(Executor& executor, Work work) {
        return {std::move(work), 0, executor.buffer<std::uint32_t>("no items")};
    }
};

class Halo {
public:
    // An array that is exchanged.
    struct Field {
        Buffer<float> values;
        std::uint32_t words;
        std::uint32_t tile;
    };

    // `widest` is the most words of a particle in one exchange.
    Halo(Executor& executor, Place place, Ranks& ranks, const std::string& name, std::uint32_t widest);

    // Lists the shared particles anew. Every rank adds them in the order of their ids. The sum of one is that of its
    // `contributors`, which are among its `holders`; both are in rising order.
    void clear();
    void add(std::uint32_t place, std::span<const unsigned> contributors, std::span<const unsigned> holders);
    // With the side of each item of the kernels that are split.
    enum class Side : std::uint8_t { interior, border, skipped };
    void finish(std::span<const Side> sides);

    ChosenItems interior(std::size_t grain) const;
    ChosenItems border(std::size_t grain) const;

    // Other tasks can go between these two.
    std::vector<Task> send(const std::vector<Field>& fields) const;
    std::vector<Task> receive(const std::vector<Field>& fields) const;

    std::vector<Task> exchange(const std::vector<Field>& fields) const { return send(fields) + receive(fields); }
    // For any other task that talks to the ranks, to come in its turn.
    Access turn() const { return writes(turn_); }
    void take_turns_with(const Halo& other) { turn_ = other.turn_; }

private:
    struct Term {
        unsigned rank;
        std::uint32_t record;  // among those from that rank
    };

    Executor& executor_;
    Place place_;
    Ranks& ranks_;
    std::string name_;
    std::uint32_t widest_;
    std::vector<std::vector<std::uint32_t>> to_;  // the places that go to each rank
    std::vector<std::uint32_t> from_;             // how many records each sends
    std::vector<std::uint32_t> listed_targets_;
    std::vector<std::uint32_t> listed_ends_;
    std::vector<Term> listed_terms_;
    Words sent_;
    Words targets_;
    Words first_term_;
    Words terms_;
    Words interior_;
    Words border_;
    Buffer<float> outbox_;
    Buffer<float> inbox_;
    Words turn_;
    // The transfers' own memory, since the device may take a buffer back while they go on.
    mutable std::vector<float> leaving_;
    mutable std::vector<float> arriving_;
};

}  // namespace talus
