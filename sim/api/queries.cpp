#include "sim/api/queries.hpp"

#include "sim/api/query_plans.hpp"
#include "sim/api/requests.hpp"
#include "sim/io/query_files.hpp"

namespace talus {
namespace {

bool is_coordinate(double value) { return std::abs(value) <= collide::largest_coordinate; }

Pose checked_pose(const PoseNumbers& numbers, const std::string& argument) {
    if (!std::ranges::all_of(numbers, is_coordinate))
        throw BadInput({argument}, "a number is not finite, or is over 1e15", "give x, y, z, qw, qx, qy and qz");
    return pose_from(numbers, {argument});
}

Mesh checked_mesh(Mesh mesh, const std::string& argument) {
    const auto is_whole = [&](const auto& corners) { return std::ranges::max(corners) < mesh.vertices.size(); };
    const auto is_point = [](const Vec3& vertex) { return std::ranges::all_of(vertex, is_coordinate); };
    if (mesh.triangles.empty() || !std::ranges::all_of(mesh.triangles, is_whole))
        throw BadInput({argument}, "there is no triangle, or one names a vertex that is not there",
                       "count them from 0");
    if (!std::ranges::all_of(mesh.vertices, is_point))
        throw BadInput({argument}, "a vertex is not finite, or is beyond 1e15", "check the vertices");
    mesh.merge_vertices();
    return mesh;
}

std::string text_of_facts(const Json& facts) { return facts.dump(-1, ' ', false, Json::error_handler_t::replace); }

}  // namespace

std::string answer(const CollideQuery& query) {
    const auto refuse_if = [](bool is_wrong, const char* argument, const char* cause) {
        if (is_wrong) throw BadInput({argument}, cause, "leave it out");
    };
    CollideRequest request;
    request.query = static_cast<PoseQuery>(choice_of("query", query.query, pose_query_names));
    refuse_if(query.pose && (query.poses || !query.b), "pose", "it is for one pose of a second mesh");
    refuse_if(query.poses && !query.b, "poses", "it is for a second mesh");
    refuse_if(query.contacts && !query.b, "contacts", "it is for two meshes");
    refuse_if(query.pairs && query.poses, "pairs", "it is for one pose");
    refuse_if(request.query != PoseQuery::intersect && (!query.poses || query.contacts), "query",
              "it is for many poses, without contacts");
    const auto take = [&](const std::variant<std::string, Mesh>& source, std::size_t k, std::string& name) {
        name = source.index() == 0 ? std::get<0>(source) : k == 0 ? "a" : "b";
        if (source.index() == 1) request.listed.at(k) = checked_mesh(std::get<1>(source), name);
    };
    take(query.a, 0, request.a);
    if (query.b) take(*query.b, 1, request.b);
    request.self = !query.b;
    if (query.pose) request.pose = checked_pose(*query.pose, "pose");
    if (query.poses) {
        request.listed_poses.emplace();
        for (const PoseNumbers& pose : *query.poses) request.listed_poses->push_back(checked_pose(pose, "poses"));
    }
    if (query.contacts)
        request.contacts = static_cast<ContactShapes>(choice_of("contacts", *query.contacts, contact_shape_names));
    request.lists_pairs = query.pairs;
    request.execution = request_for(query.place.mode, query.place.device, query.place.threads);
    return text_of_facts(collide_facts(request));
}

std::string answer(const PlanQuery& query) {
    if (!is_within(query.seconds, 0.001, 1e6))
        throw BadInput({"seconds"}, fmt::format("the value is {}", query.seconds), "it must be from 0.001 to 1e6");
    const PlanRequest request{.planner = static_cast<Planner>(choice_of("planner", query.planner, planner_names)),
                              .seed = query.seed,
                              .seconds = query.seconds,
                              .is_timed = query.timed};
    Notes notes;
    AnyProblem problem = read_problem(query.problem, notes);
    if (query.start) replace_end(problem, false, {query.start->begin(), query.start->end()}, {"start"});
    if (query.goal) replace_end(problem, true, {query.goal->begin(), query.goal->end()}, {"goal"});
    if (query.start_values) replace_end(problem, false, *query.start_values, {"start"});
    if (query.goal_values) replace_end(problem, true, *query.goal_values, {"goal"});
    PlanAnswer found = plan_with_facts(problem, request,
                                       request_for(query.place.mode, query.place.device, query.place.threads), notes);
    found.facts["notes"] = notes;
    found.facts["path"] = Json::array();
    for (std::size_t k = 0; k < found.path.size(); ++k) found.facts["path"].push_back(found.row_at(k));
    return text_of_facts(found.facts);
}

}  // namespace talus
