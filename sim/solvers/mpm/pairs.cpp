#include "sim/solvers/mpm/pairs.hpp"

#include <map>

#include "scheduler/parallel.hpp"
#include "sim/geometry/search/cell_grid.hpp"

namespace talus {
namespace {

constexpr std::size_t rows_in_pair_run = 256;
// In spacings: how far apart two points can touch, and how far a point looks for the shape of the other's surface.
constexpr double touching_reach = 1.5;
constexpr double facing_reach = 2.4;

// The points of one field that other fields are near.
struct FieldPoints {
    std::vector<std::array<std::uint32_t, 2>> names;  // the index and the block
    std::vector<Vec3> positions;
    CellGrid grid;
};

}  // namespace

std::vector<NearPair> find_near_pairs(Neighbourhood& blocks, const World& world, double margin) {
    const PointSet& set = blocks.set;
    if (!set.has_several_fields()) return {};
    blocks.invite([](std::uint32_t) { return true; });
    // For each block, the higher fields around it.
    std::vector<std::vector<std::uint32_t>> others(blocks.size());
    std::vector<std::uint8_t> is_sought(blocks.size());
    for (std::size_t block = 0; block < blocks.size(); ++block) {
        blocks.for_each_block_near(blocks.block(block), [&](std::uint32_t other, const Vec3&) {
            const std::uint32_t field = blocks.field(other);
            if (field <= blocks.field(block)) return;
            is_sought[other] = 1;
            if (std::ranges::count(others[block], field) == 0) others[block].push_back(field);
        });
    }
    if (std::ranges::count(is_sought, 1) == 0) return {};
    blocks.read_all();
    const auto for_each_point = [&](std::uint32_t block, const auto& visit) {
        const auto places = blocks.places(block);
        for (std::uint32_t k = 0; k < places.size(); ++k) {
            if (places[k].id != NONE)
                visit(blocks.first_point(block) + k, world.wrap(blocks.position_of(places[k], block)));
        }
    };
    const double reach =
        touching_reach * 2 * set.grid.radius_for(std::ranges::max(set.parts, {}, &ContinuumPart::volume).volume) +
        margin;
    std::map<std::uint32_t, FieldPoints> fields;
    for (std::uint32_t block = 0; block < blocks.size(); ++block) {
        if (is_sought[block] == 0) continue;
        FieldPoints& field = fields[blocks.field(block)];
        for_each_point(block, [&](std::uint32_t i, const Vec3& position) {
            field.names.push_back({i, block});
            field.positions.push_back(position);
        });
    }
    for (auto& [number, field] : fields) field.grid = CellGrid(field.positions, reach);

    World repeating = world;
    for (std::size_t axis = 0; axis < 3; ++axis)
        repeating.periodic[axis] = world.periodic[axis] && !set.grid.is_across[axis];
    const std::vector<Vec3> images = repeating.image_shifts();
    return collect<NearPair>(set.executor, "list continuum contacts", others.size(), 2,
                             [&](std::uint32_t block, std::vector<NearPair>& found) {
                                 for (const std::uint32_t number : others[block]) {
                                     const FieldPoints& field = fields.at(number);
                                     for_each_point(block, [&](std::uint32_t i, const Vec3& position) {
                                         for (const Vec3& image : images) {
                                             field.grid.for_each_near(position + image, reach, [&](std::uint32_t k) {
                                                 if (!blocks.is_own(block) && !blocks.is_own(field.names[k][1])) return;
                                                 found.push_back({{i, field.names[k][0]},
                                                                  {block, field.names[k][1]},
                                                                  narrowed(field.positions[k] - position - image)});
                                             });
                                         }
                                     });
                                 }
                             });
}

void PointPairs::serialize(const Archive& archive, std::size_t rows) {
    archive.list("partner_starts", starts_);
    archive.list("partners", partners_);
    archive.list("pairs", contacts_);
    if (!archive.is_loading()) return;
    const auto is_row = [&](std::uint32_t row) { return row < rows; };
    require(empty() || (starts_.size() == rows + 1 && std::ranges::is_sorted(starts_) &&
                        starts_.back() == partners_.size() && std::ranges::all_of(partners_, is_row)),
            "continua.partners");
    for (const Contact& contact : contacts_)
        require(std::ranges::all_of(contact.rows, is_row) && are_sane(contact.forgiven), "continua.pairs");
}

void PointPairs::relist(std::span<const RowPair> pairs, std::size_t rows, std::span<const std::uint32_t> new_rows) {
    starts_.assign(pairs.empty() ? 0 : rows + 2, 0);
    partners_.resize(2 * pairs.size());
    drags_.clear();
    if (pairs.empty()) return contacts_.clear();
    for (const RowPair& pair : pairs) {
        for (const std::uint32_t row : pair) ++starts_[row + 2];
    }
    std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
    for (const auto& [first, second] : pairs) {
        partners_[starts_[first + 1]++] = second;
        partners_[starts_[second + 1]++] = first;
    }
    starts_.pop_back();
    // In a short period a point may be near two images of another, and then counts the nearer.
    std::uint32_t kept = 0;
    for (std::size_t row = 0; row < rows; ++row) {
        const auto own = std::span(partners_).subspan(starts_[row], starts_[row + 1] - starts_[row]);
        std::ranges::sort(own);
        starts_[row] = kept;
        for (const std::uint32_t partner : own) {
            if (kept == starts_[row] || partners_[kept - 1] != partner) partners_[kept++] = partner;
        }
    }
    starts_.back() = kept;
    partners_.resize(kept);

    for (Contact& contact : contacts_) contact.rows = {new_rows[contact.rows[0]], new_rows[contact.rows[1]]};
    std::erase_if(contacts_, [](const Contact& contact) { return std::ranges::count(contact.rows, NONE) > 0; });
    std::ranges::sort(contacts_, {}, &Contact::rows);
}

// The gradients spread at an edge and agree on a face. Weighing each side by the inverse of that variance gives an edge
// on a face the face's normal.
PointPairs::Facing PointPairs::facing_of(std::uint32_t row, std::span<const PointMotion> points) const {
    constexpr double least_variance = 1e-4;
    const PointMotion& own = points[row];
    Facing facing{};
    if (own.nature == nullptr) return facing;
    double weights = 0;
    double lengths = 0;
    for (const std::uint32_t partner : partners_of(row)) {
        const PointMotion& other = points[partner];
        if (other.nature == nullptr) continue;
        const Vec3 way = world_.separation(own.position, other.position);
        const double spacing = own.nature->radius + other.nature->radius;
        const double apart = dot(way, way) / (spacing * spacing);
        const double weight = 1 - apart * (1 / (facing_reach * facing_reach));
        if (weight <= 0) continue;
        facing.is_close = facing.is_close || apart < touching_reach * touching_reach;
        facing.inward = facing.inward + other.inward * weight;
        weights += weight;
        lengths += weight * length(other.inward);
    }
    if (lengths == 0) return facing;
    const double variance = 1 - length(facing.inward) / lengths;
    const Vec3 mean = facing.inward * (1 / weights);
    facing.inward = mean * (dot(mean, mean) / (variance + least_variance));
    return facing;
}

void PointPairs::press_pair(const RowPair& rows, std::span<const PointMotion> points, const ContactPass& pass,
                            Run& run) const {
    const PointMotion& a = points[rows[0]];
    const PointMotion& b = points[rows[1]];
    const double spacing = a.nature->radius + b.nature->radius;
    const Vec3 way = world_.separation(a.position, b.position);
    if (dot(way, way) >= touching_reach * touching_reach * spacing * spacing) return;
    // Lone points have no surface, and meet as balls.
    const Vec3 outward = facings_[rows[1]].inward - facings_[rows[0]].inward + way * (0.01 / spacing);
    if (!(dot(outward, outward) > 0)) return;
    const Vec3 normal = unit(outward);
    const Vec3 aside = way - normal * dot(way, normal);
    // Its square adds up to 1 within an eighth over a lattice, wherever the point lies on that.
    const double cover = 1 - dot(aside, aside) / (spacing * spacing);
    if (cover <= 0) return;

    const auto known = std::ranges::lower_bound(contacts_, rows, {}, &Contact::rows);
    Contact contact = known != contacts_.end() && known->rows == rows ? *known : Contact{rows, 0, {}, {}, {}};
    const double depth = spacing - std::abs(dot(way, normal));
    if (pass.is_first)
        contact.forgiven =
            static_cast<float>(std::max(depth + dot(a.velocity - b.velocity, normal) * pass.duration, 0.0));
    const Vec3 swelling = a.change_over(normal * a.nature->radius) + b.change_over(normal * b.nature->radius);
    const double overlap =
        kernels::overlap_after(&contact.forgiven, depth, 0.0, -dot(swelling, normal) * pass.duration, spacing);
    const PointNature& fluid = a.nature->is_fluid ? *a.nature : *b.nature;
    const bool wets = fluid.wets();
    if (overlap <= 0 && contact.forgiven <= 0 && !wets) return;

    const RowArm first{rows[0], way * (-a.nature->radius / spacing)};
    const RowArm second{rows[1], first.arm + way};
    const Vec3 velocity = a.velocity + a.change_over(first.arm) - b.velocity - b.change_over(second.arm);
    const double whole =
        POINT_STIFFNESS / ((1 / a.nature->mass + 1 / b.nature->mass) * pass.spring_time * pass.spring_time);
    const double friction = std::min(a.nature->frictions[b.nature->material], b.nature->frictions[a.nature->material]);
    const double shear = wets ? fluid.shear(length(cross(a.velocity - b.velocity, normal)), fluid.radius - depth) : 0;
    const kernels::PointContact<double> touching{
        xyz_of(normal), xyz_of(velocity),     overlap, whole * cover * cover, POINT_DAMPING * pass.spring_time,
        friction,       shear * cover * cover};
    const ContactPush push = kernels::push_of(&touching, pass.duration, contact.spring.data());
    // The spring's energy also falls as the discs slide apart. Without that force a rough surface would give energy.
    const Vec3 parting = aside * (2 * whole * overlap * overlap * cover / (spacing * spacing));
    contact.force = narrowed((vec_of(push.force) + parting) * (1 / set_.mass_unit));
    contact.arms = {narrowed(set_.grid.in_cells(first.arm)), narrowed(set_.grid.in_cells(second.arm))};
    run.contacts.push_back(contact);
    if (!pass.is_trial) return;
    run.drags.push_back(drag_of(set_, push, normal, first, second));
    run.drags.push_back(drag_of(set_, push, normal, second, first));
}

void PointPairs::add_forces(std::span<const Contact> contacts, std::span<kernels::NearAnswer> answers) {
    for (const Contact& contact : contacts) {
        add_force(answers[contact.rows[0]], contact.force, contact.arms[0]);
        add_force(answers[contact.rows[1]], {-contact.force[0], -contact.force[1], -contact.force[2]}, contact.arms[1]);
    }
}

void PointPairs::press(std::span<const PointMotion> points, const GuestRows& guests, const ContactPass& pass) {
    facings_.resize(points.size());
    for_items(set_.executor, "contacts between continua", points.size(), rows_in_pair_run,
              [&](std::uint32_t row) { facings_[row] = empty() ? Facing{} : facing_of(row, points); });
    guests.share(std::span(facings_));
    if (empty()) return;
    runs_.resize(divide_up(points.size(), rows_in_pair_run));
    for_items(set_.executor, "contacts between continua", runs_.size(), 1, [&](std::uint32_t number) {
        Run& run = runs_[number];
        run.contacts.clear();
        run.drags.clear();
        const auto end = static_cast<std::uint32_t>(std::min(points.size(), (number + 1) * rows_in_pair_run));
        for (auto row = static_cast<std::uint32_t>(number * rows_in_pair_run); row < end; ++row) {
            if (!facings_[row].is_close) continue;
            for (const std::uint32_t partner : partners_of(row)) {
                if (facings_[partner].is_close && points[row].nature->field < points[partner].nature->field)
                    press_pair({row, partner}, points, pass, run);
            }
        }
    });
    drags_.clear();
    if (!pass.is_trial) contacts_.clear();
    const auto answers = set_.executor.write(set_.answers.of_others);
    for (const Run& run : runs_) {
        add_forces(run.contacts, answers);
        drags_.insert(drags_.end(), run.drags.begin(), run.drags.end());
        if (!pass.is_trial) contacts_.insert(contacts_.end(), run.contacts.begin(), run.contacts.end());
    }
}

}  // namespace talus
