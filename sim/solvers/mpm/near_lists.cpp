// Finds the material points that are near a boulder, a body or another field.
#include "scheduler/parallel.hpp"
#include "sim/solvers/mpm/contacts.hpp"

namespace talus {

bool PointContacts::list(bool sorted) {
    if (!are_listed_for(around_)) walls.set_present(signature_ = around_.signature());
    travel_ = 0;
    const bool were_sorted = sorted;
    relist(part_at_walls(set_, around_, scene_, sorted));
    send_lists(true);
    count_touches();
    walls.relist(around_);
    return sorted && !were_sorted;
}

void PointContacts::drop_wall_touches() {
    std::uint32_t kept = 0;
    std::uint32_t next = 0;
    for (Row& row : rows_) {
        for (; next < row.end; ++next) {
            if (touches_[next].slot >= scene_.walls.size()) touches_[kept++] = touches_[next];
        }
        row.end = kept;
    }
    touches_.resize(kept);
}

// A point that has a partner also gets its touches of walls, which may part the two.
PointContacts::Listed PointContacts::list_block(const Neighbourhood& blocks, std::uint32_t block,
                                                std::span<const std::uint32_t> slots,
                                                std::span<const std::uint32_t> by_id,
                                                std::span<const std::uint8_t> paired) const {
    Listed listed;
    // For each slot, a ball that is known to be clear of it. The points come cell by cell, so most are in the last
    // one's.
    std::vector<Ball> clear(slots.size());
    std::vector<Boundary> found;
    const auto places = blocks.places(block);
    const bool is_guest = !blocks.is_own(block);
    for (std::uint32_t place = 0; place < places.size(); ++place) {
        const std::uint32_t i = blocks.first_point(block) + place;
        const std::uint32_t id = places[place].id;
        if (id == NONE) continue;
        const Vec3 position = blocks.position_of(places[place], block);
        const std::size_t before = listed.touches.size();
        const bool is_paired = !paired.empty() && paired[i] != 0;
        for (std::size_t k = 0; k < slots.size(); ++k) {
            if (around_.is_sheet(slots[k]) || (around_.is_wall(slots[k]) ? !is_paired : is_guest)) continue;
            if (const Vec3 way = position - clear[k].centre; dot(way, way) < clear[k].radius * clear[k].radius)
                continue;
            const PointNature& nature = natures_[set_.continuum_of(id)];
            const double radius = nature.radius;
            const double reach = (nature.wets() || nature.is_whole ? 2 : 1) * radius + set_.margin();
            double nearest = reach + set_.grid.finest();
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
        if (listed.touches.size() == before && !is_paired) continue;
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

// Whether they touch the two sides of a wall. `way` leads from the first to the other.
bool PointContacts::are_parted(std::uint32_t row, std::uint32_t other, const Vec3& way) const {
    for (const Touch& ours : touches_of(row)) {
        const Vec3 normal = vec_at(ours.normal.data());
        if (dot(way, normal) > -ours.distance) continue;
        for (const Touch& theirs : touches_of(other)) {
            if (theirs.slot == ours.slot && dot(vec_at(theirs.normal.data()), normal) < -0.5) return true;
        }
    }
    return false;
}

void PointContacts::relist(BlockSlots slots) {
    Neighbourhood near(set_);
    std::vector<NearPair> pairs = find_near_pairs(near, scene_.world, 2 * set_.margin());
    if (near.size() > slots.size()) slots = slots_by_block(near, around_, scene_);
    std::vector<std::uint8_t> paired(pairs.empty() ? 0 : near.points());
    std::vector<std::uint8_t> has_pairs(slots.size());
    for (const NearPair& pair : pairs) {
        for (std::size_t k = 0; k < 2; ++k) paired[pair.points[k]] = has_pairs[pair.blocks[k]] = 1;
    }
    std::vector<Listed> blocks(slots.size());
    std::vector<std::uint32_t> wanted;
    for (std::uint32_t block = 0; block < slots.size(); ++block) {
        const auto is_boulder_slot = [&](std::uint32_t slot) {
            return !around_.is_wall(slot) && !around_.is_sheet(slot);
        };
        if (has_pairs[block] != 0 || (near.is_own(block) && std::ranges::any_of(slots[block], is_boulder_slot)))
            wanted.push_back(block);
    }
    std::vector<std::uint32_t> ids(rows_.size());
    std::ranges::transform(rows_, ids.begin(), &Row::id);
    const std::vector<std::uint32_t> by_id = order_of(ids);
    if (!wanted.empty()) {
        near.read(wanted);
        for_items(set_.executor, "list continuum contacts", wanted.size(), 2,
                  [&](std::uint32_t k) { blocks[k] = list_block(near, wanted[k], slots[wanted[k]], by_id, paired); });
    }
    rows_.clear();
    touches_.clear();
    std::vector<GuestRows::Guest> guests;
    for (std::size_t k = 0; k < wanted.size(); ++k) {
        Listed& listed = blocks[k];
        for (Row row : listed.rows) {
            if (!near.is_own(wanted[k])) {
                const auto [rank, index] = near.home_of(wanted[k], row.index);
                guests.push_back({static_cast<std::uint32_t>(rows_.size()), rank, index});
            }
            row.end += static_cast<std::uint32_t>(touches_.size());
            rows_.push_back(row);
        }
        touches_.insert(touches_.end(), listed.touches.begin(), listed.touches.end());
        listed = {};
    }

    std::vector<std::uint32_t> row_of_point(paired.size(), NONE);
    std::vector<std::uint32_t> new_rows(ids.size(), NONE);
    for (std::uint32_t row = 0; row < rows_.size() && !pairs.empty(); ++row) {
        row_of_point[rows_[row].index] = row;
        const auto old = std::ranges::lower_bound(by_id, rows_[row].id, {}, [&](std::uint32_t k) { return ids[k]; });
        if (old != by_id.end() && ids[*old] == rows_[row].id) new_rows[*old] = row;
    }
    if (set_.shared && set_.has_several_fields())
        guests_.relist(guests,
                       [&](std::uint32_t index) { return index < row_of_point.size() ? row_of_point[index] : NONE; });
    std::vector<RowPair> partners;
    for (const NearPair& pair : pairs) {
        const RowPair both{row_of_point[pair.points[0]], row_of_point[pair.points[1]]};
        if (!are_parted(both[0], both[1], vec_at(pair.way.data()))) partners.push_back(both);
    }
    pairs_.relist(partners, rows_.size(), new_rows);
    drop_wall_touches();
}

}  // namespace talus
