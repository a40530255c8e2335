#include "sim/solvers/mpm/migration.hpp"

#include "kernels/solvers/mpm/order.cl"
#include "sim/solvers/mpm/state.hpp"

namespace talus {

struct LoosePoint {
    FieldBlock block;  // that its place is in
    kernels::PointRecord record;
    float first_swelling;

    std::uint32_t id() const { return record.place.id; }
};

struct LooseWallTouch {
    std::uint32_t id;
    kernels::PointTouch touch;
};

struct LooseLoad {
    std::uint32_t id;
    std::uint32_t source;
    std::array<float, 3> force;
};

TALUS_RECORD(FieldBlock, at, field);
TALUS_RECORD(kernels::PointRecord, place, words, stress, wall_answer);
TALUS_RECORD(LoosePoint, block, record, first_swelling);
TALUS_RECORD(LooseWallTouch, id, touch);
TALUS_RECORD(LooseLoad, id, source, force);
TALUS_RECORD(PointContacts::LooseTouch, id, touch);

namespace {

struct LoosePoints {
    std::vector<LoosePoint> points;
    std::vector<LooseWallTouch> wall_touches;
    std::vector<LooseLoad> loads;
};

// A point's index, and that of its block.
using PointName = std::array<std::uint32_t, 2>;

// A cloth sets its loads anew on every rank before each span.
bool goes_with_points(const ContinuumState& s, std::uint32_t source) {
    return (s.step.loaded >> source & 1U) != 0 && static_cast<LoadSource>(source) != LoadSource::cloth;
}

unsigned rank_of_point(const PointSet& set, const Block& block, const kernels::PointPlace& place) {
    const auto move = static_cast<int>(kernels::block_move_of(place));
    return set.owner_of(moved_by(block, move));
}

LoosePoints take_out(ContinuumState& s, std::span<const PointName> names, bool removes) {
    PointSet& set = s.set;
    LoosePoints taken;
    if (names.empty()) return taken;
    std::vector<std::uint32_t> indices(names.size());
    std::ranges::transform(names, indices.begin(), [](const PointName& name) { return name[0]; });
    const std::vector<kernels::PointRecord> records = set.records_of(indices, removes);
    for (std::size_t k = 0; k < names.size(); ++k) {
        const std::uint32_t id = records[k].place.id;
        const std::uint32_t block = names[k][1];
        taken.points.push_back(
            {{set.blocks[block], set.block_fields[block]}, records[k], static_cast<float>(set.first_swelling_of(id))});
        for (const kernels::PointTouch& touch : s.contacts.walls.touches_of(records[k].wall_answer))
            taken.wall_touches.push_back({id, touch});
        for (std::uint32_t source = 0; source < LOAD_SOURCES; ++source) {
            if (!goes_with_points(s, source)) continue;
            const auto force =
                std::to_array(set.executor.read(set.loads)[s.step.first_loads[source] + id - set.first_id].force);
            if (removes || force != std::array<float, 3>{}) taken.loads.push_back({id, source, force});
        }
    }
    return taken;
}

void take_in(ContinuumState& s, LoosePoints arrived) {
    PointSet& set = s.set;
    auto [points, wall_touches, loads] = std::move(arrived);
    if (points.empty()) return;
    std::ranges::stable_sort(wall_touches, {}, &LooseWallTouch::id);
    std::vector<std::uint32_t> touching;
    std::vector<std::uint32_t> counts;
    std::vector<kernels::PointTouch> touches;
    for (const auto& [id, touch] : wall_touches) {
        if (touching.empty() || touching.back() != id) {
            touching.push_back(id);
            counts.push_back(0);
        }
        ++counts.back();
        touches.push_back(touch);
    }
    const std::uint32_t first_answer = s.contacts.walls.add_rows(counts, touches);
    std::vector<std::pair<FieldBlock, std::uint32_t>> blocks;
    std::vector<kernels::PointRecord> records;
    records.reserve(points.size());
    for (const LoosePoint& point : std::exchange(points, {})) {
        if (blocks.empty() || blocks.back().first != point.block) blocks.emplace_back(point.block, 0);
        ++blocks.back().second;
        const auto row = std::ranges::lower_bound(touching, point.id());
        records.emplace_back(point.record).wall_answer =
            row != touching.end() && *row == point.id()
                ? first_answer + static_cast<std::uint32_t>(row - touching.begin())
                : 0;
        if (!set.first_swellings.empty()) set.first_swellings[set.place_of_swelling(point.id())] = point.first_swelling;
    }
    set.append(blocks, records);
    for (const auto& [id, source, force] : loads) {
        const std::uint32_t first = s.first_load_of(static_cast<LoadSource>(source));
        std::ranges::copy(force, std::begin(set.executor.write(set.loads)[first + id - set.first_id].force));
    }
}

// For each rank.
std::vector<std::vector<PointName>> find_parting(PointSet& set) {
    std::vector<std::uint32_t> border;
    for (std::uint32_t block = 0; block < set.blocks.size(); ++block) {
        if (!set.ranks_around(set.blocks[block]).empty()) border.push_back(block);
    }
    Neighbourhood blocks(set);
    if (!border.empty()) blocks.read(border);
    std::vector<std::vector<PointName>> parting(set.ranks.count());
    for (const std::uint32_t block : border) {
        std::array<std::optional<unsigned>, BLOCK_MOVES> by_move{};
        const auto places = blocks.places(block);
        for (std::uint32_t k = 0; k < places.size(); ++k) {
            if (places[k].id == NONE) continue;
            std::optional<unsigned>& known = by_move.at(kernels::block_move_of(places[k]));
            const unsigned rank = known ? *known : known.emplace(rank_of_point(set, set.blocks[block], places[k]));
            if (rank != set.ranks.rank()) parting[rank].push_back({blocks.first_point(block) + k, block});
        }
    }
    return parting;
}

// Both ranks of a pair keep it.
void migrate_contacts(ContinuumState& s, const std::map<std::uint32_t, unsigned>& destinations) {
    Ranks& ranks = s.set.ranks;
    PointContacts::History history = s.contacts.history();
    std::vector<std::vector<PointContacts::LooseTouch>> touches(ranks.count());
    std::vector<std::vector<PointPairs::Contact>> pairs(ranks.count());
    for (const PointContacts::LooseTouch& touch : history.touches) {
        const auto to = destinations.find(touch.id);
        touches[to != destinations.end() ? to->second : ranks.rank()].push_back(touch);
    }
    for (const PointPairs::Contact& pair : history.pairs) {
        for (const std::uint32_t id : pair.rows) {
            if (const auto to = destinations.find(id); to != destinations.end()) pairs[to->second].push_back(pair);
        }
    }
    history.touches = ranks.exchange(touches);
    std::ranges::copy(ranks.exchange(pairs), std::back_inserter(history.pairs));
    s.contacts.adopt(std::move(history));
}

void check_point(const PointSet& set, const LoosePoint& point) {
    const std::uint32_t continuum = point.record.words[POINT_TAG] & CONTINUUM_BITS;
    bool holds = point.id() - set.first_id < set.id_count() && continuum < set.parts.size() &&
                 point.block.field == set.fields[continuum];
    for (std::size_t axis = 0; axis < 3; ++axis) {
        holds = holds && is_within(point.block.at[axis], -most_cells_across, most_cells_across) &&
                static_cast<std::uint32_t>(point.record.place.at[axis]) >> CELL_BITS < PATCH_CELLS;
    }
    require(holds, "continua.loose.points");
}

}  // namespace

std::size_t migrate_points(ContinuumState& s) {
    Ranks& ranks = s.set.ranks;
    std::vector<LoosePoints> outgoing;
    std::map<std::uint32_t, unsigned> destinations;
    for (const std::vector<PointName>& names : find_parting(s.set)) {
        for (const LoosePoint& point : outgoing.emplace_back(take_out(s, names, true)).points)
            destinations.emplace(point.id(), outgoing.size() - 1);
    }
    const auto exchange = [&]<class T>(std::vector<T> LoosePoints::*list) {
        std::vector<std::vector<T>> lists;
        lists.reserve(outgoing.size());
        for (LoosePoints& each : outgoing) lists.push_back(std::move(each.*list));
        return ranks.exchange(lists);
    };
    take_in(s, {exchange(&LoosePoints::points), exchange(&LoosePoints::wall_touches), exchange(&LoosePoints::loads)});
    migrate_contacts(s, destinations);
    return destinations.size();
}

void save_loose_points(ContinuumState& s, const Archive& whole) {
    const Archive out = whole.under("loose");
    PointSet& set = s.set;
    out.value("first_id", set.first_id);
    const PointContacts::History history = s.contacts.history();
    std::vector<PointName> names;
    Neighbourhood blocks(set);
    blocks.read_all();
    for (std::uint32_t block = 0; block < blocks.size(); ++block) {
        const auto places = blocks.places(block);
        for (std::uint32_t k = 0; k < places.size(); ++k) {
            if (places[k].id != NONE) names.push_back({blocks.first_point(block) + k, block});
        }
    }
    out.from_each_rank([&] {
        for (std::size_t first = 0; first <= names.size(); first += Archive::records_at_once) {
            const LoosePoints part = take_out(
                s, std::span(names).subspan(first, std::min(Archive::records_at_once, names.size() - first)), false);
            out.put("points", part.points);
            out.put("wall_touches", part.wall_touches);
            out.put("loads", part.loads);
        }
        out.put("touches", history.touches);
        out.put("pairs", history.pairs);
    });
}

void restore_loose_points(ContinuumState& s, const Archive& whole) {
    const Archive in = whole.under("loose");
    PointSet& set = s.set;
    in.value("first_id", set.first_id);
    require(set.first_id <= set.parts.back().end_id, "continua.loose.first_id");
    if (std::ranges::any_of(s.scene.continua, &Continuum::is_geostatic)) set.first_swellings.assign(set.id_count(), 1);
    LoosePoints own;
    in.list_in_shares("points", own.points, set.ranks);
    for (const LoosePoint& point : own.points) check_point(set, point);
    own.points = set.ranks.deliver(std::move(own.points), [&](const LoosePoint& point) {
        return rank_of_point(set, point.block.at, point.record.place);
    });
    std::vector<std::uint32_t> ids(own.points.size());
    std::ranges::transform(own.points, ids.begin(), &LoosePoint::id);
    std::ranges::sort(ids);
    require(are_distinct(ids), "continua.loose.points");
    const auto is_own = [&](std::uint32_t id) { return std::ranges::binary_search(ids, id); };
    const auto read = [&]<class T>(const char* name, std::vector<T>& into, const auto& is_wanted) {
        in.for_each<T>(name, 0, in.count<T>(name), [&](const T& record) {
            if (is_wanted(record)) into.push_back(record);
        });
    };
    const auto is_of_own = [&](const auto& record) { return is_own(record.id); };
    PointContacts::History history;
    read("wall_touches", own.wall_touches, is_of_own);
    read("loads", own.loads, is_of_own);
    read("touches", history.touches, is_of_own);
    read("pairs", history.pairs,
         [&](const PointPairs::Contact& pair) { return std::ranges::any_of(pair.rows, is_own); });
    for (const LooseLoad& load : own.loads)
        require(load.source < LOAD_SOURCES && are_sane(load.force), "continua.loose.loads");
    take_in(s, std::move(own));
    s.contacts.adopt(std::move(history));
}

std::vector<Vec3> read_point_positions(const Archive& checkpoint, const Scene& scene, Ranks& ranks) {
    if (scene.continua.empty()) return {};
    const Archive in = checkpoint.under("continua");
    const ContinuumGrid grid(scene);
    std::vector<Vec3> positions;
    const auto [first, end] = ranks.share_of(in.count<LoosePoint>("loose.points"));
    in.for_each<LoosePoint>("loose.points", first, end, [&](const LoosePoint& point) {
        positions.push_back(position_in(grid, point.block.at, point.record.place));
    });
    const auto blocks = in.all<Block>("blocks");
    const auto starts = in.all<std::uint32_t>("starts");
    require(blocks.empty() || (starts.size() == blocks.size() + 1 && std::ranges::is_sorted(starts) &&
                               starts.back() <= in.count<kernels::PointPlace>("places")),
            "continua.starts");
    for (auto [block, last] = ranks.share_of(blocks.size()); block < last; ++block) {
        for (const kernels::PointPlace& place :
             in.part<kernels::PointPlace>("places", starts[block], starts[block + 1]))
            positions.push_back(position_in(grid, blocks[block], place));
    }
    return positions;
}

}  // namespace talus
