// Finds the material points that are near a face or an exit.
#include "scheduler/parallel.hpp"
#include "sim/mpm/contacts.hpp"
#include "sim/search/cell_grid.hpp"

namespace talus {
namespace {

Vec3 middle_of_block(const PointSet& set, std::size_t block) {
    return set.grid.position_of(set.blocks[block], {3.5, 3.5, 3.5});
}

// No point of a block is further from its middle.
double reach_of_blocks(const PointSet& set) { return 3 * length(set.grid.cell); }

}  // namespace

void PointContacts::prepare(double travel, bool sorted) {
    std::vector<std::uint32_t> signature = around_.signature();
    if (!sorted && signature == signature_ && travel_ + travel <= margin_) return;
    // A sort has taken the forces along, so the lists can no longer say where they are.
    set_.executor.launch(set_.place, "clear contact forces", TALUS_KERNEL(forget_answers), set_.over_points(),
                         set_.exertions);
    signature_ = std::move(signature);
    travel_ = 0;
    relist();
    send_lists();
}

std::vector<std::vector<std::uint32_t>> PointContacts::slots_by_block() const {
    std::vector<std::vector<std::uint32_t>> slots(set_.blocks.size());
    const double reach = reach_of_blocks(set_) + set_.grid.finest();
    for_items(set_.executor, "list continuum contacts", slots.size(), 64, [&](std::uint32_t block) {
        std::vector<Boundary> found;
        for (std::uint32_t slot = 0; around_.is_wall(slot); ++slot) {
            if (!around_.is_present(slot)) continue;
            around_.find_faces(slot, middle_of_block(set_, block), reach, found);
            if (std::ranges::any_of(found, [&](const Boundary& face) { return face.distance < reach; }))
                slots[block].push_back(slot);
        }
    });
    if (around_.slots() == scene_.walls.size()) return slots;
    std::vector<Vec3> middles(slots.size());
    for (std::size_t block = 0; block < slots.size(); ++block)
        middles[block] = scene_.world.wrap(middle_of_block(set_, block));
    const CellGrid grid(middles, 2 * reach);
    const std::vector<Vec3> images = scene_.world.image_shifts();
    for (auto slot = static_cast<std::uint32_t>(scene_.walls.size()); slot < around_.slots(); ++slot) {
        for (const Vec3& image : images) {
            grid.for_each_near(scene_.world.wrap(around_.centre_of(slot)) + image,
                               reach + around_.boulder(slot).reach(), [&](std::uint32_t block) {
                                   if (slots[block].empty() || slots[block].back() != slot)
                                       slots[block].push_back(slot);
                               });
        }
    }
    return slots;
}

bool PointContacts::is_near_exit(const Box& box) const {
    if (kept_.clamp(box.min) != box.min || kept_.clamp(box.max) != box.max) return true;
    for (std::size_t k = 0; k < scene_.outlets.size(); ++k) {
        const Box outlet = bounds_of(scene_.outlets[k].region);
        const Vec3 image = box.centre() + scene_.world.separation(outlet.centre(), box.centre());
        if (signature_[k] != 0 && box.meets({image - outlet.size() * 0.5, image + outlet.size() * 0.5})) return true;
    }
    return false;
}

PointContacts::Listed PointContacts::list_block(std::uint32_t block, std::span<const std::uint32_t> slots,
                                                std::span<const kernels::PointPlace> places,
                                                std::span<const std::uint32_t> starts,
                                                std::span<const std::uint32_t> by_id) const {
    Listed listed;
    const bool by_exit = is_near_exit(Box::about(middle_of_block(set_, block), reach_of_blocks(set_)));
    if (slots.empty() && !by_exit) return listed;
    // For each slot, a ball that is known to be clear of it. The points come cell by cell, so most are in the last
    // one's.
    std::vector<Ball> clear(slots.size());
    std::vector<Boundary> found;
    for (std::uint32_t i = starts[block]; i < starts[block + 1]; ++i) {
        const std::uint32_t id = places[i].id;
        if (id == NONE) continue;
        const Vec3 position = set_.position_of(places[i], block);
        const std::size_t before = listed.touches.size();
        for (std::size_t k = 0; k < slots.size(); ++k) {
            if (const Vec3 way = position - clear[k].centre; dot(way, way) < clear[k].radius * clear[k].radius)
                continue;
            const double radius = natures_[set_.continuum_of(id)].radius;
            const double reach = radius + margin_;
            double nearest = reach + (around_.is_wall(slots[k]) ? 2 : 1) * set_.grid.finest();
            around_.find_faces(slots[k], position, nearest, found);
            for (std::uint32_t face = 0; face < found.size(); ++face) {
                const auto& [distance, normal] = found[face];
                nearest = std::min(nearest, distance);
                if (distance >= reach) continue;
                listed.touches.push_back({around_.key_of(slots[k]),
                                          slots[k],
                                          face,
                                          narrowed(normal),
                                          static_cast<float>(distance),
                                          static_cast<float>(std::max(radius - distance, 0.0)),
                                          0,
                                          {},
                                          {}});
            }
            clear[k] = {position, std::max(0.9 * (nearest - reach), 0.0)};
        }
        if (listed.touches.size() == before && !(by_exit && is_near_exit(Box::about(position, margin_)))) continue;
        listed.rows.push_back({i, id, set_.continuum_of(id), static_cast<std::uint32_t>(listed.touches.size())});

        const auto old = std::ranges::lower_bound(by_id, id, {}, [&](std::uint32_t row) { return rows_[row].id; });
        if (old == by_id.end() || rows_[*old].id != id) continue;
        for (Touch& touch : std::span(listed.touches).subspan(before)) {
            for (const Touch& known : touches_of(*old)) {
                if (known.key == touch.key && known.face == touch.face) touch.slot = std::exchange(touch, known).slot;
            }
        }
    }
    return listed;
}

void PointContacts::relist() {
    const std::vector<std::vector<std::uint32_t>> slots = slots_by_block();
    std::vector<Listed> blocks(slots.size());
    const auto needs_points = [&](std::size_t block) {
        return !slots[block].empty() || is_near_exit(Box::about(middle_of_block(set_, block), reach_of_blocks(set_)));
    };
    std::vector<std::uint32_t> wanted;
    for (std::uint32_t block = 0; block < slots.size(); ++block) {
        if (needs_points(block)) wanted.push_back(block);
    }
    if (!wanted.empty()) {
        std::vector<std::uint32_t> ids(rows_.size());
        std::ranges::transform(rows_, ids.begin(), &Row::id);
        const std::vector<std::uint32_t> by_id = order_of(ids);
        const auto places = set_.executor.read(set_.places);
        const auto starts = set_.executor.read(set_.starts);
        for_items(set_.executor, "list continuum contacts", wanted.size(), 2,
                  [&](std::uint32_t k) { blocks[k] = list_block(wanted[k], slots[wanted[k]], places, starts, by_id); });
    }
    rows_.clear();
    touches_.clear();
    for (Listed& listed : blocks) {
        for (Row row : listed.rows) {
            row.end += static_cast<std::uint32_t>(touches_.size());
            rows_.push_back(row);
        }
        touches_.insert(touches_.end(), listed.touches.begin(), listed.touches.end());
        listed = {};
    }
}

}  // namespace talus
