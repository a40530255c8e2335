#include "sim/io/checkpoint_migration.hpp"

namespace talus {
namespace {

constexpr const char* old_clump =
    "clump.id:u4 clump.first_member:u4 clump.source:u4 clump.material:u4 clump.scale:f8 clump.mass:f8 "
    "clump.pose.rotation.w:f8 clump.pose.rotation.v:f8*3 clump.pose.shift:f8*3 clump.velocity:f8*3 clump.spin:f8*3 "
    "state.at:u4*3 state.inverse_mass:f4 state.at_carry:f4*4 state.velocity:f4*3 state.per_moment_x:f4 "
    "state.velocity_carry:f4*3 state.per_moment_y:f4 state.momentum:f4*3 state.per_moment_z:f4 "
    "state.momentum_carry:f4*4 state.rotation:f4*4 state.rotation_carry:f4*4";
constexpr const char* old_outside_load = "id:u4 force:f4*3 torque:f4*3";
constexpr const char* old_cloth_contact =
    "owner:u8 piece:u4 partner:u4 allowance:f4 nearness:f4 contact.nodes:u4*4 contact.weights:f4*4 contact.normal:f4*3 "
    "contact.gap:f4 contact.surface:f4*3 contact.friction:f4 contact.spring:f4*3 contact.stiffness:f4 "
    "contact.impulse:f4*3 contact.damping:f4";
constexpr const char* old_outlet_total = "count:i8 mass:f8";

constexpr MigratedSection migrated[] = {
    {"clumps.large", old_clump},
    {"clumps.small", old_clump},
    {"continua.bounds", "speed:f8 wave:f8 longest:f8 sorted:i8", {"continua.pace"}},
    {"continua.loads", old_outside_load},
    {"continua.owed", "id:u8 impulse.force:f8*3 impulse.torque:f8*3"},
    {"continua.parts", "end_id:u8 volume:f8"},
    {"continua.period", "", {"continua.ticks"}},
    {"continua.places", "at:i4*3 id:u4"},
    {"continua.reactions", "key:u8 centre:f8*3 load.force:f8*3 load.torque:f8*3 stiffness:f8"},
    {"continua.rows", "index:u4 id:u4 continuum:u4 end:u4"},
    {"continua.totals", "present:i8 made:i8 steps:i8 sorts:i8 iterations:i8 shortenings:i8"},
    {"continua.touches", "key:u4 slot:u4 face:u4 normal:f4*3 distance:f4 forgiven:f4 unseen:f4 spring:f4*3 force:f4*3"},
    {"continuum_traffic.outlets", old_outlet_total},
    {"feeds.totals", "count:i8 mass:f8 waiting:i8 on_time_at:i8"},
    {"fluid.accelerations", "at:f4*4", {"fluid.pulls"}},
    {"fluid.clusters", "low:i4*3 high:i4*3 first_layer:i4 last_layer:i4"},
    {"fluid.columns", "low:i4*3 per_cell:f4*3 cells:i4*3 layer_bits:u4"},
    {"fluid.faces",
     "normal:f4*24 distance:f4*8 velocity:f4*24 slope:f4*8 share:f4*8 moment:f4*8 bare_slope:f4*8 bare_share:f4*8 "
     "force:f4*24 owner:u4*8"},
    {"fluid.flows", "velocity:f4*3 pressure:f4"},
    {"fluid.loads", old_outside_load},
    {"fluid.mixes", "at:f4*4"},
    {"fluid.particles",
     "centre.at:i4*3 centre.volume:f4 flow.velocity:f4*3 flow.pressure:f4 pull.at:f4*4 shift.at:f4*4 mix.at:f4*4 "
     "id:u4"},
    {"fluid.positions", "at:i4*3 volume:f4", {"fluid.spots"}},
    {"fluid.progress",
     "spans:i8 steps:i8 iterations:i8 rebuilds:i8 built_at:i8 ids:i8 pieces:i8 warned:i8 next:f8 closing:f8 travel:f8 "
     "wall_speed:f8 speed:f8 density_error:f8 worst_density_error:f8 occupied.min:f8*3 occupied.max:f8*3 "
     "velocities.min:f8*3 velocities.max:f8*3"},
    {"fluid.runs", "first:u4 bits:u4"},
    {"fluid.schedule", "period:u4 first_id:u4", {"fluid.plan"}},
    {"fluid.shifts", "at:f4*4"},
    {"fluid.sweeps", "centre:f4*3 velocity:f4*3 spin:f4*3 belt:f4*3"},
    {"fluid_traffic.outlets", old_outlet_total},
    {"grains.progress", "-:i8 first_step:i8 built_at:i8", {"grains.steps"}},
    {"grains.rolling", "", {"grains.grips"}},
    {"grains.space", "origin:f8*3 quantum:f8*3 gravity:f8*3 lag:f8"},
    {"grains.spheres",
     "anchor:i8*3 moved:i4*3 radius:f4 velocity:f4*3 inverse_mass:f4 spin:f4*3 tag:u4 carry:u4*6 load:f4*6 id:u4 "
     "left_by:u4"},
    {"grains.springs", "owner:u4 partner:u4 spring:f4*3"},
    {"grains.touches",
     "owner:u4 wall:u4 slot:u4 facet:u4 normal:f4*3 overlap:f4 force:f4*3 torque:f4*3 stiffness:f4 history:f4*7"},
    {"run.clock", "steps:i8 -:i8*2", {"grains.steps"}},
    {"run.execution", "mode:u4 grid:u4 memory:u4 lanes:u4 work_group:u4 runs_per_core:u4"},
    {"run.settings",
     "step:f8 large_radius:f8 skin:f8 typical_radius:f8 radius_min:f8 radius_max:f8 small_radius_max:f8 "
     "large_radius_min:f8 contact_range:f8 large_count:u8",
     {"run.settings", "run.large_count"}},
    {"solids.cloth.ball_touches", old_cloth_contact},
    {"solids.cloth.bending", "force:f4*4"},
    {"solids.cloth.self_touches", old_cloth_contact},
    {"solids.cloth.surface_touches", old_cloth_contact},
    {"solids.cloth.totals", "substeps:i8 rounds:i8 stopped:i8"},
    {"solids.cloth_loads", "id:u8 load.force:f8*3 load.torque:f8*3"},
    {"solids.rigid.bodies",
     "pose.rotation.w:f8 pose.rotation.v:f8*3 pose.shift:f8*3 velocity:f8*3 momentum:f8*3 impulse.force:f8*3 "
     "impulse.torque:f8*3 quiet:f8 asleep:u4 gone:u4"},
    {"solids.rigid.joints",
     "impulses.0.force:f8*3 impulses.0.torque:f8*3 impulses.1.force:f8*3 impulses.1.torque:f8*3 travel:f8"},
    {"solids.rigid.manifolds",
     "points.0.at:f4*3 points.0.gap:f4 points.0.normal:f4*4 points.0.impulse:f4*4 points.1.at:f4*3 points.1.gap:f4 "
     "points.1.normal:f4*4 points.1.impulse:f4*4 points.2.at:f4*3 points.2.gap:f4 points.2.normal:f4*4 "
     "points.2.impulse:f4*4 points.3.at:f4*3 points.3.gap:f4 points.3.normal:f4*4 points.3.impulse:f4*4"},
    {"solids.rigid.pairs", "a:u4 b:u4 piece:u4 before:u4"},
    // The last three numbers were a torque, in place of the rolling spring, which stretches anew.
    {"solids.springs", "ids:u4*2 spring:f8*3 -:f8*3"},
    {"solids.steps", "period:i8 substeps:i8 skin:f8", {"solids.pace"}},
    {"solids.wet_balls",
     "key:u8 position:f8*3 velocity:f8*3 spin:f8*3 radius:f8 inverse_mass:f8 period:f8 material:u4 place:u4 "
     "impulse.force:f8*3 impulse.torque:f8*3"},
    {"traffic.outlets", old_outlet_total},
};

}  // namespace

std::span<const MigratedSection> migrated_sections() { return migrated; }

}  // namespace talus
