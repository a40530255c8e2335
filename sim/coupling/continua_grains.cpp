#include "sim/coupling/continua_grains.hpp"

#include "kernels/coupling/fluid_grains.cl"
#include "kernels/solvers/mpm/contact_law.h"
#include "sim/coupling/spread_points.hpp"
#include "sim/geometry/shape/closest_point.hpp"
#include "sim/model/materials.hpp"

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

std::vector<VolumeGrid::Values> kinds_of(const Scene& scene, bool are_fluids) {
    std::vector<VolumeGrid::Values> kinds;
    for (const Continuum& continuum : scene.continua) {
        const auto density = static_cast<float>(scene.materials[continuum.material].density.value_or(0));
        kinds.push_back((continuum.model == ContinuumModel::fluid) == are_fluids
                            ? VolumeGrid::Values{.at = {1, 1, 1, 1, density, static_cast<float>(continuum.viscosity)}}
                            : VolumeGrid::Values{});
    }
    return kinds;
}

class GrainsOnPoints final : public PointPartner {
public:
    explicit GrainsOnPoints(ContinuumSolver& continua)
        : continua_(continua),
          scene_(continua.environment().scene),
          cell_(finest_cell(scene_.continua)),
          span_(continua.environment().clock.seconds_at(continua.period())),
          walls_(scene_, continua.environment().walls) {
        for (const bool are_fluids : {false, true}) {
            const auto kinds = kinds_of(scene_, are_fluids);
            if (std::ranges::any_of(kinds, [](const VolumeGrid::Values& kind) { return kind.at[0] > 0; }))
                (are_fluids ? fluids_ : solids_).emplace(continua, "continuum-grain", surface_width * cell_, kinds);
        }
    }

    void end_span() override {
        list_grains();
        walls_.look(continua_.environment().clock.time(), span_, 0);
        std::vector<PointLoad> on_points;
        exchange(solids_, &GrainsOnPoints::press, on_points);
        exchange(fluids_, &GrainsOnPoints::wet, on_points);
        continua_.set_loads(LoadSource::grains, std::move(on_points));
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
    using Law = Wrench (GrainsOnPoints::*)(std::uint32_t, const VolumeGrid::Reading&);

    void list_grains() {
        const std::vector<BodyView> near = continua_.colliders(false, (solids_ ? solids_ : fluids_)->reach());
        grains_.clear();
        positions_.clear();
        auto known = touches_.begin();
        for (const BodyView& body : near) {
            while (known != touches_.end() && known->id < body.id) ++known;
            const GrainTouch none{body.id};
            grains_.push_back({body, known != touches_.end() && known->id == body.id ? *known : none, none});
            positions_.push_back(body.pose.shift);
        }
    }

    void exchange(std::optional<SpreadPoints>& points, Law law, std::vector<PointLoad>& on_points) {
        if (!points) return;
        points->spread(positions_, 0);
        std::vector<std::optional<VolumeGrid::Push>> pushes(grains_.size());
        points->grid.read([&](std::uint32_t probe, const VolumeGrid::Reading& reading) {
            const Wrench load = (this->*law)(probe, reading);
            grains_[probe].load = grains_[probe].load + load;
            if (load.force != Vec3{}) pushes[probe] = {0, load.force * (-1.0 / reading.value.at[0])};
        });
        points->grid.push([&](std::uint32_t probe) { return pushes[probe]; });
        points->add_loads(1, on_points);
    }

    // Matter that stands on a wall fills only half of a kernel there, and a grain would roll in under it.
    Filling filling_at(const Vec3& position, const VolumeGrid::Reading& reading) const {
        const double width = surface_width * cell_;
        Filling filling{reading.value.at[0], reading.gradient()};
        thread_local std::vector<Boundary> faces;
        for (std::size_t wall = 0; wall < scene_.walls.size(); ++wall) {
            if (!walls_.is_present(wall)) continue;
            walls_.find_faces(wall, position, 3 * width, faces);
            for (const auto& [distance, normal] : faces) {
                if (distance > 3 * width) continue;
                const double depth = std::max(distance, 0.0) / width;
                const double open = 1 - 0.5 * std::erfc(depth / std::numbers::sqrt2);
                const double opening = std::exp(-0.5 * depth * depth) / (std::sqrt(2 * std::numbers::pi) * width);
                const double seen = share_in_sight(reading, width, normal, distance) / open;
                filling = {filling.share * seen, (filling.gradient - normal * (filling.share * opening / open)) * seen};
            }
        }
        return filling;
    }

    static double radius_of(const BodyView& body) { return body.form != nullptr ? body.radius() : body.scale; }

    Wrench press(std::uint32_t probe, const VolumeGrid::Reading& reading) {
        auto& [body, last, touch, load] = grains_[probe];
        const double width = surface_width * cell_;
        const double radius = radius_of(body);
        // In a corner, the walls leave an eighth.
        if (distance_for_share(8 * reading.value.at[0], width) > radius) return {};
        const Filling filling = filling_at(body.pose.shift, reading);
        const double distance = distance_for_share(filling.share, width);
        const double depth = radius - distance;
        if (depth <= 0) return {};
        const Vec3 normal = filling.gradient * (-1 / (length(filling.gradient) + 1e-300));
        const Vec3 passing = body.velocity - reading.velocity();
        const bool is_new = last.continuum == NONE;
        touch.continuum = is_new ? solids_->continuum_near(probe) : last.continuum;
        touch.forgiven = static_cast<float>(is_new ? std::max(depth - 3 * length(passing) * span_, 0.0)
                                                   : std::min<double>(last.forgiven, depth));
        // The matter under it, which may be the lighter of the two.
        const double beneath = 2 * radius * radius * cell_ * reading.value.at[4] / reading.value.at[0];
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

    Wrench wet(std::uint32_t probe, const VolumeGrid::Reading& reading) {
        auto& [body, last, touch, load] = grains_[probe];
        const double wetted = std::clamp(2.5 * filling_at(body.pose.shift, reading).share - 0.75, 0.0, 1.0);
        if (wetted == 0) return {};
        const double radius = radius_of(body);
        const double volume = wetted * 4 * std::numbers::pi / 3 * std::pow(radius, 3);
        const float density = reading.value.at[4] / reading.value.at[0];
        const Vec3 flow = reading.velocity();
        const Vec3 slip = flow - body.velocity;
        const double drag = volume * kernels::drag_of(static_cast<float>(length(slip)), static_cast<float>(radius), 1,
                                                      density, reading.value.at[5] / reading.value.at[0]);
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
    const Scene& scene_;
    double cell_;
    double span_;
    Surroundings walls_;
    std::optional<SpreadPoints> solids_;
    std::optional<SpreadPoints> fluids_;
    std::vector<Grain> grains_;  // by id
    std::vector<Vec3> positions_;
    std::vector<GrainTouch> touches_;
    std::vector<OutsideLoad> loads_;
};

}  // namespace

std::unique_ptr<PointPartner> grains_on_continua(ContinuumSolver& continua) {
    return std::make_unique<GrainsOnPoints>(continua);
}

}  // namespace talus
