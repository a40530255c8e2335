// The processes that share a run, and all that they can say to each other. A run on its own is one rank.
//
// Everything but post() and collect() is collective: each rank makes the same calls in the same order, from one
// thread at a time. Any call may throw RankFailed.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <iterator>
#include <span>
#include <stdexcept>
#include <vector>

#include "sim/core/vectors.hpp"

namespace talus {

// What another rank threw.
struct RankFailed : std::runtime_error {
    RankFailed(const std::string& message, int status) : std::runtime_error(message), status(status) {}
    int status;
};

enum class Reduction { sum, least, most };

// What one rank has sent.
struct Traffic {
    std::uint64_t bytes = 0;
    std::uint64_t messages = 0;     // to one other rank
    std::uint64_t collectives = 0;  // in which all take part
};

class Ranks {
public:
    // Bytes to a rank, or room for those from it.
    struct Letter {
        unsigned rank;
        std::span<const std::byte> bytes;
    };
    struct Slot {
        unsigned rank;
        std::span<std::byte> bytes;
    };
    using Votes = std::array<std::uint32_t, 2>;

    static Ranks& alone();

    Ranks() = default;
    virtual ~Ranks() = default;
    Ranks(const Ranks&) = delete;
    Ranks& operator=(const Ranks&) = delete;

    unsigned rank() const { return rank_; }
    unsigned count() const { return count_; }
    bool is_first() const { return rank_ == 0; }
    bool are_several() const { return count_ > 1; }
    // Among those on this machine.
    unsigned local_rank() const { return local_rank_; }
    unsigned local_count() const { return local_count_; }
    const Traffic& traffic() const { return traffic_; }
    // For other ranks, so far.
    double seconds_waited() const { return seconds_waited_; }

    // Starts transfers to and from other ranks. The memory must last until collect().
    virtual void post(std::span<const Letter> /*letters*/, std::span<const Slot> /*slots*/) {}
    virtual void collect() {}
    // The greatest of each vote, found while other work goes on.
    virtual void start_vote(const Votes& /*own*/) {}
    virtual Votes finish_vote(const Votes& own) { return own; }
    virtual void reduce(std::span<double> /*values*/, Reduction /*how*/) {}
    void reduce_vectors(std::span<Vec3> vectors, Reduction how);

    double sum(double value) { return reduced(value, Reduction::sum); }
    double least(double value) { return reduced(value, Reduction::least); }
    double most(double value) { return reduced(value, Reduction::most); }
    bool any(bool value) { return most(value ? 1 : 0) > 0; }
    std::size_t total(std::size_t value) { return static_cast<std::size_t>(sum(static_cast<double>(value))); }
    void meet() { sum(0); }
    Box around(const Box& box);

    // This rank's even share of that many things, from the first to one past the last.
    std::pair<std::size_t, std::size_t> share_of(std::size_t things) const { return share_of(things, rank_); }
    std::pair<std::size_t, std::size_t> share_of(std::size_t things, unsigned rank) const {
        return {things * rank / count_, things * (rank + 1) / count_};
    }

    // Sends each rank its records, and returns those for this one in the order of their senders. `counts` gets
    // how many each sent.
    template <class T>
    std::vector<T> exchange(const std::vector<std::span<const T>>& outgoing,
                            std::vector<std::size_t>* counts = nullptr) {
        static_assert(std::is_trivially_copyable_v<T>);
        std::vector<std::span<const std::byte>> bytes(count_);
        for (unsigned k = 0; k < count_; ++k) bytes[k] = std::as_bytes(outgoing[k]);
        const std::vector<std::uint64_t> sizes = announce(bytes);
        std::size_t all = 0;
        for (const std::uint64_t size : sizes) {
            all += size / sizeof(T);
            if (counts != nullptr) counts->push_back(size / sizeof(T));
        }
        std::vector<T> incoming(all);
        transfer(bytes, sizes, std::as_writable_bytes(std::span(incoming)));
        return incoming;
    }

    template <class T>
    std::vector<T> exchange(const std::vector<std::vector<T>>& outgoing, std::vector<std::size_t>* counts = nullptr) {
        return exchange(std::vector<std::span<const T>>(outgoing.begin(), outgoing.end()), counts);
    }

    // Everyone's, in the order of ranks.
    template <class T>
    std::vector<T> gather(const std::vector<T>& own) {
        return exchange(std::vector<std::span<const T>>(count_, own));
    }

    // Each keeps the records that are its own, and takes those among the rest of all ranks. That rest has to be small.
    template <class T, class IsOwn>
    std::vector<T> claim(std::vector<T> records, const IsOwn& is_own) {
        const auto strays = std::stable_partition(records.begin(), records.end(), is_own);
        const std::vector<T> all = gather(std::vector<T>(strays, records.end()));
        records.erase(strays, records.end());
        std::ranges::copy_if(all, std::back_inserter(records), is_own);
        return records;
    }

    // Shows `visit` everyone's records in the order of ranks, a part at a time, so that none holds them all.
    template <class Records, class Visit>
    void in_turn(const Records& own, const Visit& visit) {
        using Part = std::span<const typename Records::value_type>;
        const std::vector<std::size_t> sizes = gather(std::vector{own.size()});
        for (unsigned k = 0; k < count_; ++k) {
            for (std::size_t first = 0; first < sizes[k]; first += in_round) {
                const std::size_t length = std::min(in_round, sizes[k] - first);
                const auto part =
                    exchange(std::vector<Part>(count_, k == rank_ ? Part(own).subspan(first, length) : Part()));
                visit(Part(part));
            }
        }
    }

    // Those of all ranks that this one wants.
    template <class T, class IsWanted>
    std::vector<T> choose_from_all(const std::vector<T>& own, const IsWanted& is_wanted) {
        std::vector<T> chosen;
        in_turn(own,
                [&](std::span<const T> part) { std::ranges::copy_if(part, std::back_inserter(chosen), is_wanted); });
        return chosen;
    }

    // Moves each record to the rank that `rank_for` names, in rounds that take little memory.
    template <class T, class RankFor>
    std::vector<T> deliver(std::vector<T> records, const RankFor& rank_for) {
        if (!are_several()) return records;
        std::vector<double> counts(count_);
        for (const T& record : records) ++counts[rank_for(record)];
        reduce(counts, Reduction::sum);
        std::vector<T> delivered;
        delivered.reserve(static_cast<std::size_t>(counts[rank_]));
        for (std::size_t next = 0; any(next < records.size());) {
            std::vector<std::vector<T>> outgoing(count_);
            for (const std::size_t end = std::min(next + in_round, records.size()); next < end; ++next)
                outgoing[rank_for(records[next])].push_back(records[next]);
            for (const T& record : exchange(outgoing)) delivered.push_back(record);
        }
        return delivered;
    }

protected:
    // Replaces the size for each rank with the one from it.
    virtual void swap_sizes(std::vector<std::uint64_t>& /*sizes*/) {}

    unsigned rank_ = 0;
    unsigned count_ = 1;
    unsigned local_rank_ = 0;
    unsigned local_count_ = 1;
    Traffic traffic_;
    double seconds_waited_ = 0;

private:
    static constexpr std::size_t in_round = 1U << 14U;  // records

    double reduced(double value, Reduction how) {
        reduce({&value, 1}, how);
        return value;
    }

    std::vector<std::uint64_t> announce(std::span<const std::span<const std::byte>> outgoing);
    void transfer(std::span<const std::span<const std::byte>> outgoing, std::span<const std::uint64_t> sizes,
                  std::span<std::byte> incoming);
};

}  // namespace talus
