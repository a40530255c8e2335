#include "sim/scene/write_scene.hpp"

#include "sim/core/words.hpp"
#include "sim/scene/writing.hpp"

namespace talus {
namespace {

using namespace writing;

std::string rows_of(const TimeTable& table, const TimeTable& more) {
    std::string text = "[\n";
    for (std::size_t k = 0; k < table.times.size(); ++k) {
        text += fmt::format("  [{}, {}", table.times[k], fmt::join(table.values[k], ", "));
        text += more.empty() ? "],\n" : fmt::format(", {}],\n", fmt::join(more.values[k], ", "));
    }
    return text + "]";
}

class Writer : public TomlText {
public:
    explicit Writer(const Scene& scene) : scene_(scene) {}

    std::string material(std::size_t index) const { return string_of(scene_.materials[index].name); }

    void time_span(const TimeSpan& span) {
        if (span.from > 0) key("from", span.from);
        if (span.until < HUGE_VAL) key("until", span.until);
    }

    void sizes(const Sizes& sizes) {
        if (sizes.law == Sizes::Law::sieve) {
            std::vector<std::string> rows(sizes.sieve.size());
            std::ranges::transform(sizes.sieve, rows.begin(), list_of<std::array<double, 2>>);
            return key("sieve", list_of(rows));
        }
        Entries law{{"min", fmt::to_string(sizes.min)}, {"max", fmt::to_string(sizes.max)}};
        const bool normal = sizes.law == Sizes::Law::normal;
        if (sizes.law != Sizes::Law::uniform) {
            law.emplace_back(normal ? "mean" : "median", fmt::to_string(sizes.middle));
            law.emplace_back(normal ? "deviation" : "geometric_deviation", fmt::to_string(sizes.spread));
        }
        key("radius", table_of(law));
    }

    void operator()(const ListedSpheres& listed) {
        text_ += "spheres = [\n";
        for (const Sphere& sphere : listed.spheres) {
            text_ +=
                fmt::format("  {{ position = {}, radius = {}, velocity = {}, spin = {} }},\n", list_of(sphere.position),
                            sphere.radius, list_of(sphere.velocity), list_of(sphere.spin));
        }
        text_ += "]\n";
    }

    void operator()(const SpheresFromFile& source) {
        key("file", path_of(source.path));
        if (!source.types.empty()) key("types", list_of(source.types));
        key("replicate", list_of(source.replicate));
    }

    void operator()(const SpheresFromCheckpoint& source) {
        key("checkpoint", path_of(source.path));
        if (source.grains_only) key("grains_only", true);
        for (const ClumpKind& kind : source.clumps) {
            table("[[particles.clumps]]");
            write_clump(*this, kind.clump);
            sizes(kind.sizes);
        }
    }

    void operator()(const FilledSpheres& fill) {
        key("fill", region_of(fill.region));
        write_clump(*this, fill.clump);
        sizes(fill.sizes);
        if (!fill.mass && !fill.solid_fraction) key("count", fill.count);
        key("mass", fill.mass);
        key("solid_fraction", fill.solid_fraction);
        key("seed", fill.seed);
        key("velocity", list_of(fill.velocity));
    }

    void operator()(const Region& region) { key("fill", region_of(region)); }

    void operator()(const VesselFill& fill) {
        key("fill",
            table_of({{"vessel", string_of(scene_.walls[fill.wall].name)}, {"level", fmt::to_string(fill.level)}}));
    }

    void operator()(const Inlet& inlet) {
        key("inlet", table_of({{"centre", list_of(inlet.centre)},
                               {inlet.round ? "radius" : "size",
                                inlet.round ? fmt::to_string(inlet.size[0] / 2) : list_of(inlet.size)}}));
        time_span(inlet.span);
    }

    void operator()(const ListedFluid& listed) {
        text_ += "particles = [\n";
        for (const auto& row : listed.rows) text_ += fmt::format("  {},\n", list_of(row));
        text_ += "]\n";
    }

    void operator()(const PressureProbe& probe) { key("pressure", list_of(probe.point)); }
    void operator()(const LevelProbe& probe) { key("level", list_of(probe.point)); }

    void operator()(const RunOutProbe& probe) {
        key("run_out", table_of({{"centre", list_of(probe.centre)}, {"share", fmt::to_string(probe.share)}}));
    }
    void operator()(const PinProbe& probe) { key("pin_force", string_of(scene_.cloths[probe.cloth].name)); }
    void operator()(const BodyProbe& probe) {
        key(name_of(body_probe_keys, probe.quantity), string_of(scene_.bodies[probe.body].name));
    }
    void operator()(const JointProbe& probe) {
        key(name_of(joint_probe_keys, probe.quantity), string_of(scene_.joints[probe.joint].name));
    }

