// The rows of a run's probes, thinned to what a plot can show.
#pragma once

#include <span>
#include <vector>

namespace talus {

class ProbeSeries {
public:
    // The time comes first.
    void add(std::span<const double> row) {
        // The newest row is always there, until one that stays takes its place.
        if (last_is_extra_) values_.resize(values_.size() - width_);
        width_ = row.size();
        last_is_extra_ = seen_++ % stride_ != 0;
        values_.insert(values_.end(), row.begin(), row.end());
        if (rows() <= most_rows || last_is_extra_) return;
        for (std::size_t k = 0; k < (most_rows / 2 + 1) * width_; ++k) values_[k] = at(2 * (k / width_), k % width_);
        values_.resize((most_rows / 2 + 1) * width_);
        stride_ *= 2;
    }

    std::size_t width() const { return width_; }
    std::size_t rows() const { return width_ == 0 ? 0 : values_.size() / width_; }
    double at(std::size_t row, std::size_t column) const { return values_[row * width_ + column]; }

private:
    static constexpr std::size_t most_rows = 1024;

    std::vector<double> values_;
    std::size_t width_ = 0;
    std::size_t seen_ = 0;
    std::size_t stride_ = 1;
    bool last_is_extra_ = false;
};

}  // namespace talus
