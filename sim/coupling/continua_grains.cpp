#include "sim/coupling/continua_grains.hpp"

#include "kernels/coupling/fluid_grains.cl"
#include "kernels/solvers/mpm/contact_law.h"
#include "scheduler/parallel.hpp"
#include "sim/geometry/shape/closest_point.hpp"
#include "sim/model/materials.hpp"
#include "sim/solvers/mpm/volume_grid.hpp"

namespace talus {

// What a grain remembers of the matter that it touches.
struct GrainTouch {
    std::uint32_t id;
    std::uint32_t continuum = NONE;  // of a solid
    std::uint32_t is_wet = 0;
    float forgiven = 0;  // of the overlap, as much as it began with
    std::array<float, 3> spring{};
    std::array<float, 3> anchor{};   // the force that holds a buried one
    std::array<float, 3> flow{};     // of a fluid around it
    std::array<float, 3> wetting{};  // the force of that
};
TALUS_RECORD(GrainTouch, id, continuum, is_wet, forgiven, spring, anchor, flow, wetting);

namespace {

// In cells. The kernel's own cell is then a little more than the points' spacing, so it does not see them singly.
constexpr double surface_width = 0.4;
// Over the mass, with the span as the unit of time.
constexpr double grain_stiffness = 0.25;
// In widths under the surface: where a grain begins to be buried, and is so wholly.
constexpr double burial_from = 1.2;
constexpr double burial_to = 2.0;

constexpr const char* grains_task = "continuum-grain";

using Reading = kernels::VolumeReading;

// Each has its density and its viscosity. Its material only keeps kinds apart.
std::vector<VolumeMatter> matters_of(const Scene& scene, bool are_fluids) {
    std::vector<VolumeMatter> matters;
    for (const Continuum& continuum : scene.continua) {
        const auto [density, viscosity, material] =
            narrowed(Vec3{density_of(continuum, scene), continuum.viscosity, static_cast<double>(continuum.material)});
        matters.push_back(
            {(continuum.model == ContinuumModel::fluid) == are_fluids ? 1.0 : 0.0, {density, viscosity, material}});
    }
    return matters;
}

class GrainsOnPoints final : public PointPartner {
public:
    GrainsOnPoints(ContinuumSolver& continua, double least_radius)
        : continua_(continua),
          executor_(*continua.environment().executor),
          scene_(continua.environment().scene),
          cell_(finest_cell(scene_.continua)),
          span_(continua.environment().clock.seconds_at(continua.period())),
          probing_{grains_task,
                   LoadSource::grains,
                   surface_width * cell_,
                   std::ranges::max(scene_.world.box.size()) / 0x1p30,
                   0,
                   4 * std::pow(least_radius, 3)},
          walls_(scene_, continua.environment().walls),
          probes_(executor_.buffer<kernels::VolumeProbe>("grains at continua")),
          readings_(executor_.buffer<Reading>("continua at grains")),
          pushes_(executor_.buffer<kernels::VolumePush>("grains on continua")) {}

    void end_span() override {
        if (!solids_ && !fluids_) make_grids();
        list_grains();
        if (grains_.empty() && std::exchange(has_let_go_, true)) return;
        has_let_go_ = grains_.empty();
        walls_.look(continua_.environment().clock.time(), span_, 0);
        if (solids_) exchange(*solids_, &GrainsOnPoints::press, false);
        if (fluids_) exchange(*fluids_, &GrainsOnPoints::wet, solids_.has_value());
        touches_.clear();
        loads_.clear();
        for (const Grain& grain : grains_) {
            if (grain.touch.continuum == NONE && grain.touch.is_wet == 0) continue;
            touches_.push_back(grain.touch);
            loads_.push_back({grain.body.id, narrowed(grain.load.force), narrowed(grain.load.torque)});
        }
    }

    std::span<const OutsideLoad> loads() const override { return loads_; }

    void serialize(const Archive& archive) override {
        if (archive.is_loading() || !touches_.empty()) archive.list("grain_touches", touches_);
        for (const GrainTouch& touch : touches_)
            require(touch.continuum == NONE || touch.continuum < scene_.continua.size(), "continua.grain_touches");
    }

private:
    struct Grain {
        BodyView body;
        GrainTouch last;
        GrainTouch touch;
        Wrench load{};
    };
    // The share of the room between the walls that the matter fills, and its gradient.
    struct Filling {
        double share;
        Vec3 gradient;
    };
    using Law = Wrench (GrainsOnPoints::*)(Grain&, const Reading&, const VolumeGrid&) const;

