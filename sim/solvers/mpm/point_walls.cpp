#include "sim/solvers/mpm/point_walls.hpp"

#include "kernels/solvers/mpm/samples.cl"
#include "kernels/solvers/mpm/wall_rows.cl"

// POINT_WALL_PARAMETERS
#define WALL_TABLES shapes_, poses_, cell_starts_, listed_, triangles_, natures_, origins_

namespace talus {
namespace {

constexpr std::size_t rows_for_thread = 256;
constexpr std::size_t tiles_for_thread = 32;

std::vector<WallProbe> gauges_of(const Scene& scene) {
    std::vector<WallProbe> gauges = wall_loads_among(scene.probes);
    for (const std::uint32_t wall : walls_with_servos(scene)) gauges.push_back({WallProbe::Quantity::force, wall});
    return gauges;
}

}  // namespace

TALUS_RECORD(kernels::NearAnswer, force, unused, moments);
TALUS_RECORD(GaugeReading, load, stiffness);

PointWalls::PointWalls(PointSet& set, const Scene& scene, const Walls& walls)
    : set_(set),
      scene_(scene),
      walls_(walls),
      space_(scene.world, set.grid.finest() / 4),
      gauges_(gauges_of(scene)),
      probes_(wall_loads_among(scene.probes).size()),
      shapes_(set.executor.buffer<kernels::WallShape>("walls")),
      poses_(set.executor.buffer<kernels::WallPose>("wall poses")),
      cell_starts_(set.executor.buffer<std::uint32_t>("wall cells")),
      listed_(set.executor.buffer<std::uint32_t>("wall facets")),
      triangles_(set.executor.buffer<kernels::Triangle>("triangles")),
      outlets_(set.executor.buffer<kernels::Outlet>("outlets")),
      natures_(set.executor.buffer<kernels::PointOnWall>("continua on walls")),
      kinds_(set.executor.buffer<kernels::ParticleSample>("kinds of points")),
      origins_(set.executor.buffer<kernels::Point>("origins of patches")),
      near_(set.executor.buffer<std::uint32_t>("material points near walls")),
      starts_(set.executor.buffer<std::uint32_t>("starts of touches")),
      touches_(set.executor.buffer<kernels::PointTouch>("touches on walls")),
      old_starts_(set.executor.buffer<std::uint32_t>("old starts of touches")),
      old_touches_(set.executor.buffer<kernels::PointTouch>("old touches on walls")),
      first_rows_(set.executor.buffer<std::uint32_t>("rows of tiles")),
      first_touches_(set.executor.buffer<std::uint32_t>("touches of tiles")),
      row_scanner_(set.executor, set.place),
      touch_scanner_(set.executor, set.place),
      sampled_(set.executor.buffer<kernels::NearPoint>("material points at walls")),
      drags_(set.executor.buffer<kernels::NearDrag>("drags of walls")),
      pushes_(set.executor.buffer<kernels::WallPush>("pushes on walls")),
      planned_gauges_(set.executor.buffer<kernels::WallGauge>("wall gauges")),
      gauge_parts_(set.executor.buffer<kernels::GaugeLoad>("parts of wall loads")),
      departed_count_(set.executor.buffer<std::uint32_t>("count of departed points")),
      departed_(set.executor.buffer<kernels::DepartedPoint>("departed points")),
      readings_(gauges_.size()) {
    const WallTables tables = wall_tables(scene, space_, 1, 1);
    set.executor.assign(shapes_, tables.shapes);
    set.executor.assign(cell_starts_, tables.starts);
    set.executor.assign(listed_, tables.listed);
    set.executor.assign(triangles_, tables.triangles);
    set.executor.assign(outlets_, outlet_table(scene, space_, 1));
    world_.lattice = space_.lattice();
    for (std::size_t axis = 0; axis < 3; ++axis) {
        world_.quanta_in_cell[axis] = std::lround(set.grid.cell[axis] / space_.quantum(axis));
        world_.per_cell[axis] = static_cast<float>(1 / set.grid.cell[axis]);
    }
    world_.quantum = static_cast<float>(space_.nominal_quantum());
    world_.cell = static_cast<float>(set.grid.finest());
    world_.margin = static_cast<float>(set.margin());
    world_.walls = static_cast<std::uint32_t>(scene.walls.size());
    world_.outlets = static_cast<std::uint32_t>(scene.outlets.size());
    pass_.lists_pushes = measures_wall_forces(scene) || !gauges_.empty() ? 1 : 0;
}

void PointWalls::set_constants(std::span<const PointNature> natures) {
    std::vector<kernels::PointOnWall> table;
    std::vector<kernels::ParticleSample> kinds;
    for (const PointNature& nature : natures) {
        kinds.push_back(sample_of(space_, NONE, scene_.world.box.min, {}, nature.mass, nature.radius, nature.material));
        for (const Wall& wall : scene_.walls) {
            const bool wets = nature.is_fluid && !wall.slip && (nature.viscosity > 0 || wall.roughness > 0);
            table.push_back({static_cast<float>(nature.radius), static_cast<float>(nature.mass / set_.mass_unit),
                             static_cast<float>(nature.full_node), static_cast<float>(nature.frictions[wall.material]),
                             static_cast<float>(nature.viscosity), static_cast<float>(wall.roughness), wets ? 1U : 0U,
                             nature.is_whole ? 1U : 0U});
        }
    }
    set_.executor.assign(natures_, table);
    set_.executor.assign(kinds_, kinds);
}

void PointWalls::set_present(std::span<const std::uint32_t> signature) {
    const auto outlets = set_.executor.write(outlets_);
    const auto shapes = set_.executor.write(shapes_);
    for (std::size_t k = 0; k < outlets.size(); ++k) {
        outlets[k].from = signature[k] != 0 ? 0 : NEVER;
        outlets[k].until = NEVER;
    }
    for (std::size_t k = 0; k < shapes.size(); ++k) shapes[k].from = signature[outlets.size() + k] == k ? 0 : NEVER;
}

kernels::WallPose PointWalls::pose_of(const Surroundings& around, std::size_t wall) const {
    const WallSweep& sweep = around.sweep_of(wall);
    const Pose frame = sweep.pose * frame_of(scene_.walls[wall], scene_.world, space_);
    kernels::WallPose pose = kernel_pose(frame, scene_.world, space_);
    std::ranges::copy(narrowed(sweep.velocity_at(frame.shift)), std::begin(pose.velocity));
    std::ranges::copy(narrowed(sweep.spin), std::begin(pose.spin));
    std::ranges::copy(narrowed(sweep.belt), std::begin(pose.belt));
    return pose;
}

void PointWalls::plan_turn(const Surroundings& around, std::int64_t number) {
    if (!walls_.move() && has_poses_) return;
    has_poses_ = true;
    for (std::size_t wall = 0; wall < scene_.walls.size(); ++wall) next_poses_.push_back(pose_of(around, wall));
    for (const WallProbe& gauge : gauges_)
        next_gauges_.push_back(kernel_gauge(gauge, walls_.centre_of(gauge, number), scene_.world, space_));
}

void PointWalls::send_plan() {
    if (next_poses_.empty()) return;
    set_.executor.assign(poses_, std::exchange(next_poses_, {}));
    set_.executor.assign(planned_gauges_, std::exchange(next_gauges_, {}));
}

void PointWalls::begin_turn(std::size_t turn, const ContactPass& pass) {
    const auto listed = static_cast<std::uint32_t>(walls_.move() ? turn : 0);
    pass_.spring_time = static_cast<float>(pass.spring_time);
    pass_.is_trial = pass.is_trial ? 1 : 0;
    pass_.first_pose = listed * world_.walls;
    first_gauge_ = listed * gauge_count();
}

void PointWalls::send_origins() {
    if (origins_of_ == set_.blocks) return;
    origins_of_ = set_.blocks;
    std::vector<kernels::Point> origins(origins_of_.size());
    for (std::uint32_t block = 0; block < origins.size(); ++block)
        origins[block] = space_.to_point(scene_.world.wrap(set_.position_of({}, block)));
    set_.executor.assign(origins_, origins);
}

void PointWalls::sample(const Samples& into) {
    send_origins();
    into.renew(set_.count());
    set_.executor.launch(set_.place, "sample points", TALUS_KERNEL(sample_points), into.size(), world_, kinds_,
                         origins_, set_.places, set_.points, into);
}

// Of all that goes with the rows and is not saved.
void PointWalls::renew_scratch() {
    touch_count_ = static_cast<std::uint32_t>(touches_.size());
    sampled_.renew(near_.size());
    drags_.renew(scene_.mpm.is_implicit() ? touches_.size() : 0);
    pushes_.renew(pass_.lists_pushes != 0 ? touches_.size() : 0);
    gauge_parts_.renew(std::size_t{gauge_runs()} * gauge_count());
    departed_.renew(rows());
    if (departed_count_.size() == 0 || std::exchange(collected_, 0) > 0)
        fill_words(set_.executor, set_.place, departed_count_, 1, 0);
}

void PointWalls::relist(const Surroundings& around) {
    Executor& executor = set_.executor;
    plan_turn(around, 0);
    send_plan();
    send_origins();
    const std::uint32_t tiles = set_.padded() / TILE;
    const Words words = set_.points.as<std::uint32_t>();
    const Words exertions = set_.exertions.as<std::uint32_t>();
    first_rows_.renew(tiles);
    first_touches_.renew(tiles);
    executor.launch(set_.place, "list points at walls", TALUS_KERNEL(count_points_at_walls), {tiles, tiles_for_thread},
                    world_, WALL_TABLES, outlets_, set_.places, words, exertions, first_rows_, first_touches_);
    row_scanner_.scan(first_rows_, tiles);
    touch_scanner_.scan(first_touches_, tiles);
    executor.fetch({reads(row_scanner_.total_word()), reads(touch_scanner_.total_word())});
    const std::uint32_t rows = row_scanner_.total();
    const std::uint32_t touches = touch_scanner_.total();
    starts_.swap_contents(old_starts_);
    touches_.swap_contents(old_touches_);
    near_.renew(round_up(rows, LANES));
    starts_.renew(tiles > 0 ? rows + 1 : 0);
    touches_.renew(touches);
    set_.answers.of_walls.renew(rows);
    executor.launch(set_.place, "list points at walls", TALUS_KERNEL(list_points_at_walls), {tiles, tiles_for_thread},
                    world_, rows, touches, WALL_TABLES, set_.places, words, first_rows_, first_touches_, old_starts_,
                    old_touches_, exertions, near_, starts_, touches_, set_.answers.of_walls);
    renew_scratch();
}

void PointWalls::preload(std::span<const Vec3> overlaps) {
    const auto near = set_.executor.read(near_);
    const auto starts = set_.executor.read(starts_);
    const auto touches = set_.executor.write(touches_);
    for (std::uint32_t row = 0; row < rows(); ++row) {
        for (kernels::PointTouch& touch : touches.subspan(starts[row], starts[row + 1] - starts[row])) {
            const Vec3 normal = vec_at(touch.normal);
            touch.forgiven -= static_cast<float>(
                dot(overlaps[near[row]], {normal[0] * normal[0], normal[1] * normal[1], normal[2] * normal[2]}));
        }
    }
}

Task PointWalls::sample_task(const kernels::PointStep& step) const { return set_.sample(step, near_, sampled_); }

Task PointWalls::press_task(const kernels::PointStep& step) const {
    return kernel_task(set_.place, "continua on walls", TALUS_KERNEL(press_on_walls),
                       {[this] { return rows(); }, rows_for_thread}, std::cref(step), world_, std::cref(pass_),
                       WALL_TABLES, outlets_, near_, starts_, sampled_, set_.points, set_.places, touches_,
                       set_.answers.of_walls, drags_, pushes_, departed_count_, departed_);
}

Task PointWalls::gauge_task() const {
    return kernel_task(set_.place, "sum wall loads", TALUS_KERNEL(gauge_wall_touches),
                       {[this] { return gauges_.empty() ? 0 : gauge_runs(); }, 4}, world_.lattice,
                       std::cref(touch_count_), std::cref(first_gauge_), gauge_count(), planned_gauges_, touches_,
                       pushes_, gauge_parts_);
}

Task PointWalls::stiffen_task(const Buffer<kernels::NearAnswer>& changes) const {
    return kernel_task(set_.place, "stiffen contacts", TALUS_KERNEL(stiffen_contacts),
                       {[this] { return rows(); }, 1024}, starts_, drags_, sampled_, changes);
}

std::vector<Departure> PointWalls::collect(const kernels::PointReport& report,
                                           std::span<const kernels::GaugeLoad> loads) {
    forces_.reset();
    for (std::size_t k = 0; k < readings_.size(); ++k)
        readings_[k] = {vec_at(loads[k].load) * -set_.mass_unit, loads[k].stiffness * set_.mass_unit};
    std::vector<Departure> departures;
    for (; collected_ < report.departed; ++collected_) {
        const auto& [point, id, left_by] = set_.executor.read(departed_)[collected_];
        const std::uint32_t continuum = set_.continuum_of(id);
        departures.push_back({id, outlet_of(left_by), scene_.continua[continuum].material, set_.mass_of(continuum),
                              space_.to_position(point, {})});
    }
    std::ranges::sort(departures, {}, &Departure::id);
    return departures;
}

void PointWalls::add_servo_loads(std::span<WallLoad> loads) const {
    // Behind the springs is the material, of which a servo meets two cells or more.
    constexpr double in_series = 1.0 / 6;
    for (std::size_t k = probes_; k < gauges_.size(); ++k) {
        WallLoad& load = loads[gauges_[k].wall];
        load.force = load.force + readings_[k].load;
        load.stiffness += in_series * readings_[k].stiffness;
    }
}

const std::vector<WallForce>& PointWalls::forces() {
    if (forces_) return *forces_;
    std::vector<WallForce>& all = forces_.emplace();
    if (pushes_.size() == 0) return all;
    set_.executor.fetch({reads(touches_), reads(pushes_)});
    const auto touches = set_.executor.read(touches_);
    const auto pushes = set_.executor.read(pushes_);
    for (std::size_t k = 0; k < pushes.size(); ++k) {
        if (pushes[k].stiffness == 0) continue;
        const Vec3 force = vec_at(touches[k].force) * set_.mass_unit;
        const Vec3 normal = vec_at(touches[k].normal);
        all.push_back({touches[k].wall, space_.to_position(pushes[k].at, {}), force * -1, dot(force, normal),
                       slip_of(force, normal, pushes[k].friction, vec_at(pushes[k].velocity))});
    }
    return all;
}

bool PointWalls::bear_any() const {
    return std::ranges::any_of(set_.executor.read(set_.answers.of_walls),
                               [](const kernels::NearAnswer& answer) { return vec_at(answer.force) != Vec3{}; });
}

std::span<const kernels::PointTouch> PointWalls::touches_of(std::uint32_t answer) const {
    if (answer == 0) return {};
    const auto starts = set_.executor.read(starts_);
    return set_.executor.read(touches_).subspan(starts[answer - 1], starts[answer] - starts[answer - 1]);
}

std::uint32_t PointWalls::add_rows(std::span<const std::uint32_t> counts,
                                   std::span<const kernels::PointTouch> touches) {
    const std::size_t first = std::max<std::size_t>(starts_.size(), 1);
    if (counts.empty()) return static_cast<std::uint32_t>(first);
    const auto starts = set_.executor.lengthen(starts_, first + counts.size());
    for (std::size_t k = 0; k < counts.size(); ++k) starts[first + k] = starts[first + k - 1] + counts[k];
    std::ranges::copy(touches, set_.executor.lengthen(touches_, starts.back()).subspan(starts[first - 1]).begin());
    return static_cast<std::uint32_t>(first);
}

void PointWalls::serialize_forces(const Archive& archive, const Ranks& ranks) {
    std::vector<WallForce> all = forces();
    archive.list_in_shares("wall_forces", all, ranks);
    for (const WallForce& each : all)
        require(each.wall < scene_.walls.size() && each.triangle < 0 && are_sane(each.point, each.force),
                "continua.wall_forces");
    forces_ = std::move(all);
}

void PointWalls::serialize_loads(const Archive& archive) {
    serialize_forces(archive, set_.ranks);
    std::vector<GaugeReading> servos(readings_.begin() + static_cast<std::ptrdiff_t>(probes_), readings_.end());
    for (GaugeReading& each : servos) {
        set_.ranks.reduce(each.load, Reduction::sum);
        each.stiffness = set_.ranks.sum(each.stiffness);
    }
    archive.values("walls.servo_loads", servos);
    if (archive.is_loading() && set_.ranks.is_first()) std::ranges::copy_backward(servos, readings_.end());
}

bool PointWalls::serialize(const Archive& archive, bool sorted) {
    Executor& executor = set_.executor;
    serialize_forces(archive, Ranks::alone());
    if (!archive.has("walls.starts")) return false;
    archive.buffer("walls.starts", executor, starts_);
    archive.buffer("walls.points", executor, near_);
    archive.buffer("walls.touches", executor, touches_);
    archive.buffer("walls.answers", executor, set_.answers.of_walls);
    // A resumed run may have other probes.
    std::vector<GaugeReading> servos(readings_.begin() + static_cast<std::ptrdiff_t>(probes_), readings_.end());
    archive.values("walls.servo_loads", servos);
    if (!archive.is_loading()) return true;
    std::ranges::copy_backward(servos, readings_.end());
    check_restored(sorted);
    send_origins();
    renew_scratch();
    return true;
}

void PointWalls::check_restored(bool sorted) const {
    Executor& executor = set_.executor;
    const auto starts = executor.read(starts_);
    require(starts.size() == rows() + 1 && std::ranges::is_sorted(starts) && starts.back() == touches_.size() &&
                near_.size() == round_up(rows(), LANES),
            "continua.walls.starts");
    for (const std::uint32_t index : executor.read(near_))
        require(sorted || index < set_.count(), "continua.walls.points");
    for (const kernels::PointTouch& touch : executor.read(touches_)) {
        require((touch.wall == NONE || touch.wall < scene_.walls.size()) && touch.face < 5 &&
                    are_sane(touch.distance, touch.unseen, std::to_array(touch.normal)),
                "continua.walls.touches");
    }
    const auto words = executor.read(set_.exertions.as<std::uint32_t>());
    for (std::uint32_t i = 0; i < set_.padded(); ++i)
        require(*WORD_AT(&words[kernels::tiled(i, EXERTION_WORDS)], POINT_WALL_ANSWER) <= rows(), "continua.exertions");
}

void PointWalls::adopt(const std::map<std::uint32_t, std::vector<kernels::PointTouch>>& touches,
                       std::span<const GaugeReading> by_wall) {
    const auto places = set_.executor.read(set_.places);
    const auto words = set_.executor.write(set_.exertions.as<std::uint32_t>());
    std::vector<std::uint32_t> starts{0};
    std::vector<std::uint32_t> near;
    std::vector<kernels::PointTouch> all;
    for (std::uint32_t i = 0; i < set_.padded(); ++i) {
        const auto own = touches.find(places[i].id);
        if (own != touches.end()) {
            near.push_back(i);
            all.insert(all.end(), own->second.begin(), own->second.end());
            starts.push_back(static_cast<std::uint32_t>(all.size()));
        }
        *WORD_AT(&words[kernels::tiled(i, EXERTION_WORDS)], POINT_WALL_ANSWER) =
            own != touches.end() ? static_cast<std::uint32_t>(starts.size() - 1) : 0;
    }
    set_.executor.assign(set_.answers.of_walls, std::vector<kernels::NearAnswer>(near.size()));
    near.resize(round_up(near.size(), LANES));
    set_.executor.assign(near_, near);
    set_.executor.assign(starts_, starts);
    set_.executor.assign(touches_, all);
    for (std::size_t k = 0; k < gauges_.size(); ++k) readings_[k] = by_wall[gauges_[k].wall];
}

}  // namespace talus
