#include "app/cli/collide.hpp"

#include "app/cli/print.hpp"

namespace talus {

void collide_command(const CollideOptions& options) {
    const Json facts = collide_facts(options);
    if (options.json) return print_json(facts);
    if (!facts.contains("results")) return print_facts(facts);
    for (const Json& result : facts["results"]) fmt::print("{}\n", plain_text(result));
}

}  // namespace talus
