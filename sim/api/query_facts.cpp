#include "sim/api/query_facts.hpp"

#include <chrono>

#include "scheduler/stopwatch.hpp"
#include "sim/io/mesh_file.hpp"
#include "sim/io/moving_mesh.hpp"
#include "sim/io/query_files.hpp"

namespace talus {
namespace {

using collide::IndexPair;

// Threads finish fewer items before a GPU has its kernels.
constexpr std::size_t fewest_items_for_gpu = 100'000;

class CollideJob {
public:
    explicit CollideJob(const CollideRequest& options) : options_(options) {}

    Json answer() {
        if (!options_.queries.empty()) return listed_features();
        if (!options_.boxes.empty()) return boxes();
        if (!options_.rays.empty()) return rays();
        if (options_.self) return self();
        const collide::Model a(mesh(0), options_.volume);
        const collide::Model b(mesh(1), options_.volume);
        return options_.poses.empty() && !options_.listed_poses ? one_pose(a, b) : many_poses(a, b);
    }

private:
    Mesh mesh(std::size_t k) const {
        return options_.listed.at(k) ? *options_.listed.at(k) : read_mesh(k == 0 ? options_.a : options_.b);
    }

    collide::Engine engine_for(std::size_t items) {
        ExecutionRequest request = options_.execution;
        if (request.mode == Mode::automatic && !asks_for_device(request) && items < fewest_items_for_gpu)
            request.mode = Mode::host;
        return collide::engine_for(for_queries(request), device_);
    }

    // One item goes ahead, for a driver that compiles a kernel at its first launch.
    template <class Item, class Query>
    auto timed(const std::vector<Item>& items, const Query& query) {
        if (device_ != "none" && !items.empty()) query(std::span(items).first(1));
        const auto start = std::chrono::steady_clock::now();
        auto results = query(std::span(items));
        seconds_ = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
        return results;
    }

    Json batch_of(Json facts) const {
        facts.update({{"query_seconds", seconds_}, {"device", device_}});
        return facts;
    }

    static Json list_of(const collide::Contacts& contacts) {
        Json list = Json::array();
        for (const collide::Contact& each : contacts)
            list.push_back({{"point", each.point}, {"normal", each.normal}, {"depth", each.depth}});
        return list;
    }

    std::vector<collide::Contacts> contacts(const collide::Engine& engine, const collide::Model& a,
                                            const collide::Model& b, const std::vector<Pose>& poses) {
        if (options_.contacts == ContactShapes::field) {
            for (const collide::Model* model : {&a, &b}) {
                if (!model->closed())
                    throw BadInput({model == &a ? options_.a : options_.b},
                                   "the mesh is open, so it has no distance field",
                                   "close its holes, or use --contacts convex");
            }
            const std::array fields{collide::Field(engine, a), collide::Field(engine, b)};
            return timed(poses, [&](auto some) { return collide::contacts(engine, fields[0], fields[1], some); });
        }
        const std::array hulls{collide::Convex(a.mesh().vertices), collide::Convex(b.mesh().vertices)};
        std::vector<collide::ConvexPair> pairs(poses.size());
        for (std::size_t k = 0; k < poses.size(); ++k) pairs[k] = {{0, 1}, poses[k]};
        return timed(pairs, [&](auto some) { return collide::contacts(engine, hulls, some); });
    }

    Json one_pose(const collide::Model& a, const collide::Model& b) {
        const Pose& pose = options_.pose;
        const collide::Engine engine = engine_for(0);
        collide::ModelPair pair(engine, a, b);
        const std::vector<IndexPair> touching = pair.intersecting_triangles(pose);
        const collide::Separation separation = pair.separation(pose);
        const collide::Containment containment = collide::containment(a, b, pose);
        const bool contained = containment != collide::Containment::neither;
        Json facts{{"intersecting", !touching.empty()}, {"contained", contained}};
        if (contained) facts["inner"] = containment == collide::Containment::first_inside ? "A" : "B";
        facts.update({{"triangle_pairs", touching.size()},
                      {"distance", separation.distance},
                      {"closest_points", separation.points},
                      {"closest_triangles", separation.triangles}});
        if (!touching.empty() || contained) {
            const collide::Penetration penetration = collide::penetration(a, b, pose);
            facts.update({{"depth", penetration.depth}, {"direction", penetration.direction}});
        }
        if (options_.contacts) facts["contacts"] = list_of(contacts(engine, a, b, {pose})[0]);
        if (options_.lists_pairs) facts["pairs"] = touching;
        return facts;
    }

