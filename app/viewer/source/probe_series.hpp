// The rows of a run's probes, thinned to what a plot can show.
#pragma once

#include <optional>
#include <span>
#include <vector>

namespace talus {

class ProbeSeries {
public:
    // The time comes first.
    void add(std::span<const double> row) {
        std::vector<double> stored(row.begin(), row.end());
        for (std::size_t column = 0; column < row.size(); ++column) {
            const std::size_t last = rows() - 1;
            stored.push_back(rows() == 0 ? 0 : integral(last, column) + row[column] * (row[0] - at(last, 0)));
        }
        // The newest row is always there, until one that stays takes its place.
        if (last_is_extra_) values_.resize(values_.size() - 2 * width_);
        width_ = row.size();
        last_is_extra_ = seen_++ % stride_ != 0;
        values_.insert(values_.end(), stored.begin(), stored.end());
        if (rows() <= most_rows || last_is_extra_) return;
        const std::size_t length = 2 * width_;
        for (std::size_t k = 0; k < (most_rows / 2 + 1) * length; ++k) values_[k] = at(2 * (k / length), k % length);
        values_.resize((most_rows / 2 + 1) * length);
        stride_ *= 2;
    }

    void drop_after(double time) {
        std::size_t kept = rows();
        while (kept > 0 && at(kept - 1, 0) > time) --kept;
        if (kept == rows()) return;
        values_.resize(2 * kept * width_);
        seen_ = kept == 0 ? 0 : (kept - 1) * stride_ + 1;
        last_is_extra_ = false;
    }

    std::size_t width() const { return width_; }
    std::size_t rows() const { return width_ == 0 ? 0 : values_.size() / (2 * width_); }
    double at(std::size_t row, std::size_t column) const { return values_[2 * row * width_ + column]; }

    // Over the kept rows within that time, of all the rows between them. A row stands for the time since the one
    // before, as a rate or a force does. Nothing unless there are two.
    std::optional<double> mean(std::size_t column, double from, double to) const {
        std::size_t first = 0;
        while (first < rows() && at(first, 0) < from) ++first;
        std::size_t last = first;
        while (last + 1 < rows() && at(last + 1, 0) <= to) ++last;
        if (last == first) return std::nullopt;
        return (integral(last, column) - integral(first, column)) / (at(last, 0) - at(first, 0));
    }

private:
    static constexpr std::size_t most_rows = 1024;

    double integral(std::size_t row, std::size_t column) const { return at(row, width_ + column); }

    std::vector<double> values_;  // each row, and then the integrals of its columns over time
    std::size_t width_ = 0;
    std::size_t seen_ = 0;
    std::size_t stride_ = 1;
    bool last_is_extra_ = false;
};

}  // namespace talus
