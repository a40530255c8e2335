#include "sim/geometry/shape/form.hpp"

#include "sim/geometry/collide/convex.hpp"
#include "sim/geometry/collide/field.hpp"
#include "sim/geometry/collide/hull.hpp"

namespace talus {
namespace {

using collide::store;

constexpr std::size_t samples_in_leaf = 8;
// Separating axes set every edge against every other.
constexpr std::uint32_t most_hull_edges = 150;

struct Tip {
    Vec3 at;
    double radius;
    Vec3 root;
};

void add_record(Form& form, const Tip& tip) {
    kernels::SamplePoint& sample = form.samples.emplace_back();
    store(tip.at, sample.at);
    store(tip.root, sample.root);
    sample.radius = static_cast<float>(tip.radius);
}

// A tree of spheres. It halves the items across their widest axis until there are `most_in_leaf`, and then takes the
// records that `add_leaf` gives for each.
template <class Item, class AddLeaf>
void add_tree(Form& form, std::span<Item> items, std::size_t most_in_leaf, const AddLeaf& add_leaf) {
    Box box = Box::none();
    for (const Tip& tip : items) box.include(tip.at);
    double reach = 0;
    for (const Tip& tip : items) reach = std::max(reach, length(tip.at - box.centre()) + tip.radius);
    const std::size_t bound = form.samples.size();
    add_record(form, {box.centre(), reach, {}});
    if (items.size() > most_in_leaf) {
        const Vec3 size = box.size();
        const auto axis = static_cast<std::size_t>(std::ranges::max_element(size) - size.begin());
        std::ranges::stable_sort(items, {}, [&](const Tip& tip) { return tip.at[axis]; });
        add_tree(form, items.first(items.size() / 2), most_in_leaf, add_leaf);
        add_tree(form, items.subspan(items.size() / 2), most_in_leaf, add_leaf);
    } else {
        std::ranges::for_each(items, add_leaf);
    }
    form.samples[bound].count = static_cast<std::uint32_t>(form.samples.size() - bound - 1);
}

void add_samples(Form& form, std::span<Tip> tips) {
    add_tree(form, tips, samples_in_leaf, [&](const Tip& tip) { add_record(form, tip); });
    form.shape.sample_count = static_cast<std::uint32_t>(form.samples.size());
}

void add_triangle_tree(Form& form) {
    struct Facet : Tip {
        Corners corners;
    };
    std::vector<Facet> facets;
    for (std::size_t k = 0; k < form.surface.triangles.size(); ++k) {
        const Corners at = form.surface.corners(k);
        const Vec3 middle = (at[0] + at[1] + at[2]) * (1.0 / 3);
        const double reach = std::max({length(at[0] - middle), length(at[1] - middle), length(at[2] - middle)});
        if (!is_degenerate(at)) facets.push_back({{middle, reach, {}}, at});
    }
    add_tree(form, std::span(facets), 1, [&](const Facet& facet) {
        for (const Vec3& corner : facet.corners) add_record(form, {corner, 0, {}});
    });
}

void set_bounds(Form& form, std::span<const Vec3> points, double radius) {
    Box box = Box::none();
    for (const Vec3& point : points) {
        box.include(point, radius);
        form.shape.reach = std::max(form.shape.reach, static_cast<float>(length(point) + radius));
    }
    store(box.centre(), form.shape.middle);
    store(box.size() * 0.5, form.shape.extent);
}

// Takes the mesh into its principal frame.
Form form_around(Mesh mesh, std::uint32_t kind, const std::optional<Pose>& frame) {
    Form form{mass_of_mesh(mesh)};
    form.mass.frame = frame.value_or(form.mass.frame);
    const Pose back = form.mass.frame.inverse();
    for (Vec3& vertex : mesh.vertices) vertex = back(vertex);
    form.shape.kind = kind;
    set_bounds(form, mesh.vertices, 0);
    form.shape.core =
        std::min(static_cast<float>(3 * form.mass.volume / mesh.area()), std::ranges::min(form.shape.extent));
    form.surface = std::move(mesh);
    return form;
}

// The library holds it about the middle of its bounds, and here it is about the centre.
void set_polytope(Form& form) {
    const collide::Convex convex(form.surface.vertices);
    const collide::Convex::Parts& parts = convex.parts();
    std::vector<double> numbers = parts.numbers;
    std::vector<Tip> tips;
    tips.reserve(parts.points.size());
    for (std::size_t k = 0; k < 3 * parts.points.size(); ++k) numbers[k] += parts.middle[k % 3];
    for (const Vec3& point : parts.points) tips.push_back({point + parts.middle, 0, {}});
    for (std::size_t k = 3 * parts.points.size(); k < numbers.size(); k += 4)
        numbers[k + 3] += dot({numbers[k], numbers[k + 1], numbers[k + 2]}, parts.middle);
    form.numbers.assign(numbers.begin(), numbers.end());
    form.words = parts.words;
    add_samples(form, tips);
}

// A point on a flat or in a hollow is never the first to touch anything but a bump, which has points of its own.
bool stands_out(const Form& form, const Vec3& point) {
    const double cell = form.shape.field.cell;
    const Boundary own = form.boundary_at(point);
    const Rotation frame = Rotation::from_z_to(unit(own.normal));
    for (int k = 0; k < 8; ++k) {
        const Vec3 aside = frame({std::cos(k * std::numbers::pi / 4), std::sin(k * std::numbers::pi / 4), 0});
        if (form.boundary_at(point + aside * (1.2 * cell)).distance > own.distance + 1e-3 * cell) return true;
    }
    return false;
}

// Downhill in the field, to about the middle of the part that it is on. At a corner the field has no slope to go by.
Vec3 root_of(const Form& form, Vec3 point) {
    constexpr int steps = 4;
    const auto depth_at = [&](const Vec3& at) { return -form.boundary_at(at).distance; };
    for (int step = 0; step < steps; ++step) {
        const Box around = Box::about(point, 0.7 * form.shape.core / steps);
        for (unsigned corner = 0; corner < 8; ++corner)
            point = std::ranges::max(point, around.corner(corner), {}, depth_at);
        for (unsigned side = 0; side < 6; ++side) {
            Vec3 face = around.centre();
            face[side / 2] = (side % 2 == 0 ? around.min : around.max)[side / 2];
            point = std::ranges::max(point, face, {}, depth_at);
        }
    }
    return point;
}

}  // namespace

Mesh box_mesh(const Vec3& size) {
    Mesh mesh;
    for (unsigned corner = 0; corner < 8; ++corner)
        mesh.vertices.push_back(Box{size * -0.5, size * 0.5}.corner(corner));
    mesh.triangles = {{0, 2, 3}, {0, 3, 1}, {4, 5, 7}, {4, 7, 6}, {0, 1, 5}, {0, 5, 4},
                      {2, 6, 7}, {2, 7, 3}, {0, 4, 6}, {0, 6, 2}, {1, 3, 7}, {1, 7, 5}};
    return mesh;
}

Mesh capsule_mesh(double radius, double length) {
    constexpr std::uint32_t around = 32;
    constexpr std::uint32_t rings = 16;
    const std::uint32_t rows = length > 0 ? rings : rings - 1;
    Mesh mesh;
    for (std::uint32_t k = 0; k < rows * around; ++k) {
        const std::uint32_t row = k / around;
        const bool upper = row >= rings / 2;
        const double latitude = std::numbers::pi * (row + (upper && length > 0 ? 0 : 1)) / rings;
        const double angle = 2 * std::numbers::pi * (k % around) / around;
        mesh.vertices.push_back(
            Vec3{std::sin(latitude) * std::cos(angle), std::sin(latitude) * std::sin(angle), -std::cos(latitude)} *
                radius +
            Vec3{0, 0, upper ? length / 2 : -length / 2});
        const std::uint32_t next = row * around + (k + 1) % around;
        if (row == 0) mesh.triangles.push_back({rows * around, next, k});
        if (row + 1 == rows) {
            mesh.triangles.push_back({rows * around + 1, k, next});
        } else {
            mesh.triangles.push_back({k, next, next + around});
            mesh.triangles.push_back({k, next + around, k + around});
        }
    }
    for (const double side : {-1, 1}) mesh.vertices.push_back({0, 0, side * (length / 2 + radius)});
    return mesh;
}

Boundary Form::boundary_at(const Vec3& point, double enough) const {
    kernels::Xyz<float> out{};
    const float distance = distance_to(view(), xyz_of<float>(point), static_cast<float>(enough), &out);
    return {distance, {out.x, out.y, out.z}};
}

Boundary Form::exact_boundary_at(const Vec3& point, double reach) const {
    if (!facets) return boundary_at(point, reach);
    const double doubt = shape.field.cell;
    const Boundary rough = boundary_at(point, reach + doubt);
    if (rough.distance >= reach + doubt || rough.distance < -doubt) return rough;
    const std::optional<Vec3> on = facets->nearest(point, std::abs(rough.distance) + doubt);
    if (!on || *on == point) return rough;
    const double side = rough.distance < doubt && facets->encloses(point) ? -1 : 1;
    return {side * length(point - *on), unit(point - *on) * side};
}

bool Form::is_within(const Vec3& point, double reach) const {
    const double doubt = facets ? shape.field.cell : 0;
    const double distance = boundary_at(point, reach + doubt).distance;
    return distance < reach || (distance < reach + doubt && facets->nearest(point, reach));
}

Form box_form(const Vec3& size) {
    Form form{mass_of_box(size)};
    form.surface = box_mesh(size);
    form.shape.kind = BOX_SHAPE;
    form.shape.core = static_cast<float>(std::ranges::min(size) / 2);
    set_bounds(form, form.surface.vertices, 0);
    set_polytope(form);
    return form;
}

Form capsule_form(double radius, double length) {
    Form form{mass_of_capsule(radius, length)};
    form.shape.kind = ROUND_SHAPE;
    form.shape.radius = form.shape.core = static_cast<float>(radius);
    const Vec3 end{0, 0, length / 2};
    set_bounds(form, std::array{end, end * -1}, radius);
    std::vector<Tip> tips{{end, radius, {}}};
    if (length > 0) tips.push_back({end * -1, radius, {}});
    add_samples(form, tips);
    form.surface = capsule_mesh(radius, length);
    return form;
}

Form clump_form(std::vector<Ball> spheres) {
    Form form{mass_of_union(spheres)};
    const Pose back = form.mass.frame.inverse();
    Box box = Box::none();
    for (auto& [centre, radius] : spheres) {
        centre = back(centre);
        box.include(centre, radius);
        form.shape.reach = std::max(form.shape.reach, static_cast<float>(length(centre) + radius));
        form.shape.core = std::max(form.shape.core, static_cast<float>(radius));
        for (const double number : {centre[0], centre[1], centre[2], radius})
            form.numbers.push_back(static_cast<float>(number));
    }
    store(box.centre(), form.shape.middle);
    store(box.size() * 0.5, form.shape.extent);
    form.shape.kind = CLUMP_SHAPE;
    form.shape.sphere_count = static_cast<std::uint32_t>(spheres.size());
    form.spheres = std::move(spheres);
    return form;
}

Form field_form(Mesh mesh, unsigned cells, const std::optional<Pose>& frame) {
    Form form = form_around(std::move(mesh), FIELD_SHAPE, frame);
    const collide::Field field(collide::Engine::on_threads(), collide::Model(form.surface), cells);
    const collide::Field::Parts& parts = field.parts();
    form.shape.field = parts.shape;
    form.numbers = parts.values;
    form.facets = std::make_shared<const TriangleGrid>(form.surface);
    std::vector<Tip> tips;
    for (std::size_t k = 0; k < parts.shape.points; ++k) {
        const Vec3 at = parts.middle + Vec3{parts.points[3 * k], parts.points[3 * k + 1], parts.points[3 * k + 2]};
        if (stands_out(form, at)) tips.push_back({at, 0, root_of(form, at)});
    }
    add_samples(form, tips);
    add_triangle_tree(form);
    return form;
}

Form hull_form(const Mesh& hull, unsigned cells, const std::optional<Pose>& frame) {
    Form form = form_around(hull, HULL_SHAPE, frame);
    set_polytope(form);
    return form.words[2] <= most_hull_edges ? form : field_form(hull, cells, frame);
}

std::optional<Mesh> convex_hull_of(const Mesh& mesh) {
    const std::optional<collide::Hull> hull = collide::Hull::around(mesh.vertices, 1e-5);
    if (!hull) return std::nullopt;
    Mesh around{hull->points(), {}};
    for (const collide::Hull::Facet& facet : hull->facets()) {
        if (facet.is_live) around.triangles.push_back(facet.corners);
    }
    around.merge_vertices();
    return around;
}

}  // namespace talus
