// Batches of poses, and single large queries, between two meshes.
#include "kernels/geometry/collide/rigid.cl"
#include "sim/geometry/collide/model.hpp"
#include "sim/geometry/collide/stored_hierarchy.hpp"
#include "sim/geometry/search/pair_queue.hpp"

namespace talus::collide {
namespace {

// Enough for a close bound on the distance, and for most queries to end.
constexpr std::size_t tests_before_front = 64;

}  // namespace

struct ModelPair::Parts {
    Parts(Engine given, Model first, Model second, bool tracks)
        : engine(std::move(given)), a(std::move(first)), b(std::move(second)), tracking(tracks) {}

    // Calls `settle` on threads for each pose, with the device's answer or a doubtful one.
    template <class Settle>
    void query(std::span<const Pose> poses, bool measuring, const Settle& settle) {
        for (std::size_t k = 0; k < poses.size(); ++k) check_pose(poses[k], k);
        std::span<const kernels::Pairing> given;
        if (engine.place() == Place::device) {
            relations.renew(poses.size());
            answers.renew(poses.size());
            const auto stored = executor.write(relations);
            for_items(engine, poses.size(), 1024,
                      [&](std::size_t k) { stored[k] = PosedModels(a, b, poses[k]).meshes().relation; });
            executor.launch(Place::device, "query poses", TALUS_KERNEL(query_poses), {poses.size(), 4}, of_a.nodes,
                            of_b.nodes, of_a.triangles, of_b.triangles, relations, measuring ? 1U : 0U, answers);
            given = executor.read(answers);
        }
        for_items(engine, poses.size(), given.empty() ? 4 : 256, [&](std::size_t k) {
            settle(k, given.empty() ? kernels::Pairing{0, 0, DOUBTFUL} : given[k]);
        });
    }

    bool is_buried(const Pose& pose) const { return burial(a, b, pose) != Containment::neither; }

    // The triangles that may be within reach.
    std::span<const kernels::Pairing> advance(Front& front, const PosedModels& posed, float reach) {
        PairQueue& entries = front.queue();
        const auto start = [&] {
            entries.pairs().renew(entries.room());
            executor.write(entries.pairs())[0] = {0, 0, (1U << CHILDREN) - 1};
            entries.reset(1);
        };
        front.advance(tracking, found, start, [&](std::uint32_t first, std::uint32_t count) {
            executor.launch(engine.place(), "advance front", TALUS_KERNEL(advance_volume_front), {count, 64},
                            of_a.nodes, of_b.nodes, of_a.triangles, of_b.triangles, posed.meshes().relation, reach,
                            first, entries.pairs(), entries.tally(), entries.room(), found.pairs(), found.tally(),
                            found.room());
        });
        return found.read();
    }

    Engine engine;
    Model a;
    Model b;
    bool tracking;
    Executor& executor = engine.executor();
    StoredHierarchy of_a{executor, a.parts().hierarchy};
    StoredHierarchy of_b{executor, b.parts().hierarchy};
    Buffer<kernels::Relation> relations = executor.buffer<kernels::Relation>("poses");
    Buffer<kernels::Pairing> answers = executor.buffer<kernels::Pairing>("answers");
    Front meeting_front{executor, "pairs of overlapping volumes"};
    Front distance_front{executor, "pairs of near volumes"};
    PairQueue found{executor, "pairs of near triangles"};
};

ModelPair::ModelPair(const Engine& engine, const Model& a, const Model& b, bool tracking)
    : parts_(make_owned<Parts>(engine, a, b, tracking)) {}

std::vector<bool> ModelPair::intersect(std::span<const Pose> poses) {
    std::vector<std::uint8_t> results(poses.size());
    parts_->query(poses, false, [&](std::size_t k, const kernels::Pairing& answer) {
        const bool meets =
            answer.tag == DOUBTFUL ? collide::intersect(parts_->a, parts_->b, poses[k]) : answer.tag == MEETING;
        results[k] = meets || parts_->is_buried(poses[k]);
    });
    return {results.begin(), results.end()};
}

std::vector<double> ModelPair::distances(std::span<const Pose> poses) {
    std::vector<double> results(poses.size());
    parts_->query(poses, true, [&](std::size_t k, const kernels::Pairing& answer) {
        if (answer.tag == DOUBTFUL) results[k] = collide::separation(parts_->a, parts_->b, poses[k]).distance;
        if (answer.tag == APART)
            results[k] =
                PosedModels(parts_->a, parts_->b, poses[k]).separation_at({answer.a, answer.b}, false).distance;
        if (results[k] > 0 && parts_->is_buried(poses[k])) results[k] = 0;
    });
    return results;
}

std::vector<IndexPair> ModelPair::intersecting_triangles(const Pose& pose) {
    check_pose(pose);
    const PosedModels posed(parts_->a, parts_->b, pose);
    const auto found = parts_->advance(parts_->meeting_front, posed, 0);
    auto pairs =
        collect<IndexPair>(parts_->engine, found.size(), 1024, [&](std::size_t k, std::vector<IndexPair>& met) {
            if (posed.meet({found[k].a, found[k].b}, found[k].tag))
                met.push_back(posed.in_meshes({found[k].a, found[k].b}));
        });
    std::ranges::sort(pairs);
    return pairs;
}

Separation ModelPair::separation(const Pose& pose) {
    check_pose(pose);
    const PosedModels posed(parts_->a, parts_->b, pose);
    if (const auto meeting = posed.any_meeting()) return posed.separation_at(*meeting, true);
    PosedModels::Closest closest = posed.closest(tests_before_front);
    if (const auto reach = static_cast<float>(closest.distance); !closest.is_final && reach > 0) {
        const auto found = parts_->advance(parts_->distance_front, posed, reach);
        std::mutex mutex;
        for_ranges(parts_->engine, found.size(), 256, [&](std::uint32_t begin, std::uint32_t end) {
            PosedModels::Closest own;
            for (std::uint32_t k = begin; k < end; ++k) posed.keep_closer(own, {found[k].a, found[k].b});
            const std::scoped_lock lock(mutex);
            posed.keep_closer(closest, own.pair);
        });
    }
    return posed.separation_at(closest.pair, false);
}

}  // namespace talus::collide
