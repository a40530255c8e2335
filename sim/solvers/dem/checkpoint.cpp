// The granular solver's part of a checkpoint.
//
// The order of sums follows from the order of the spheres and from where they were at the last list build. So a
// checkpoint keeps both, and the lists are built again from there, entry for entry. It keeps the forces too,
// since a repeated pass would turn the springs once more. Several ranks write the same sections, each for its own
// spheres, and read any checkpoint on new lists.
#include <set>

#include "sim/solvers/dem/check_saved.hpp"
#include "sim/solvers/dem/strides.hpp"

namespace talus {

struct GranularProgress {
    std::int64_t first_step;
    std::int64_t built_at;
};
TALUS_RECORD(GranularProgress, first_step, built_at);

namespace {

// Returns how many.
std::size_t save_spheres(const SphereSet& set, const Archive& file) {
    LongSection<SavedSphere> out(file, "grains.spheres");
    std::size_t count = 0;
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
                                         ? kernels::Remains{positions[i].radius, motion.inverse_mass, motion.tag, 0, 0}
                                         : remains[i];
        if ((was.tag & GHOST_BIT) != 0) continue;
        ++count;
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
    out.finish();
    return count;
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

// The step at which it left is not kept: the records of outlets have it already.
kernels::Remains remains_of(const SavedSphere& saved, std::int64_t step) {
    return {saved.radius, saved.inverse_mass, saved.tag, saved.left_by, static_cast<std::uint32_t>(step)};
}

// From their anchors, where the lists have just been built, to where they were.
void move_on(SphereSet& set, std::span<const SavedSphere> all, std::int64_t step) {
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
        remains[i] = remains_of(saved, step);
        positions[i].radius = ABSENT_RADIUS;
        motions[i].inverse_mass = 0;
        ++set.left;
    }
    executor.write(set.status)[0].left = set.left;
}

// Several ranks have no one form of lists.
std::uint32_t lanes_of(const GranularState& state) {
    return state.migration ? 0 : state.executor.shape(state.small.set.place).lanes;
}

void save_history(GranularState& state, const Archive& out) {
    LongSection<SavedPair> pairs(out, "grains.springs");
    LongSection<SavedRolling> rolling(out, "grains.rolling");
    for_each_spring(state, [&](const Spring& spring) {
        const History& words = spring.history;
        pairs.add({spring.owner, spring.partner, {words[0], words[1], words[2]}});
        if (state.step.history_words == FULL_WORDS) rolling.add({words[3], words[4], words[5], words[6]});
    });
    pairs.finish();
    rolling.finish();
    out.put("grains.touches", export_touches(state));
}

Vec3 read_strain(const Archive& in) {
    const auto strain = in.one<Vec3>("grains.strain_at_build");
    require(length(strain) < 2 * std::log(most_cell_stretch), "grains.strain_at_build");
    return strain;
}

// `cuts` has the first id of each rank after the first.
unsigned rank_of_member(std::span<const std::uint32_t> cuts, std::uint32_t id) {
    return static_cast<unsigned>(std::ranges::upper_bound(cuts, id) - cuts.begin());
}

// Each rank takes a run of the clumps in the order of ids, wherever they are. Returns the id of the first sphere of
// each rank's run but the first's.
std::vector<std::uint32_t> restore_share_of_clumps(GranularState& state, const Archive& in) {
    const auto for_each_clump = [&](const SizeClass& owner, const auto& visit) {
        const std::string name = "clumps." + owner.set.name;
        in.for_each<SavedClump>(name, 0, in.count<SavedClump>(name), visit);
    };
    std::vector<std::uint32_t> firsts;
    for (const SizeClass* each : state.classes())
        for_each_clump(*each, [&](const SavedClump& saved) { firsts.push_back(saved.clump.first_member); });
    std::ranges::sort(firsts);
    std::vector<std::uint32_t> cuts;
    for (std::size_t rank = 1; rank < state.ranks.count() && !firsts.empty(); ++rank)
        cuts.push_back(firsts[firsts.size() * rank / state.ranks.count()]);
    for (SizeClass* each : state.classes()) {
        std::vector<SavedClump> own;
        for_each_clump(*each, [&](const SavedClump& saved) {
            require(
                each->clumps && saved.clump.source < state.forms.size() && state.forms[saved.clump.source] != nullptr,
                "clumps");
            if (rank_of_member(cuts, saved.clump.first_member) == state.ranks.rank()) own.push_back(saved);
        });
        if (each->clumps) each->clumps->restore(std::move(own));
    }
    return cuts;
}

// Of those that have a sphere among the departed.
void drop_departed_clumps(GranularState& state, std::span<const kernels::Departed> departed,
                          std::vector<PlacedSphere>& spheres) {
    std::set<std::uint32_t> gone;
    for (const kernels::Departed& each : departed) {
        if (const Clump* clump = state.clump_with(each.id)) gone.insert(clump->id);
    }
    std::erase_if(spheres, [&](const PlacedSphere& sphere) {
        const Clump* clump = state.clump_with(sphere.id);
        return clump != nullptr && gone.contains(clump->id);
    });
    for (SizeClass* each : gone.empty() ? std::vector<SizeClass*>{} : state.classes()) {
        std::vector<SavedClump> kept = each->clumps->save();
        std::erase_if(kept, [&](const SavedClump& saved) { return gone.contains(saved.clump.id); });
        each->clumps->restore(std::move(kept));
    }
}

// All but the spheres and their lists. Returns the step of the last list build.
std::int64_t restore_progress(GranularState& state, const Archive& in) {
    const std::uint32_t stride = in.has("grains.stride") ? in.one<std::uint32_t>("grains.stride") : 1;
    require(is_allowed_stride(state.settings, state.walls, stride), "grains.stride");
    state.set_stride_taken(stride);
    state.step.number = Clock::span_end_from(state.clock.steps, stride);
    const auto [first_step, built_at] = in.one<GranularProgress>("grains.progress");
    require(std::min(first_step, built_at) >= 0 && std::max(first_step, built_at) <= state.step.number,
            "grains.progress");
    state.first_step = first_step;
    if (state.scene.air) in.value("grains.porosity_age", state.porosity_age);
    state.set_gravity(in.one<SavedSpace>("grains.space").gravity);
    state.send_poses();
    state.set_wear(in.all<std::uint64_t>("walls.wear"), in.one<double>("walls.wear_unit"));
    return built_at;
}

}  // namespace

void save_state(GranularState& state, const Archive& out) {
    out.put("grains.progress", std::array{GranularProgress{state.first_step, state.built_at}});
    out.put("grains.stride", std::array{state.step.stride});
    out.value("grains.drift", state.drift_velocity);
    out.put("grains.lanes", std::array{lanes_of(state)});
    const Space& space = state.space;
    out.put("grains.space", std::array{SavedSpace{space.world().box.min,
                                                  {space.quantum(0), space.quantum(1), space.quantum(2)},
                                                  vec_at(state.step.gravity),
                                                  state.velocity_lag()}});
    std::size_t small = 0;
    for (const SizeClass* each : state.classes()) {
        out.from_each_rank([&] {
            const std::size_t count = save_spheres(each->set, out);
            if (each == &state.small) small = count;
        });
    }
    out.put("grains.small", std::array{static_cast<std::uint32_t>(state.ranks.total(small))});
    for (const SizeClass* each : state.classes()) {
        if (!each->clumps) continue;
        std::vector<SavedClump> clumps = each->clumps->save();
        std::erase_if(clumps, [&](const SavedClump& saved) { return state.is_copy(saved.clump); });
        out.from_each_rank([&] { out.put("clumps." + each->set.name, clumps); });
    }
    out.from_each_rank([&] {
        save_history(state, out);
        save_attributes(state.attributes(), out);
        if (state.scene.has_bonds()) out.put("grains.bonds", state.bonds());
    });
    if (state.scene.air) out.value("grains.porosity_age", state.porosity_age);
    if (state.scene.cell) out.value("grains.strain_at_build", state.strain_at_build);
    out.value("walls.approach", state.wall_approach);
    out.value("walls.wear_unit", state.wear_unit);
    out.put("walls.wear", state.wear());
}

void restore_state(GranularState& state, const Archive& in) {
    const std::int64_t built_at = restore_progress(state, in);
    {
        const auto saved = in.all<SavedSphere>("grains.spheres");
        const std::size_t small = std::min<std::size_t>(in.one<std::uint32_t>("grains.small"), saved.size());
        const auto of = [&](const SizeClass* each) {
            return each == &state.small ? std::span(saved).first(small) : std::span(saved).subspan(small);
        };
        std::vector<std::uint32_t> ids(saved.size());
        std::ranges::transform(saved, ids.begin(), &SavedSphere::id);
        require(are_distinct(std::move(ids)), "grains.spheres");
        for (const SavedSphere& sphere : saved) check_saved(state, sphere);
        for (SizeClass* each : state.classes()) {
            each->set.start_loading(of(each).size(), [all = of(each)](std::size_t k) { return at_anchor(all[k]); });
            each->set.finish_loading();
            each->attributes.start(0, 0, read_attributes(in));
            if (!each->clumps) continue;
            std::vector<std::uint32_t> members;
            for (const SavedSphere& sphere : of(each)) {
                if ((sphere.tag & MEMBER_BIT) != 0) members.push_back(sphere.id);
            }
            each->clumps->restore(in.all<SavedClump>("clumps." + each->set.name));
            check_saved(state, each->clumps->save(), std::move(members));
        }
        if (state.scene.cell) state.deform(read_strain(in));
        save_springs(state);
        rebuild_lists(state);
        state.follow_cell();
        for (SizeClass* each : state.classes()) move_on(each->set, of(each), state.step.number);
    }
    state.built_at = built_at;
    state.drift_velocity = in.one<Vec3>("grains.drift");
    state.wall_approach = in.one<double>("walls.approach");
    // Lists of the other form hold some pairs from the side that these do not.
    const Sides sides = in.one<std::uint32_t>("grains.lanes") == lanes_of(state) ? Sides::as_listed : Sides::either;
    import_history(state, read_springs(in), in.all<WallTouch>("grains.touches"), sides);
    state.load_bonds(read_bonds(in, state.scene));
}

std::vector<Departure> restore_share(GranularState& state, const Archive& in) {
    restore_progress(state, in);
    const auto [first, end] = state.ranks.share_of(in.count<SavedSphere>("grains.spheres"));
    std::vector<kernels::Departed> departed;
    std::vector<PlacedSphere> own;
    own.reserve(end - first);
    in.for_each<SavedSphere>("grains.spheres", first, end, [&](SavedSphere saved) {
        check_saved(state, saved);
        kernels::Point point{};
        for (std::size_t axis = 0; axis < 3; ++axis) point.at[axis] = saved.anchor[axis] + saved.moved[axis];
        if (saved.left_by != 0)
            return departed.push_back({point, remains_of(saved, state.step.number), saved.id, 0, 0});
        std::ranges::copy(kernels::wrap_point(&state.step.lattice, point).at, saved.anchor.begin());
        own.push_back(at_anchor(saved));
    });
    const std::vector<std::uint32_t> cuts = restore_share_of_clumps(state, in);
    own = state.ranks.deliver(std::move(own), [&](const PlacedSphere& sphere) {
        if ((sphere.stash.motion.tag & MEMBER_BIT) != 0) return rank_of_member(cuts, sphere.id);
        return state.migration->partition().owner_of(
            state.space.at_rest(state.space.to_position(kernels::point_of(sphere.page, sphere.stash.position), {})));
    });
    departed = state.ranks.deliver(std::move(departed),
                                   [&](const kernels::Departed& each) { return rank_of_member(cuts, each.id); });
    std::vector<Departure> departures = departures_of(state, departed);
    drop_departed_clumps(state, departed, own);
    for (SizeClass* each : state.classes()) {
        std::vector<std::uint32_t> members;
        const auto belongs = [&](const PlacedSphere& sphere) {
            if ((sphere.stash.motion.tag & MEMBER_BIT) == 0)
                return &state.class_of(sphere.stash.position.radius) == each;
            return each->clumps->owner_of(sphere.id) != nullptr;
        };
        const auto count =
            static_cast<std::size_t>(std::stable_partition(own.begin(), own.end(), belongs) - own.begin());
        for (const PlacedSphere& sphere : std::span(own).first(count)) {
            if ((sphere.stash.motion.tag & MEMBER_BIT) != 0) members.push_back(sphere.id);
        }
        if (each->clumps) check_saved(state, each->clumps->save(), std::move(members));
        each->set.start_loading(count, [&](std::size_t k) { return own[k]; });
        each->set.finish_loading();
        each->attributes.start(0, 0, read_attributes(in));
    }
    own = std::vector<PlacedSphere>();
    save_springs(state);
    rebuild_lists(state);

    const std::vector<std::uint32_t> ids = take_frame(state, {.fields = {}, .members = true}).ids;
    const auto is_own = [&](std::uint32_t id) { return std::ranges::binary_search(ids, id); };
    std::vector<WallTouch> touches;
    in.for_each<WallTouch>("grains.touches", 0, in.count<WallTouch>("grains.touches"), [&](const WallTouch& touch) {
        if (is_own(touch.owner)) touches.push_back(touch);
    });
    import_history(state,
                   read_springs(in, [&](const SavedPair& pair) { return is_own(pair.owner) || is_own(pair.partner); }),
                   touches, Sides::either);
    state.load_bonds(read_bonds(in, state.scene));
    return departures;
}

}  // namespace talus
