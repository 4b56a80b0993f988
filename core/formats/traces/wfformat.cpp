// WfCommons' WfFormat.

#include "core/formats/input_limits.h"
#include "core/formats/task_collector.h"
#include "core/formats/text/strings.h"
#include "core/formats/traces/readers.h"

#include <fmt/format.h>

#include <set>

namespace signalbox::formats {
namespace {

constexpr double mostWorkflowBytes = 1e17;

/// Reads schema 1.5, which separates the specification from the execution, and the earlier ones, which do not.
class WfFormatReader {
public:
    explicit WfFormatReader(const Reading& reading)
        : file_(reading.input.name()), workflow_(reading.input.document()["workflow"]),
          specification_(workflow_["specification"] ? workflow_["specification"] : workflow_),
          execution_(workflow_["execution"] ? workflow_["execution"] : workflow_),
          collector_(reading, TaskCollector::Origin::Written) {}

    Contents read() {
        const Node& tasks = specification_["tasks"] ? specification_["tasks"] : specification_["jobs"];
        if (!tasks.isList()) {
            workflow_.refuse("the workflow has no list of tasks", "Give a WfFormat instance of schema 1.0 to 1.5.");
        }
        for (const Node& file : specification_["files"].items) {
            sizes_[file["id"].text] = sizeOf(file);
        }
        for (const Node& run : workflow_["execution"]["tasks"].items) {
            runs_[run["id"].text] = &run;
        }
        // Before 1.5 an edge may name a task by its name or by its id.
        for (const Node& task : tasks.items) {
            ids_.try_emplace(idOf(task), idOf(task));
        }
        for (const Node& task : tasks.items) {
            ids_.try_emplace(task["name"].text, idOf(task));
            ids_.try_emplace(task["id"].text, idOf(task));
        }
        for (const Node& task : tasks.items) {
            for (const Node& child : task["children"].items) {
                parents_[resolved(child)].push_back(idOf(task));
            }
        }
        std::ranges::for_each(tasks.items, [this](const Node& task) { addTask(task); });
        return {.tasks = collector_.finish(), .endpoints = machines()};
    }

private:
    [[nodiscard]] const std::string& idOf(const Node& task) const {
        return task[(workflow_["specification"] && task["id"]) || !task["name"] ? "id" : "name"].text;
    }

    [[nodiscard]] std::string resolved(const Node& reference) const {
        const auto found = ids_.find(reference.text);
        return found == ids_.end() ? reference.text : found->second;
    }

    [[nodiscard]] std::optional<double> either(const Node& owner, std::string_view key, std::string_view olderKey,
                                               double most, double olderScale = 1) const {
        if (const std::optional<double> value = numberIn(owner, key, most, file_)) {
            return value;
        }
        const std::optional<double> older = numberIn(owner, olderKey, most / olderScale, file_);
        return older ? std::optional(*older * olderScale) : std::nullopt;
    }

    [[nodiscard]] Bytes sizeOf(const Node& file) const {
        return Bytes::of(either(file, "sizeInBytes", "size", mostWorkflowBytes).value_or(0));
    }

    /// Without the number that makes it unique, as in "individuals_ID0000005".
    static std::string_view kindOf(const Node& task) {
        std::string_view name = task[task["category"] ? "category" : "name"].text;
        const std::size_t mark = name.rfind('_');
        const std::string_view number = mark == std::string_view::npos ? "" : name.substr(mark + 1);
        return allDigits(number.substr(number.starts_with("ID") ? 2 : 0)) ? name.substr(0, mark) : name;
    }

    void addTask(const Node& task) {
        const std::string& id = idOf(task);
        const auto found = runs_.find(id);
        const Node& run = found == runs_.end() ? task : *found->second;
        const std::optional<double> seconds = either(run, "runtimeInSeconds", "runtime", limits::seconds);
        TaskRow row{.function = collector_.function(kindOf(task))};
        if (seconds) {
            row.truth = {.duration = fromSeconds(*seconds), .recorded = true};
        } else {
            collector_.note(task.line, "had no run time");
        }
        if (const double cores = either(run, "coreCount", "cores", limits::processors).value_or(0); cores > 0) {
            row.cpus = Cpus::of(cores);
        }
        if (const std::optional<double> bytes = either(run, "memoryInBytes", "memory", mostWorkflowBytes, 1024)) {
            row.memory = Bytes::of(*bytes);
        }
        const auto detail = std::make_shared<TaskDetail>();
        for (const Node& name : task["inputFiles"].items) {
            detail->files.push_back({.path = name.text, .size = sizes_[name.text]});
        }
        for (const Node& name : task["outputFiles"].items) {
            detail->outputs.push_back(name.text);
        }
        for (const Node& file : task["files"].items) {
            if (file["link"].text == "output") {
                detail->outputs.push_back(file["name"].text);
            } else {
                detail->files.push_back({.path = file["name"].text, .size = sizeOf(file)});
            }
        }
        std::vector<std::string> parents = parents_[id];
        std::ranges::transform(task["parents"].items, std::back_inserter(parents),
                               [this](const Node& parent) { return resolved(parent); });
        collector_.addAfter(detail, std::move(parents));
        row.detail = detail;
        collector_.add(std::move(row), id, task.line);
    }

    [[nodiscard]] std::vector<EndpointEntry> machines() const {
        std::vector<EndpointEntry> endpoints;
        std::set<std::string> names;
        for (const Node& machine : execution_["machines"].items) {
            const double cores = either(machine["cpu"], "coreCount", "count", limits::processors).value_or(0);
            const std::string name =
                machine["nodeName"] ? machine["nodeName"].text : fmt::format("machine-{}", names.size() + 1);
            if (cores > 0 && !name.empty() && names.insert(name).second) {
                Endpoint& endpoint = endpoints.emplace_back(poolOf(cores)).declared;
                endpoint.name = name;
                if (const double bytes =
                        either(machine, "memoryInBytes", "memory", mostWorkflowBytes, 1024).value_or(0);
                    bytes > 0) {
                    endpoint.perNode.memory = Bytes::of(bytes);
                }
            }
        }
        return endpoints;
    }

    std::string file_;
    const Node& workflow_;
    const Node& specification_;
    const Node& execution_;
    TaskCollector collector_;
    std::map<std::string, Bytes> sizes_;
    std::map<std::string, const Node*> runs_;
    std::map<std::string, std::string> ids_;
    std::map<std::string, std::vector<std::string>> parents_;
};

} // namespace

bool isWfFormat(Input& input, FileKind /*expected*/) {
    return input.root()["workflow"].isMap();
}

Contents readWfFormat(const Reading& reading) {
    return WfFormatReader(reading).read();
}

} // namespace signalbox::formats