    // Once the points are there.
    void make_grids() {
        for (const bool are_fluids : {false, true}) {
            const auto matters = matters_of(scene_, are_fluids);
            if (std::ranges::any_of(matters, [](const VolumeMatter& matter) { return matter.solid > 0; }))
                (are_fluids ? fluids_ : solids_).emplace(continua_, probing_, matters);
        }
    }

    void list_grains() {
        const std::vector<BodyView> near = continua_.colliders(false, (solids_ ? solids_ : fluids_)->reach());
        grains_.clear();
        std::vector<kernels::VolumeProbe> probes;
        auto known = touches_.begin();
        for (const BodyView& body : near) {
            while (known != touches_.end() && known->id < body.id) ++known;
            const GrainTouch none{body.id};
            grains_.push_back({body, known != touches_.end() && known->id == body.id ? *known : none, none});
            const Box& world = scene_.world.box;
            const Vec3 at = (world.clamp(scene_.world.wrap(body.pose.shift)) - world.min) * (1 / probing_.quantum);
            probes.push_back({{static_cast<int>(at[0]), static_cast<int>(at[1]), static_cast<int>(at[2])}, 1});
        }
        executor_.assign(probes_, probes);
    }

    void exchange(VolumeGrid& grid, Law law, bool adds) {
        grid.spread(probes_, 0);
        readings_.renew(grains_.size());
        pushes_.renew(grains_.size());
        executor_.launch(continua_.environment().placement.small, grains_task, TALUS_KERNEL(read_volumes),
                         {grains_.size(), 512}, GRID_OF(grid), grid.kinds, grid.words, probes_, readings_);
        const auto readings = executor_.read(readings_);
        const auto pushes = executor_.write(pushes_);
        for_items(executor_, grains_task, grains_.size(), 512, [&](std::uint32_t k) {
            pushes[k] = {};
            if (readings[k].share == 0) return;
            const Wrench load = (this->*law)(grains_[k], readings[k], grid);
            grains_[k].load = grains_[k].load + load;
            std::ranges::copy(narrowed(load.force * (-1.0 / readings[k].share)), std::begin(pushes[k].along_value));
        });
        grid.push(probes_, pushes_, 1, adds);
    }

    // Matter that stands on a wall fills only half of a kernel there, and a grain would roll in under it.
    Filling filling_at(const Vec3& position, const Reading& reading) const {
        const double width = probing_.width;
        Filling filling{reading.share, vec_at(reading.gradient)};
        thread_local std::vector<Boundary> faces;
        for (std::size_t wall = 0; wall < scene_.walls.size(); ++wall) {
            if (!walls_.is_present(wall)) continue;
            walls_.find_faces(wall, position, 3 * width, faces);
            for (const auto& [distance, normal] : faces) {
                if (distance > 3 * width) continue;
                const double depth = std::max(distance, 0.0) / width;
                const double open = 1 - 0.5 * std::erfc(depth / std::numbers::sqrt2);
                const double opening = std::exp(-0.5 * depth * depth) / (std::sqrt(2 * std::numbers::pi) * width);
                const double seen = kernels::share_in_sight(&reading, static_cast<float>(width), xyz_of<float>(normal),
                                                            static_cast<float>(distance)) /
                                    open;
                filling = {filling.share * seen, (filling.gradient - normal * (filling.share * opening / open)) * seen};
            }
        }
        return filling;
    }

    static double radius_of(const BodyView& body) { return body.form != nullptr ? body.radius() : body.scale; }

