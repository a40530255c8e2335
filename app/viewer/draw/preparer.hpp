// Turns a renderer's orders into what it uploads, away from the window's thread.
#pragma once

#include <future>
#include <optional>

namespace talus {

template <class Order, class Prepared>
class Preparer {
public:
    // For every picture. `prepare` gets the newest order once the one before is done. Returns what has become ready.
    template <class Prepare>
    std::optional<Prepared> update(const Order& order, const Prepare& prepare) {
        // Quick work is shown in the same picture, and slow work leaves the window free.
        constexpr auto patience = std::chrono::milliseconds(8);
        wanted_ = order;
        if (!preparing_.valid() && wanted_ != ordered_)
            preparing_ = std::async(std::launch::async, prepare, ordered_ = wanted_);
        if (!preparing_.valid() || preparing_.wait_for(patience) != std::future_status::ready) return std::nullopt;
        return preparing_.get();
    }

    bool busy() const { return preparing_.valid() || wanted_ != ordered_; }

private:
    Order wanted_;
    Order ordered_;
    std::future<Prepared> preparing_;
};

}  // namespace talus
