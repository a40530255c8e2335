#include "sim/io/xml_file.hpp"

#include <fmt/core.h>

#include "sim/core/words.hpp"

namespace talus {
namespace {

// Readers and printers of XML call themselves for each level.
struct DepthGauge : pugi::xml_tree_walker {
    static constexpr int deepest = 200;

    bool for_each(pugi::xml_node&) override { return depth() < deepest; }
};

}  // namespace

XmlFile::XmlFile(std::string_view text, const std::filesystem::path& path, std::string_view root, std::string_view what)
    : source_(path.string()) {
    for (std::size_t k = 0; k < text.size(); ++k) {
        if (text[k] == '\n') line_ends_.push_back(static_cast<std::ptrdiff_t>(k));
    }
    const pugi::xml_parse_result result = document_.load_buffer(text.data(), text.size());
    if (!result)
        throw BadInput(origin_at(result.offset), "this is not whole XML: " + lower_case(result.description()),
                       fmt::format("give {}", what));
    if (this->root().name() != root)
        refuse(this->root(), fmt::format("its outermost element is {}, not <{}>", in_quotes(this->root().name()), root),
               fmt::format("give {}", what));
    if (DepthGauge gauge; !document_.traverse(gauge))
        throw BadInput({source_}, "its elements are nested too deeply",
                       fmt::format("the limit is {}", DepthGauge::deepest));
}

Origin XmlFile::origin_at(std::ptrdiff_t offset) const {
    return {source_, static_cast<std::size_t>(std::ranges::lower_bound(line_ends_, offset) - line_ends_.begin()) + 1};
}

}  // namespace talus
