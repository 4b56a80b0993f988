#include "core/formats/traces/logs.h"

#include "core/formats/text/strings.h"

#include <fmt/format.h>

namespace signalbox::formats {

std::optional<double> numberIn(const Node& owner, std::string_view key, double most, const std::string& file) {
    const Node& node = owner[key];
    const std::optional<double> number = node.number();
    if (node && (!number || *number < 0 || *number > most)) {
        throw RowError(fmt::format("its {} {} is {}", key, shown(node.text),
                                   !number       ? "not a finite number"
                                   : *number < 0 ? "negative"
                                                 : "too large"),
                       "Correct it.", {file, node.line});
    }
    return number;
}

EndpointEntry poolOf(double cpus) {
    Endpoint endpoint{.name = "machine", .cpusGiven = true};
    endpoint.perNode.cpus = Cpus::of(cpus);
    return {endpoint};
}

} // namespace signalbox::formats
