#include "sim/solvers/dem/clump_set.hpp"

#include "scheduler/parallel.hpp"

namespace talus {
namespace {

// Rows follow the order of the spheres, which keeps a block's members near each other in memory. That order changes
// slowly, and no result depends on it.
constexpr unsigned relists_in_layout = 16;

Rotation rotation_of(const kernels::ClumpState& state) {
    return Rotation{state.rotation[0], vec_at(state.rotation + 1)}.normalised();
}

}  // namespace

ClumpSet::ClumpSet(SphereSet& set, const Space& space, const World& world, std::vector<const Form*> forms)
    : set_(set),
      executor_(set.executor),
      space_(space),
      world_(world),
      forms_(std::move(forms)),
      states_(executor_.buffer<kernels::ClumpState>(set.name + " clumps")),
      slots_(executor_.buffer<kernels::MemberSlot>(set.name + " members")),
      first_slot_(executor_.buffer<std::uint32_t>(set.name + " clump blocks")),
      radii_(executor_.buffer<float>(set.name + " clump radii")),
      outside_(executor_.buffer<kernels::ClumpLoad>(set.name + " clump loads")) {}

std::vector<kernels::ClumpState> ClumpSet::states_by_id() const {
    if (unlisted_) return *unlisted_;
    const auto states = executor_.read(states_);
    std::vector<kernels::ClumpState> ordered(rows_.size());
    std::ranges::transform(rows_, ordered.begin(), [&](std::uint32_t row) { return states[row]; });
    return ordered;
}

void ClumpSet::add(const Clump& clump, std::vector<PlacedSphere>& spheres) {
    if (!unlisted_) unlisted_ = states_by_id();
    const BodyView body = view_of(clump, form_of(clump));
    const auto inverse = [](double x) { return x > 0 ? static_cast<float>(1 / x) : 0.0F; };
    kernels::ClumpState& state = unlisted_->emplace_back();
    const kernels::Point centre = space_.to_point(clump.pose.shift);
    for (std::size_t axis = 0; axis < 3; ++axis) {
        state.at[axis] = static_cast<std::uint32_t>(centre.at[axis]);
        state.velocity[axis] = static_cast<float>(clump.velocity[axis]);
        state.momentum[axis] = static_cast<float>(body.angular_momentum()[axis]);
        state.rotation[1 + axis] = static_cast<float>(clump.pose.rotation.v[axis]);
    }
    state.rotation[0] = static_cast<float>(clump.pose.rotation.w);
    state.inverse_mass = inverse(clump.mass);
    state.per_moment_x = inverse(body.moments()[0]);
    state.per_moment_y = inverse(body.moments()[1]);
    state.per_moment_z = inverse(body.moments()[2]);
    clumps_.push_back(clump);
    std::vector<Sphere> members;
    append_members(clump, *body.form, world_, members);
    for (std::uint32_t k = 0; k < members.size(); ++k) {
        kernels::Motion& motion =
            spheres.emplace_back(placed_in(space_, members[k], clump.first_member + k)).stash.motion;
        motion.inverse_mass = state.inverse_mass;
        motion.tag |= MEMBER_BIT;
    }
}

const Clump* ClumpSet::owner_of(std::uint32_t member) const {
    const auto after = std::ranges::upper_bound(clumps_, member, {}, &Clump::first_member);
    if (after == clumps_.begin()) return nullptr;
    const Clump& clump = *(after - 1);
    return member - clump.first_member < form_of(clump).spheres.size() ? &clump : nullptr;
}

void ClumpSet::drop_departed() {
    std::vector<bool> gone;
    for (const kernels::Departed& departed : set_.departed()) {
        const Clump* clump = owner_of(departed.id);
        if (clump == nullptr) continue;
        gone.resize(clumps_.size());
        const auto index = static_cast<std::size_t>(clump - clumps_.data());
        gone[index] = true;
        const std::uint32_t row = rows_[index];
        const auto first_slot = executor_.read(first_slot_).subspan(row / CLUMP_LANES, 2);
        const auto positions = executor_.write(set_.positions);
        for (const auto& slot : executor_.read(slots_).subspan(first_slot[0], first_slot[1] - first_slot[0]))
            positions[slot.sphere[row % CLUMP_LANES]].radius = ABSENT_RADIUS;
    }
    if (gone.empty()) return;
    std::vector<kernels::ClumpState> states = states_by_id();
    std::size_t kept = 0;
    for (std::size_t index = 0; index < gone.size(); ++index) {
        if (gone[index]) continue;
        clumps_[kept] = clumps_[index];
        states[kept++] = states[index];
    }
    clumps_.resize(kept);
    states.resize(kept);
    unlisted_ = std::move(states);
}

void ClumpSet::relist() {
    set_.clump_rows.renew(set_.positions.size());
    if (unlisted_ || ++relists_ % relists_in_layout == 0) return lay_out();
    executor_.launch(set_.place, "follow members", TALUS_KERNEL(follow_members), {divide_up(count_, CLUMP_LANES), 128},
                     count_, first_slot_, set_.moved_to, slots_, set_.clump_rows);
}

void ClumpSet::lay_out() {
    const std::vector<kernels::ClumpState> states = states_by_id();
    unlisted_.reset();
    count_ = static_cast<std::uint32_t>(clumps_.size());
    const auto size_of = [&](std::uint32_t index) {
        return static_cast<std::uint32_t>(form_of(clumps_[index]).spheres.size());
    };
    std::vector<std::uint32_t> starts(count_ + 1);
    for (std::uint32_t index = 0; index < count_; ++index) starts[index + 1] = starts[index] + size_of(index);
    std::vector<std::uint32_t> spheres(starts.back());
    const auto ids = executor_.read(set_.ids);
    std::vector<std::uint32_t> order = collect<std::uint32_t>(
        executor_, "find members", set_.count, 4096, [&](std::uint32_t i, std::vector<std::uint32_t>& found) {
            const Clump* clump = owner_of(ids[i]);
            if (clump == nullptr) return;
            const auto index = static_cast<std::uint32_t>(clump - clumps_.data());
            spheres[starts[index] + ids[i] - clump->first_member] = i;
            if (ids[i] == clump->first_member) found.push_back(index);
        });
    if (!std::ranges::is_sorted(order, {}, size_of)) std::ranges::stable_sort(order, {}, size_of);
    rows_.resize(count_);
    for (std::uint32_t row = 0; row < count_; ++row) rows_[order[row]] = row;
    order.resize(round_up(count_, CLUMP_LANES), order.empty() ? 0 : order.back());
    std::vector<std::uint32_t> first_slot{0};
    for (std::size_t end = CLUMP_LANES; end <= order.size(); end += CLUMP_LANES)
        first_slot.push_back(first_slot.back() + size_of(order[end - 1]));
    executor_.assign(first_slot_, first_slot);
    states_.renew(order.size());
    slots_.renew(first_slot.back());
    outside_.renew(order.size());
    radii_.renew(order.size());
    const auto radii = executor_.write(radii_);
    const auto all_states = executor_.write(states_);
    const auto slots = executor_.write(slots_);
    const auto clump_rows = executor_.write(set_.clump_rows);
    for_items(executor_, "lay out clumps", order.size(), 2048, [&](std::uint32_t row) {
        const std::uint32_t index = order[row];
        const std::uint32_t first = first_slot[row / CLUMP_LANES];
        all_states[row] = states[index];
        radii[row] = static_cast<float>(clumps_[index].scale * form_of(clumps_[index]).mass.radius());
        for (std::uint32_t k = 0; k < first_slot[row / CLUMP_LANES + 1] - first; ++k) {
            const std::uint32_t member = k < size_of(index) ? k : 0;
            const Vec3 arm = form_of(clumps_[index]).spheres[member].centre * clumps_[index].scale;
            kernels::MemberSlot& slot = slots[first + k];
            slot.sphere[row % CLUMP_LANES] = spheres[starts[index] + member];
            slot.share[row % CLUMP_LANES] = member == k ? 1 : 0;
            for (std::size_t axis = 0; axis < 3; ++axis)
                slot.arm[axis][row % CLUMP_LANES] = static_cast<float>(arm[axis]);
            if (row < count_) clump_rows[spheres[starts[index] + member]] = row;
        }
    });
}

Task ClumpSet::move(const kernels::Step& step, bool has_outside_loads) const {
    return kernel_task(set_.place, "move " + set_.name + " clumps", TALUS_KERNEL(move_clumps), items(), std::cref(step),
                       has_outside_loads ? 1U : 0U, first_slot_, slots_, set_.loads, outside_, states_, set_.positions,
                       set_.motions);
}

Task ClumpSet::push_by_air(const kernels::Step& step, const kernels::Wind& wind, const Buffer<float>& velocities,
                           const Buffer<float>& porosities) const {
    return kernel_task(set_.place, set_.name + " clumps-air", TALUS_KERNEL(push_clumps_by_air), items(),
                       std::cref(step), wind, std::cref(count_), velocities, set_.positions, set_.pages, set_.anchors,
                       porosities, first_slot_, slots_, states_, radii_, set_.loads);
}

void ClumpSet::place_outside_loads(std::span<const OutsideLoad> loads) {
    const auto outside = executor_.write(outside_);
    std::ranges::fill(outside, kernels::ClumpLoad{});
    auto load = loads.begin();
    for (std::size_t index = 0; index < rows_.size(); ++index) {
        while (load != loads.end() && load->id < clumps_[index].id) ++load;
        if (load == loads.end() || load->id != clumps_[index].id) continue;
        std::ranges::copy(load->force, std::begin(outside[rows_[index]].force));
        std::ranges::copy(load->torque, std::begin(outside[rows_[index]].torque));
    }
    if (count_ > 0) std::ranges::fill(outside.subspan(count_), outside[count_ - 1]);
}

// A state has only the low bits of its centre. Its first sphere has the page.
Vec3 ClumpSet::centre_of(const Clump& clump, std::uint32_t row, const kernels::ClumpState& state) const {
    const std::uint32_t i =
        executor_.read(slots_)[executor_.read(first_slot_)[row / CLUMP_LANES]].sphere[row % CLUMP_LANES];
    kernels::Point point = kernels::current_point(executor_.read(set_.pages)[i],
                                                  &executor_.read(set_.anchors)[kernels::tiled(i, ANCHOR_WORDS)],
                                                  executor_.read(set_.positions)[i]);
    const Vec3 arm = rotation_of(state)(form_of(clump).spheres[0].centre * clump.scale);
    for (std::size_t axis = 0; axis < 3; ++axis) {
        point.at[axis] -= std::llround(arm[axis] / space_.quantum(axis));
        point.at[axis] += static_cast<std::int32_t>(state.at[axis] - static_cast<std::uint32_t>(point.at[axis]));
    }
    return space_.to_position(point, vec_at(state.at_carry));
}

void ClumpSet::observe(const kernels::Step& step, double lag, bool has_outside_loads, std::vector<Clump>& into) const {
    const auto states = executor_.read(states_);
    const auto slots = executor_.read(slots_);
    const auto first_slot = executor_.read(first_slot_);
    const auto positions = executor_.read(set_.positions);
    const auto loads = executor_.read(set_.loads);
    const auto outside = has_outside_loads ? executor_.read(outside_) : std::span<const kernels::ClumpLoad>();
    for (std::size_t index = 0; index < clumps_.size(); ++index) {
        Clump clump = clumps_[index];
        const std::uint32_t row = rows_[index];
        const kernels::ClumpState& state = states[row];
        clump.pose.rotation = rotation_of(state);
        Wrench load = has_outside_loads ? Wrench{vec_at(outside[row].force), vec_at(outside[row].torque)} : Wrench{};
        bool whole = true;
        const kernels::MemberSlot* slot = &slots[first_slot[row / CLUMP_LANES]];
        for (const Ball& member : form_of(clump).spheres) {
            const std::uint32_t i = slot++->sphere[row % CLUMP_LANES];
            const auto three = [&](std::size_t word) {
                const float* at = &loads[kernels::tiled(i, LOAD_WORDS) + word * TILE];
                return Vec3{at[0], at[TILE], at[std::size_t{2} * TILE]};
            };
            whole = whole && positions[i].radius > 0;
            load.add(three(0), clump.pose.rotation(member.centre * clump.scale));
            load.torque = load.torque + three(3);
        }
        if (!whole) continue;
        clump.pose.shift = centre_of(clump, row, state);
        if (clump.mass > 0) {
            clump.velocity = vec_at(state.velocity) + (vec_at(step.gravity) + load.force * (1 / clump.mass)) * lag;
            const Vec3 own = clump.pose.rotation.inverse()(vec_at(state.momentum) + load.torque * lag);
            clump.spin = clump.pose.rotation(
                {own[0] * state.per_moment_x, own[1] * state.per_moment_y, own[2] * state.per_moment_z});
        }
        into.push_back(clump);
    }
}

std::vector<SavedClump> ClumpSet::save() const {
    const std::vector<kernels::ClumpState> states = states_by_id();
    std::vector<SavedClump> saved(states.size());
    for (std::size_t index = 0; index < saved.size(); ++index) saved[index] = {clumps_[index], states[index]};
    return saved;
}

double ClumpSet::widest_reach() const {
    double most = 0;
    for (const Clump& clump : clumps_) most = std::max(most, clump.scale * form_of(clump).shape.reach);
    return most;
}

void ClumpSet::restore(std::vector<SavedClump> saved) {
    std::ranges::sort(saved, {}, [](const SavedClump& each) { return each.clump.id; });
    clumps_.clear();
    std::vector<kernels::ClumpState>& states = unlisted_.emplace();
    for (const auto& [clump, state] : saved) {
        clumps_.push_back(clump);
        states.push_back(state);
    }
}

}  // namespace talus
