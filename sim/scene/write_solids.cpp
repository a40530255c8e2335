#include "sim/core/words.hpp"
#include "sim/scene/writing.hpp"

namespace talus::writing {
namespace {

void write_source(TomlText& out, const BodyGroup& body) {
    if (const auto* box = std::get_if<Cuboid>(&body.source)) out.key("box", list_of(box->size));
    if (const auto* clump = std::get_if<ClumpTemplate>(&body.source)) write_clump(out, *clump);
    if (const auto* round = std::get_if<Capsule>(&body.source)) {
        const std::string radius = fmt::to_string(round->radius);
        out.key(
            round->length == 0 ? "sphere" : "capsule",
            round->length == 0 ? radius : table_of({{"radius", radius}, {"length", fmt::to_string(round->length)}}));
    }
    if (const auto* mesh = std::get_if<PlacedMesh>(&body.source)) {
        out.key("mesh", path_of(mesh->file));
        out.key("scale", mesh->scale);
        out.key("resolution", body.resolution);
    }
}

void write_body(TomlText& out, const BodyGroup& body, const Scene& scene) {
    out.table("[[bodies]]");
    out.name(body.name);
    out.key("material", string_of(scene.materials[body.material].name));
    write_source(out, body);
    if (body.shape) out.key("shape", string_of(name_of(body_shape_names, *body.shape)));
    out.key("particle_radius", body.particle_radius);
    const auto& [w, v] = body.pose.rotation;
    out.key("position", list_of(body.pose.shift));
    if (w != 1 || v != Vec3{}) out.key("orientation", list_of(std::array{w, v[0], v[1], v[2]}));
    if (body.velocity != Vec3{}) out.key("velocity", list_of(body.velocity));
    if (body.spin != Vec3{}) out.key("spin", list_of(body.spin));
    if (body.fixed) out.key("fixed", true);
    out.key("tumble", body.tumble);
    if (body.count() == 1) return;
    out.key("repeat", list_of(body.repeat));
    out.key("pitch", list_of(body.pitch));
}

void write_joint(TomlText& out, const Joint& joint, const Scene& scene) {
    out.table("[[joints]]");
    out.name(joint.name);
    out.key("type", string_of(name_of(joint_type_names, joint.type)));
    out.key("body", string_of(scene.bodies[joint.body].name));
    if (joint.other) out.key("to", string_of(scene.bodies[*joint.other].name));
    out.key("anchor", list_of(joint.anchor));
    if (joint.type != JointType::ball) out.key("axis", list_of(joint.axis));
    out.key("motor_speed", joint.motor_speed);
    out.key("motor_limit", joint.motor_limit);
}

void write_cloth(TomlText& out, const Cloth& cloth, const Scene& scene) {
    out.table("[[cloths]]");
    out.name(cloth.name);
    if (const auto* sheet = std::get_if<Sheet>(&cloth.source)) {
        out.key("sheet", table_of({{"corner", list_of(sheet->corner)},
                                   {"u", list_of(sheet->u)},
                                   {"v", list_of(sheet->v)},
                                   {"cells", list_of(sheet->cells)}}));
    } else {
        for (const auto& [name, value] : entries_of(std::get<PlacedMesh>(cloth.source))) out.key(name, value);
    }
    out.key("area_density", cloth.area_density);
    out.key("stretch", cloth.stretch);
    out.key("bending", cloth.bending);
    out.key("damping", cloth.damping);
    if (cloth.thickness > 0) out.key("thickness", cloth.thickness);
    if (cloth.material) out.key("material", string_of(scene.materials[*cloth.material].name));
    std::vector<std::string> boxes(cloth.pinned.size());
    std::ranges::transform(cloth.pinned, boxes.begin(), [](const Box& box) { return table_of(entries_of(box)); });
    out.key("pinned", list_of(boxes));
    out.key("velocity", list_of(cloth.velocity));
}

}  // namespace

void write_clump(TomlText& out, const std::optional<ClumpTemplate>& clump) {
    if (!clump) return;
    std::string rows;
    for (const auto& [centre, radius] : clump->spheres)
        rows += fmt::format("  [{}, {}],\n", fmt::join(centre, ", "), radius);
    out.key("clump", "[\n" + rows + "]");
}

void write_solids(TomlText& out, const Scene& scene) {
    if (scene.has_exact_bodies()) {
        out.table("[rigid]");
        out.key("solver", string_of(name_of(constraint_solver_names, scene.rigid.solver)));
        out.key("substeps", scene.rigid.substeps);
        out.key("iterations", scene.rigid.iterations);
        out.key("warm_start", scene.rigid.warm_start);
        out.key("sleep", scene.rigid.sleep);
    }
    for (const BodyGroup& body : scene.bodies) write_body(out, body, scene);
    for (const Joint& joint : scene.joints) write_joint(out, joint, scene);
    for (const Cloth& cloth : scene.cloths) write_cloth(out, cloth, scene);
}

}  // namespace talus::writing
