#include "sim/solvers/sph/cloud.hpp"

#include <bit>

namespace talus {
namespace {

constexpr const char* task_name = "sort fluid";

kernels::Columns columns_over(const Box& occupied, std::size_t count, const FluidSpace& space) {
    const World& world = space.world;
    Box box = occupied.is_none() ? Box{world.box.min, world.box.min}
                                 : Box{world.box.clamp(occupied.min), world.box.clamp(occupied.max)};
    for (std::size_t axis = 0; axis < 3; ++axis) {
        box.min[axis] = world.periodic[axis] ? world.box.min[axis] : box.min[axis] - space.spacing / 2;
        box.max[axis] = world.periodic[axis] ? world.box.max[axis] : box.max[axis] + space.spacing / 2;
    }
    // Columns widen where the box is nearly empty, so that their number follows that of the particles.
    const Vec3 size = box.size();
    const double width = std::max(2 * space.spacing, std::sqrt(size[0] * size[1] / static_cast<double>(count + 16384)));
    kernels::Columns columns{};
    for (std::size_t axis = 0; axis < 3; ++axis) {
        const double most = axis < 2 ? HUGE_VAL : 0x1p30 / (columns.cells[0] * columns.cells[1]);
        const double cell = axis < 2 ? width : std::max(space.spacing / 4, size[2] / most);
        const double cells =
            std::max(world.periodic[axis] ? std::round(size[axis] / cell) : std::ceil(size[axis] / cell), 1.0);
        columns.low[axis] = space.coordinate_of(box.min, axis);
        columns.cells[axis] = static_cast<int>(cells);
        columns.per_cell[axis] = static_cast<float>(space.quantum / (world.periodic[axis] ? size[axis] / cells : cell));
    }
    columns.layer_bits = static_cast<std::uint32_t>(std::bit_width(static_cast<std::uint32_t>(columns.cells[2] - 1)));
    return columns;
}

}  // namespace

Cloud::Cloud(Executor& executor, Place place, const std::string& name, const FluidSpace& space)
    : executor(executor),
      place(place),
      space(space),
      positions(executor.buffer<kernels::FluidPosition>(name + " positions")),
      ids(executor.buffer<std::uint32_t>(name + " ids")),
      boxes(executor.buffer<kernels::ClusterBox>(name + " clusters")),
      first_clusters(executor.buffer<std::uint32_t>(name + " columns")),
      drained(executor.buffer<kernels::Drained>("drained")),
      sorter_(executor, place),
      surveyed_clusters_(executor.buffer<std::uint32_t>(name + " columns")),
      starts_(executor.buffer<std::uint32_t>("column starts")),
      sources_(executor.buffer<std::uint32_t>("old places")),
      totals_(executor.buffer<std::uint32_t>("totals")) {}

void Cloud::sort(const Box& occupied, std::int64_t step, const Buffer<kernels::Outlet>& outlets, const Quads& scratch) {
    survey(occupied, step, outlets);
    sort_as_surveyed(scratch);
}

void Cloud::survey(const Box& occupied, std::int64_t step, const Buffer<kernels::Outlet>& outlets) {
    surveyed_ = columns_over(occupied, places(), space);
    const auto column_count = static_cast<std::uint32_t>(surveyed_.cells[0] * surveyed_.cells[1]);
    const Words& keys = sorter_.new_keys(places());
    executor.launch(place, task_name, TALUS_KERNEL(cluster_keys), places(), space.smoothing, surveyed_,
                    space.fine_world(step, outlets.size()), outlets, positions, keys);
    sorter_.sort(kernels::end_of_keys(&surveyed_) + FIRST_OUTLET + static_cast<std::uint32_t>(outlets.size()));
    starts_.renew(column_count + 1);
    surveyed_clusters_.renew(column_count + 1);
    totals_.renew(2);
    executor.launch(place, task_name, TALUS_KERNEL(measure_columns), {column_count + 1, 256}, surveyed_, keys, places(),
                    starts_, surveyed_clusters_, totals_);
    sorter_.scanner().scan(surveyed_clusters_, column_count + 1);
}

void Cloud::sort_as_surveyed(const Quads& scratch) {
    executor.fetch(survey_results());
    columns = surveyed_;
    first_clusters.swap_contents(surveyed_clusters_);
    const std::uint32_t before = places();
    const std::uint32_t end_key = kernels::end_of_keys(&columns);
    const Words& keys = sorter_.keys();
    const std::uint32_t cluster_count = sorter_.scanner().total();
    count = executor.read(totals_)[0];
    const std::uint32_t first_drained = executor.read(totals_)[1];
    drained.renew(before - first_drained);
    executor.launch(place, task_name, TALUS_KERNEL(list_drained), drained.size(), first_drained, end_key, keys,
                    sorter_.order(), positions, ids, drained);

    sources_.renew(std::size_t{cluster_count} * CLUSTER);
    executor.launch(place, task_name, TALUS_KERNEL(assign_places), count, columns, keys, sorter_.order(), starts_,
                    first_clusters, sources_);
    reorder(positions.as<kernels::Quad>(), scratch);
    keys.renew(sources_.size());
    executor.launch(place, task_name, TALUS_KERNEL(gather_words), sources_.size(), sources_, ids, keys);
    ids.swap_contents(keys);
    boxes.renew(cluster_count);
    executor.launch(place, task_name, TALUS_KERNEL(bound_clusters), {cluster_count, 256}, space.smoothing, columns,
                    positions, boxes);
}

void Cloud::reorder(const Quads& values, const Quads& scratch) const {
    scratch.renew(sources_.size());
    executor.launch(place, task_name, TALUS_KERNEL(gather_quads), sources_.size(), sources_, values, scratch);
    values.swap_contents(scratch);
}

Work Cloud::lanes(std::size_t places_in_grain) const {
    const unsigned width = executor.shape(place).lanes;
    return {[this, width] { return positions.size() / width; }, places_in_grain / width};
}

}  // namespace talus