    Json many_poses(const collide::Model& a, const collide::Model& b) {
        const std::vector<Pose> poses = options_.listed_poses ? *options_.listed_poses : read_poses(options_.poses);
        const collide::Engine engine = engine_for(poses.size());
        collide::ModelPair pair(engine, a, b);
        Json results = Json::array();
        if (options_.contacts) {
            for (const collide::Contacts& each : contacts(engine, a, b, poses)) results.push_back(list_of(each));
        } else if (options_.query == PoseQuery::intersect) {
            results = timed(poses, [&](auto some) { return pair.intersect(some); });
        } else {
            results = timed(poses, [&](auto some) { return pair.distances(some); });
        }
        return batch_of({{"results", results}});
    }

    Json self() {
        const MovingMesh moving =
            options_.listed[0] ? MovingMesh{mesh(0), {}} : read_moving_mesh(options_.a, options_.to);
        collide::DeformingMesh deforming(engine_for(moving.mesh.triangles.size() / 10), moving.mesh);
        const std::vector<IndexPair> touching = deforming.intersecting_triangles(moving.mesh.vertices);
        Json facts{{"intersecting", !touching.empty()}, {"triangle_pairs", touching.size()}};
        if (!moving.to.empty()) {
            const std::vector<collide::Impact> impacts = deforming.impacts(moving.mesh.vertices, moving.to);
            facts["first_contact"] = !touching.empty() ? Json(0.0) : impacts.empty() ? Json() : Json(impacts[0].time);
            facts["impacts"] = impacts.size();
        }
        if (options_.lists_pairs) facts["pairs"] = touching;
        return facts;
    }

    Json listed_features() {
        const std::vector<collide::Features> features = read_features(options_.queries);
        const collide::Engine engine = engine_for(features.size());
        Json results = Json::array();
        Json times = Json::array();
        for (const std::optional<double>& time :
             timed(features, [&](auto some) { return collide::first_contacts(engine, some); })) {
            results.push_back(time.has_value());
            times.push_back(time ? Json(*time) : Json());
        }
        return batch_of({{"results", results}, {"times", times}});
    }

    Json rays() {
        Mesh target = mesh(0);
        const std::vector<Ray> rays = read_rays(options_.rays);
        collide::RayCaster caster(engine_for(rays.size()), std::move(target));
        Json results = Json::array();
        Json triangles = Json::array();
        for (const std::optional<collide::Hit>& hit : timed(rays, [&](auto some) { return caster.cast(some); })) {
            results.push_back(hit ? Json(hit->distance) : Json());
            triangles.push_back(hit ? Json(hit->triangle) : Json());
        }
        return batch_of({{"results", results}, {"triangles", triangles}});
    }

    Json boxes() {
        const std::vector<Box> boxes = read_boxes(options_.boxes);
        collide::BroadPhase phase(engine_for(boxes.size()), options_.broad);
        std::vector<IndexPair> pairs = timed(boxes, [&](auto some) { return phase.overlaps(some); });
        Json facts{{"box_pairs", pairs.size()}};
        if (options_.lists_pairs) {
            std::ranges::sort(pairs);
            facts["pairs"] = pairs;
        }
        return batch_of(facts);
    }

    const CollideRequest& options_;
    std::string device_;
    double seconds_ = 0;
};

}  // namespace

Json collide_facts(const CollideRequest& request) { return CollideJob(request).answer(); }

}  // namespace talus
