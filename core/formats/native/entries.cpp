#include "core/formats/native/entries.h"

#include "core/formats/input_limits.h"
#include "core/formats/native/fields.h"
#include "core/formats/native/input_files.h"
#include "core/formats/text/strings.h"
#include "core/formats/text/yaml.h"
#include "core/model/quantities.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <set>

namespace signalbox {
namespace formats {
namespace {

template <typename Entry>
constexpr std::string_view nounOf = std::is_same_v<Entry, EndpointEntry> ? "endpoint" : "function";
template <typename Entry>
constexpr std::string_view oneOf = std::is_same_v<Entry, EndpointEntry> ? "an endpoint" : "a function";

template <typename Entry>
const std::vector<FieldInfo>& infosOf() {
    static const std::vector<FieldInfo> infos = [] {
        std::vector<FieldInfo> result;
        std::ranges::transform(fieldsOf(Entry()), std::back_inserter(result), &Field<Entry>::info);
        return result;
    }();
    return infos;
}

std::optional<std::size_t> positionOf(std::span<const FieldInfo> fields, std::string_view name) {
    auto found = std::ranges::find(fields, name, &FieldInfo::name);
    if (found == fields.end()) {
        found = std::ranges::find(fields, keyOf(name), [](const FieldInfo& field) { return keyOf(field.name); });
    }
    return found == fields.end() ? std::nullopt : std::optional<std::size_t>(found - fields.begin());
}

template <typename Entry>
std::size_t requireField(std::string_view name, std::size_t line = 0) {
    if (const std::optional<std::size_t> position = positionOf(infosOf<Entry>(), name)) {
        return *position;
    }
    const std::vector<std::string> names = textsOf(infosOf<Entry>(), &FieldInfo::name);
    throw InputError(fmt::format("{} has no field {}", oneOf<Entry>, shown(name)), suggestNames(name, names),
                     {.line = line});
}

/// Finds the node of each field, descending into maps such as `training`.
template <typename Entry>
void gatherFields(const Node& map, const std::string& prefix, std::vector<const Node*>& values) {
    for (const Node& item : map.items) {
        const std::string name = prefix + item.key;
        const bool isPart =
            std::is_same_v<Entry, FunctionEntry> && isOneOf(keyOf(name), "far training trainingps trainingworker");
        if (isPart && item && !item.isMap()) {
            item.refuse(fmt::format("`{}` must be a map", name),
                        "Write its fields between braces, or indented below it.");
        }
        if (isPart) {
            gatherFields<Entry>(item, name + ".", values);
        } else if (!std::is_same_v<Entry, FunctionEntry> || keyOf(name) != "like") {
            if (std::exchange(values[requireField<Entry>(name, item.line)], &item) != nullptr) {
                item.refuse(fmt::format("the field {} is given twice", shown(name)), "Remove one of them.");
            }
        }
    }
}

void anchorPaths(EndpointEntry& entry, const std::filesystem::path& folder) {
    Access& access = entry.declared.access;
    if (!access.sshConfig.empty()) {
        access.sshConfig = anchored(folder, access.sshConfig).string();
    }
    // On any other back end the folder is on the far side.
    if (access.kind().reach == Reach::ThisComputer && !access.workdir.empty() && !access.workdir.starts_with('~')) {
        access.workdir = anchored(folder, access.workdir).string();
    }
}

void anchorPaths(FunctionEntry& entry, const std::filesystem::path& folder) {
    if (std::string& python = entry.declared.python; python.contains(".py:")) {
        python = anchored(folder, python).string();
    }
    for (std::string& file : entry.declared.files) {
        file = withFolder(folder, file);
    }
}

/// Drops a part whose fields have all gone back to their defaults.
void dropEmptyParts(EndpointEntry& /*entry*/) {}

void dropEmptyParts(FunctionEntry& entry) {
    const auto drop = []<typename Part>(std::optional<Part>& part, const Part& blank) {
        if (part == blank) {
            part.reset();
        }
    };
    drop(entry.declared.far, FarProfile());
    drop(entry.declared.stages, StageProfile());
    drop(entry.truth.training, TrainingTruth());
    drop(entry.declared.training, TrainingProfile{.server = Function().request, .worker = Function().request});
}

/// Step times make a function a training job, whatever else it leaves out.
void completeParts(EndpointEntry& /*entry*/) {}

void completeParts(FunctionEntry& entry) {
    if (entry.truth.training && !entry.declared.training) {
        fieldsOf(entry)[requireField<FunctionEntry>("training.mode")].set(entry, Node());
    }
}

template <typename Entry>
Entry baseOf(const Node& node) {
    if constexpr (std::is_same_v<Entry, FunctionEntry>) {
        if (const Node& like = node["like"]) {
            std::vector<std::string_view> names;
            for (const FunctionEntry& builtin : builtinFunctions()) {
                names.push_back(builtin.declared.name);
            }
            return builtinFunctions()[choiceFrom(like, names)];
        }
    }
    return {};
}

template <typename Entry>
std::vector<Entry> entriesFrom(const Node& node, const std::filesystem::path& folder) {
    if (node.isScalar()) {
        node.refuse(fmt::format("the {}s must be a list", nounOf<Entry>), "Begin each with '- name: '.");
    }
    const std::vector<Field<Entry>>& fields = fieldsOf(Entry());
    std::vector<Entry> entries;
    std::set<std::string> names;
    for (const Node& item : node.items) {
        if (node.isMap() && item && !item.isMap()) {
            item.refuse(fmt::format("the {}s must be a list", nounOf<Entry>),
                        "Put '- ' before the first field of each.");
        }
        if (item.isList()) {
            item.refuse(fmt::format("{} must be a map", oneOf<Entry>), "Write it as {name: a, cpus: 4}.");
        }
        Entry entry = baseOf<Entry>(item);
        if (node.isMap() || item.isScalar()) {
            entry.declared.name = node.isMap() ? item.key : item.asText();
        }
        std::vector<const Node*> values(fields.size());
        gatherFields<Entry>(item, "", values);
        for (std::size_t i = 0; i < fields.size(); ++i) {
            if (values[i] != nullptr && *values[i]) {
                fields[i].set(entry, *values[i]);
            }
        }
        completeParts(entry);
        anchorPaths(entry, folder);
        locateErrors({.line = item.line}, [&] { checkEntry(entry); });
        if (!names.insert(entry.declared.name).second) {
            item.refuse(fmt::format("two {}s are named {}", nounOf<Entry>, shown(entry.declared.name)),
                        "Rename the duplicate.");
        }
        entries.push_back(std::move(entry));
    }
    return entries;
}

template <typename Entry>
Node entryNode(Entry scratch) {
    Node node = Node::map();
    for (const Field<Entry>& field : fieldsOf(scratch)) {
        Node value = field.get(scratch);
        if (!value) {
            continue;
        }
        Node* parent = &node;
        const std::vector<std::string_view> path = split(field.info.name, ".");
        for (const std::string_view part : std::span(path).first(path.size() - 1)) {
            parent = &parent->submap(part);
        }
        parent->set(std::string(path.back()), std::move(value));
    }
    return node;
}

template <typename Entry>
std::string textOfField(Entry scratch, std::string_view name) {
    const Node node = fieldsOf(scratch)[requireField<Entry>(name)].get(scratch);
    const auto simple = [](const Node& item) {
        return item.isScalar() && !item.text.empty() && item.text.find_first_of(",;[{") == std::string::npos &&
               !item.text.starts_with("--");
    };
    if (node.isList() && keyOf(name) != "sbatchargs" && std::ranges::all_of(node.items, simple)) {
        return fmt::format("{}", fmt::join(node.items | std::views::transform(&Node::text), ", "));
    }
    return node.isList() || node.isMap() ? toYaml(node, true) : node.text;
}

template <typename Entry>
void setFieldFromText(Entry& entry, std::string_view name, std::string_view text) {
    Entry changed = entry;
    Node node = trim(text).empty() ? Node() : Node::scalar(std::string(text));
    node.key = name;
    fieldsOf(entry)[requireField<Entry>(name)].set(changed, node);
    if (!node) {
        dropEmptyParts(changed);
    }
    completeParts(changed);
    entry = std::move(changed);
}

/// Keeps the other keys, and gives the endpoint pilots if it had none.
void setPilotKey(EndpointEntry& entry, std::string_view key, std::string_view text) {
    const Field<EndpointEntry>& field = fieldsOf(entry)[requireField<EndpointEntry>("pilot")];
    Node pilot = field.get(entry);
    pilot = pilot.isMap() ? pilot : Node::map();
    std::erase_if(pilot.items, [&](const Node& item) { return keyOf(item.key) == keyOf(key); });
    pilot.set(std::string(key), trim(text).empty() ? Node() : Node::scalar(std::string(text)));
    field.set(entry, pilot);
}

void checkFarProfile(const std::string& name, const FarProfile& far) {
    if (far.polynomial.empty()) {
        throw InputError(fmt::format("the far-memory profile of {} has no duration_polynomial", shown(name)),
                         "Give its run time as a polynomial of the local share, highest power first.");
    }
    // A fit of a few terms cannot turn between samples this close.
    constexpr int steps = 2000;
    for (int step = steps; step >= 0; --step) {
        const double ratio = far.minRatio + (1 - far.minRatio) * step / steps;
        if (const double seconds = far.secondsAt(ratio); seconds <= 0 || seconds >= limits::seconds) {
            throw InputError(fmt::format("the far-memory profile of {} has a duration that is {} at a local ratio of "
                                         "{:.3g}",
                                         shown(name), seconds > 0 ? "too long" : "not positive", ratio),
                             "Raise its min_ratio above that, or correct its duration_polynomial.");
        }
    }
}

} // namespace

std::vector<EndpointEntry> endpointsFrom(const Node& node, const std::filesystem::path& folder) {
    std::vector<EndpointEntry> endpoints = entriesFrom<EndpointEntry>(node, folder);
    locateErrors({.line = node.line}, [&] { checkNodeCount(endpoints); });
    return endpoints;
}

std::vector<FunctionEntry> functionsFrom(const Node& node, const std::filesystem::path& folder) {
    return entriesFrom<FunctionEntry>(node, folder);
}

std::vector<Link> linksFrom(const Node& node) {
    static const std::vector<std::string> keys{"between", "latency", "bandwidth"};
    std::vector<Link> links;
    for (const Node& item : itemsFrom(node)) {
        item.allowKeys("a link", keys);
        const std::vector<std::string> sites = textsFrom(item["between"]);
        if (sites.size() != 2 || sites[0] == sites[1]) {
            item.refuse("a link must be between two sites", "Write between: [campus, cloud].");
        }
        const Link link{sites[0], sites[1], item["latency"] ? timeFrom(item["latency"]) : Duration{},
                        item["bandwidth"] ? rateFrom(item["bandwidth"]) : BitRate::unlimited()};
        if (link.bandwidth == BitRate()) {
            item.refuse("a link's bandwidth is 0", "Give a positive one, or leave it out.");
        }
        links.push_back(link);
    }
    return links;
}

Node nodeOf(const EndpointEntry& endpoint) {
    return entryNode(endpoint);
}

Node nodeOf(const FunctionEntry& function) {
    Node node = entryNode(function);
    if (function.declared.training && !node["training"]) {
        node.submap("training").set("mode", Node::scalar("sync"));
    }
    return node;
}

Node nodeOf(const Link& link) {
    Node node = Node::map();
    node.set("between", textsNode({link.first, link.second}));
    node.set("latency", Node::scalar(timeText(link.latency)));
    node.set("bandwidth", Node::scalar(rateText(link.bandwidth)));
    return node;
}

void checkNodeCount(std::span<const EndpointEntry> endpoints) {
    std::size_t nodes = 0;
    for (const EndpointEntry& endpoint : endpoints) {
        nodes += endpoint.declared.nodes;
    }
    if (nodes > limits::nodes) {
        throw InputError(fmt::format("there are {} nodes, more than the limit of {}", nodes, limits::nodes),
                         "Describe a smaller cluster.");
    }
}

bool isValid(const StageProfile& profile) {
    return (profile.stages.size() == 3 || profile.stages.size() == 4) && profile.iteration > Duration{} &&
           std::ranges::max(profile.stages) > Duration{};
}

} // namespace formats

using formats::shown;

const std::vector<FieldInfo>& endpointFields() {
    return formats::infosOf<EndpointEntry>();
}

const std::vector<FieldInfo>& functionFields() {
    return formats::infosOf<FunctionEntry>();
}

std::string fieldText(const EndpointEntry& endpoint, std::string_view field) {
    return formats::textOfField(endpoint, field);
}

std::string fieldText(const FunctionEntry& function, std::string_view field) {
    return formats::textOfField(function, field);
}

void setField(EndpointEntry& endpoint, std::string_view field, std::string_view text) {
    constexpr std::string_view ofPilot = "pilot.";
    if (field.starts_with(ofPilot)) {
        formats::setPilotKey(endpoint, field.substr(ofPilot.size()), text);
    } else {
        formats::setFieldFromText(endpoint, field, text);
    }
}

void setField(FunctionEntry& function, std::string_view field, std::string_view text) {
    formats::setFieldFromText(function, field, text);
}

void checkEntry(const EndpointEntry& endpoint) {
    const Endpoint& declared = endpoint.declared;
    if (declared.name.empty()) {
        throw InputError("an endpoint has no name", "Give it one with `name`.");
    }
    if (declared.farMemory > Bytes() && declared.farMemoryPerNode > Bytes()) {
        throw InputError(
            fmt::format("the endpoint {} has both far_memory and far_memory_per_node", shown(declared.name)),
            "Keep one of them.");
    }
}

void checkEntry(const FunctionEntry& function) {
    const Function& declared = function.declared;
    const auto refuse = [&](std::string_view complaint, const char* remedy) {
        throw InputError(fmt::format("the function {} {}", shown(declared.name), complaint), remedy);
    };
    if (declared.name.empty()) {
        throw InputError("a function has no name", "Give it one with `name`.");
    }
    if (!declared.command.empty() && !declared.python.empty()) {
        refuse("has both `command` and `python`", "Keep one of them.");
    }
    if (!declared.python.empty() && !declared.python.contains(':')) {
        refuse("names no function in its Python file", "Write python: file.py:name.");
    }
    if (declared.request.bandwidth.isUnlimited()) {
        refuse("asks for unlimited bandwidth", "Give a rate, or leave it out.");
    }
    if (declared.far) {
        formats::checkFarProfile(declared.name, *declared.far);
    }
    if (declared.stages && !formats::isValid(*declared.stages)) {
        refuse("needs three or four stage times, not all 0, and a positive iteration",
               "Write stages: [storage, cpu, gpu, network].");
    }
    if (declared.training && (declared.training->worker == Resources() || declared.training->server == Resources())) {
        refuse("has a worker or a parameter server that asks for nothing", "Give each some CPUs.");
    }
    if (const auto& truth = function.truth.training; truth && truth->loss && (*truth->loss)[1] == 0) {
        refuse("has a loss that is infinite at first", "Make the second number of `loss` positive.");
    }
}

} // namespace signalbox
