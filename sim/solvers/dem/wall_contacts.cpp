#include "sim/solvers/dem/wall_contacts.hpp"

#include "kernels/solvers/dem/wall_search.cl"
#include "kernels/solvers/dem/walls.cl"
#include "sim/model/granular_settings.hpp"
#include "sim/solvers/dem/contact_list.hpp"

namespace talus {
namespace {

// Calls `copy` with each float of a touch, and the place of its word in a slot.
template <class ContactGeometry, class Copy>
void for_each_word(ContactGeometry& touch, std::size_t history_words, const Copy& copy) {
    for (std::size_t axis = 0; axis < 3; ++axis) {
        copy(touch.normal[axis], SLOT_NORMAL + axis);
        copy(touch.force[axis], SLOT_LOADS + axis);
        copy(touch.torque[axis], SLOT_LOADS + 3 + axis);
    }
    copy(touch.overlap, SLOT_OVERLAP);
    copy(touch.stiffness, SLOT_STIFFNESS);
    for (std::size_t word = 0; word < history_words; ++word) copy(touch.history[word], SLOT_HISTORY + word);
}

// Of the exact sum at that place.
double value_of(std::span<const std::int64_t> sums, std::size_t place) {
    double sum = 0;
    for (std::size_t bin = SUM_BINS; bin-- > 0;) sum = sum * 0x1p16 + static_cast<double>(sums[place * SUM_BINS + bin]);
    return sum * 0x1p-150;
}

}  // namespace

WallContacts::Rows::Rows(Executor& executor, const std::string& name)
    : owners(executor.buffer<std::uint32_t>(name + " spheres")),
      rows(executor.buffer<kernels::WallRow>(name + " rows")),
      live(executor.buffer<std::uint32_t>(name + " live slots")),
      slots(executor.buffer<float>(name + " contacts")) {}

WallContacts::WallContacts(SphereSet& set, const WallTables& tables, const Scene& scene, Words scratch)
    : set_(set),
      executor_(set.executor),
      name_(set.name + "-wall"),
      shapes_(executor_.buffer<kernels::WallShape>("walls")),
      poses_(executor_.buffer<kernels::WallPose>("wall poses")),
      starts_(executor_.buffer<std::uint32_t>("wall cells")),
      listed_(executor_.buffer<std::uint32_t>("wall facets")),
      triangles_(executor_.buffer<kernels::Triangle>("triangles")),
      wear_(executor_.buffer<std::uint64_t>("wear")),
      breached_(executor_.buffer<std::uint32_t>(name_ + " breach")),
      layout_{0, tables.slots},
      now_(executor_, name_),
      before_(executor_, name_),
      first_rows_(std::move(scratch)),
      run_starts_(executor_.buffer<std::uint32_t>(name_ + " runs")),
      row_starts_(executor_.buffer<float>(name_ + " row starts")),
      facets_(executor_.buffer<std::uint32_t>(name_ + " facets")),
      scanner_(executor_, set.place),
      gauge_shape_{static_cast<std::uint32_t>(wall_loads_among(scene.probes).size()), 0,
                   scene.time.longest_step.value_or(0) > 0 ? longest_stride : 1},
      gauges_(executor_.buffer<kernels::WallGauge>("wall gauges")),
      ring_(executor_.buffer<std::int64_t>(name_ + " loads")),
      steered_(executor_.buffer<std::uint32_t>("walls with servos")),
      servo_sums_(executor_.buffer<std::int64_t>(name_ + " servo loads")) {
    executor_.assign(ring_, std::vector<std::int64_t>(std::size_t{gauge_shape_.gauges} * RING_STEPS * 3 * SUM_BINS));
    executor_.assign(steered_, walls_with_servos(scene));
    executor_.assign(shapes_, tables.shapes);
    executor_.assign(starts_, tables.starts);
    executor_.assign(listed_, tables.listed);
    executor_.assign(triangles_, tables.triangles);
    executor_.assign(
        wear_, std::vector<std::uint64_t>(tables.triangles.size() * (scene.records(FieldId::impact_wear) ? 2 : 1)));
    executor_.assign(breached_, std::vector<std::uint32_t>(1));
}

Task WallContacts::forces(const kernels::Step& step, const kernels::WallPlan& plan,
                          const Buffer<kernels::PairConstants>& table) const {
    return kernel_task(set_.place, name_, TALUS_KERNEL(wall_contacts), runs(), std::cref(step), std::cref(plan),
                       std::cref(layout_), table, shapes_, poses_, starts_, listed_, triangles_, set_.positions,
                       set_.motions, run_starts_, now_.owners, row_starts_, now_.rows, now_.live, now_.slots, facets_,
                       wear_.as<std::uint32_t>(), breached_, set_.loads);
}

void WallContacts::conduct(const HeatPass& pass, const kernels::WallPlan& plan,
                           const Buffer<float>& temperatures) const {
    executor_.launch(set_.place, "heat " + name_, TALUS_KERNEL(heat_at_walls), runs(), pass.step, plan, layout_,
                     pass.conductions, temperatures, shapes_, poses_, starts_, listed_, triangles_, set_.positions,
                     set_.motions, set_.loads, pass.temperatures, run_starts_, now_.owners, now_.rows, now_.live,
                     now_.slots, pass.heats);
}

Task WallContacts::impacts(const ImpactPass& pass, const kernels::WallPlan& plan) const {
    return kernel_task(set_.place, "impacts " + name_, TALUS_KERNEL(impacts_at_walls), runs(), std::cref(pass.step),
                       pass.uses, std::cref(plan), std::cref(layout_), pass.table, pass.shares, pass.spectra, shapes_,
                       poses_, starts_, listed_, triangles_, set_.positions, set_.motions, set_.clump_rows, pass.clumps,
                       run_starts_, now_.owners, now_.rows, now_.live, now_.slots, facets_, pass.counts,
                       wear_.as<std::uint32_t>(), pass.sums);
}

void WallContacts::set_gauges(const std::vector<kernels::WallGauge>& gauges) {
    gauge_shape_.moves = gauges.size() > gauge_shape_.gauges ? 1 : 0;
    executor_.assign(gauges_, gauges);
}

Task WallContacts::sum_loads(const kernels::Step& step, const kernels::WallPlan& plan) const {
    const Work sums([this] { return layout_.rows == 0 ? 1 : listed_runs(); }, light_grain / run());
    return kernel_task(set_.place, "sum " + name_ + " loads", TALUS_KERNEL(sum_wall_loads), sums, std::cref(step),
                       std::cref(plan), std::cref(layout_), std::cref(gauge_shape_), gauges_, set_.positions,
                       run_starts_, now_.owners, now_.rows, now_.live, now_.slots, ring_.as<std::uint32_t>());
}

void WallContacts::add_summed_loads(std::int64_t last, std::span<Vec3> loads) const {
    const auto ring = executor_.read(ring_);
    const std::size_t gauges = gauge_shape_.gauges;
    const std::size_t first = static_cast<std::size_t>(last) + 1 - loads.size() / gauges;
    for (std::size_t k = 0; k < 3 * loads.size(); ++k)
        loads[k / 3][k % 3] += value_of(ring, (first * gauges * 3 + k) % (RING_STEPS * gauges * 3));
}

Access WallContacts::start_servo_loads() const {
    const Words words = servo_sums_.as<std::uint32_t>();
    fill_words(executor_, set_.place, words, steered_.size() * SERVO_SUMS * SUM_WORDS, 0);
    executor_.launch(set_.place, "sum " + name_ + " loads", TALUS_KERNEL(sum_servo_loads),
                     {layout_.rows == 0 ? 0 : listed_runs(), light_grain / run()}, layout_,
                     static_cast<std::uint32_t>(steered_.size()), steered_, run_starts_, now_.rows, now_.live,
                     now_.slots, words);
    return reads(servo_sums_);
}

void WallContacts::add_servo_loads(double stiffness_ratio, std::span<WallLoad> loads) const {
    const auto sums = executor_.read(servo_sums_);
    std::size_t place = 0;
    for (const std::uint32_t wall : executor_.read(steered_)) {
        for (double& part : loads[wall].force) part += value_of(sums, place++);
        loads[wall].stiffness += stiffness_ratio * value_of(sums, place++);
    }
}

void WallContacts::count(float deep, const Buffer<kernels::Tally>& tallies) const {
    const Work work = work_in_lanes(executor_, set_.place, layout_.rows, light_grain);
    tallies.renew(work.items());
    executor_.launch(set_.place, "count contacts", TALUS_KERNEL(census_of_walls), work, deep, layout_, set_.positions,
                     now_.owners, now_.live, now_.slots, tallies);
}

void WallContacts::measure(const kernels::Step& step, const kernels::WallPlan& plan) {
    first_rows_.renew(set_.count + 1);
    executor_.launch(set_.place, "search " + name_, TALUS_KERNEL(count_wall_rows),
                     {divide_up(set_.count, run()) + 1, contact_grain / run()}, step, plan, set_.count, shapes_, poses_,
                     starts_, listed_, triangles_, set_.positions, set_.pages, set_.motions, first_rows_);
    scanner_.scan(first_rows_, set_.count + 1);
}

void WallContacts::fill(const kernels::Step& step, const kernels::WallPlan& plan) {
    const kernels::WallLayout old_layout = layout_;
    now_.owners.swap_contents(before_.owners);
    now_.rows.swap_contents(before_.rows);
    now_.live.swap_contents(before_.live);
    now_.slots.swap_contents(before_.slots);
    layout_.rows = scanner_.total();
    check_list_fits(name_, layout_.rows, sizeof(kernels::WallRow) + SLOT_WORDS * sizeof(float));
    const std::size_t padded = round_up(layout_.rows, TILE);
    now_.owners.renew(layout_.rows);
    run_starts_.renew(listed_runs() + 1);
    now_.live.renew(layout_.rows);
    now_.rows.renew(layout_.rows);
    now_.slots.renew(padded * layout_.slots * SLOT_WORDS);
    facets_.renew(padded * layout_.slots);
    row_starts_.renew(padded * START_WORDS);
    executor_.launch(set_.place, "search " + name_, TALUS_KERNEL(list_wall_rows), {set_.count, contact_grain}, step,
                     plan, set_.count, shapes_, poses_, starts_, listed_, triangles_, set_.positions, set_.pages,
                     set_.motions, first_rows_, run_starts_, now_.owners, now_.rows, row_starts_, now_.live);
    executor_.launch(set_.place, "restore springs " + name_, TALUS_KERNEL(carry_wall_contacts), old_layout.rows,
                     shapes_, old_layout, before_.owners, before_.rows, before_.live, before_.slots, set_.moved_to,
                     first_rows_, layout_, now_.rows, now_.live, now_.slots, set_.history_words);
}

void WallContacts::for_each_touch(const std::function<void(const WallTouch&)>& visit) const {
    const auto owners = executor_.read(now_.owners);
    const auto rows = executor_.read(now_.rows);
    const auto live = executor_.read(now_.live);
    const auto slots = executor_.read(now_.slots);
    const auto facets = executor_.read(facets_);
    const auto shapes = executor_.read(shapes_);
    for (std::uint32_t row = 0; row < layout_.rows; ++row) {
        for (std::uint32_t bits = live[row]; bits != 0; bits &= bits - 1) {
            WallTouch touch{};
            touch.owner = owners[row];
            touch.wall = rows[row].wall;
            touch.slot = kernels::lowest_bit(bits);
            touch.facet =
                shapes[touch.wall].kind != MESH_WALL ? 0 : facets[kernels::slot_at(layout_, row, touch.slot, 1)];
            const float* words = &slots[kernels::slot_at(layout_, row, touch.slot, SLOT_WORDS)];
            for_each_word(touch, set_.history_words,
                          [&](float& value, std::size_t word) { value = words[word * TILE]; });
            visit(touch);
        }
    }
}

void WallContacts::set_touches(std::span<const WallTouch> touches) {
    if (touches.empty()) return;
    const auto ids = executor_.read(set_.ids);
    const auto owners = executor_.read(now_.owners);
    const auto rows = executor_.read(now_.rows);
    const auto key_of = [](const WallTouch* touch) { return std::pair(touch->owner, touch->wall); };
    std::vector<const WallTouch*> sorted(touches.size());
    for (std::size_t k = 0; k < sorted.size(); ++k) sorted[k] = &touches[k];
    std::ranges::sort(sorted, {}, key_of);
    const auto live = executor_.write(now_.live);
    const auto slots = executor_.write(now_.slots);
    const auto facets = executor_.write(facets_);
    for (std::uint32_t row = 0; row < layout_.rows; ++row) {
        const std::pair key(ids[owners[row]], rows[row].wall);
        for (auto next = std::ranges::lower_bound(sorted, key, {}, key_of);
             next != sorted.end() && key_of(*next) == key; ++next) {
            const WallTouch& touch = **next;
            if (touch.slot >= layout_.slots) continue;
            live[row] |= 1U << touch.slot;
            facets[kernels::slot_at(layout_, row, touch.slot, 1)] = touch.facet < triangle_count() ? touch.facet : 0;
            float* words = &slots[kernels::slot_at(layout_, row, touch.slot, SLOT_WORDS)];
            for_each_word(touch, set_.history_words,
                          [&](float value, std::size_t word) { words[word * TILE] = value; });
        }
    }
}

}  // namespace talus
