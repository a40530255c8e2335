#include "app/viewer/draw/picture.hpp"

#include <utility>

namespace talus {

Picture::Picture() {
    glGenFramebuffers(static_cast<GLsizei>(framebuffers_.size()), framebuffers_.data());
    glGenTextures(static_cast<GLsizei>(textures_.size()), textures_.data());
}

Picture::~Picture() {
    glDeleteFramebuffers(static_cast<GLsizei>(framebuffers_.size()), framebuffers_.data());
    glDeleteTextures(static_cast<GLsizei>(textures_.size()), textures_.data());
}

void Picture::centre_on(const Box& contents, const World& world) {
    renderers_.clear();
    pixels_ = {};
    if (contents.is_none()) return;
    origin_ = contents.centre();
    // Planes reach to the world's faces, unless those are far beyond anything there is to see.
    const double reach = 3 * length(contents.size());
    for (std::size_t axis = 0; axis < 3; ++axis) {
        extent_.min[axis] = std::max(world.box.min[axis], origin_[axis] - reach);
        extent_.max[axis] = std::min(world.box.max[axis], origin_[axis] + reach);
    }
}

void Picture::resize(glm::ivec2 pixels) {
    struct Format {
        GLint inner;
        GLenum outer;
    };
    constexpr std::array<Format, 4> formats{
        {{GL_RGBA8, GL_RGBA}, {GL_R32F, GL_RED}, {GL_RGBA8, GL_RGBA}, {GL_DEPTH_COMPONENT24, GL_DEPTH_COMPONENT}}};
    for (std::size_t k = 0; k < textures_.size(); ++k) {
        glBindTexture(GL_TEXTURE_2D, textures_[k]);
        glTexImage2D(GL_TEXTURE_2D, 0, formats[k].inner, pixels.x, pixels.y, 0, formats[k].outer, GL_FLOAT, nullptr);
        for (const GLenum filter : {GL_TEXTURE_MIN_FILTER, GL_TEXTURE_MAG_FILTER})
            glTexParameteri(GL_TEXTURE_2D, filter, GL_NEAREST);
        for (const GLenum wrap : {GL_TEXTURE_WRAP_S, GL_TEXTURE_WRAP_T})
            glTexParameteri(GL_TEXTURE_2D, wrap, GL_CLAMP_TO_EDGE);
    }
    constexpr std::array<GLenum, 2> outputs{GL_COLOR_ATTACHMENT0, GL_COLOR_ATTACHMENT1};
    for (std::size_t k = 0; k < framebuffers_.size(); ++k) {
        glBindFramebuffer(GL_FRAMEBUFFER, framebuffers_[k]);
        glFramebufferTexture2D(GL_FRAMEBUFFER, GL_DEPTH_ATTACHMENT, GL_TEXTURE_2D, textures_[3], 0);
        glFramebufferTexture2D(GL_FRAMEBUFFER, outputs[0], GL_TEXTURE_2D, textures_[2 * k], 0);
        if (k == 0) glFramebufferTexture2D(GL_FRAMEBUFFER, outputs[1], GL_TEXTURE_2D, textures_[1], 0);
        glDrawBuffers(k == 0 ? 2 : 1, outputs.data());
        if (glCheckFramebufferStatus(GL_FRAMEBUFFER) != GL_FRAMEBUFFER_COMPLETE) {
            throw std::runtime_error("OpenGL cannot make a picture of this size; use a smaller window or --size");
        }
    }
}

bool Picture::update(const SnapshotPtr& snapshot, const Look& look, const Camera& camera, glm::ivec2 pixels) {
    bool changed = std::exchange(pixels_, pixels) != pixels;
    if (changed) resize(pixels);
    changed = std::exchange(look_, look) != look || changed;
    changed = std::exchange(camera_, camera) != camera || changed;
    if (snapshot) {
        for (const Frame& frame : snapshot->frames) {
            if (!renderer_makers().contains(frame.kind)) continue;
            if (!renderers_.contains(frame.kind)) renderers_[frame.kind] = renderer_makers().at(frame.kind)();
            changed = renderers_[frame.kind]->update({{snapshot, &frame}, snapshot->scene, origin_}, look) || changed;
        }
    }
    changed = scenery_.update(snapshot ? *snapshot : Snapshot{std::make_shared<Scene>(), {}}, look, extent_, origin_) ||
              changed;
    if (changed) draw();
    return changed;
}

void Picture::draw() {
    Viewpoint viewpoint{origin_, camera_.view(origin_), camera_.projection(), {0, 0, 0, -1}};
    if (const Cut& cut = look_.cut; cut.on) {
        const float side = cut.hides_above ? 1 : -1;
        viewpoint.cut[cut.axis] = side;
        viewpoint.cut.w = -side * static_cast<float>(cut.at - origin_[static_cast<std::size_t>(cut.axis)]);
    }
    glViewport(0, 0, pixels_.x, pixels_.y);
    glBindFramebuffer(GL_FRAMEBUFFER, framebuffers_[0]);
    glClearColor(0, 0, 0, 0);
    glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT);
    glEnable(GL_DEPTH_TEST);
    double detail = camera_.distance;
    for (const auto& [kind, renderer] : renderers_) {
        renderer->draw(viewpoint, look_);
        detail = std::min(detail, renderer->detail());
    }

    glBindFramebuffer(GL_FRAMEBUFFER, framebuffers_[1]);
    glDisable(GL_DEPTH_TEST);
    occlusion_.use();
    occlusion_.bind("shades", GL_TEXTURE_2D, textures_[0]);
    occlusion_.bind("depths", GL_TEXTURE_2D, textures_[1]);
    // Grains of under a pixel still get the shading of the pile.
    occlusion_.set("grain", static_cast<float>(std::max(detail, 1.5 * camera_.metres_per_pixel())));
    occlusion_.set("focal", glm::vec2(camera_.focal_length() / camera_.size));
    occlusion_.set("strength", look_.occlusion ? (look_.chains ? 0.5F : 1.25F) : 0.0F);
    glDrawArrays(GL_TRIANGLES, 0, 3);

    glEnable(GL_DEPTH_TEST);
    scenery_.draw(viewpoint);
    for (const auto& [kind, renderer] : renderers_) renderer->draw_see_through(viewpoint, look_);
    glDisable(GL_DEPTH_TEST);
    glBindFramebuffer(GL_FRAMEBUFFER, 0);
    ++draw_counters().pictures;
}

void Picture::present(glm::ivec2 low, glm::ivec2 high) const {
    glBindFramebuffer(GL_READ_FRAMEBUFFER, framebuffers_[1]);
    glBlitFramebuffer(0, 0, pixels_.x, pixels_.y, low.x, low.y, high.x, high.y, GL_COLOR_BUFFER_BIT,
                      high - low == pixels_ ? GL_NEAREST : GL_LINEAR);
    glBindFramebuffer(GL_READ_FRAMEBUFFER, 0);
}

bool Picture::busy() const {
    return std::ranges::any_of(renderers_, [](const auto& each) { return each.second->busy(); });
}

std::vector<const Legend*> Picture::legends() const {
    std::vector<const Legend*> all;
    for (const auto& [kind, renderer] : renderers_) {
        const Legend& own = renderer->legend();
        const auto is_same = [&](const Legend* other) {
            return own.unit.empty() && other->title == own.title && other->categories == own.categories;
        };
        if (!own.title.empty() && std::ranges::none_of(all, is_same)) all.push_back(&own);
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

}  // namespace talus
