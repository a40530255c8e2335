#include "sim/solvers/mpm/point_set.hpp"

#include <map>

#include "kernels/solvers/mpm/order.cl"
#include "kernels/solvers/mpm/scatter.cl"
#include "sim/solvers/mpm/point_view.hpp"

namespace talus {
namespace {

// Points that are worth a thread.
constexpr std::size_t point_grain = 512;

// Sand that does not soften stops dilating when it has gained this share of its volume.
constexpr double most_dilation = 0.1;

void add_dilation_and_softening(kernels::Substance& sand, const Continuum& continuum, double peak_angle) {
    const double angle =
        continuum.residual_friction_angle ? *continuum.residual_friction_angle * radians_in_degree : peak_angle;
    const double dilation = std::sin(continuum.dilation_angle * radians_in_degree);
    if (dilation > 0)
        sand.third =
            static_cast<float>(continuum.softening_strain.value_or(most_dilation / (std::numbers::sqrt3 * dilation)));
    sand.dilation = static_cast<float>(dilation);
    sand.softening = static_cast<float>(1 / continuum.softening_strain.value_or(HUGE_VAL));
    sand.residual_first = static_cast<float>(std::sin(angle));
    sand.residual_second =
        static_cast<float>(continuum.residual_cohesion.value_or(continuum.cohesion) * std::cos(angle));
}

kernels::Substance substance_for(const Continuum& continuum, const Scene& scene, double mass, double volume,
                                 double full_node, Strength strength) {
    const auto [shear, lame] = moduli_of(continuum, scene);
    const auto with = [&, shear = shear, lame = lame](float model, double first, double second, double third) {
        const auto narrow = [](double value) { return static_cast<float>(value); };
        return kernels::Substance{narrow(mass),
                                  narrow(volume),
                                  narrow(shear),
                                  narrow(lame),
                                  model,
                                  narrow(first),
                                  narrow(second),
                                  narrow(third),
                                  0,
                                  0,
                                  0,
                                  0};
    };
    switch (continuum.model) {
        case ContinuumModel::sand: {
            const double angle = friction_angle_of(continuum, scene);
            if (strength == Strength::endless) return with(SAND_MODEL, std::sin(angle), 10 * shear, 0);
            kernels::Substance sand = with(SAND_MODEL, std::sin(angle), continuum.cohesion * std::cos(angle), 0);
            add_dilation_and_softening(sand, continuum, angle);
            return sand;
        }
        case ContinuumModel::snow:
            return with(SNOW_MODEL, continuum.critical_compression, continuum.critical_stretch, continuum.hardening);
        case ContinuumModel::fluid: return with(FLUID_MODEL, continuum.viscosity, 1 / full_node, 0);
        case ContinuumModel::metal: return with(METAL_MODEL, continuum.yield_stress, continuum.hardening_modulus, 0);
        default: return with(continuum.law == ElasticLaw::corotated ? COROTATED_MODEL : NEO_HOOKEAN_MODEL, 0, 0, 0);
    }
}

std::pair<Block, kernels::PointPlace> locate(const ContinuumGrid& grid, const Vec3& position, std::uint32_t id) {
    Block block{};
    kernels::PointPlace place{{}, id};
    for (std::size_t axis = 0; axis < 3; ++axis) {
        const double cells = (position[axis] - grid.origin[axis]) / grid.cell[axis] - 0.5;
        block[axis] = static_cast<std::int32_t>(std::floor((cells - 1) / 4));
        place.at[axis] = static_cast<int>(std::lround((cells - 4.0 * block[axis]) * ONE_CELL));
    }
    return {grid.wrap(block), place};
}

}  // namespace

PointSet::PointSet(Executor& owner, Place where, const Scene& scene, const Partition* split)
    : executor(owner),
      place(where),
      grid(scene),
      partition(split),
      ranks(ranks_of(split)),
      fields(fields_of(scene)),
      starts(owner.buffer<std::uint32_t>("starts of blocks")),
      places(owner.buffer<kernels::PointPlace>("places of material points")),
      points(owner.buffer<float>("material points")),
      exertions(owner.buffer<float>("stresses of material points")),
      answers(owner, "forces on material points"),
      loads(owner.buffer<kernels::LoadOnPoint>("loads on material points")),
      substances(owner.buffer<kernels::Substance>("substances")),
      bricks(owner.buffer<kernels::Brick>("bricks of the grid")),
      covers(owner.buffer<kernels::BrickCover>("covers of bricks")),
      patches(owner.buffer<kernels::PatchNode>("patches of the grid")),
      scene_(scene),
      next_starts_(executor.buffer<std::uint32_t>("next starts of blocks")),
      histogram_(owner.buffer<std::uint32_t>("moves between blocks")),
      order_(owner.buffer<std::uint32_t>("order of material points")),
      wanted_(owner.buffer<std::uint32_t>("wanted material points")),
      fetch_wanted_(
          owner, {host_task("fetch places", {{places.storage(), false, wanted_.storage(), sizeof(kernels::PointPlace)}},
                            [] {})}) {
    if (partition != nullptr) shared.emplace(*this);
}

// By their middles, a layer of blocks would go to one side of a cut whole, and that may be a tenth of all points. So
// the place that stands for a block moves through it from one end of the matter to the other, and the border has a
// step.
unsigned PointSet::owner_of(const Block& block) const {
    const Box& all = partition->occupied();
    const Vec3 size = all.size();
    const Vec3 middle = scene_.world.wrap(middle_of(grid.wrap(block)));
    Vec3 point = middle;
    for (std::size_t axis = 0; axis < 3; ++axis) {
        const std::size_t along = size[(axis + 1) % 3] > size[(axis + 2) % 3] ? (axis + 1) % 3 : (axis + 2) % 3;
        if (size[along] > 8 * grid.cell[along] && !grid.is_across[axis])
            point[axis] +=
                4 * grid.cell[axis] * std::clamp((middle[along] - all.centre()[along]) / size[along], -0.5, 0.5);
    }
    return partition->owner_of(point);
}

std::vector<unsigned> PointSet::ranks_around(const Block& block) const {
    std::vector<unsigned> found;
    if (const Vec3 middle = middle_of(block);
        partition->interior(6.001 * std::ranges::max(grid.cell)).meets({middle, middle}))
        return found;
    for (int k = 0; k < 27; ++k) {
        const unsigned rank = owner_of(moved_by(block, k));
        if (rank != ranks.rank() && std::ranges::count(found, rank) == 0) found.push_back(rank);
    }
    return found;
}

double PointSet::mass_of(std::size_t continuum) const {
    return parts[continuum].volume * density_of(scene_.continua[continuum], scene_);
}

void PointSet::set_constants(Strength strength) {
    mass_unit = 0;
    for (std::size_t k = 0; k < parts.size(); ++k) mass_unit = std::max(mass_unit, mass_of(k));
    // The mass of a field tells its volume only where that has one density.
    const bool is_mixed = fields != fields_of(scene_);
    std::vector<kernels::Substance> table(parts.size());
    for (std::size_t k = 0; k < parts.size(); ++k) {
        const double mass = mass_of(k) / mass_unit;
        const double full_node = mass * grid.volume_in_node() / parts[k].volume;
        table[k] = substance_for(scene_.continua[k], scene_, mass, parts[k].volume / mass_unit,
                                 is_mixed ? HUGE_VAL : full_node, strength);
    }
    executor.assign(substances, table);
}

void PointSet::set_motion(float* point, std::size_t continuum, const Vec3& from_centre) const {
    const Continuum& own = scene_.continua[continuum];
    set_vector(point, POINT_VELOCITY, own.velocity + cross(own.spin, from_centre));
    for (std::size_t axis = 0; axis < 3; ++axis) {
        Vec3 edge{};
        edge[axis] = scene_.mpm.is_affine() && !grid.is_across[axis] ? grid.cell[axis] : 0;
        set_vector(point, POINT_AFFINE + 3 * axis, cross(own.spin, edge));
    }
}

void PointSet::deliver(std::span<ContinuumFill> fills) const {
    for (ContinuumFill& fill : partition != nullptr ? fills : fills.first(0)) {
        const auto rank_for = [&](const Vec3& position) { return owner_of(locate(grid, position, 0).first); };
        const std::uint32_t* first = fill.numbers.data();
        fill.numbers = ranks.deliver(std::move(fill.numbers), [&](const std::uint32_t& number) {
            return rank_for(fill.positions[static_cast<std::size_t>(&number - first)]);
        });
        fill.positions = ranks.deliver(std::move(fill.positions), rank_for);
    }
}

void PointSet::load(std::vector<ContinuumFill> fills, std::uint32_t first) {
    first_id = first;
    // First how many each block has, and then where its next goes.
    std::map<FieldBlock, std::uint32_t> next;
    for (const ContinuumFill& fill : fills) {
        count_ += static_cast<std::uint32_t>(fill.positions.size());
        for (const Vec3& position : fill.positions) ++next[{locate(grid, position, 0).first, fields[parts.size()]}];
        parts.push_back({(parts.empty() ? first_id : parts.back().end_id) + fill.count, fill.volume});
    }
    std::vector<std::uint32_t> begins{0};
    for (auto& [block, size] : next) {
        blocks.push_back(block.at);
        block_fields.push_back(block.field);
        begins.push_back(begins.back() + std::exchange(size, begins.back()));
    }
    executor.assign(starts, begins);
    places.renew(padded());
    points.renew(std::size_t{padded()} * POINT_WORDS);
    const auto to_places = executor.write(places);
    const auto to_points = executor.write(points);
    std::ranges::fill(to_points, 0.0F);
    for (std::uint32_t index = 0; index < fills.size(); ++index) {
        const ContinuumFill fill = std::move(fills[index]);
        const auto first_of_fill = static_cast<std::uint32_t>(parts[index].end_id - fill.count);
        for (std::size_t k = 0; k < fill.positions.size(); ++k) {
            const Vec3& position = fill.positions[k];
            const auto [block, at] = locate(grid, position, first_of_fill + fill.numbers[k]);
            const std::uint32_t i = next[{block, fields[index]}]++;
            to_places[i] = at;
            float* point = &to_points[kernels::tiled(i, POINT_WORDS)];
            set_motion(point, index, position - fill.centre);
            *WORD_AT(point, POINT_TAG) = kernels::float_with_bits(index);
        }
    }
    fill_words(executor, place, exertions.as<std::uint32_t>(), std::size_t{padded()} * EXERTION_WORDS, 0);
    set_constants();
    sort();
}

std::vector<kernels::PointRecord> PointSet::records_of(const std::vector<std::uint32_t>& listed, bool removes) {
    const auto records = executor.buffer<kernels::PointRecord>("parting material points");
    records.renew(listed.size());
    executor.assign(wanted_, listed);
    executor.launch(place, "migrate points", TALUS_KERNEL(take_points), listed.size(), removes ? 1U : 0U, wanted_,
                    points.as<std::uint32_t>(), exertions.as<std::uint32_t>(), places, records);
    const auto taken = executor.read(records);
    return {taken.begin(), taken.end()};
}

void PointSet::append(std::span<const std::pair<FieldBlock, std::uint32_t>> more,
                      const std::vector<kernels::PointRecord>& records) {
    const std::uint32_t first = count_;
    const auto own_starts = executor.read(starts);
    std::vector<std::uint32_t> begins(own_starts.begin(), own_starts.end());
    begins.resize(blocks.size() + 1);
    for (const auto& [block, size] : more) {
        blocks.push_back(block.at);
        block_fields.push_back(block.field);
        begins.push_back(count_ += size);
    }
    executor.assign(starts, begins);
    const auto make_room = [&](const Words& words, std::size_t each) {
        if (words.size() >= each * padded()) return;
        const Words longer = executor.buffer<std::uint32_t>("more material points");
        longer.renew(each * round_up(count_ + count_ / 16, TILE));
        executor.launch(place, "migrate points", TALUS_KERNEL(copy_point_words), {words.size(), 1U << 16U}, words,
                        longer);
        words.swap_contents(longer);
    };
    make_room(places.as<std::uint32_t>(), sizeof(kernels::PointPlace) / sizeof(std::uint32_t));
    make_room(points.as<std::uint32_t>(), POINT_WORDS);
    make_room(exertions.as<std::uint32_t>(), EXERTION_WORDS);
    const auto arrived = executor.buffer<kernels::PointRecord>("arriving material points");
    executor.assign(arrived, records);
    executor.launch(place, "migrate points", TALUS_KERNEL(put_points), records.size(), first, arrived, places,
                    points.as<std::uint32_t>(), exertions.as<std::uint32_t>());
}

void PointSet::move_words(const Buffer<float>& records, std::uint32_t words) {
    const Words scratch = patches.as<std::uint32_t>();
    for (std::uint32_t first = 0; first < words; first += 4) {
        const std::uint32_t taken = std::min(words - first, 4U);
        executor.launch(place, "sort points", TALUS_KERNEL(take_words), padded(), order_, count_,
                        records.as<std::uint32_t>(), words, first, taken, scratch);
        executor.launch(place, "sort points", TALUS_KERNEL(put_words), over_points(), scratch, words, first, taken,
                        records.as<std::uint32_t>());
    }
}

void PointSet::sort() {
    if (before_sort) before_sort();
    const Work old_blocks(blocks.size(), 4);
    histogram_.renew(blocks.size() * BLOCK_MOVES);
    executor.launch(place, "sort points", TALUS_KERNEL(count_block_moves), old_blocks, starts, places, histogram_);
    // What the host is about to fill comes in the same wait.
    next_starts_.renew(starts.size());
    executor.fetch({writes(histogram_), writes(next_starts_), writes(bricks), writes(covers)});
    const auto histogram = executor.write(histogram_);
    std::vector<std::pair<FieldBlock, std::uint32_t>> moves;
    for (std::uint32_t k = 0; k < histogram.size(); ++k) {
        const auto move = static_cast<int>(k % BLOCK_MOVES);
        if (histogram[k] > 0)
            moves.emplace_back(
                FieldBlock{grid.wrap(moved_by(blocks[k / BLOCK_MOVES], move)), block_fields[k / BLOCK_MOVES]}, k);
    }
    std::ranges::sort(moves);
    blocks.clear();
    block_fields.clear();
    copies_.clear();
    std::vector<std::uint32_t> begins;
    count_ = 0;
    for (const auto& [block, k] : moves) {
        if (blocks.empty() || FieldBlock{blocks.back(), block_fields.back()} != block) {
            blocks.push_back(block.at);
            block_fields.push_back(block.field);
            begins.push_back(count_);
        }
        count_ += std::exchange(histogram[k], count_);
    }
    begins.push_back(count_);

    // The patches serve as scratch space.
    patches.renew(std::max<std::size_t>(blocks.size() * PATCH_NODES, padded()));
    const Words by_block = patches.as<std::uint32_t>();
    order_.renew(count_);
    executor.launch(place, "sort points", TALUS_KERNEL(order_by_block), old_blocks, starts, places, histogram_,
                    by_block);
    executor.assign(next_starts_, begins);
    starts.swap_contents(next_starts_);
    executor.launch(place, "sort points", TALUS_KERNEL(order_by_cell), Work(blocks.size(), 4), starts, places, by_block,
                    order_);
    reorder();
}

void PointSet::split(std::span<const BlockSides> sides) {
    const std::vector<Block> whole = std::exchange(blocks, {});
    const std::vector<std::uint32_t> whole_fields = std::exchange(block_fields, {});
    const auto whole_starts = executor.read(starts);
    order_.renew(count_);
    const auto order = executor.write(order_);
    std::vector<std::uint32_t> begins{0};
    for (std::size_t block = 0; block < whole.size(); ++block) {
        const auto& [of_points, copies] = sides[block];
        for (std::size_t side = 0; side < std::max<std::size_t>(copies.size(), 1); ++side) {
            if (!copies.empty()) copies_.push_back({static_cast<std::uint32_t>(blocks.size()), copies[side]});
            blocks.push_back(whole[block]);
            block_fields.push_back(whole_fields[block]);
            std::uint32_t next = begins.back();
            for (std::uint32_t i = whole_starts[block]; i < whole_starts[block + 1]; ++i) {
                if (copies.empty() || of_points[i - whole_starts[block]] == side) order[next++] = i;
            }
            begins.push_back(next);
        }
    }
    executor.assign(starts, begins);
    patches.renew(std::max<std::size_t>(blocks.size() * PATCH_NODES, padded()));
    reorder();
}

void PointSet::reorder() {
    executor.launch(place, "sort points", TALUS_KERNEL(reorder_places), padded(), order_, count_, places,
                    patches.as<kernels::PointPlace>());
    executor.launch(place, "sort points", TALUS_KERNEL(copy_places), padded(), patches.as<kernels::PointPlace>(),
                    places);
    move_words(points, POINT_WORDS);
    move_words(exertions, EXERTION_WORDS);
    executor.launch(place, "sort points", TALUS_KERNEL(name_patches), Work(blocks.size(), 4), starts,
                    points.as<std::uint32_t>());
    lay_out_grid();
}

Work PointSet::over_points() const {
    const unsigned lanes = executor.shape(place).lanes;
    return {[this, lanes] { return padded() / lanes; }, point_grain / lanes};
}

Work PointSet::over_nodes() const {
    const unsigned lanes = executor.shape(place).lanes;
    return {[this, lanes] { return nodes() / lanes; }, 4 * point_grain / lanes};
}

std::vector<Task> PointSet::scatter(const kernels::PointStep& step, std::uint32_t gifts, const Buffer<float>& exerted,
                                    const Answers& answered, const Buffer<kernels::PatchNode>& into) const {
    const auto task = [&](const ChosenItems& items, const std::string& part) {
        return std::vector{kernel_task(place, "points to grid" + part, TALUS_KERNEL(scatter_points), items.work,
                                       items.listed, items.items, std::cref(step), gifts, starts, places, points,
                                       exerted, answered.of_walls, answered.of_others, loads, substances, into)};
    };
    if (!shared) return task(ChosenItems::all(executor, {[this] { return blocks.size(); }, 1}), "");
    return task(shared->halo.border(1), " at borders") + shared->send(into) + task(shared->halo.interior(1), "") +
           shared->receive(into);
}

Task PointSet::sample(const kernels::PointStep& step, const Words& near,
                      const Buffer<kernels::NearPoint>& sampled) const {
    const unsigned lanes = executor.shape(place).lanes;
    return kernel_task(place, "sample near points", TALUS_KERNEL(sample_near),
                       {[near, lanes] { return near.size() / lanes; }, 1024 / lanes}, std::cref(step), near, places,
                       points, patches, sampled);
}

std::span<const kernels::PointPlace> PointSet::read_places(std::span<const std::uint32_t> of_blocks,
                                                           std::uint32_t most) {
    if (place == Place::threads) return executor.read(places);
    executor.fetch({reads(starts), writes(wanted_)});
    const auto firsts = executor.read(starts);
    std::vector<std::uint32_t> indices;
    for (const std::uint32_t block : of_blocks) {
        const std::uint32_t stride = stride_for(firsts[block + 1] - firsts[block], most);
        for (std::uint32_t i = firsts[block]; i < firsts[block + 1]; i += stride) indices.push_back(i);
    }
    executor.assign(wanted_, indices);
    fetch_wanted_.run();
    return {places.on_host(), places.size()};
}

}  // namespace talus
