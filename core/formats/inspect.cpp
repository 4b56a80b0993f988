#include "core/formats/inspect.h"

#include "core/formats/clusters/cluster_export.h"
#include "core/formats/native/scenario_file.h"
#include "core/formats/text/encoding.h"
#include "core/formats/traces/readers.h"
#include "core/formats/transforms.h"

#include <fstream>
#include <set>

namespace signalbox {
namespace {

void summarize(const Scenario& scenario, Inspection& result) {
    const Workload& tasks = *scenario.workload;
    std::set<std::string_view> functions(tasks.functions.all().begin(), tasks.functions.all().end());
    for (const FunctionEntry& function : scenario.functions) {
        functions.insert(function.declared.name);
    }
    result.tasks = tasks.size();
    result.functions = functions.size();
    result.users = tasks.users.size();
    result.recorded = std::ranges::any_of(tasks.recordings, [](const Recording& each) { return each.start != never; });
    const auto [first, last] = arrivalSpan(tasks);
    result.span = last - first;
}

void summarize(std::span<const EndpointEntry> endpoints, Inspection& result) {
    result.endpoints = endpoints.size();
    for (const EndpointEntry& entry : endpoints) {
        const Endpoint& endpoint = entry.declared;
        result.nodes += endpoint.nodes;
        result.cpus += endpoint.perNode.cpus.value() * endpoint.nodes;
        result.gpus += endpoint.perNode.gpus.value() * endpoint.nodes;
    }
}

} // namespace

std::string_view nameOf(FileKind kind) {
    static constexpr std::array<std::string_view, 8> names{"unknown", "scenario", "endpoints", "functions",
                                                           "trace",   "table",    "model",     "session"};
    return names[static_cast<std::size_t>(kind)];
}

bool hasSqliteHeader(const std::filesystem::path& path) {
    std::string start(formats::sqliteMagic.size(), '\0');
    std::error_code error;
    return std::filesystem::is_regular_file(path, error) &&
           std::ifstream(path, std::ios::binary).read(start.data(), std::ssize(start)) && start == formats::sqliteMagic;
}

FormatInfo recognizeFile(const std::filesystem::path& path) {
    using namespace formats;
    constexpr std::size_t headBytes = std::size_t{1} << 20U;
    bool document = false;
    try {
        if (ClusterExport::isAt(path)) {
            return ClusterExport::format();
        }
        const std::filesystem::path file = traceFileIn(path);
        // A pipe can be read only once.
        if (std::error_code error; !std::filesystem::is_regular_file(file, error)) {
            return {};
        }
        if (hasSqliteHeader(file)) {
            return {"session", FileKind::Session, "A session"};
        }
        Input input(Source::headOf(file, headBytes));
        document = input.isDocument();
        if (document && !input.source().whole()) {
            input = Input(Source::fromFile(file));
        }
        const Format* format = recognize(input);
        return format != nullptr ? format->info : FormatInfo();
    } catch (const std::runtime_error&) {
        // Loading it as a scenario will say what is wrong with it.
        return document ? formatNamed("scenario").info : FormatInfo();
    }
}

Inspection inspectFile(const std::filesystem::path& path, const LoadRequest& options) {
    formats::Inspected inspected = formats::loadAnyFile(path, options);
    Inspection result{.format = std::move(inspected.format), .notes = std::move(inspected.loaded.notes)};
    summarize(inspected.loaded.scenario, result);
    summarize(inspected.loaded.scenario.endpoints, result);
    return result;
}

} // namespace signalbox
