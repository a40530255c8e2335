#include "app/mpi/mpi_ranks.hpp"

#include <fmt/core.h>
#include <mpi.h>

#include <chrono>
#include <thread>

#include "scheduler/stopwatch.hpp"

namespace talus {
namespace {

constexpr int data_tag = 0;
constexpr int alarm_tag = 1;  // the exit status as one byte, and then the message
constexpr std::size_t longest_message = std::size_t{1} << 30U;
// The first rank looks for alarms whenever it waits, but may be busy for long in its set-up.
constexpr std::chrono::seconds patience{60};

class MpiRanks final : public LaunchedRanks {
public:
    MpiRanks() {
        int level = 0;
        MPI_Init_thread(nullptr, nullptr, MPI_THREAD_SERIALIZED, &level);
        if (level < MPI_THREAD_SERIALIZED)
            throw std::runtime_error("this MPI cannot be called from threads; use another");
        MPI_Comm machine = MPI_COMM_NULL;
        MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &machine);
        rank_ = ask(MPI_Comm_rank, MPI_COMM_WORLD);
        count_ = ask(MPI_Comm_size, MPI_COMM_WORLD);
        local_rank_ = ask(MPI_Comm_rank, machine);
        local_count_ = ask(MPI_Comm_size, machine);
        MPI_Comm_free(&machine);
    }

    void post(std::span<const Letter> letters, std::span<const Slot> slots) override {
        for (const Slot& slot : slots) in_pieces(slot, MPI_Irecv);
        for (const Letter& letter : letters) {
            in_pieces(letter, MPI_Isend);
            traffic_.bytes += letter.bytes.size();
            traffic_.messages += letter.bytes.empty() ? 0 : 1;
        }
    }

    void collect() override {
        wait_for(transfers_);
        transfers_.clear();
    }

    void start_vote(const Votes& own) override {
        votes_ = own;
        MPI_Iallreduce(MPI_IN_PLACE, votes_.data(), static_cast<int>(votes_.size()), MPI_UINT32_T, MPI_MAX,
                       MPI_COMM_WORLD, &vote_);
        count_collective(sizeof votes_);
    }

    Votes finish_vote(const Votes& /*own*/) override {
        wait_for({&vote_, 1});
        return votes_;
    }

    void reduce(std::span<double> values, Reduction how) override {
        if (values.empty()) return;
        MPI_Request request = MPI_REQUEST_NULL;
        MPI_Iallreduce(MPI_IN_PLACE, values.data(), static_cast<int>(values.size()), MPI_DOUBLE,
                       how == Reduction::sum     ? MPI_SUM
                       : how == Reduction::least ? MPI_MIN
                                                 : MPI_MAX,
                       MPI_COMM_WORLD, &request);
        count_collective(values.size_bytes());
        wait_for({&request, 1});
    }

    void finish() override {
        meet();
        MPI_Finalize();
    }

    std::string report(int status, const std::string& message) override {
        if (is_first()) return message;
        std::string own = fmt::format("on rank {} of {}: {}", rank_, count_, message);
        const std::string alarm = static_cast<char>(status) + own;
        MPI_Request request = MPI_REQUEST_NULL;
        MPI_Isend(alarm.data(), static_cast<int>(alarm.size()), MPI_CHAR, 0, alarm_tag, MPI_COMM_WORLD, &request);
        const auto end = std::chrono::steady_clock::now() + patience;
        for (int sent = 0; std::chrono::steady_clock::now() < end;
             std::this_thread::sleep_for(std::chrono::milliseconds(10))) {
            if (sent == 0) MPI_Test(&request, &sent, MPI_STATUS_IGNORE);
        }
        return own;
    }

    void abort(int status) override { MPI_Abort(MPI_COMM_WORLD, status); }

private:
    static unsigned ask(int (*question)(MPI_Comm, int*), MPI_Comm of) {
        int answer = 0;
        question(of, &answer);
        return static_cast<unsigned>(answer);
    }

    void count_collective(std::size_t bytes) {
        traffic_.bytes += bytes;
        ++traffic_.collectives;
    }

    // MPI counts in ints.
    template <class Message, class Start>
    void in_pieces(const Message& message, Start start) {
        for (std::size_t first = 0; first < message.bytes.size(); first += longest_message) {
            start(message.bytes.data() + first,
                  static_cast<int>(std::min(message.bytes.size() - first, longest_message)), MPI_BYTE,
                  static_cast<int>(message.rank), data_tag, MPI_COMM_WORLD, &transfers_.emplace_back());
        }
    }

    void swap_sizes(std::vector<std::uint64_t>& sizes) override {
        const std::vector<std::uint64_t> own = sizes;
        MPI_Request request = MPI_REQUEST_NULL;
        MPI_Ialltoall(own.data(), 1, MPI_UINT64_T, sizes.data(), 1, MPI_UINT64_T, MPI_COMM_WORLD, &request);
        count_collective((count_ - 1) * sizeof(std::uint64_t));
        wait_for({&request, 1});
    }

    // It polls, since the rank that it waits for may have failed.
    void wait_for(std::span<MPI_Request> requests) {
        const Stopwatch watch;
        constexpr unsigned eager_polls = 256;
        int done = 0;
        for (unsigned polls = 1;; ++polls) {
            MPI_Testall(static_cast<int>(requests.size()), requests.data(), &done, MPI_STATUSES_IGNORE);
            if (done != 0) break;
            if (polls < eager_polls) continue;
            if (is_first()) check_for_alarm();
            std::this_thread::yield();
        }
        seconds_waited_ += watch.seconds();
    }

    static void check_for_alarm() {
        int found = 0;
        MPI_Status status;
        MPI_Iprobe(MPI_ANY_SOURCE, alarm_tag, MPI_COMM_WORLD, &found, &status);
        if (found == 0) return;
        int length = 0;
        MPI_Get_count(&status, MPI_CHAR, &length);
        std::string alarm(static_cast<std::size_t>(length), '\0');
        MPI_Recv(alarm.data(), length, MPI_CHAR, status.MPI_SOURCE, alarm_tag, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        throw RankFailed(alarm.substr(1), alarm[0]);
    }

    std::vector<MPI_Request> transfers_;
    Votes votes_{};
    MPI_Request vote_ = MPI_REQUEST_NULL;
};

}  // namespace

std::unique_ptr<LaunchedRanks> start_mpi() { return std::make_unique<MpiRanks>(); }

}  // namespace talus
