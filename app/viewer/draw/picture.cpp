#include "app/viewer/draw/picture.hpp"

#include <utility>

#include "app/viewer/draw/motion_renderer.hpp"
#include "app/viewer/draw/palette.hpp"
#include "app/viewer/draw/spheres.hpp"

namespace talus {
namespace {

// A picture rests when nothing has changed for at least this many seconds.
constexpr double least_rest = 0.25;
// Beyond this, twice the size takes more memory than its smoother edges are worth.
constexpr int most_pixels_doubled = 2048;

glm::ivec2 scaled(glm::ivec2 pixels, float factor) { return glm::max(glm::ivec2(glm::vec2(pixels) * factor), 1); }

}  // namespace

void Picture::centre_on(const Box& contents, const World& world) {
    renderers_.clear();
    natural_legend_ = {};
    pixels_ = {};
    top_speed_ = 0;
    beside_.clear();
    contents_ = contents;
    world_ = world.box;
    if (!contents.is_none()) origin_ = contents.centre();
}

bool Picture::update_renderers(const SnapshotPtr& snapshot, const Look& look) {
    if (!snapshot) return false;
    const double size = contents_.is_none() ? 1 : length(contents_.size());
    if (look.colouring == Colouring::speed || look.motion != MotionMarks::none)
        top_speed_ = top_speed_in(*snapshot, top_speed_);
    const auto other_speed = beside_.find(speed_title);
    const double top_speed = std::max(top_speed_, other_speed != beside_.end() ? other_speed->second[1] : 0);
    bool changed = false;
    const auto update = [&](const std::string& kind, const auto& make, const Frame* frame) {
        if (!renderers_.contains(kind)) renderers_[kind] = make();
        changed = renderers_[kind]->update({snapshot, frame, snapshot->scene.get(), origin_, size, top_speed, beside_},
                                           look) ||
                  changed;
    };
    for (const Frame& frame : snapshot->frames) {
        if (renderer_makers().contains(frame.kind)) update(frame.kind, renderer_makers().at(frame.kind), &frame);
    }
    update("motion", make_motion_renderer, nullptr);
    if (!changed) return false;
    natural_legend_ = {std::string(natural_title), "", 0, 0, false, {}};
    for (const auto& [kind, renderer] : renderers_) {
        const Legend& own = renderer->legend();
        for (std::size_t k = 0; own.title == natural_title && k < own.categories.size(); ++k) {
            if (std::ranges::count(natural_legend_.swatches, own.swatches[k]) > 0) continue;
            natural_legend_.categories.push_back(own.categories[k]);
            natural_legend_.swatches.push_back(own.swatches[k]);
        }
    }
    return true;
}

// Around the contents and all that casts shadows, unless that has gone far away. It grows in steps, so that shadows and
// planes do not shimmer from frame to frame.
Box Picture::stage() const {
    if (contents_.is_none()) return contents_;
    Box all = contents_;
    for (const auto& [kind, renderer] : renderers_) grow(all, renderer->bounds());
    const double step = length(contents_.size()) / 12;
    const auto steps = [&](double beyond) { return step * std::min(std::ceil(beyond / step + 0.5), 18.0); };
    for (std::size_t axis = 0; step > 0 && axis < 3; ++axis) {
        all.min[axis] = contents_.min[axis] - steps(contents_.min[axis] - all.min[axis]);
        all.max[axis] = contents_.max[axis] + steps(all.max[axis] - contents_.max[axis]);
    }
    return all;
}

bool Picture::update(const SnapshotPtr& snapshot, const Look& look, const Camera& camera, glm::ivec2 pixels,
                     Drawing drawing) {
    bool changed = update_renderers(snapshot, look);
    changed = std::exchange(pixels_, pixels) != pixels || changed;
    const bool has_new_look = std::exchange(look_, look) != look;
    if (changed || has_new_look) has_shadows_ = false;
    changed = std::exchange(camera_, camera) != camera || changed;
    const bool has_points = look.fluid == FluidLook::particles || look.continuum == ContinuumLook::points;
    sweep_ = snapshot && !has_points ? sweep_of(*snapshot->scene) : Sweep{};
    // Planes reach to the world's faces, unless those are far beyond anything there is to see.
    Box around = stage();
    if (!around.is_none()) {
        const Vec3 margin = Vec3{0.25, 0.25, 0} * length(contents_.size());
        around = {around.min - margin, around.max + margin};
    }
    const Box extent = world_.is_none() ? around : Box{world_.clamp(around.min), world_.clamp(around.max)};
    const Snapshot nothing{std::make_shared<Scene>(), {}};
    const bool has_new_scenery = scenery_.update(snapshot ? *snapshot : nothing, look, contents_, extent, origin_);
    is_stale_ = is_stale_ || changed || has_new_look || has_new_scenery;
    // More is about to come, so only what has moved is worth a picture.
    if (is_preparing() && (!changed || drawing == Drawing::finest)) return false;

    // One change alone, such as a key makes, is drawn in full at once.
    const double still_for = since_change_ ? since_change_->seconds() : HUGE_VAL;
    const bool is_moving = drawing == Drawing::paced && still_for < rest_;
    const std::size_t best = std::max(pixels.x, pixels.y) <= most_pixels_doubled ? finest_level : full_level;
    const std::size_t resting = drawing == Drawing::paced ? std::min(pacer_.level(), full_level) : full_level;
    const std::size_t level = std::max(best, drawing == Drawing::finest ? finest_level
                                             : is_moving                ? pacer_.level()
                                                                        : resting);
    const bool improves = !is_moving && level_ > full_level;
    if (!is_stale_ && !improves) return false;

    const Stopwatch watch;
    draw(qualities[level]);
    if (drawing == Drawing::paced) {
        glFinish();
        pacer_.note(level, watch.seconds());
    }
    level_ = level;
    if (!std::exchange(is_stale_, false)) return true;
    // Snapshots that come slowly and unevenly do not count as rests, or the effects would flicker.
    rest_ = is_moving ? std::clamp(std::max(3 * still_for, 0.9 * rest_), least_rest, 4 * least_rest) : least_rest;
    since_change_.emplace();
    return true;
}

void Picture::cast_shadows(const Viewpoint& eye) {
    if (std::exchange(has_shadows_, true)) return;
    Box casters = stage();
    // The stage's margin is not swept.
    if (sweep_.stretch != 1) {
        casters.min[sweep_.axis] = sweep_(world_).min[sweep_.axis];
        casters.max[sweep_.axis] = sweep_(world_).max[sweep_.axis];
    }
    const Viewpoint sun =
        sun_.begin_shadows(casters, eye, std::clamp(3 * std::max(pixels_.x, pixels_.y) / 2, 512, 3072));
    glEnable(GL_DEPTH_TEST);
    for (const auto& [kind, renderer] : renderers_) renderer->draw(sun, look_);
}

void Picture::draw(const Quality& quality) {
    // Shadows would hide the force chains within a pile.
    const bool is_shadowed = look_.shadows && !look_.chains && quality.shadow_taps > 0 && !contents_.is_none();
    Viewpoint eye{origin_,
                  camera_.view(origin_),
                  camera_.projection(),
                  look_.cuts(),
                  sweep_,
                  &sun_,
                  is_shadowed ? quality.shadow_taps : 0,
                  quality.fineness,
                  static_cast<float>(1 / camera_.focal_length())};
    if (is_shadowed) cast_shadows(eye);
    canvas_.begin(scaled(pixels_, quality.fineness), eye);
    scenery_.draw(eye, camera_);
    double detail = 0.004 * camera_.distance;
    for (const auto& [kind, renderer] : renderers_) {
        renderer->draw(eye, look_);
        detail = std::min(detail, renderer->detail());
    }
    // Grains of under a pixel still get the shading of the pile.
    const glm::vec2 reach(std::max(detail, 1.5 * camera_.metres_per_pixel()), 0.06 * camera_.distance);
    const float strength = !look_.occlusion || quality.occlusion == 0 ? 0 : look_.chains ? 0.4F : 1;
    canvas_.light(eye, {strength, reach, scaled(pixels_, quality.occlusion)});
    for (const Layer layer : {Layer::behind, Layer::liquid, Layer::in_front, Layer::marks}) {
        scenery_.draw_see_through(layer, eye);
        for (const auto& [kind, renderer] : renderers_) renderer->draw_see_through(layer, eye, look_);
    }
    canvas_.finish(quality.smooths_edges);
    ++draw_counters().pictures;
}

bool Picture::share_scales_of(const Picture& other) {
    Scales scales;
    for (const auto& [kind, renderer] : other.renderers_) {
        const Legend own = renderer->legend().unwidened();
        if (own.high > 0 && own.categories.empty()) scales[own.title] = {own.low, own.high};
    }
    scales[speed_title] = {0, other.top_speed_};
    return std::exchange(beside_, scales) != scales;
}

bool Picture::is_preparing() const {
    return std::ranges::any_of(renderers_, [](const auto& each) { return each.second->busy(); });
}

std::vector<const Legend*> Picture::legends() const {
    std::vector<const Legend*> all;
    if (!natural_legend_.categories.empty()) all.push_back(&natural_legend_);
    for (const auto& [kind, renderer] : renderers_) {
        const Legend& own = renderer->legend();
        const auto is_same = [&](const Legend* other) {
            return other->title == own.title && other->low == own.low && other->high == own.high &&
                   other->categories == own.categories;
        };
        if (!own.title.empty() && own.title != natural_title && std::ranges::none_of(all, is_same)) all.push_back(&own);
    }
    return all;
}

std::optional<Picked> Picture::first_hit(const Snapshot& snapshot, const Ray& ray, const Look& look) const {
    std::optional<Picked> first;
    std::pair<bool, double> best;
    for (std::size_t k = 0; k < snapshot.frames.size(); ++k) {
        const auto renderer = renderers_.find(snapshot.frames[k].kind);
        const auto hit =
            renderer == renderers_.end() ? std::nullopt : renderer->second->first_hit(snapshot.frames[k], ray, look);
        if (!hit) continue;
        const std::pair rank(renderer->second->is_see_through(), hit->distance);
        if (first && rank >= best) continue;
        first = {k, *hit};
        best = rank;
    }
    return first;
}

std::optional<Vec3> Picture::point_hit(const Snapshot& snapshot, const Ray& ray, const Look& look) const {
    const auto picked = first_hit(snapshot, ray, look);
    return picked ? std::optional(ray.at(picked->hit.distance)) : std::nullopt;
}

}  // namespace talus
