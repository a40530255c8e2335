// The material points' part of a checkpoint, in the form that one rank writes.
#include "sim/solvers/mpm/point_set.hpp"

namespace talus {

TALUS_RECORD(ContinuumPart, end_id, volume);
TALUS_RECORD(NodeCopies, block, copies);

void PointSet::serialize_parts(const Archive& archive) {
    parts.resize(scene_.continua.size());
    archive.values("parts", parts);
    // A run of format 1 or 2 has one field for all.
    if (archive.has("fields")) {
        archive.values("fields", fields);
    } else {
        std::ranges::fill(fields, 0);
    }
    if (!archive.is_loading()) return;
    for (const ContinuumPart& part : parts)
        require(is_within(part.volume / std::pow(grid.finest(), 3), 1e-60, 1e3) && part.end_id <= INT32_MAX,
                "continua.parts");
    set_constants();
}

void PointSet::serialize_points(const Archive& archive) {
    if (std::ranges::any_of(scene_.continua, &Continuum::is_geostatic))
        archive.list("first_swellings", first_swellings);
    if (!ranks.is_first()) return;
    archive.list("blocks", blocks);
    block_fields.resize(blocks.size());
    if (archive.has("fields")) archive.values("block_fields", block_fields);
    archive.list("copies", copies_);
    archive.buffer("starts", executor, starts);
    const auto firsts = executor.read(starts);
    require(firsts.size() == blocks.size() + 1 && firsts[0] == 0 && std::ranges::is_sorted(firsts) &&
                firsts.back() <= INT32_MAX,
            "continua.starts");
    count_ = firsts.back();
    // The buffers keep their length when points leave.
    const auto serialize_first = [&](const char* name, const auto& buffer, std::size_t each) {
        if (!archive.is_loading()) return archive.put(name, executor.read(buffer).first(each * padded()));
        archive.buffer(name, executor, buffer);
        require(buffer.size() == each * padded(), "continua.points");
    };
    serialize_first("places", places, 1);
    serialize_first("points", points, POINT_WORDS);
    serialize_first("exertions", exertions, EXERTION_WORDS);
    if (!archive.is_loading()) return;
    check_restored();
    if (!shared) lay_out_grid();
}

void PointSet::check_restored() {
    for (const NodeCopies& each : copies_) require(each.block < blocks.size(), "continua.copies");
    for (const Block& block : blocks) {
        for (const int place : block)
            require(is_within(place, -most_cells_across, most_cells_across), "continua.blocks");
    }
    const auto at = executor.write(places);
    const auto words = executor.read(points.as<std::uint32_t>());
    std::vector<std::uint32_t> ids;
    for (std::uint32_t i = 0; i < round_up(count_, LANES); ++i) {
        const std::uint32_t* point = &words[kernels::tiled(i, POINT_WORDS)];
        bool holds =
            point[POINT_PATCH * TILE] < blocks.size() && (point[POINT_TAG * TILE] & CONTINUUM_BITS) < parts.size();
        for (int& place : at[i].at) {
            if (static_cast<std::uint32_t>(place) >> CELL_BITS < PATCH_CELLS) continue;
            holds = holds && at[i].id == NONE;
            place = 1 << CELL_BITS;
        }
        require(holds, "continua.points");
        if (at[i].id != NONE && i < count_) ids.push_back(at[i].id);
    }
    const auto has_swelling = [&](std::uint32_t id) {
        return id < parts.back().end_id && parts.back().end_id - id <= first_swellings.size();
    };
    require(first_swellings.empty() || std::ranges::all_of(ids, has_swelling), "continua.first_swellings");
    // Those below have left.
    first_id = ids.empty() ? 0 : std::ranges::min(ids);
    require(ids.empty() || std::ranges::max(ids) < parts.back().end_id, "continua.places");
    require(are_distinct(std::move(ids)), "continua.places");
}

}  // namespace talus
