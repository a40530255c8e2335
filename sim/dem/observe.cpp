// Frames and contact counts. Neither changes the state, so output never changes a trajectory.
#include "kernels/dem/walls.cl"
#include "sim/dem/state.hpp"

namespace talus {
namespace {

// A set's arrays on the host.
class SetView {
public:
    SetView(GranularState& state, const SphereSet& set)
        : state_(state),
          large_(&set == &state.large.set),
          ids_(state.executor.read(set.ids).first(set.count)),
          positions_(state.executor.read(set.positions)),
          motions_(state.executor.read(set.motions)),
          pages_(state.executor.read(set.pages)),
          anchors_(state.executor.read(set.anchors)),
          carries_(state.executor.read(set.carries)),
          loads_(state.executor.read(set.loads)) {}

    // Calls `visit(index, id)` for the spheres that are present and asked for.
    template <class Visit>
    void for_each(const FrameRequest& request, const Visit& visit) const {
        for (std::uint32_t i = 0; i < ids_.size(); ++i) {
            if (ids_[i] >= request.first_id && ids_[i] < request.end_id && positions_[i].radius > 0) visit(i, ids_[i]);
        }
    }

    Vec3 position(std::uint32_t i) const {
        const float* carry = &carries_[kernels::tiled(i, CARRY_WORDS)];
        const std::size_t word = TILE;
        return state_.space.to_position(
            kernels::current_point(pages_[i], &anchors_[kernels::tiled(i, ANCHOR_WORDS)], positions_[i]),
            {carry[0], carry[word], carry[2 * word]});
    }

    float value(std::uint32_t i, FieldId field, std::size_t axis) const {
        const kernels::Motion& motion = motions_[i];
        const float radius = positions_[i].radius;
        const bool fixed = motion.inverse_mass == 0;
        const auto load = [&](std::size_t word) { return loads_[kernels::tiled(i, LOAD_WORDS) + word * TILE]; };
        // The stored velocities are half a step old, except at the start.
        const bool current = fixed || state_.step.number == 0;
        const auto caught_up = [&](float old, double rate) {
            return current ? old : static_cast<float>(old + 0.5 * state_.settings.step * rate);
        };
        switch (field) {
            case FieldId::velocity:
                return caught_up(motion.velocity[axis], load(axis) * motion.inverse_mass + state_.step.gravity[axis]);
            case FieldId::spin:
                return caught_up(motion.spin[axis], 2.5 * load(3 + axis) * motion.inverse_mass / radius / radius);
            case FieldId::radius: return radius;
            case FieldId::material: return static_cast<float>(motion.tag & MATERIAL_BITS);
            case FieldId::fixed: return fixed ? 1 : 0;
            case FieldId::large: return large_ ? 1 : 0;
            case FieldId::force: return load(axis);
            case FieldId::torque: return load(3 + axis);
        }
        return 0;
    }

private:
    const GranularState& state_;
    bool large_;
    std::span<const std::uint32_t> ids_;
    std::span<const kernels::Position> positions_;
    std::span<const kernels::Motion> motions_;
    std::span<const kernels::Page> pages_;
    std::span<const std::uint32_t> anchors_;
    std::span<const float> carries_;
    std::span<const float> loads_;
};

class CensusTaker {
public:
    explicit CensusTaker(GranularState& state)
        : state_(state), executor_(state.executor), rows_(executor_.buffer<kernels::RowCensus>("census")) {}

