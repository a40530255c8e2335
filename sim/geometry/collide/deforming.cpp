// A mesh against itself, at one moment or as it moves.
#include "sim/geometry/collide/exact.hpp"
#include "sim/geometry/collide/mesh_tree.hpp"
#include "sim/geometry/collide/topology.hpp"
#include "sim/geometry/search/pair_queue.hpp"

namespace talus::collide {

struct DeformingMesh::Parts {
    Parts(Engine given, const Mesh& mesh, const Culling& asked)
        : engine(std::move(given)),
          triangles(mesh.triangles),
          vertex_count(mesh.vertices.size()),
          culling(asked),
          faces(faces_on(engine, mesh)) {
        Topology topology = topology_of(mesh);
        if (!culling.representatives) std::ranges::fill(topology.owned, 63);
        executor.assign(owned, topology.owned);
        executor.assign(patches, topology.patches);
        executor.assign(words, topology.words);
        executor.assign(patches_of_faces, topology.of_faces);
        is_clear.renew(patches.size());
        boxes.renew(triangles.size());
        clear_patches.renew(triangles.size());
    }

    // Fills `near` with the triangles, in sorted order, whose swept boxes meet and that no cone clears.
    void find_near(const Vertices& end) {
        if (front.is_stale()) tree.build(from, faces, sorted);
        const bool cones = culling.cones && patches.size() > 0;
        if (cones)
            executor.launch(place, "normal cones", TALUS_KERNEL(test_cones), {patches.size(), 64}, patches, words, from,
                            end, is_clear);
        executor.launch(place, "sweep faces", TALUS_KERNEL(sweep_faces), triangles.size(), sorted, from, end,
                        patches_of_faces, is_clear, cones ? 1U : 0U, boxes, clear_patches);
        tree.refit(boxes);
        PairQueue& entries = front.queue();
        const auto start = [&] {
            entries.reserve(2 * std::size_t{tree.node_count()});
            executor.launch(place, "start front", TALUS_KERNEL(start_box_front), tree.node_count(), tree.nodes(),
                            entries.pairs());
            entries.reset(tree.node_count());
        };
        front.advance(culling.tracking, near, start, [&](std::uint32_t first, std::uint32_t count) {
            executor.launch(place, "advance front", TALUS_KERNEL(advance_box_front), {count, 512}, tree.nodes(), boxes,
                            clear_patches, first, entries.pairs(), entries.tally(), entries.room(), near.pairs(),
                            near.tally(), near.room());
        });
    }

    Engine engine;
    std::vector<Triangle> triangles;
    std::size_t vertex_count;
    Culling culling;
    Faces faces;
    Executor& executor = engine.executor();
    Place place = engine.place();
    Faces sorted = executor.buffer<kernels::Face>("sorted faces");
    Vertices from = executor.buffer<kernels::Vertex>("vertices");
    Vertices to = executor.buffer<kernels::Vertex>("moved vertices");
    Words owned = executor.buffer<std::uint32_t>("owned features");
    Buffer<kernels::Patch> patches = executor.buffer<kernels::Patch>("patches");
    Words words = executor.buffer<std::uint32_t>("vertices of patches");
    Words is_clear = executor.buffer<std::uint32_t>("clear patches");
    Buffer<kernels::Patches> patches_of_faces = executor.buffer<kernels::Patches>("patches of faces");
    Buffer<kernels::Patches> clear_patches = executor.buffer<kernels::Patches>("clear patches of faces");
    Boxes boxes = executor.buffer<kernels::Aabb>("swept boxes");
    BoxTree tree{executor, place};
    Front front{executor, "pairs of overlapping volumes"};
    PairQueue near{executor, "pairs of near triangles"};
    PairQueue doubtful{executor, "pairs that may touch"};
};

DeformingMesh::DeformingMesh(const Engine& engine, const Mesh& mesh, const Culling& culling)
    : parts_(nullptr, nullptr) {
    check_mesh(mesh);
    parts_ = make_owned<Parts>(engine, mesh, culling);
}

Effort DeformingMesh::effort() const { return {parts_->near.count(), parts_->doubtful.count()}; }

std::vector<IndexPair> DeformingMesh::intersecting_triangles(std::span<const Vec3> vertices) {
    Parts& own = *parts_;
    upload(own.engine, vertices, Normaliser(check_vertices(vertices, own.vertex_count)), own.from);
    own.find_near(own.from);
    own.doubtful.fill([&] {
        own.executor.launch(own.place, "filter triangles", TALUS_KERNEL(filter_triangles), {own.near.count(), 256},
                            own.near.pairs(), own.sorted, own.from, own.doubtful.pairs(), own.doubtful.tally(),
                            own.doubtful.room());
    });
    const auto found = own.doubtful.read();
    const auto corners_of = [&](const Triangle& at) {
        return Corners{vertices[at[0]], vertices[at[1]], vertices[at[2]]};
    };
    auto pairs = collect<IndexPair>(own.engine, found.size(), 1024, [&](std::size_t k, std::vector<IndexPair>& met) {
        const Triangle& a = own.triangles[found[k].a];
        const Triangle& b = own.triangles[found[k].b];
        if (found[k].tag == MEETING || faces_cross(corners_of(a), a, corners_of(b), b))
            met.push_back({std::min(found[k].a, found[k].b), std::max(found[k].a, found[k].b)});
    });
    std::ranges::sort(pairs);
    return pairs;
}

std::vector<Impact> DeformingMesh::impacts(std::span<const Vec3> from, std::span<const Vec3> to) {
    Parts& own = *parts_;
    Box bounds = check_vertices(from, own.vertex_count);
    const Box later = check_vertices(to, own.vertex_count);
    bounds.include(later.min);
    bounds.include(later.max);
    upload(own.engine, from, Normaliser(bounds), own.from);
    upload(own.engine, to, Normaliser(bounds), own.to);
    own.find_near(own.to);
    own.doubtful.fill([&] {
        own.executor.launch(own.place, "filter features", TALUS_KERNEL(filter_features), {own.near.count(), 256},
                            own.near.pairs(), own.sorted, own.owned, own.from, own.to, own.culling.filters ? 1U : 0U,
                            own.doubtful.pairs(), own.doubtful.tally(), own.doubtful.room());
    });
    const auto found = own.doubtful.read();
    auto impacts = collect<Impact>(own.engine, found.size(), 128, [&](std::size_t k, std::vector<Impact>& met) {
        Impact impact{0, found[k].tag < VERTEX_OF_A, {}};
        auto& at = impact.vertices;
        kernels::list_feature_vertices(own.triangles[found[k].a].data(), own.triangles[found[k].b].data(), found[k].tag,
                                       at.data());
        // A pair is listed the same way, whichever triangles it came through.
        if (impact.edges) {
            const IndexPair first{std::min(at[0], at[1]), std::max(at[0], at[1])};
            const IndexPair second{std::min(at[2], at[3]), std::max(at[2], at[3])};
            std::ranges::copy(std::min(first, second), at.begin());
            std::ranges::copy(std::max(first, second), at.begin() + 2);
        }
        const auto time = first_contact({impact.edges,
                                         {from[at[0]], from[at[1]], from[at[2]], from[at[3]]},
                                         {to[at[0]], to[at[1]], to[at[2]], to[at[3]]}});
        if (time) met.push_back({*time, impact.edges, at});
    });
    std::sort(impacts.begin(), impacts.end());
    impacts.erase(std::unique(impacts.begin(), impacts.end()), impacts.end());
    return impacts;
}

}  // namespace talus::collide
