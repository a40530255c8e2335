// Records are stored by the names of their fields.
#include "sim/core/archive.hpp"

#include <gmock/gmock.h>

namespace talus {

struct EarlierRecord {
    std::uint32_t id;
    float radius;
    Vec3 position;
};
TALUS_RECORD(EarlierRecord, id, radius, position);

struct LaterRecord {
    Vec3 position;
    double temperature = 293;
    float radius;
    std::uint32_t id;
};
TALUS_RECORD(LaterRecord, position, temperature, radius, id);

struct RetypedRecord {
    std::uint32_t id;
    std::int32_t radius;
    Vec3 position;
};
TALUS_RECORD(RetypedRecord, id, radius, position);

namespace {

template <class Record>
MemoryArchive archive_of(const std::vector<Record>& records) {
    MemoryArchive memory;
    Archive::saving(memory).under("part").put("records", records);
    return memory;
}

TEST(Archive, AStructMayGainAndReorderItsMembers) {
    const MemoryArchive memory = archive_of<EarlierRecord>({{7, 0.5F, {1, 2, 3}}, {9, 0.25F, {4, 5, 6}}});
    EXPECT_EQ(memory.find("part.records").layout, "id:u4 radius:f4 position:f8*3");
    EXPECT_THAT(Archive::loading(memory).all<LaterRecord>("part.records"),
                testing::ElementsAre(testing::FieldsAre(Vec3{1, 2, 3}, 293, 0.5F, 7),
                                     testing::FieldsAre(Vec3{4, 5, 6}, 293, 0.25F, 9)));
    EXPECT_EQ(Archive::loading(memory).part<LaterRecord>("part.records", 1, 2).at(0).id, 9);
}

TEST(Archive, NoStoredFieldIsLostOrMisread) {
    const MemoryArchive later = archive_of<LaterRecord>({{}});
    EXPECT_THROW(Archive::loading(later).all<EarlierRecord>("part.records"), std::logic_error);
    const MemoryArchive earlier = archive_of<EarlierRecord>({{}});
    EXPECT_THROW(Archive::loading(earlier).all<RetypedRecord>("part.records"), std::logic_error);
    EXPECT_THROW(Archive::loading(earlier).one<EarlierRecord>("part.missing"), std::logic_error);
}

}  // namespace
}  // namespace talus
