// The granular solver's part of a checkpoint.
//
// The order of sums follows from the order of the spheres and from where they were at the last list build. So a
// checkpoint keeps both, and the lists are built again from there, entry for entry. It keeps the forces too,
// since a repeated pass would turn the springs once more.
#include "sim/dem/state.hpp"
#include "sim/io/saved_grains.hpp"

namespace talus {
namespace {

// Writes a long section in parts, so that it takes little memory.
template <class Record>
class Section {
public:
    Section(CheckpointWriter& out, const char* name) : out_(out), name_(name) {}

    void add(const Record& record) {
        records_.push_back(record);
        if (records_.size() == 8192) finish();
    }

    void finish() { out_.add_all(name_, std::exchange(records_, {})); }

private:
    CheckpointWriter& out_;
    const char* name_;
    std::vector<Record> records_;
};

void save_spheres(const SphereSet& set, Section<SavedSphere>& out) {
    Executor& executor = set.executor;
    const auto positions = executor.read(set.positions);
    const auto motions = executor.read(set.motions);
    const auto pages = executor.read(set.pages);
    const auto anchors = executor.read(set.anchors);
    const auto carries = executor.read(set.carries.as<std::uint32_t>());
    const auto loads = executor.read(set.loads);
    const auto ids = executor.read(set.ids);
    const auto remains = executor.read(set.remains);
    for (std::uint32_t i = 0; i < set.count; ++i) {
        const kernels::Motion& motion = motions[i];
        const kernels::Remains was = positions[i].radius > 0
                                         ? kernels::Remains{positions[i].radius, motion.inverse_mass, motion.tag, 0}
                                         : remains[i];
        SavedSphere saved{{},
                          {},
                          was.radius,
                          std::to_array(motion.velocity),
                          was.inverse_mass,
                          std::to_array(motion.spin),
                          was.tag,
                          {},
                          {},
                          ids[i],
                          was.left_by};
        for (std::size_t axis = 0; axis < 3; ++axis) {
            const std::uint32_t low = anchors[kernels::tiled(i, ANCHOR_WORDS) + axis * TILE];
            saved.anchor[axis] = kernels::join_page(pages[i].at[axis], low);
            saved.moved[axis] = static_cast<std::int32_t>(positions[i].at[axis] - low);
        }
        for (std::size_t word = 0; word < saved.load.size(); ++word) {
            saved.carry[word] = carries[kernels::tiled(i, CARRY_WORDS) + word * TILE];
            saved.load[word] = loads[kernels::tiled(i, LOAD_WORDS) + word * TILE];
        }
        out.add(saved);
    }
}

PlacedSphere at_anchor(const SavedSphere& saved) {
    PlacedSphere placed{{}, {}, saved.id};
    auto& [position, motion, carry] = placed.stash;
    for (std::size_t axis = 0; axis < 3; ++axis) {
        position.at[axis] = static_cast<std::uint32_t>(saved.anchor[axis]);
        placed.page.at[axis] = static_cast<int>(saved.anchor[axis] >> 32U);
        motion.velocity[axis] = saved.velocity[axis];
        motion.spin[axis] = saved.spin[axis];
    }
    position.radius = saved.radius;
    motion.inverse_mass = saved.inverse_mass;
    motion.tag = saved.tag;
    std::ranges::copy(saved.carry, std::begin(carry));
    return placed;
}

// From their anchors, where the lists have just been built, to where they were.
void move_on(SphereSet& set, std::span<const SavedSphere> all) {
    Executor& executor = set.executor;
    const auto moved_to = executor.read(set.moved_to);
    const auto positions = executor.write(set.positions);
    const auto motions = executor.write(set.motions);
    const auto loads = executor.write(set.loads);
    const auto remains = executor.write(set.remains);
    std::ranges::fill(loads, 0.0F);
    for (std::size_t k = 0; k < all.size(); ++k) {
        const SavedSphere& saved = all[k];
        const std::uint32_t i = moved_to[k];
        for (std::size_t axis = 0; axis < 3; ++axis)
            positions[i].at[axis] += static_cast<std::uint32_t>(saved.moved[axis]);
        for (std::size_t word = 0; word < LOAD_WORDS; ++word)
            loads[kernels::tiled(i, LOAD_WORDS) + word * TILE] = saved.load[word];
        motions[i].tag = saved.left_by == 0 ? saved.tag : 0;
        if (saved.left_by == 0) continue;
        remains[i] = {saved.radius, saved.inverse_mass, saved.tag, saved.left_by};
        positions[i].radius = ABSENT_RADIUS;
        motions[i].inverse_mass = 0;
        ++set.left;
    }
    executor.write(set.status)[0].left = set.left;
}

std::uint32_t lanes_of(const GranularState& state) { return state.executor.shape(state.small.set.place).lanes; }

}  // namespace

void save_state(GranularState& state, CheckpointWriter& out) {
    out.add("grains.steps", std::array{state.step.number, state.first_step, state.built_at});
    out.add("grains.drift", state.drift_velocity);
    out.add("grains.lanes", lanes_of(state));
    out.add("grains.small", state.small.set.count);
    const Space& space = state.space;
    out.add("grains.space", SavedSpace{state.world.box.min,
                                       {space.quantum(0), space.quantum(1), space.quantum(2)},
                                       {state.step.gravity[0], state.step.gravity[1], state.step.gravity[2]},
                                       state.step.number == state.first_step ? 0 : state.settings.step / 2});
    Section<SavedSphere> spheres(out, "grains.spheres");
    for (const SizeClass* each : state.classes()) save_spheres(each->set, spheres);
    spheres.finish();
    for (const SizeClass* each : state.classes()) {
        if (each->clumps) out.add_all("clumps." + each->set.name, each->clumps->save());
    }

    Section<SavedPair> pairs(out, "grains.springs");
    Section<SavedGrip> grips(out, "grains.grips");
    for_each_spring(state, [&](const Spring& spring) {
        const History& words = spring.history;
        pairs.add({spring.owner, spring.partner, {words[0], words[1], words[2]}});
        if (state.step.history_words == FULL_WORDS) grips.add({words[3], words[4], words[5], words[6]});
    });
    pairs.finish();
    grips.finish();
    out.add_all("grains.touches", export_touches(state));
    state.drive.save(out);
    out.add("walls.approach", state.wall_approach);
    out.add("walls.wear_unit", state.wear_unit);
    out.add_all("walls.wear", state.wear());
}

void restore_state(GranularState& state, const Checkpoint& in) {
    const auto [number, first_step, built_at] = in.one<std::array<std::int64_t, 3>>("grains.steps");
    const auto space = in.one<SavedSpace>("grains.space");
    state.step.number = number;
    state.first_step = first_step;
    state.set_gravity(space.gravity);
    state.drive.restore(in);
    state.send_poses();
    state.set_wear(in.all<std::uint64_t>("walls.wear"), in.one<double>("walls.wear_unit"));
    {
        const auto saved = in.all<SavedSphere>("grains.spheres");
        const std::size_t small = std::min<std::size_t>(in.one<std::uint32_t>("grains.small"), saved.size());
        const auto of = [&](const SizeClass* each) {
            return each == &state.small ? std::span(saved).first(small) : std::span(saved).subspan(small);
        };
        for (SizeClass* each : state.classes()) {
            each->set.start_loading(of(each).size(), [all = of(each)](std::size_t k) { return at_anchor(all[k]); });
            each->set.finish_loading();
            if (each->clumps) each->clumps->restore(in.all<ClumpSet::Saved>("clumps." + each->set.name));
        }
        save_springs(state);
        rebuild_lists(state);
        for (SizeClass* each : state.classes()) move_on(each->set, of(each));
    }
    state.built_at = built_at;
    state.drift_velocity = in.one<Vec3>("grains.drift");
    state.wall_approach = in.one<double>("walls.approach");
    // Lists of the other form hold some pairs from the side that these do not.
    const Sides sides = in.one<std::uint32_t>("grains.lanes") == lanes_of(state) ? Sides::as_listed : Sides::either;
    import_history(state, read_springs(in), in.all<WallTouch>("grains.touches"), sides, number);
}

}  // namespace talus
