#include "sim/world/halo.hpp"

namespace talus {
namespace {

constexpr std::size_t halo_grain = 4096;

std::uint32_t words_in(const std::vector<Halo::Field>& fields) {
    std::uint32_t words = 0;
    for (const Halo::Field& field : fields) words += field.words;
    return words;
}

Work items_of(const Words& list, std::size_t grain) {
    return {[list] { return list.size(); }, grain};
}

}  // namespace

Halo::Halo(Executor& executor, Place place, Ranks& ranks, const std::string& name, std::uint32_t widest)
    : executor_(executor),
      place_(place),
      ranks_(ranks),
      name_(name + " ghosts"),
      widest_(widest),
      sent_(executor.buffer<std::uint32_t>(name_ + " sent")),
      targets_(executor.buffer<std::uint32_t>(name_)),
      first_term_(executor.buffer<std::uint32_t>(name_ + " term starts")),
      terms_(executor.buffer<std::uint32_t>(name_ + " terms")),
      interior_(executor.buffer<std::uint32_t>(name + " interior")),
      border_(executor.buffer<std::uint32_t>(name + " border")),
      outbox_(executor.buffer<float>(name_ + " outbox")),
      inbox_(executor.buffer<float>(name_ + " inbox")),
      turn_(executor.buffer<std::uint32_t>("turn")) {
    clear();
}

void Halo::clear() {
    to_.assign(ranks_.count(), {});
    from_.assign(ranks_.count(), 0);
    listed_targets_.clear();
    listed_ends_ = {0};
    listed_terms_.clear();
}

void Halo::add(std::uint32_t place, std::span<const unsigned> contributors, std::span<const unsigned> holders) {
    const unsigned self = ranks_.rank();
    if (std::ranges::binary_search(contributors, self)) {
        for (const unsigned holder : holders) {
            if (holder != self) to_[holder].push_back(place);
        }
        if (contributors.size() == 1) return;
    }
    for (const unsigned rank : contributors) listed_terms_.push_back({rank, rank == self ? NONE : from_[rank]++});
    listed_targets_.push_back(place);
    listed_ends_.push_back(static_cast<std::uint32_t>(listed_terms_.size()));
}

void Halo::finish(std::span<const Side> sides) {
    std::vector<std::uint32_t> sent;
    std::vector<std::uint32_t> starts{0};
    for (unsigned rank = 0; rank < ranks_.count(); ++rank) {
        sent.insert(sent.end(), to_[rank].begin(), to_[rank].end());
        starts.push_back(starts.back() + from_[rank]);
    }
    std::vector<std::uint32_t> terms(listed_terms_.size());
    std::ranges::transform(listed_terms_, terms.begin(), [&](const Term& term) {
        return term.record == NONE ? NONE : starts[term.rank] + term.record;
    });
    std::array<std::vector<std::uint32_t>, 3> items;
    for (std::uint32_t item = 0; item < sides.size(); ++item)
        items.at(static_cast<std::size_t>(sides[item])).push_back(item);
    executor_.assign(sent_, sent);
    executor_.assign(targets_, listed_targets_);
    executor_.assign(first_term_, listed_ends_);
    executor_.assign(terms_, terms);
    executor_.assign(interior_, items[0]);
    executor_.assign(border_, items[1]);
    outbox_.renew(sent.size() * widest_);
    inbox_.renew(std::size_t{starts.back()} * widest_);
}

ChosenItems Halo::interior(std::size_t grain) const { return {items_of(interior_, grain), 1, interior_}; }
ChosenItems Halo::border(std::size_t grain) const { return {items_of(border_, grain), 1, border_}; }

std::vector<Task> Halo::send(const std::vector<Field>& fields) const {
    const std::uint32_t record = words_in(fields);
    std::vector<Task> tasks;
    std::uint32_t first = 0;
    for (const auto& [values, words, tile] : fields) {
        tasks.push_back(kernel_task(place_, "pack " + name_, TALUS_KERNEL(pack_halo), items_of(sent_, halo_grain),
                                    kernels::HaloField{words, tile, first, record}, sent_, values, outbox_));
        first += words;
    }
    tasks.push_back(host_task("send " + name_, {reads(outbox_), turn()}, [this, record] {
        leaving_.assign(outbox_.on_host(), outbox_.on_host() + sent_.size() * record);
        arriving_.resize(inbox_.size() / widest_ * record);
        std::vector<Ranks::Letter> letters;
        std::vector<Ranks::Slot> slots;
        std::span out(leaving_);
        std::span in(arriving_);
        for (unsigned rank = 0; rank < ranks_.count(); ++rank) {
            letters.push_back({rank, std::as_bytes(out.first(to_[rank].size() * record))});
            slots.push_back({rank, std::as_writable_bytes(in.first(std::size_t{from_[rank]} * record))});
            out = out.subspan(to_[rank].size() * record);
            in = in.subspan(std::size_t{from_[rank]} * record);
        }
        ranks_.post(letters, slots);
    }));
    return tasks;
}

std::vector<Task> Halo::receive(const std::vector<Field>& fields) const {
    std::vector tasks{host_task("receive " + name_, {writes(inbox_), turn()}, [this] {
        ranks_.collect();
        std::ranges::copy(arriving_, inbox_.on_host());
    })};
    std::uint32_t first = 0;
    for (const auto& [values, words, tile] : fields) {
        tasks.push_back(kernel_task(
            place_, "unpack " + name_, TALUS_KERNEL(unpack_halo), items_of(targets_, halo_grain),
            kernels::HaloField{words, tile, first, words_in(fields)}, targets_, first_term_, terms_, inbox_, values));
        first += words;
    }
    return tasks;
}

}  // namespace talus