    void probe(const Probe& probe) {
        flow_key_ = probe.matter == Matter::fluids ? "flow_rate" : "mass_flow";
        name(probe.name);
        std::visit(*this, probe.kind);
        if (probe.material) key("material", material(*probe.material));
        if (is_of_any_matter(probe) && (!scene_.fluids.empty() || !scene_.continua.empty()))
            key("of", string_of(name_of(matter_names, probe.matter)));
    }

    void operator()(const Plane& plane) { key("plane", table_of(entries_of(plane))); }
    void operator()(const Tank& tank) { key("tank", table_of(entries_of(tank.box))); }
    void operator()(const Cylinder& cylinder) {
        key("cylinder", table_of(entries_of(cylinder) + Entries{{"caps", list_of(cylinder.caps)}}));
    }

    void operator()(const PlacedMesh& mesh) {
        for (const auto& [name, value] : entries_of(mesh)) key(name, value);
    }

    void operator()(const Slide& slide) { key("velocity", list_of(slide.velocity)); }
    void operator()(const Belt& belt) { key("surface_velocity", list_of(belt.velocity)); }

    void operator()(const Turn& turn) {
        key("spin", list_of(turn.spin));
        key("centre", list_of(turn.centre));
    }

    void operator()(const Vibration& vibration) {
        key("amplitude", list_of(vibration.amplitude));
        key("frequency", vibration.frequency);
        key("phase", vibration.phase);
        key("centred", vibration.centred.value_or(false));
    }

    void operator()(const Path& path) {
        key("table", rows_of(path.shifts, path.turns));
        key("centre", list_of(path.centre));
    }

    void operator()(const Route& route) {
        std::string rows;
        for (std::size_t k = 0; k < route.times.size(); ++k) {
            const auto& [turn, at] = route.poses[k];
            rows += list_of(std::array{route.times[k], at[0], at[1], at[2], turn.w, turn.v[0], turn.v[1], turn.v[2]}) +
                    ",\n";
        }
        key("poses", "[\n" + rows + "]");
    }

    void operator()(const Servo& servo) {
        key(servo.by_stress ? "stress" : "force", servo.load);
        key("direction", list_of(servo.direction));
        key("max_speed", servo.max_speed);
    }

    void operator()(const WallProbe& probe) {
        key(name_of(wall_probe_keys, probe.quantity), string_of(scene_.walls[probe.wall].name));
        if (probe.centre) key("centre", list_of(*probe.centre));
    }

    void operator()(const RegionProbe& probe) {
        key(name_of(region_probe_keys, probe.quantity), region_of(probe.region));
    }
    void operator()(const OutletProbe& probe) { key(flow_key_, string_of(scene_.outlets[probe.outlet].name)); }
    void operator()(const EnergyProbe& probe) { key("energy", string_of(name_of(energy_names, probe.form))); }

    void operator()(const FlowProbe& probe) {
        Entries surface = entries_of(probe.plane) + (probe.within ? entries_of(*probe.within) : Entries{});
        if (probe.radius) surface.emplace_back("radius", fmt::to_string(*probe.radius));
        key(flow_key_, table_of(surface));
    }

