#include "sim/solvers/dem/sphere_set.hpp"

#include "kernels/solvers/dem/top_speed.cl"
#include "sim/model/materials.hpp"

namespace talus {
namespace {

// Whole tiles, and one more: the grid search loads whole lanes from any sphere on, and lists are padded
// with the first absent sphere.
std::uint32_t padded(std::uint32_t count) { return round_up(count, TILE) + TILE; }

void settle(SphereSet& set, const Buffer<kernels::StashedSphere>& stash, float max_travel) {
    set.status.renew(1);
    set.executor.launch(set.place, "reorder " + set.name, TALUS_KERNEL(settle_spheres), padded(set.count), set.lattice,
                        set.count, max_travel, set.outlets, static_cast<std::uint32_t>(set.outlets.size()), stash,
                        set.positions, set.motions, set.pages, set.carries.as<std::uint32_t>(), set.ids, set.anchors,
                        set.status);
    set.remains.renew(set.count);
    set.left = 0;
}

}  // namespace

PlacedSphere placed_in(const Space& space, const Sphere& sphere, std::uint32_t id) {
    PlacedSphere placed{{}, {}, id};
    auto& [position, motion, carry] = placed.stash;
    Vec3 remainder{};
    const kernels::Point point = space.to_point(sphere.position, &remainder);
    for (std::size_t axis = 0; axis < 3; ++axis) {
        position.at[axis] = static_cast<std::uint32_t>(point.at[axis]);
        placed.page.at[axis] = static_cast<int>(point.at[axis] >> 32U);
        carry[axis] = std::bit_cast<std::uint32_t>(static_cast<float>(remainder[axis]));
        motion.velocity[axis] = static_cast<float>(sphere.velocity[axis]);
        motion.spin[axis] = static_cast<float>(sphere.spin[axis]);
    }
    position.radius = static_cast<float>(sphere.radius);
    motion.inverse_mass = sphere.fixed ? 0.0F : static_cast<float>(1 / sphere_mass(sphere));
    motion.tag = sphere.material;
    return placed;
}

SphereSet::SphereSet(Executor& executor, Place place, const std::string& name, const Space& space,
                     const std::vector<kernels::Outlet>& all_outlets, std::uint32_t history_words)
    : executor(executor),
      place(place),
      name(name),
      lattice(space.lattice()),
      history_words(history_words),
      positions(executor.buffer<kernels::Position>(name + " positions")),
      motions(executor.buffer<kernels::Motion>(name + " motions")),
      pages(executor.buffer<kernels::Page>(name + " pages")),
      anchors(executor.buffer<std::uint32_t>(name + " anchors")),
      carries(executor.buffer<float>(name + " remainders")),
      ids(executor.buffer<std::uint32_t>(name + " ids")),
      loads(executor.buffer<float>(name + " forces")),
      squares(executor.buffer<float>(name + " squared forces")),
      outside(executor.buffer<float>(name + " fluid forces")),
      status(executor.buffer<kernels::Status>(name + " flags")),
      outlets(executor.buffer<kernels::Outlet>("outlets")),
      remains(executor.buffer<kernels::Remains>(name + " remains")),
      top_speed(executor.buffer<std::uint32_t>(name + " top speed")),
      moved_to(executor.buffer<std::uint32_t>(name + " moves")),
      clump_rows(executor.buffer<std::uint32_t>(name + " clump rows")),
      counts(executor.buffer<std::uint32_t>(name + " row lengths")),
      departures(executor.buffer<kernels::Departed>(name + " departures")),
      departure_count(executor.buffer<std::uint32_t>(name + " departure count")),
      reducer(executor, place, "survey " + name, TALUS_KERNEL(join_sphere_reductions)),
      scratch(executor.buffer<std::uint32_t>(name + " springs")) {
    executor.assign(outlets, all_outlets);
    executor.assign(clump_rows, {0});
}

// Leaves the spheres as gather_spheres and gather_carries do.
void SphereSet::start_loading(std::size_t spheres, const std::function<PlacedSphere(std::size_t)>& sphere_at) {
    count = static_cast<std::uint32_t>(spheres);
    const std::size_t room = padded(count);
    positions.renew(room);
    motions.renew(room);
    pages.renew(room);
    anchors.renew(room * ANCHOR_WORDS);
    carries.renew(room * CARRY_WORDS);
    ids.renew(room);
    loaded = executor.buffer<kernels::StashedSphere>(name + " spheres");
    loaded->renew(count);
    const auto all_stashed = executor.write(*loaded);
    const auto all_parked = executor.write(motions);
    const auto all_pages = executor.write(pages);
    const auto all_ids = executor.write(ids);
    for (std::size_t i = 0; i < spheres; ++i) {
        const PlacedSphere sphere = sphere_at(i);
        all_stashed[i] = {sphere.stash.position, sphere.stash.motion};
        all_parked[i] = kernels::parked(sphere.stash.carry, 1);
        all_pages[i] = sphere.page;
        all_ids[i] = sphere.id;
    }
}

void SphereSet::make_room(std::uint32_t spheres) {
    if (padded(spheres) <= positions.size()) return;
    const std::size_t room = padded(spheres + spheres / 64);
    executor.lengthen(positions, room);
    executor.lengthen(motions, room);
    executor.lengthen(pages, room);
    executor.lengthen(anchors, room * ANCHOR_WORDS);
    executor.lengthen(carries.as<std::uint32_t>(), room * CARRY_WORDS);
    executor.lengthen(ids, room);
}

void SphereSet::append(std::span<const PlacedSphere> spheres) {
    if (spheres.empty()) return;
    make_room(count + static_cast<std::uint32_t>(spheres.size()));
    const auto all_positions = executor.write(positions);
    const auto all_motions = executor.write(motions);
    const auto all_pages = executor.write(pages);
    const auto all_anchors = executor.write(anchors);
    const auto all_carries = executor.write(carries.as<std::uint32_t>());
    const auto all_ids = executor.write(ids);
    for (const auto& [stash, page, id] : spheres) {
        all_positions[count] = stash.position;
        all_motions[count] = stash.motion;
        all_pages[count] = page;
        all_ids[count] = id;
        for (std::size_t axis = 0; axis < 3; ++axis)
            all_anchors[kernels::tiled(count, ANCHOR_WORDS) + axis * TILE] = stash.position.at[axis];
        for (std::size_t word = 0; word < CARRY_WORDS; ++word)
            all_carries[kernels::tiled(count, CARRY_WORDS) + word * TILE] = stash.carry[word];
        ++count;
    }
}

void SphereSet::list_departed() const {
    departures.renew(left);
    if (left == 0) return;
    fill_words(executor, place, departure_count, 1, 0);
    executor.launch(place, "list departed", TALUS_KERNEL(list_departed), {count, 4 * light_grain}, positions, pages,
                    anchors, ids, remains, departure_count, departures);
}

std::vector<kernels::Departed> SphereSet::departed() const {
    list_departed();
    const auto all = executor.read(departures);
    return {all.begin(), all.end()};
}

void SphereSet::finish_loading() {
    if (const auto stash = std::exchange(loaded, std::nullopt)) settle(*this, *stash, 0);
}

void SphereSet::renew_loads(bool with_squares) const {
    loads.renew(positions.size() * LOAD_WORDS);
    squares.renew(with_squares ? positions.size() : 0);
}

Access SphereSet::start_top_speed() const {
    fill_words(executor, place, top_speed, 1, 0);
    executor.launch(place, "survey " + name, TALUS_KERNEL(find_top_speed), {divide_up(count, SPEEDS_IN_RUN), 4}, count,
                    motions, top_speed);
    return reads(top_speed);
}

void SphereSet::start_reduction() const {
    reducer.parts.renew(divide_up(count, REDUCTION_RUN));
    moved_to.renew(count);
    executor.launch(place, "survey " + name, TALUS_KERNEL(reduce_spheres), {reducer.parts.size(), 2}, lattice, count,
                    positions, motions, anchors, pages, moved_to, reducer.parts);
    reducer.join();
}

kernels::SphereReduction SphereSet::finish_reduction() const {
    return reducer.result.size() > 0 ? executor.read(reducer.result)[0] : kernels::empty_reduction();
}

void SphereSet::reorder(const Words& order, std::uint32_t present, float max_travel) {
    count = present;
    const auto stash = scratch.as<kernels::StashedSphere>();
    stash.renew(count);
    // These two are dead during a rebuild, and of the right sizes to take the others' places.
    const auto new_pages = anchors.as<kernels::Page>();
    static_assert(sizeof(kernels::Page) == ANCHOR_WORDS * sizeof(std::uint32_t));
    counts.renew(positions.size());
    executor.launch(place, "reorder " + name, TALUS_KERNEL(gather_spheres), count, order, positions, motions, pages,
                    ids, stash, new_pages, counts, moved_to);
    executor.launch(place, "reorder " + name, TALUS_KERNEL(gather_carries), count, order, carries.as<std::uint32_t>(),
                    motions);
    pages.swap_contents(new_pages);
    ids.swap_contents(counts);
    settle(*this, stash, max_travel);
}

Work SphereSet::lanes(std::size_t spheres_in_grain) const {
    return work_in_lanes(executor, place, count, spheres_in_grain);
}

Work work_in_lanes(const Executor& executor, Place place, const std::uint32_t& rows, std::size_t rows_in_grain) {
    const unsigned lanes = executor.shape(place).lanes;
    return {[&rows, lanes] { return std::size_t{divide_up(rows, lanes)}; }, rows_in_grain / lanes};
}

}  // namespace talus
