#include "app/viewer/source/frame_cache.hpp"

#include "sim/io/tables/number_table.hpp"
#include "sim/io/vtu.hpp"

namespace talus {
namespace {

constexpr auto index_interval = std::chrono::milliseconds(400);
constexpr std::size_t most_ahead = 64;

std::size_t bytes_of(const Frame& frame) {
    std::size_t bytes = sizeof frame +
                        (frame.ids.size() + frame.cells.size() + 3 * frame.triangles.size()) * sizeof(std::uint32_t) +
                        frame.positions.size() * sizeof(Vec3);
    for (const Field& field : frame.fields) bytes += field.values.size() * sizeof(float);
    return bytes;
}

}  // namespace

FrameCache::FrameCache(std::filesystem::path recording, std::shared_ptr<const Scene> scene, std::size_t budget_bytes)
    : recording_(std::move(recording)), scene_(std::move(scene)), budget_(budget_bytes) {
    read_index();
    thread_ = std::thread([this] { work(); });
}

FrameCache::~FrameCache() {
    {
        const std::lock_guard lock(mutex_);
        quit_ = true;
    }
    wake_.notify_one();
    thread_.join();
}

std::size_t FrameCache::count() const {
    const std::lock_guard lock(mutex_);
    return moments_.size();
}

std::vector<double> FrameCache::times() const {
    const std::lock_guard lock(mutex_);
    std::vector<double> times(moments_.size());
    std::ranges::transform(moments_, times.begin(), [](const Moment& moment) { return moment[0].time; });
    return times;
}

std::size_t FrameCache::bytes() const {
    const std::lock_guard lock(mutex_);
    return bytes_;
}

std::optional<FrameCache::Entry> FrameCache::look_at(std::size_t index, int direction, bool loops) {
    const std::lock_guard lock(mutex_);
    if (std::tie(index_, direction_, loops_) != std::tie(index, direction, loops)) wake_.notify_one();
    std::tie(index_, direction_, loops_) = std::tie(index, direction, loops);
    const auto found = entries_.find(index);
    return found == entries_.end() ? std::nullopt : std::optional(found->second);
}

std::shared_ptr<const ProbeSeries> FrameCache::probes() const {
    const std::lock_guard lock(mutex_);
    return probes_;
}

void FrameCache::read_probes() {
    std::error_code missing;
    const std::uintmax_t bytes = std::filesystem::file_size(probe_log_path(recording_), missing);
    if (missing || std::exchange(probe_bytes_, bytes) == bytes) return;
    auto series = std::make_shared<ProbeSeries>();
    try {
        for (const NumberTable::Row& row : read_plain_table(probe_log_path(recording_)).rows) series->add(row.values);
    } catch (const BadInput&) {
        return;  // the frames play without them
    }
    const std::lock_guard lock(mutex_);
    probes_ = std::move(series);
}

void FrameCache::read_index() {
    read_probes();
    std::vector<Moment> moments = moments_of(list_frames(recording_));
    const std::lock_guard lock(mutex_);
    // A shorter list is another recording in the same place.
    if (moments.size() < moments_.size()) {
        entries_.clear();
        bytes_ = 0;
    }
    moments_ = std::move(moments);
}

FrameCache::Entry FrameCache::load(const Moment& moment) const {
    try {
        auto snapshot = std::make_shared<Snapshot>(Snapshot{scene_, {}, 0, moment[0].time});
        std::size_t bytes = 0;
        // Force chains are drawn from the positions.
        for (const RecordedFrame& file : moment) {
            if ((file.kind != "contact" && file.kind != "grid") || snapshot->frames.empty())
                bytes += bytes_of(snapshot->frames.emplace_back(read_vtu(file.file)));
        }
        snapshot->step = snapshot->frames[0].step;
        return {std::move(snapshot), {}, bytes};
    } catch (const std::exception& error) {
        return {nullptr, problem_from(error), 0};
    }
}

// The moment in view and those that come next, as many as fit.
std::vector<std::size_t> FrameCache::wanted() const {
    const std::size_t count = moments_.size();
    const std::size_t room =
        std::min(std::clamp<std::size_t>(budget_ / std::max<std::size_t>(largest_, 1), 1, most_ahead), count);
    std::vector<std::size_t> indices;
    for (std::size_t index = index_; index < count && indices.size() < room;) {
        indices.push_back(index);
        index = direction_ > 0 ? index + 1 : index - 1;
        if (loops_) index = (index + count) % count;
    }
    return indices;
}

void FrameCache::work() {
    auto next_index = std::chrono::steady_clock::now() + index_interval;
    for (std::unique_lock lock(mutex_); !quit_;) {
        if (std::chrono::steady_clock::now() >= next_index) {
            lock.unlock();
            try {
                read_index();
            } catch (const std::exception&) {
                // It is being replaced or was removed. What is known of it still plays.
            }
            next_index = std::chrono::steady_clock::now() + index_interval;
            lock.lock();
            continue;
        }
        const std::vector<std::size_t> keep = wanted();
        const auto missing = std::ranges::find_if(keep, [&](std::size_t index) { return !entries_.contains(index); });
        if (missing == keep.end()) {
            wake_.wait_until(lock, next_index);
            continue;
        }
        const Moment moment = moments_[*missing];
        lock.unlock();
        Entry entry = load(moment);
        lock.lock();
        largest_ = std::max(largest_, entry.bytes);
        bytes_ += entry.bytes;
        entries_[*missing] = std::move(entry);
        const std::vector<std::size_t> still = wanted();
        for (auto each = entries_.begin(); each != entries_.end() && bytes_ > budget_;) {
            const bool goes = std::ranges::count(still, each->first) == 0;
            if (goes) bytes_ -= each->second.bytes;
            each = goes ? entries_.erase(each) : std::next(each);
        }
    }
}

}  // namespace talus
