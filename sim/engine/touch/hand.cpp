#include "sim/engine/touch/hand.hpp"

#include <numbers>

#include "sim/engine/touch/scale.hpp"

namespace talus {
namespace {

// The spring's strongest pull, in weights of what it holds.
constexpr double hand_strength = 5;
// Of an elastic solid's modulus, the most stress that the hand puts on it.
constexpr double most_hand_strain = 0.4;
// Of that modulus too: as the solid's peak stress rises from the one to the other, the spring goes slack. A solid tears
// at a little over its modulus.
constexpr double slackening_stress = 0.3;
constexpr double slack_stress = 0.6;
constexpr double hanging_stress = 0.1;

Vec3 limited_to(const Vec3& vector, double most) { return length(vector) > most ? unit(vector) * most : vector; }

[[noreturn]] void refuse_grip(const std::string& cause) { throw BadInput({"drag"}, cause, "take something else"); }

bool is_jointed(const Model& model, std::uint32_t id) {
    const Scene& scene = model.scene;
    if (id < model.first_body() || id >= model.first_vertex()) return false;
    const auto group = static_cast<std::size_t>(&scene.group_of_body(id - model.first_body()) - scene.bodies.data());
    return std::ranges::any_of(scene.joints,
                               [&](const Joint& joint) { return joint.body == group || joint.other == group; });
}

bool is_fixed_in(const Frame& frame, std::size_t row) {
    return frame.find(FieldId::fixed) != nullptr && frame.find(FieldId::fixed)[row] != 0;
}

// Von Mises', or three times the mean tension, which are the same in a pulled bar.
double peak_stress_of(const Frame& points, std::size_t material) {
    const float* materials = points.find(FieldId::material);
    const float* stresses = points.find(FieldId::stress);
    const float* pressures = points.find(FieldId::pressure);
    float peak = 0;
    for (std::size_t row = 0; row < points.ids.size(); ++row) {
        if (materials[row] == static_cast<float>(material)) peak = std::max({peak, stresses[row], -3 * pressures[row]});
    }
    return peak;
}

}  // namespace

Hand::Hand(Engine& engine, const Grip& grip) {
    const Model& model = engine.model();
    const std::vector<Frame> matter = matter_of(engine);
    const auto frame = std::ranges::find(matter, grip.kind, &Frame::kind);
    if (frame == matter.end() || std::ranges::count(frame->ids, grip.id) == 0) refuse_grip("that has left the world");
    const auto row = static_cast<std::size_t>(std::ranges::find(frame->ids, grip.id) - frame->ids.begin());
    if (is_fixed_in(*frame, row)) refuse_grip("that is fixed");
    const Vec3& centre = frame->positions[row];
    target_ = centre + grip.offset;
    size_ = touch_radius(model, matter);
    most_acceleration_ = hand_strength * reference_gravity(model.scene.world);
    held_ = {{grip.id, grip.offset * -1}};

    if (grip.kind == "cloth") {
        hold_ = Hold::cloth;
    } else if (grip.kind == "fluid" || grip.kind == "continuum") {
        hold_ = grip.kind == "fluid" ? Hold::fluid : Hold::continuum;
        take_particles(*frame, row, model.scene);
        tune_spring(model, hold_ == Hold::fluid ? model.fluid.period : model.continuum_period);
    } else if (grip.kind == "grain") {
        take_grains(matter, engine, centre, frame->find(FieldId::radius)[row]);
    } else {
        const std::vector<BodyView> bodies = engine.bodies();
        const BodyView& body = *std::ranges::find(bodies, grip.id, &BodyView::id);
        if (body.mass == 0) refuse_grip("that is fixed");
        const bool is_small_clump = body.is_particles && body.radius() < size_ / 2;
        is_small_clump ? take_grains(matter, engine, centre, body.radius()) : take_body(engine, body, grip.offset);
    }
}

void Hand::take_body(const Engine& engine, const BodyView& body, const Vec3& offset) {
    hold_ = Hold::body;
    size_ = body.reach();
    arm_ = body.pose.rotation.inverse()(limited_to(within_plane(offset, engine.scene().world, size_), size_));
    // Its joints take the weight of a body that has any, and a lift would turn it about them.
    carries_ = !is_jointed(engine.model(), body.id);
    double mobility = 1;
    for (std::size_t k = 0; k < 3; ++k)
        mobility += body.mass * (dot(arm_, arm_) - arm_[k] * arm_[k]) / body.moments()[k];
    tune_spring(engine.model(), engine.model().solids.period, mobility);
}

void Hand::take_grains(std::span<const Frame> matter, const Engine& engine, const Vec3& centre, double own_radius) {
    const World& world = engine.scene().world;
    if (own_radius >= size_ / 2) {
        size_ = own_radius;
    } else {
        held_.clear();
        const auto offer = [&](std::uint32_t id, const Vec3& position, double radius) {
            const Vec3 way = world.separation(position, centre);
            if (radius < size_ / 2 && length(way) <= size_) held_.push_back({id, way + centre - target_});
        };
        for (const Frame& frame : matter) {
            const float* radii = frame.find(FieldId::radius);
            for (std::size_t row = 0; frame.kind == "grain" && row < frame.ids.size(); ++row)
                offer(frame.ids[row], frame.positions[row], radii[row]);
        }
        for (const BodyView& body : engine.bodies()) {
            if (body.is_particles) offer(body.id, body.pose.shift, body.radius());
        }
        std::ranges::sort(held_, {}, &Held::id);
    }
    tune_spring(engine.model(), engine.model().solids.period);
}

void Hand::take_particles(const Frame& frame, std::size_t row, const Scene& scene) {
    const float* materials = frame.find(FieldId::material);
    const auto material = static_cast<std::size_t>(materials[row]);
    const auto alike = static_cast<double>(std::count(materials, materials + frame.ids.size(), materials[row]));
    const auto coheres = [&](const Continuum& each) {
        return each.material == material && each.model != ContinuumModel::sand && each.model != ContinuumModel::fluid;
    };
    if (hold_ == Hold::continuum && std::ranges::any_of(scene.continua, coheres)) solid_ = material;
    const double young = solid_ ? scene.materials[material].young.value_or(0) : 0;
    if (solid_) {
        // A soft solid is taken by a handful that is wide enough to hang from.
        const double weight = alike * frame.find(FieldId::mass)[row] * length(scene.world.gravity);
        size_ = std::clamp(std::sqrt(weight / (std::numbers::pi * hanging_stress * young)), size_, 2 * size_);
    }
    const Vec3& centre = frame.positions[row];
    held_.clear();
    for (std::size_t k = 0; k < frame.ids.size(); ++k) {
        const Vec3 way = scene.world.separation(frame.positions[k], centre);
        if (materials[k] == materials[row] && length(way) <= size_)
            held_.push_back({frame.ids[k], way + centre - target_});
    }
    std::ranges::sort(held_, {}, &Held::id);
    if (!solid_) return;
    // The handful has to move all of a solid, as far as that bears it.
    most_acceleration_ = std::min(most_acceleration_ * alike / static_cast<double>(held_.size()),
                                  most_hand_strain * young / (scene.materials[material].density.value_or(0) * size_));
}

// The force stays the same from one pull to the next, which is stable while its damping takes less than the held
// point's whole velocity in that time. Pulls come ten times as often as that where the solver's span allows.
void Hand::tune_spring(const Model& model, std::int64_t span, double mobility) {
    const double seconds = model.step() * static_cast<double>(span);
    rate_ = std::min(std::sqrt(most_acceleration_ / size_), 0.4 / (mobility * seconds));
    period_ = span * std::max<std::int64_t>(static_cast<std::int64_t>(0.04 / (mobility * rate_ * seconds)), 1);
    top_speed_ = std::min(2 * rate_ * size_, top_touch_speed(model, size_));
}

void Hand::move_to(const Vec3& target, const World& world) {
    const Vec3 way = within_plane(target - target_, world, size_);
    for (std::size_t axis = 0; axis < 3; ++axis) {
        const double margin = std::min(size_, world.box.size()[axis] / 2);
        // What was taken within the margin may stay there.
        const double low = std::min(world.box.min[axis] + margin, target_[axis]);
        const double high = std::max(world.box.max[axis] - margin, target_[axis]);
        target_[axis] = std::clamp(target_[axis] + way[axis], low, high);
    }
}

Vec3 Hand::acceleration_of(const Vec3& offset, const Vec3& position, const Vec3& velocity, const Engine& engine) const {
    const Scene& scene = engine.scene();
    const Vec3 way = scene.world.separation(target_ + offset, position);
    const Vec3 wanted = limited_to(way * (rate_ / 2), top_speed_);
    const Vec3 spring = limited_to((wanted - velocity) * (2 * rate_), most_acceleration_);
    return within_plane(spring * tautness_, scene.world, size_) - (carries_ ? scene.gravity_at(engine.time()) : Vec3{});
}

template <class Visit>
void Hand::for_each_held(const Frame& frame, const Engine& engine, const Visit& visit) const {
    const float* masses = frame.find(FieldId::mass);
    for (std::size_t row = 0; row < frame.ids.size(); ++row) {
        const auto held = std::ranges::lower_bound(held_, frame.ids[row], {}, &Held::id);
        if (held == held_.end() || held->id != frame.ids[row]) continue;
        visit(held->id, masses[row],
              acceleration_of(held->offset, frame.positions[row], frame.vector(FieldId::velocity, row), engine));
    }
}

FrameRequest Hand::request_for_held() const {
    return {.fields = {FieldId::velocity, FieldId::material, FieldId::mass},
            .first_id = solid_ ? 0 : held_.front().id,
            .end_id = solid_ ? UINT32_MAX : held_.back().id + 1,
            .by_id = false,
            .smoothed = false};
}

std::vector<OutsideLoad> Hand::loads_on_body(const Engine& engine) const {
    const std::vector<BodyView> bodies = engine.bodies();
    const auto body = std::ranges::find(bodies, held_[0].id, &BodyView::id);
    if (body == bodies.end()) return {};
    const Vec3 arm = body->pose.rotation(arm_);
    Wrench load;
    load.add(acceleration_of({}, body->pose.shift + arm, body->velocity_at(arm), engine) * body->mass, arm);
    // The grip has some friction, so that a swing dies away.
    load.torque = load.torque - body->angular_momentum() * (rate_ / 3);
    return {{body->id, narrowed(load.force), narrowed(load.torque)}};
}

std::vector<OutsideLoad> Hand::loads_on_grains(const Engine& engine) const {
    std::vector<OutsideLoad> loads;
    const auto add = [&](std::uint32_t id, double mass, const Vec3& acceleration) {
        loads.push_back({id, narrowed(acceleration * mass), {}});
    };
    const FrameRequest request = request_for_held();
    for_each_held(engine.frame(request), engine, add);
    for_each_held(body_frame(engine.bodies(), request.fields, false), engine, add);
    return summed_by_id(std::move(loads));
}

Control Hand::pull(const Engine& engine, std::span<const OutsideLoad> others) {
    if (hold_ == Hold::cloth) return Pull{held_[0].id, target_ + held_[0].offset};
    if (gives_loads()) {
        loads_ = sum_of_loads(others, hold_ == Hold::body ? loads_on_body(engine) : loads_on_grains(engine));
        return HeldLoads{loads_};
    }
    const Matter matter = hold_ == Hold::fluid ? Matter::fluids : Matter::continua;
    std::vector<Frame> frames;
    for (const auto& solver : engine.solvers()) {
        if (solver->matter() == matter) solver->observe(request_for_held(), frames);
    }
    if (solid_) {
        const double stress =
            peak_stress_of(frames.at(0), *solid_) / engine.scene().materials[*solid_].young.value_or(1);
        tautness_ = std::clamp((slack_stress - stress) / (slack_stress - slackening_stress), 0.0, 1.0);
    }
    const double seconds = engine.settings().step * static_cast<double>(period_);
    kicks_.clear();
    for_each_held(frames.at(0), engine, [&](std::uint32_t id, double /*mass*/, const Vec3& acceleration) {
        kicks_.push_back({id, acceleration * seconds});
    });
    std::ranges::sort(kicks_, {}, &VelocityChange::id);
    return Kicks{matter, kicks_};
}

}  // namespace talus
