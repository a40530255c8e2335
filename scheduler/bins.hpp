// Groups indices by key, in one of three ways that all give the same result.
#pragma once

#include "scheduler/sort.hpp"

namespace talus {

enum class GridBuild {
    cells,   // atomic insertion into cells of a fixed size, which grows when one overflows
    sorted,  // radix sort
    linked,  // a linked list for each cell
};

class Bins {
public:
    Bins(Executor& executor, Place place, GridBuild build);

    // For the caller to fill. A key equal to the number of bins leaves its index out.
    const Words& new_keys(std::uint32_t count) { return sorter_.new_keys(count); }

    // The contents of `scratch` are lost.
    void build(std::uint32_t bins, const Words& scratch);

    // The indices by key, and within a key ascending.
    const Words& order() const { return sorter_.order(); }
    // Where each bin starts in order(), and then where the last one ends.
    const Words& start() const { return start_; }

private:
    void build_cells(std::uint32_t bins, const Words& cells);
    void build_linked(std::uint32_t bins, const Words& next);

    Executor& executor_;
    Place place_;
    GridBuild build_;
    Sorter sorter_;
    Words start_;
    Words heads_;
    Words fullest_;
    std::uint32_t cell_room_ = 4;
};

}  // namespace talus