    Wrench press(Grain& grain, const Reading& reading, const VolumeGrid& grid) const {
        auto& [body, last, touch, load] = grain;
        const double width = probing_.width;
        const double radius = radius_of(body);
        // In a corner, the walls leave an eighth.
        if (width * kernels::distance_for_share(8 * reading.share, 1) > radius) return {};
        const Filling filling = filling_at(body.pose.shift, reading);
        const double distance = width * kernels::distance_for_share(static_cast<float>(filling.share), 1);
        const double depth = radius - distance;
        if (depth <= 0) return {};
        const Vec3 normal = filling.gradient * (-1 / (length(filling.gradient) + 1e-300));
        const Vec3 passing = body.velocity - vec_at(reading.velocity);
        const bool is_new = last.continuum == NONE;
        touch.continuum = is_new ? grid.continuum_of(reading.kind) : last.continuum;
        touch.forgiven = static_cast<float>(is_new ? std::max(depth - 3 * length(passing) * span_, 0.0)
                                                   : std::min<double>(last.forgiven, depth));
        // The matter under it, which may be the lighter of the two.
        const double beneath = 2 * radius * radius * cell_ * reading.mean[0];
        const double mass = body.mass > 0 ? body.mass * beneath / (body.mass + beneath) : beneath;
        const double stiffness = grain_stiffness * mass / (span_ * span_);
        const PairProperties pair = pair_properties(scene_, scene_.continua[touch.continuum].material, body.material);
        // A force that is held for a span is half of one late, which this makes up for.
        const double damping =
            span_ * (0.5 + 2 * std::min(damping_ratio(pair.restitution), 0.5) / std::sqrt(grain_stiffness));
        const Vec3 arm = normal * -radius;
        const kernels::PointContact<double> contact{xyz_of(normal),
                                                    xyz_of(passing + cross(body.spin, arm)),
                                                    std::max(depth - touch.forgiven, 0.0),
                                                    stiffness,
                                                    damping,
                                                    pair.friction,
                                                    0};
        touch.spring = last.spring;
        const Vec3 push = vec_of(kernels::push_of(&contact, span_, touch.spring.data()).force);
        const double buried = std::clamp((-distance / width - burial_from) / (burial_to - burial_from), 0.0, 1.0);
        const Vec3 anchor = buried > 0 ? vec_at(last.anchor.data()) - passing * (buried * stiffness * span_) : Vec3{};
        touch.anchor = narrowed(anchor);
        return {push * (1 - buried) + anchor - passing * (buried * stiffness * 2.5 * span_),
                cross(arm, push) * (1 - buried)};
    }

    Wrench wet(Grain& grain, const Reading& reading, const VolumeGrid&) const {
        auto& [body, last, touch, load] = grain;
        const double wetted = std::clamp(2.5 * filling_at(body.pose.shift, reading).share - 0.75, 0.0, 1.0);
        if (wetted == 0) return {};
        const double radius = radius_of(body);
        const double volume = wetted * 4 * std::numbers::pi / 3 * std::pow(radius, 3);
        const float density = reading.mean[0];
        const Vec3 flow = vec_at(reading.velocity);
        const Vec3 slip = flow - body.velocity;
        const double drag = volume * kernels::drag_of(static_cast<float>(length(slip)), static_cast<float>(radius), 1,
                                                      density, reading.mean[1]);
        const Vec3 speeding = last.is_wet != 0 ? (flow - vec_at(last.flow.data())) * (1 / span_) : Vec3{};
        const Vec3 gravity = scene_.gravity_at(continua_.environment().clock.time());
        const Vec3 wanted = slip * drag + (speeding - gravity) * (density * volume);
        // As in a fluid of particles, a drag that would stop the slip within a span is approached over several.
        const double stiffness = drag * span_ * ((body.mass > 0 ? 1 / body.mass : 0) + 1 / (density * volume));
        const Vec3 before = vec_at(last.wetting.data());
        const Vec3 force = before + (wanted - before) * (1 / (2 + stiffness));
        touch.is_wet = 1;
        touch.flow = narrowed(flow);
        touch.wetting = narrowed(force);
        return {force, {}};
    }

    ContinuumSolver& continua_;
    Executor& executor_;
    const Scene& scene_;
    double cell_;
    double span_;
    VolumeProbing probing_;
    Surroundings walls_;
    Buffer<kernels::VolumeProbe> probes_;
    Buffer<Reading> readings_;
    Buffer<kernels::VolumePush> pushes_;
    std::optional<VolumeGrid> solids_;
    std::optional<VolumeGrid> fluids_;
    std::vector<Grain> grains_;  // by id
    bool has_let_go_ = false;    // of the points, with no grain near
    std::vector<GrainTouch> touches_;
    std::vector<OutsideLoad> loads_;
};

}  // namespace

std::unique_ptr<PointPartner> grains_on_continua(ContinuumSolver& continua, double least_radius) {
    return std::make_unique<GrainsOnPoints>(continua, least_radius);
}

}  // namespace talus