    std::uint64_t spheres(const ContactList& list, const SphereSet& owners, const SphereSet& partners, Census& census) {
        rows_.renew(round_up(list.shape.rows, TILE));
        executor_.launch(list.place(), "count contacts", TALUS_KERNEL(census_of_spheres), list.lanes(2048),
                         state_.space.lattice(), list.shape, list.near, owners.positions, partners.positions,
                         list.first_slot, list.entries, rows_);
        const auto rows = executor_.read(rows_).first(list.shape.rows);
        const auto deepest = std::ranges::max_element(rows, {}, &kernels::RowCensus::deepest);
        if (deepest != rows.end() && deepest->deepest > census.deepest.share) {
            const auto row = static_cast<std::size_t>(deepest - rows.begin());
            const std::size_t sphere = list.shape.mapped != 0 ? executor_.read(list.near)[row] : row;
            census.deepest = {executor_.read(owners.ids)[sphere],
                              executor_.read(partners.ids)[deepest->deepest_partner], std::min(deepest->deepest, 1.0F),
                              deepest->deepest > 1};
            if (census.deepest.same_centre) census.deepest.share = HUGE_VAL;
        }
        return total(list);
    }

    std::uint64_t walls(const SizeClass& owner) {
        const ContactList& list = owner.walls;
        rows_.renew(round_up(list.shape.rows, TILE));
        executor_.launch(list.place(), "count contacts", TALUS_KERNEL(census_of_walls), list.lanes(2048), state_.step,
                         owner.faces, owner.set.positions, owner.set.pages, owner.set.anchors, list.first_slot,
                         list.entries, rows_);
        return total(list);
    }

private:
    std::uint64_t total(const ContactList& list) {
        std::uint64_t sum = 0;
        for (const kernels::RowCensus& row : executor_.read(rows_).first(list.shape.rows)) sum += row.contacts;
        return sum;
    }

    GranularState& state_;
    Executor& executor_;
    Buffer<kernels::RowCensus> rows_;
};

}  // namespace

Frame take_frame(GranularState& state, const FrameRequest& request) {
    std::vector<SetView> views;
    for (const SizeClass* each : state.classes()) views.emplace_back(state, each->set);

    // Ids are dense, so a table puts the spheres in their order.
    std::vector<std::uint32_t> row_of;
    for (const SetView& view : views) {
        view.for_each(request, [&](std::uint32_t, std::uint32_t id) {
            if (id - request.first_id >= row_of.size()) row_of.resize(id - request.first_id + 1, NONE);
            row_of[id - request.first_id] = 0;
        });
    }
    Frame frame{"grain", state.step.number, 0, {}, {}, {}};
    frame.ids.reserve(row_of.size());
    for (std::uint32_t offset = 0; offset < row_of.size(); ++offset) {
        if (row_of[offset] == NONE) continue;
        row_of[offset] = static_cast<std::uint32_t>(frame.ids.size());
        frame.ids.push_back(request.first_id + offset);
    }
    frame.positions.resize(frame.ids.size());
    for (std::size_t kind = 0; kind < field_kinds.size(); ++kind) {
        const FieldId id{kind};
        if (id != FieldId::radius && std::ranges::count(request.fields, id) == 0) continue;
        frame.fields.push_back({id, std::vector<float>(frame.ids.size() * kind_of(id).components())});
    }
    for (const SetView& view : views) {
        view.for_each(request, [&](std::uint32_t i, std::uint32_t id) {
            const std::size_t row = row_of[id - request.first_id];
            frame.positions[row] = view.position(i);
            for (Field& field : frame.fields) {
                const std::size_t components = kind_of(field.id).components();
                for (std::size_t axis = 0; axis < components; ++axis) {
                    field.values[row * components + axis] = view.value(i, field.id, axis);
                }
            }
        });
    }
    return frame;
}

Census take_census(GranularState& state) {
    Census census;
    CensusTaker taker(state);
    for (const SizeClass* each : state.classes()) {
        const SphereSet& set = each->set;
        const auto positions = state.executor.read(set.positions).first(set.count);
        census.spheres +=
            static_cast<std::size_t>(std::ranges::count_if(positions, [](const auto& at) { return at.radius > 0; }));
        (each == &state.small ? census.small_small : census.large_large) =
            taker.spheres(each->pairs, set, set, census) / 2;
        if (state.has_walls) census.wall += taker.walls(*each);
    }
    if (state.mixed) census.large_small = taker.spheres(state.mixed->list, state.small.set, state.large.set, census);
    return census;
}

}  // namespace talus
