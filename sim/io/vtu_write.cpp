#include <fmt/format.h>
#include <zlib.h>

#include <bit>
#include <functional>
#include <numeric>
#include <optional>
#include <span>

#include "sim/io/files.hpp"
#include "sim/io/vtu.hpp"

namespace talus {
namespace {

static_assert(std::endian::native == std::endian::little);
constexpr std::size_t block_bytes = std::size_t{1} << 16U;

struct Array {
    std::string attributes;
    std::function<void(std::ostream&)> write;
    std::streamoff offset = 0;
};

template <class T>
void put(std::ostream& out, std::span<const T> values) {
    out.write(reinterpret_cast<const char*>(values.data()), static_cast<std::streamsize>(values.size_bytes()));
}

// VTK's layout: the number of blocks, their size, the last one's size and each compressed size, then the
// blocks. The values are made a block at a time, so writing takes no memory to speak of.
template <class T, class Value>
void write_compressed(std::ostream& out, std::size_t count, const Value& value) {
    constexpr std::size_t per_block = block_bytes / sizeof(T);
    std::vector<std::uint64_t> header{(count + per_block - 1) / per_block, block_bytes, count % per_block * sizeof(T)};
    const std::streampos start = out.tellp();
    put<std::uint64_t>(out, std::vector<std::uint64_t>(3 + header[0]));
    std::vector<T> plain(std::min(per_block, count));
    std::vector<Bytef> packed(compressBound(block_bytes));
    for (std::size_t first = 0; first < count; first += per_block) {
        const std::size_t length = std::min(per_block, count - first);
        for (std::size_t k = 0; k < length; ++k) plain[k] = static_cast<T>(value(first + k));
        uLongf size = packed.size();
        if (compress2(packed.data(), &size, reinterpret_cast<const Bytef*>(plain.data()), length * sizeof(T),
                      Z_BEST_SPEED) != Z_OK) {
            throw std::bad_alloc();
        }
        put<Bytef>(out, std::span(packed).first(size));
        header.push_back(size);
    }
    put<std::uint64_t>(out.seekp(start), header);
    out.seekp(0, std::ios::end);
}

template <class T, class Value>
Array array_of(const char* type, std::string_view name, std::size_t points, std::size_t components, Value value) {
    return {fmt::format(R"(type="{}" Name="{}" NumberOfComponents="{}")", type, name, components),
            [count = points * components, value](std::ostream& out) { write_compressed<T>(out, count, value); }};
}

std::size_t cells_in(const Frame& frame) { return frame.triangles.empty() ? frame.ids.size() : frame.triangles.size(); }

// The data, then the points, then the three arrays of the cells.
std::vector<Array> arrays_of(const Frame& frame) {
    const std::size_t count = frame.ids.size();
    std::vector<Array> arrays{
        array_of<std::int32_t>("Int32", "id", count, 1, [&](std::size_t i) { return frame.ids[i]; })};
    if (frame.corners == 2)
        arrays.push_back(
            array_of<std::int32_t>("Int32", "partner", count, 1, [&](std::size_t i) { return frame.partners[i]; }));
    for (const Field& field : frame.fields) {
        const FieldKind& kind = kind_of(field.id);
        const auto value = [&field](std::size_t i) { return field.values[i]; };
        arrays.push_back(kind.whole ? array_of<std::int32_t>("Int32", kind.name, count, kind.components(), value)
                                    : array_of<float>("Float32", kind.name, count, kind.components(), value));
    }
    const std::size_t corners = frame.triangles.empty() ? frame.corners : 3;
    const std::size_t cells = cells_in(frame);
    arrays.push_back(array_of<double>("Float64", "Points", frame.positions.size(), 3,
                                      [&](std::size_t i) { return frame.positions[i / 3][i % 3]; }));
    arrays.push_back(array_of<std::int32_t>("Int32", "connectivity", cells * corners, 1, [&](std::size_t i) {
        return !frame.triangles.empty() ? frame.triangles[i / 3][i % 3] : frame.corners == 1 ? i : frame.cells[i];
    }));
    arrays.push_back(
        array_of<std::int32_t>("Int32", "offsets", cells, 1, [corners](std::size_t i) { return (i + 1) * corners; }));
    // VTK numbers a vertex 1, a line 3, a triangle 5 and a voxel 11.
    arrays.push_back(array_of<std::uint8_t>("UInt8", "types", cells, 1,
                                            [corners](std::size_t) { return corners == 8 ? 11 : 2 * corners - 1; }));
    return arrays;
}

// Its length does not depend on the offsets, so it can be written again once they are known.
std::string header_of(const Frame& frame, std::span<const Array> arrays) {
    const auto list = [](std::span<const Array> some) {
        std::string text;
        for (const Array& array : some) {
            text += fmt::format("    <DataArray {} format=\"appended\" offset={:22}/>\n", array.attributes,
                                fmt::format("\"{}\"", array.offset));
        }
        return text;
    };
    const std::string world =
        frame.world
            ? fmt::format(
                  R"(   <DataArray type="Float64" Name="world" NumberOfTuples="6" format="ascii">{} {}</DataArray>
)",
                  fmt::join(frame.world->min, " "), fmt::join(frame.world->max, " "))
            : "";
    const std::size_t data = arrays.size() - 4;