    void operator()(const MixingProbe& probe) {
        key("mixing", table_of(Entries{{"material", material(probe.material)}, {"cell", fmt::to_string(probe.cell)}} +
                               entries_of(probe.box)));
    }

private:
    const Scene& scene_;
    const char* flow_key_ = "";
};

void write_settings(Writer& out, const Scene& scene) {
    std::vector<std::string> periodic;
    for (std::size_t axis = 0; axis < 3; ++axis) {
        if (scene.world.periodic[axis]) periodic.push_back(string_of(axis_names[axis]));
    }
    out.table("[world]");
    out.key("min", list_of(scene.world.box.min));
    out.key("max", list_of(scene.world.box.max));
    out.key("periodic", list_of(periodic));
    out.key("gravity", scene.gravity_table.empty() ? list_of(scene.world.gravity) : rows_of(scene.gravity_table, {}));
    out.table("[time]");
    out.key("end", scene.time.end);
    out.key("step", scene.time.step);
    out.key("record_every", scene.time.record_every);
    out.key("probe_every", scene.time.probe_every);
    out.key("checkpoint_every", scene.time.checkpoint_every);
    out.table("[contact]");
    out.key("model", string_of(contact_model_names.at(static_cast<std::size_t>(scene.contact.model))));
    out.key("stiffness", scene.contact.stiffness);
    out.key("large_radius", scene.contact.large_radius);
    out.key("skin", scene.contact.skin);
    out.key("max_overlap", scene.contact.max_overlap);
    out.table("[solver]");
    out.key("mode", string_of(mode_names.at(static_cast<std::size_t>(scene.mode))));
    std::vector<std::string> fields;
    for (const FieldId field : scene.recorded_fields) fields.push_back(string_of(kind_of(field).name));
    out.table("[output]");
    out.key("fields", list_of(fields));
    out.key("keep_checkpoints", scene.kept_checkpoints);
}

void write_contact_values(Writer& out, const ContactValues& values) {
    out.key("restitution", values.restitution);
    out.key("friction", values.friction);
    out.key("rolling_friction", values.rolling_friction);
    out.key("twisting_friction", values.twisting_friction);
    out.key("surface_energy", values.surface_energy);
}

void write_materials(Writer& out, const Scene& scene) {
    for (const Material& material : scene.materials) {
        out.table(fmt::format("[materials.{}]", string_of(material.name)));
        out.key("density", material.density);
        out.key("young", material.young);
        out.key("poisson", material.poisson);
        out.key("rigid", material.rigid);
        write_contact_values(out, material);
    }
    for (const MaterialPair& pair : scene.pairs) {
        out.table("[[pairs]]");
        out.key("materials", list_of(std::array{out.material(pair.materials[0]), out.material(pair.materials[1])}));
        write_contact_values(out, pair);
    }
}

void write_particles(Writer& out, const Scene& scene) {
    for (const ParticleGroup& group : scene.particles) {
        const auto* saved = std::get_if<SpheresFromCheckpoint>(&group.source);
        out.table("[[particles]]");
        if (saved == nullptr || !saved->keeps_materials) out.key("material", out.material(group.material));
        out.key("fixed", group.fixed);
        std::visit(out, group.source);
    }
    for (const Feed& feed : scene.feeds) {
        out.table("[[feeds]]");
        out.name(feed.name);
        out.key("material", out.material(feed.material));
        out.key("region", region_of(feed.region));
        write_clump(out, feed.clump);
        out.sizes(feed.sizes);
        out.key(feed.by_mass ? "mass_rate" : "count_rate", feed.rate);
        out.key("count", feed.count);
        out.key("mass", feed.mass);
        out.key("velocity", list_of(feed.velocity));
        out.key("seed", feed.seed);
        out.key("every", feed.every);
        out.time_span(feed.span);
    }
    for (const Outlet& outlet : scene.outlets) {
        out.table("[[outlets]]");
        out.name(outlet.name);
        out.key("region", region_of(outlet.region));
        out.time_span(outlet.span);
    }
}

void write_fluids(Writer& out, const Scene& scene) {
    if (scene.fluids.empty()) return;
    out.table("[sph]");
    out.key("method", string_of(name_of(sph_method_names, scene.sph.method)));
    out.key("sound_speed", scene.sph.sound_speed);
    out.key("smoothing_length", scene.sph.smoothing_length);
    out.key("artificial_viscosity", scene.sph.artificial_viscosity);
    out.key("averaging_time", scene.sph.averaging_time);
    out.key("density_error", scene.sph.density_error);
    for (const Fluid& fluid : scene.fluids) {
        out.table("[[fluids]]");
        out.name(fluid.name);
        out.key("spacing", fluid.spacing);
        out.key("density", fluid.density);
        out.key("viscosity", fluid.viscosity);
        out.key("surface_tension", fluid.surface_tension);
        out.key("velocity", list_of(fluid.velocity));
        std::visit(out, fluid.source);
    }
}

}  // namespace

std::string scene_to_toml(const Scene& scene) {
    Writer out(scene);
    out.key("format", scene_format);
    write_settings(out, scene);
    write_materials(out, scene);
    write_particles(out, scene);
    for (const Wall& wall : scene.walls) {
        out.table("[[walls]]");
        out.name(wall.name);
        out.key("material", out.material(wall.material));
        out.time_span({wall.from, wall.until.value_or(HUGE_VAL)});
        std::visit(out, wall.shape);
        if (wall.inside) out.key("inside", string_of(name_of(inside_names, *wall.inside)));
        if (wall.roughness > 0) out.key("roughness", wall.roughness);
        if (wall.slip) out.key("slip", true);
        for (const WallMotion& motion : wall.motions) {
            out.table("[[walls.motion]]");
            std::visit(out, motion.kind);
            out.time_span(motion.span);
        }
    }
    write_fluids(out, scene);
    write_solids(out, scene);
    write_continua(out, scene);
    for (const Probe& probe : scene.probes) {
        out.table("[[probes]]");
        out.probe(probe);
    }
    return out.text();
}

std::string sources_to_toml(const Scene& scene) {
    std::vector<std::string> paths;
    std::ranges::transform(table_files_of(scene), std::back_inserter(paths), path_of);
    return paths.empty() ? "" : fmt::format("\n[sources]\ntables = {}\n", list_of(paths));
}

}  // namespace talus
