#include "app/each/shell_functions.h"

#include "core/formats/text/strings.h"
#include "core/live/sweep.h"

#include <fmt/format.h>
#include <unistd.h>

#include <set>

namespace signalbox::app {

void addExportedFunctions(Scenario& scenario) {
    // Bash exports one as BASH_FUNC_name%%=() { ... }
    constexpr std::string_view before = "BASH_FUNC_";
    constexpr std::string_view between = "%%=";
    std::set<std::string_view> names;
    std::string definitions;
    for (char** entry = environ; *entry != nullptr; ++entry) {
        const std::string_view variable = *entry;
        if (const std::size_t end = variable.find(between); variable.starts_with(before) && end < variable.find('=')) {
            const std::string_view name = variable.substr(before.size(), end - before.size());
            names.insert(name);
            definitions += fmt::format("{0} {1}\nexport -f {0}\n", name, variable.substr(end + between.size()));
        }
    }
    const auto callsOne = [&](const TaskRow& row) {
        return std::ranges::any_of(formats::split(row.command->text, " \t\n;&|()`'\""),
                                   [&](std::string_view word) { return names.contains(word); });
    };
    if (names.empty() || std::ranges::none_of(scenario.workload->rows(), callsOne)) {
        return;
    }
    scenario.settings.try_emplace("shell", plainBash);
    for (EndpointEntry& entry : scenario.endpoints) {
        entry.declared.access.setup.insert(0, definitions);
    }
}

} // namespace signalbox::app
