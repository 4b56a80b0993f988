#include "core/formats/scenario_writer.h"

#include "core/formats/clusters/cluster_export.h"
#include "core/formats/native/entries.h"
#include "core/formats/native/rules_fields.h"
#include "core/formats/native/scenario_file.h"
#include "core/formats/native/values.h"
#include "core/formats/text/strings.h"
#include "core/formats/text/yaml.h"

#include <fmt/format.h>
#include <unistd.h>

#include <cstring>

namespace signalbox {
namespace formats {
namespace {

Node textIfAny(const std::string& text) {
    return text.empty() ? Node() : Node::scalar(text);
}

Node unlessEmpty(Node node) {
    return node.items.empty() ? Node() : std::move(node);
}

template <typename Item>
Node listNode(const std::vector<Item>& items) {
    return unlessEmpty(Node::listOf(items, [](const Item& item) { return nodeOf(item); }));
}

/// A file that is written under a temporary name, and renamed by commit().
class PendingFile {
public:
    PendingFile(std::filesystem::path path, std::string_view text)
        : path_(std::move(path)), draft_(fmt::format("{}.{}.part", path_.string(), ::getpid())) {
        std::FILE* file = std::fopen(draft_.c_str(), "we");
        if (file == nullptr) {
            fail();
        }
        const bool written = std::fwrite(text.data(), 1, text.size(), file) == text.size() && std::fflush(file) == 0 &&
                             ::fsync(::fileno(file)) == 0;
        if (std::fclose(file) != 0 || !written) {
            fail();
        }
    }
    ~PendingFile() { std::remove(draft_.c_str()); }
    PendingFile(const PendingFile&) = delete;
    PendingFile& operator=(const PendingFile&) = delete;

    void commit() const {
        if (std::rename(draft_.c_str(), path_.c_str()) != 0) {
            fail();
        }
    }

private:
    [[noreturn]] void fail() const {
        const std::string cause = lower(std::strerror(errno));
        std::remove(draft_.c_str());
        throw EnvironmentError(fmt::format("{} cannot be written: {}.", path_.string(), cause));
    }

    std::filesystem::path path_;
    std::string draft_;
};

/// Relative if the file is under the folder, so that the two can move together.
std::filesystem::path pathFrom(const std::filesystem::path& folder, const std::filesystem::path& file) {
    const std::filesystem::path absolute = anchored({}, file.string());
    const std::filesystem::path relative = absolute.lexically_relative(anchored(folder, "."));
    return relative.empty() || *relative.begin() == ".." ? absolute : relative;
}

} // namespace
} // namespace formats

std::string scenarioYaml(const Scenario& scenario, const SaveOptions& options) {
    using namespace formats;
    Node settings = Node::map();
    for (const auto& [name, value] : scenario.settings) {
        settings.set(name, Node::scalar(value));
    }
    Node columns = Node::map();
    Node units = Node::map();
    for (const auto& [field, source] : options.columns) {
        columns.set(field, source.column.empty() && !source.unit.empty() ? Node() : Node::scalar(source.column));
        units.set(field, textIfAny(source.unit));
    }
    // A model that a setting names stays in its own file.
    Priors inlinePriors = scenario.priors;
    if (scenario.settings.contains("transfer_model")) {
        inlinePriors.transfers.clear();
    }
    if (scenario.settings.contains("import_model")) {
        inlinePriors.imports.clear();
    }

    Node root = Node::map();
    root.set("schema", Node::scalar(std::to_string(scenarioSchema)));
    root.set("name", textIfAny(scenario.name));
    root.set("description", textIfAny(options.description));
    root.set("strategy", textIfAny(scenario.strategy));
    root.set("settings", unlessEmpty(std::move(settings)));
    root.set("seed", Node::scalar(std::to_string(scenario.seed)));
    root.set("endpoints", listNode(scenario.endpoints));
    root.set("rules", nodeOf(*scenario.rules));
    root.set("links", listNode(scenario.links));
    root.set("functions", listNode(scenario.functions));
    root.set("priors", nodeOf(inlinePriors));
    root.set("trace", textIfAny(options.trace.string()));
    root.set("format", textIfAny(options.format));
    root.set("columns", unlessEmpty(std::move(columns)));
    root.set("units", unlessEmpty(std::move(units)));
    return toYaml(root) + "\n";
}

void saveScenario(const Scenario& scenario, const std::filesystem::path& path, const SaveOptions& options) {
    using namespace formats;
    SaveOptions written{.description = options.description};
    std::optional<PendingFile> table;
    if (!options.trace.empty()) {
        written = options;
        written.trace = pathFrom(path.parent_path(), options.trace);
    } else if (scenario.workload->size() > 0) {
        written.trace = path.stem().string() + ".tasks.csv";
        written.format = "tasks";
        table.emplace(path.parent_path() / written.trace, taskTableCsv(*scenario.workload));
    }
    // An export brings its rules again, with those of any days that are added to it.
    Scenario saved = scenario;
    if (ClusterExport::isAt(options.trace)) {
        saved.rules = std::make_shared<ClusterRules>();
    }
    const PendingFile file(path, scenarioYaml(saved, written));
    if (table) {
        table->commit();
    }
    file.commit();
}

} // namespace signalbox