    return fmt::format(R"(<?xml version="1.0"?>
<VTKFile type="UnstructuredGrid" version="1.0" byte_order="LittleEndian" header_type="UInt64" compressor="vtkZLibDataCompressor" talus_format="{0}" talus_kind="{1}">
 <UnstructuredGrid>
  <FieldData>
   <DataArray type="Float64" Name="TimeValue" NumberOfTuples="1" format="ascii">{2}</DataArray>
   <DataArray type="Int64" Name="step" NumberOfTuples="1" format="ascii">{3}</DataArray>
{11}  </FieldData>
  <Piece NumberOfPoints="{8}" NumberOfCells="{4}">
   <{9}{10}>
{5}   </{9}>
   <Points>
{6}   </Points>
   <Cells>
{7}   </Cells>
  </Piece>
 </UnstructuredGrid>
 <AppendedData encoding="raw">
_)",
                       recording_format, frame.kind, frame.time, frame.step, cells_in(frame), list(arrays.first(data)),
                       list(arrays.subspan(data, 1)), list(arrays.last(3)), frame.positions.size(),
                       frame.corners == 1 ? "PointData" : "CellData", frame.corners == 1 ? R"( Scalars="radius")" : "",
                       world);
}

}  // namespace

void write_vtu(const std::filesystem::path& path, const Frame& frame) {
    std::vector<Array> arrays = arrays_of(frame);
    AtomicFile file(path);
    std::ostream& out = file.stream();
    out << header_of(frame, arrays);
    const std::streampos data = out.tellp();
    for (Array& array : arrays) {
        array.offset = out.tellp() - data;
        array.write(out);
    }
    out << "\n </AppendedData>\n</VTKFile>\n";
    out.seekp(0) << header_of(frame, arrays);
    file.commit();
}

void write_pvtu(const std::filesystem::path& path, const Frame& piece, std::span<const std::string> pieces) {
    const std::vector<Array> arrays = arrays_of(piece);
    const std::size_t data = arrays.size() - 4;
    std::string listed;
    for (const Array& array : std::span(arrays).first(data))
        listed += fmt::format("   <PDataArray {}/>\n", array.attributes);
    std::string sources;
    for (const std::string& name : pieces) sources += fmt::format("  <Piece Source=\"{}\"/>\n", name);
    write_file(path,
               fmt::format(R"(<?xml version="1.0"?>
<VTKFile type="PUnstructuredGrid" version="1.0" byte_order="LittleEndian" talus_format="{0}" talus_kind="{1}">
 <PUnstructuredGrid GhostLevel="0">
  <{2}{3}>
{4}  </{2}>
  <PPoints>
   <PDataArray {5}/>
  </PPoints>
{6} </PUnstructuredGrid>
</VTKFile>
)",
                           recording_format, piece.kind, piece.corners == 1 ? "PPointData" : "PCellData",
                           piece.corners == 1 ? R"( Scalars="radius")" : "", listed, arrays[data].attributes, sources));
}

}  // namespace talus
