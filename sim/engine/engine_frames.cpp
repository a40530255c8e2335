// What a simulation shows of its state.
#include "sim/engine/engine.hpp"
#include "sim/solvers/dem/cell_frames.hpp"

namespace talus {

std::vector<Frame> Engine::frames(const FrameRequest& request) {
    std::vector<Frame> all;
    if (has_loose_spheres(scene_)) all.push_back(solver_->frame(request));
    if (std::ranges::any_of(scene_.walls, is_in_frames)) all.push_back(frame_of_walls(request.fields));
    if (std::ranges::count(request.fields, FieldId::contacts) > 0) all.push_back(contact_frame(*solver_));
    if (fluid_) all.push_back(fluid_frame(request));
    if (has_bodies(scene_)) {
        const std::vector<BodyView> views = bodies();
        all.push_back(body_frame(views, request.fields));
        if (scene_.has_exact_bodies()) all.push_back(surface_frame(views, request.fields));
        if (has_clumps(scene_)) all.push_back(member_frame(views, request.fields));
    }
    if (cloth() != nullptr) all.push_back(cloth()->frame(request));
    if (continua_) all.push_back(continua()->frame(request));
    for (Frame& each : all) {
        each.step = steps();
        each.time = time();
    }
    return all;
}

Frame Engine::fluid_frame(const FrameRequest& request) {
    Frame frame = fluid_->solver().frame(request);
    frame.step = steps();
    frame.time = time();
    return frame;
}

Frame Engine::frame(const FrameRequest& request) {
    Frame frame = solver_->frame(request);
    frame.time = time();
    return frame;
}

ParticleCounts Engine::particle_counts() {
    const FluidTotals fluid = fluid_totals();
    ParticleCounts count{census().spheres, bodies().size(), cloth() != nullptr ? cloth()->vertices_present() : 0,
                         fluid.present, continua_ ? static_cast<std::size_t>(continua()->totals().present) : 0};
    count.removed = id_count_ - member_ids_ + static_cast<std::size_t>(fluid.made) - count.present();
    return count;
}

}  // namespace talus
