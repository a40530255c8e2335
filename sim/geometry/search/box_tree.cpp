#include "sim/geometry/search/box_tree.hpp"

namespace talus {
namespace {

// A few items far from the rest share the outermost cells.
kernels::MortonFrame morton_frame_of(const BoxStatistics& spread) {
    kernels::MortonFrame frame{};
    double longest = 1e-30;
    for (std::size_t axis = 0; axis < 3; ++axis) {
        const double low = std::max(spread.bounds.min[axis], spread.mean[axis] - 6 * spread.deviation[axis]);
        const double high = std::min(spread.bounds.max[axis], spread.mean[axis] + 6 * spread.deviation[axis]);
        frame.origin[axis] = static_cast<float>(2 * low);
        longest = std::max(longest, high - low);
    }
    frame.scale = static_cast<float>(512 / longest);
    return frame;
}

}  // namespace

BoxTree::BoxTree(Executor& executor, Place place)
    : executor_(executor),
      place_(place),
      reducer_(executor, place),
      sorter_(executor, place),
      marks_(executor.buffer<std::uint32_t>("leaf marks")),
      firsts_(executor.buffer<std::uint32_t>("first nodes")),
      lasts_(executor.buffer<std::uint32_t>("last leaves")),
      codes_(executor.buffer<kernels::ulong>("leaf codes")),
      nodes_(executor.buffer<kernels::Aabb>("tree nodes")) {}

void BoxTree::build(const Boxes& boxes, const Boxes& sorted) {
    const auto count = static_cast<std::uint32_t>(boxes.size());
    executor_.launch(place_, "Morton codes", TALUS_KERNEL(box_codes), count, boxes,
                     morton_frame_of(reducer_.reduction(boxes)), sorter_.new_keys(count));
    link();
    sorted.renew(count);
    executor_.launch(place_, "gather boxes", TALUS_KERNEL(gather_boxes), count, boxes, sorter_.order(), sorted);
    refit(sorted);
}

void BoxTree::build(const Vertices& vertices, const Faces& faces, const Faces& sorted) {
    const auto count = static_cast<std::uint32_t>(faces.size());
    executor_.launch(place_, "Morton codes", TALUS_KERNEL(face_codes), count, vertices, faces,
                     morton_frame_of(reducer_.reduction(vertices)), sorter_.new_keys(count));
    link();
    sorted.renew(count);
    executor_.launch(place_, "gather faces", TALUS_KERNEL(gather_faces), count, faces, sorter_.order(), sorted);
    refit(vertices, sorted);
}

void BoxTree::link() {
    sorter_.sort((1U << 30U) - 1);
    const Words& keys = sorter_.keys();
    const auto count = static_cast<std::uint32_t>(keys.size());
    const std::uint32_t words = divide_up(count, 32);
    marks_.renew(words);
    firsts_.renew(words);
    executor_.launch(place_, "find leaves", TALUS_KERNEL(mark_leaves), {words, 64}, keys, count, marks_, firsts_);
    sorter_.scanner().scan(firsts_, words);
    const std::uint32_t leaves = sorter_.scanner().total();
    codes_.renew(leaves);
    executor_.launch(place_, "find leaves", TALUS_KERNEL(list_leaves), {words, 64}, keys, marks_, firsts_, codes_);
    lasts_.renew(leaves);
    firsts_.renew(leaves);
    nodes_.renew(2 * std::size_t{leaves});
    executor_.launch(place_, "link nodes", TALUS_KERNEL(find_last_leaves), leaves - 1, codes_, leaves, lasts_);
    executor_.launch(place_, "link nodes", TALUS_KERNEL(count_nodes), leaves, codes_, lasts_, leaves, firsts_);
    sorter_.scanner().scan(firsts_, leaves);
    executor_.launch(place_, "link nodes", TALUS_KERNEL(link_nodes), leaves, codes_, lasts_, firsts_, leaves, count,
                     nodes_);
}

std::uint32_t BoxTree::first_run() const { return executor_.shape(place_).lanes > 1 ? 1024 : 16; }

void BoxTree::refit(const Boxes& sorted) {
    executor_.launch(place_, "fit nodes", TALUS_KERNEL(fit_to_boxes), {divide_up(node_count(), first_run()), 1}, sorted,
                     node_count(), first_run(), nodes_);
    fit_upper_nodes();
}

void BoxTree::refit(const Vertices& vertices, const Faces& sorted) {
    executor_.launch(place_, "fit nodes", TALUS_KERNEL(fit_to_faces), {divide_up(node_count(), first_run()), 1},
                     vertices, sorted, node_count(), first_run(), nodes_);
    fit_upper_nodes();
}

void BoxTree::fit_upper_nodes() {
    constexpr std::uint32_t growth = 16;
    for (std::uint32_t shorter = first_run(); shorter < node_count(); shorter *= growth) {
        executor_.launch(place_, "fit nodes", TALUS_KERNEL(fit_across_runs),
                         {divide_up(node_count(), shorter * growth), 4}, node_count(), shorter, shorter * growth,
                         nodes_);
    }
}

}  // namespace talus
