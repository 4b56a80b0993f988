#include "tests/formats/loading.h"

#include <fmt/ranges.h>
#include <zlib.h>

namespace signalbox::test {

LoadedScenario loadText(std::string_view text, std::vector<std::string> overrides, std::string_view name) {
    const Scratch scratch;
    return loadScenario({.scenario = scratch.write(name, text), .overrides = std::move(overrides)});
}

QString tableOf(const LoadedScenario& loaded) {
    return QString::fromStdString(taskTableCsv(*loaded.scenario.workload));
}

QString warningsOf(const LoadedScenario& loaded) {
    return QString::fromStdString(fmt::format("{}", fmt::join(loaded.notes.warnings, "\n")));
}

QString refusalOf(const std::function<void()>& action) {
    try {
        action();
    } catch (const InputError& error) {
        return error.remedy().empty() ? "(no remedy)" : error.what();
    }
    return "(accepted)";
}

std::string gzipped(std::string_view text) {
    const Scratch scratch;
    gzFile file = gzopen(scratch.path("packed").c_str(), "wb");
    gzwrite(file, text.data(), static_cast<unsigned>(text.size()));
    gzclose(file);
    return readFile(scratch.path("packed"));
}

} // namespace signalbox::test
