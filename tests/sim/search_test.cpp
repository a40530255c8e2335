#include <numeric>

#include "kernels/solvers/dem/census.cl"
#include "kernels/solvers/dem/reorder.cl"
#include "scheduler/bins.hpp"
#include "scheduler/reducer.hpp"
#include "sim/world/space.hpp"
#include "tests/support/scenes.hpp"

namespace talus {
namespace {

using Values = std::vector<std::uint32_t>;

struct Where {
    const char* name;
    Place place;
    unsigned lanes;
};

std::ostream& operator<<(std::ostream& out, const Where& where) { return out << where.name; }

class Search : public testing::TestWithParam<Where> {
protected:
    Values first(const Words& buffer, std::size_t count) {
        const auto values = executor.read(buffer).first(count);
        return {values.begin(), values.end()};
    }

    void check_scans(const Values& counts);
    void check_sorts(const Values& counts);

    Executor executor{{0, MemoryStrategy::copy, 0, GetParam().lanes}};
    Place place = GetParam().place;
    std::mt19937 random{7};
};

void Search::check_scans(const Values& counts) {
    Scanner scanner(executor, place);
    const Words buffer = executor.buffer<std::uint32_t>("values");
    for (const std::uint32_t count : counts) {
        Values values(count);
        for (std::uint32_t& value : values) value = random() % 100;
        buffer.renew(count);
        std::ranges::copy(values, executor.write(buffer).begin());
        scanner.scan(buffer, count);
        EXPECT_EQ(scanner.total(), std::accumulate(values.begin(), values.end(), 0U));
        std::exclusive_scan(values.begin(), values.end(), values.begin(), 0U);
        EXPECT_EQ(first(buffer, count), values) << count;
    }
}

TEST_P(Search, ASumPast32BitsShowsInTheTotal) {
    Scanner scanner(executor, place);
    const Words buffer = executor.buffer<std::uint32_t>("values");
    for (const std::uint32_t count : {2048, 20000}) {
        fill_words(executor, place, buffer, count, 1U << 21U);
        scanner.scan(buffer, count);
        EXPECT_EQ(scanner.total(), UINT32_MAX);
    }
}

void Search::check_sorts(const Values& counts) {
    Sorter sorter(executor, place);
    for (const std::uint32_t count : counts) {
        Values keys(count);
        for (std::uint32_t& key : keys) key = random() % 40 << 25U | random() % 3;
        std::ranges::copy(keys, executor.write(sorter.new_keys(count)).begin());
        sorter.sort(40U << 25U);
        Values order(count);
        std::iota(order.begin(), order.end(), 0);
        std::ranges::stable_sort(order, {}, [&](std::uint32_t i) { return keys[i]; });
        EXPECT_EQ(first(sorter.order(), count), order) << count;
    }
}

TEST_P(Search, AScanOfAnyLengthEqualsTheStandardOne) {
    check_scans({0, 1, 7, 9, 127, 129, 1023, 1024, 1025, 8192, 10241, 1048576, 2097153});
}

TEST_P(Search, ASortOfAnyLengthIsStable) { check_sorts({0, 1, 63, 64, 65, 1023, 1024, 1025, 8193, 70001}); }

// Short enough for Oclgrind.
TEST_P(Search, AScanAndASortGoOnFromRunToRun) {
    check_scans({8193});
    check_sorts({2049});
}

TEST_P(Search, TheBoundsOfSpheresGoOnFromRunToRun) {
    const Reducer<kernels::SphereReduction> reducer(executor, place, "bounds", TALUS_KERNEL(join_sphere_reductions));
    std::vector<kernels::SphereReduction> parts(130, {{{5, 5, 5}}, {{6, 6, 6}}, {0, 0, 0}, {1, 1, 1}, 2, 0});
    parts[77].low.at[1] = 3;
    parts[129].fastest[2] = 9;
    executor.assign(reducer.parts, parts);
    reducer.join();
    const kernels::SphereReduction all = executor.read(reducer.result)[0];
    EXPECT_EQ(std::tuple(all.low.at[0], all.low.at[1], all.fastest[2], all.present), std::tuple(5, 3, 9, 260));
}

TEST_P(Search, AReductionOfAnyLengthJoinsEveryPartOnce) {
    const Reducer<kernels::Tally> reducer(executor, place, "tallies", TALUS_KERNEL(join_tallies));
    for (const std::uint32_t count : {0, 1, 2, 127, 129, 1024, 1025, 1048577}) {
        std::vector<kernels::Tally> parts(count);
        kernels::Tally expected = kernels::no_contacts();
        for (std::uint32_t k = 0; k < count; ++k) {
            parts[k] = {static_cast<std::uint32_t>(random() % 9), 1, 0, k, 0, static_cast<float>(random() % 1000)};
            expected.contacts += parts[k].contacts;
            if (parts[k].deepest > expected.deepest) expected = {expected.contacts, 0, 0, k, 0, parts[k].deepest};
        }
        executor.assign(reducer.parts, parts);
        reducer.join();
        const kernels::Tally all = executor.read(reducer.result)[0];
        EXPECT_EQ(std::tuple(all.contacts, all.deep, all.owner), std::tuple(expected.contacts, count, expected.owner));
    }
}

TEST_P(Search, EveryGridBuildGroupsAsAStableSortDoes) {
    const Words scratch = executor.buffer<std::uint32_t>("scratch");
    for (const GridBuild build : {GridBuild::cells, GridBuild::sorted, GridBuild::linked}) {
        Bins bins(executor, place, build);
        // Among them, cells far fuller than their first size.
        for (const auto& [count, bin_count] :
             {std::pair{0U, 1U}, {1U, 1U}, {500U, 2U}, {20000U, 3000U}, {100U, 300000U}}) {
            Values keys(count);
            for (std::uint32_t& key : keys) key = random() % (bin_count + 1);
            std::ranges::copy(keys, executor.write(bins.new_keys(count)).begin());
            bins.build(bin_count, scratch);

            Values order(count);
            std::iota(order.begin(), order.end(), 0);
            std::erase_if(order, [&keys, absent = bin_count](std::uint32_t i) { return keys[i] == absent; });
            std::ranges::stable_sort(order, {}, [&](std::uint32_t i) { return keys[i]; });
            Values start(bin_count + 1);
            for (const std::uint32_t i : order) ++start[keys[i]];
            std::exclusive_scan(start.begin(), start.end(), start.begin(), 0U);
            EXPECT_EQ(first(bins.order(), order.size()), order);
            EXPECT_EQ(first(bins.start(), start.size()), start);
        }
    }
}

INSTANTIATE_TEST_SUITE_P(On, Search,
                         testing::Values(Where{"threads", Place::threads, 0}, Where{"device", Place::device, 8},
                                         Where{"device_one_lane", Place::device, 1}),
                         testing::PrintToStringParamName());

TEST(Space, PointsACellWidthApartAreNeverTwoCellsApartAtAnyScale) {
    std::mt19937 random(1);
    for (int trial = 0; trial < 2000; ++trial) {
        const double width = std::pow(10, uniform(random, -5, 0));
        const double side = width * std::pow(10, uniform(random, 0.4, 8.6));
        const World world{{{0, 0, 0}, {side, side, side}}, {true, false, false}};
        const Space space(world, width / 2 * std::pow(10, uniform(random, 0, 2)));
        const kernels::Grid grid = space.cells(width);
        // Every other pair lies across the periodic face.
        const Vec3 a{trial % 2 == 0 ? uniform(random, 0, side) : side - uniform(random, 0, width),
                     uniform(random, 0, side - width), 0};
        const kernels::Cell from = kernels::cell_of(&grid, space.to_point(a));
        const kernels::Cell to = kernels::cell_of(&grid, space.to_point(world.wrap(a + Vec3{width, width, 0})));
        ASSERT_LE((to.at[0] - from.at[0] + grid.cells[0]) % grid.cells[0], 1) << trial;
        ASSERT_LE(to.at[1] - from.at[1], 1) << trial;
        ASSERT_LT(to.at[0], grid.cells[0]);
    }
}

TEST(Space, BinsFollowTheParticlesAndNotTheWorld) {
    const Space space({{{0, 0, 0}, {1000, 1000, 1000}}}, 1e-3);
    const auto grid_to = [&](double corner) {
        return with_bins(space.cells(2e-3), space.to_point({1, 1, 1}), space.to_point({corner, corner, corner}), 1000);
    };
    EXPECT_EQ(grid_to(1.02).hashed, 0);
    EXPECT_LE(grid_to(1.02).bins, 11 * 11 * 11);
    EXPECT_EQ(grid_to(999).hashed, 1);
    EXPECT_LE(grid_to(999).bins, 3000);
}

}  // namespace
}  // namespace talus
