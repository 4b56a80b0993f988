#include "core/formats/native/matrix_tasks.h"

#include "core/formats/braces.h"
#include "core/formats/input_limits.h"
#include "core/formats/native/task_cells.h"
#include "core/formats/text/strings.h"

#include <fmt/format.h>

namespace signalbox::formats {
namespace {

MatrixAxis axisFrom(const Node& node) {
    MatrixAxis axis{.name = node.key};
    if (node.isScalar()) {
        axis.values = valuesInList(node.text);
    }
    for (const Node& item : node.items) {
        if (!node.isList() || !item.isScalar()) {
            item.refuse(fmt::format("a value of the parameter {} is not a text or a number", shown(node.key)),
                        "Put it in quotes.");
        }
        item.quoted ? axis.values.push_back(item.text) : addValues(item.text, axis.values);
    }
    if (axis.name.empty() || axis.values.empty()) {
        node.refuse(axis.name.empty() ? "a parameter has no name"
                                      : fmt::format("the parameter {} has no values", shown(node.key)),
                    "Write NAME: [A, B] or NAME: 1..100.");
    }
    return axis;
}

Matrix matrixFrom(const Node& node) {
    if (node && !node.isMap()) {
        node.refuse("`matrix` must be a map", "Write matrix: {NAME: [A, B]}.");
    }
    std::vector<MatrixAxis> axes;
    axes.reserve(node.items.size());
    for (const Node& item : node.items) {
        axes.push_back(locateErrors({.line = item.line}, [&] { return axisFrom(item); }));
    }
    return locateErrors({.line = node.line}, [&] { return Matrix(std::move(axes)); });
}

Node keyedScalar(std::string key, std::string text) {
    return {.kind = Node::Kind::Scalar, .key = std::move(key), .text = std::move(text)};
}

/// A text that is one {name} and nothing else counts as a number if its value is one.
void fillNode(Node& node, const TemplateValues& values) {
    if (const std::vector<std::string_view> names = bracedNames(node.text); !names.empty()) {
        const bool whole = names.front().size() + 2 == node.text.size() && values(names.front());
        node.text = expandText(node.text, values);
        node.quoted = !whole || trim(node.text) != node.text;
    }
    for (Node& item : node.items) {
        fillNode(item, values);
    }
}

/// So that a semicolon in a value does not split it.
void splitIntoList(Node& node) {
    if (node.isScalar() && !node.text.starts_with('[')) {
        node.items = Node::listOf(listInCell(node.text), Node::scalar).items;
        node.kind = Node::Kind::List;
        node.text.clear();
    }
}

} // namespace

MatrixTasks::MatrixTasks(const Node& list, const Node& shared, std::span<const FunctionEntry> functions)
    : functions_(functions), shared_(matrixFrom(shared)) {
    for (const Node& task : list.items) {
        Matrix own = matrixFrom(hasMatrix(task) ? task["matrix"] : Node());
        for (const MatrixAxis& axis : own.axes()) {
            if (std::ranges::count(shared_.axes(), axis.name, &MatrixAxis::name) > 0) {
                task.refuse(fmt::format("the scenario's matrix has the parameter {} too", shown(axis.name)),
                            "Rename one of the two.");
            }
        }
        const std::string id = task["id"].asText();
        if (!id.empty() && !id.contains('{') && (shared || hasMatrix(task))) {
            numbered_.emplace(id, written_.size());
        }
        const std::size_t count = shared_.size() * own.size();
        written_.push_back({&task, std::move(own), size_});
        size_ += count;
        locateErrors({.line = task.line}, [&] { checkSweepSize(static_cast<double>(size_)); });
    }
    checkDependencyCount();
}

void MatrixTasks::checkDependencyCount() const {
    std::size_t count = 0;
    for (const Written& written : written_) {
        if (const Node& after = (*written.task)["after"]) {
            count += (*this)[written.first]["after"].items.size() * shared_.size() * written.own.size();
            if (count > limits::tasks) {
                after.refuse(fmt::format("the matrix implies more than the limit of {} dependencies", limits::tasks),
                             "Put one task between the two groups, which waits for the first.");
            }
        }
    }
}

Node MatrixTasks::operator[](std::size_t index) const {
    const Written& written = *std::prev(std::ranges::upper_bound(written_, index, {}, &Written::first));
    const std::size_t combination = index - written.first;
    Parameters parameters = shared_[combination / written.own.size()];
    std::ranges::move(written.own[combination % written.own.size()], std::back_inserter(parameters));

    Node task = *written.task;
    if (task.isScalar() && !parameters.empty()) {
        task = {.kind = Node::Kind::Map, .line = task.line, .items = {keyedScalar("command", task.text)}};
    }
    std::erase_if(task.items, [](const Node& item) { return keyOf(item.key) == "matrix" && item.isMap(); });
    for (Node& item : task.items) {
        const std::string key = keyOf(item.key);
        if (isOneOf(key, "files after")) {
            splitIntoList(item);
        }
        if (key == "id" && numbered_.contains(item.asText())) {
            item.text = numberedId(written, combination);
        } else if (!isOneOf(key, "command outputs")) { // These two are filled at the launch.
            fillNode(item, [&](std::string_view name) { return parameterWords(parameters, name); });
        }
        if (key == "after" && item.isList()) {
            item.items = dependencies(item, combination / written.own.size()).items;
        }
    }
    Node arguments = Node::map();
    for (const auto& [name, value] : parameters) {
        arguments.items.push_back(keyedScalar(name, value));
        task.items.push_back(keyedScalar(std::string(parameterHeadingPrefix) + name, parameterCell(value)));
    }
    if (!parameters.empty() && !task["args"] && callsPython(task)) {
        task.set("args", std::move(arguments));
    }
    return task;
}

std::vector<Node> MatrixTasks::samples() const {
    std::vector<Node> tasks;
    tasks.reserve(written_.size());
    for (const Written& written : written_) {
        tasks.push_back((*this)[written.first]);
        // Its function, and so whether it gets arguments, may differ between combinations.
        if (Node& task = tasks.back(); task.isMap() && !task["args"]) {
            task.items.push_back({.key = "args"});
        }
    }
    return tasks;
}

std::string MatrixTasks::numberedId(const Written& written, std::size_t combination) {
    return fmt::format("{}-{}", (*written.task)["id"].asText(), combination + 1);
}

Node MatrixTasks::dependencies(const Node& after, std::size_t sharedCombination) const {
    Node names = Node::list();
    for (const Node& name : after.items) {
        const auto found = numbered_.find(name.text);
        if (found == numbered_.end()) {
            names.items.push_back(name);
            continue;
        }
        const Written& other = written_[found->second];
        for (std::size_t own = 0; own < other.own.size(); ++own) {
            names.items.push_back(Node::scalar(numberedId(other, sharedCombination * other.own.size() + own)));
        }
    }
    return names;
}

bool MatrixTasks::callsPython(const Node& task) const {
    return !task["command"] && std::ranges::any_of(functions_, [&](const FunctionEntry& function) {
        return function.declared.name == task["function"].text && !function.declared.python.empty();
    });
}

Node callsOf(std::span<const FunctionEntry> functions) {
    return Node::listOf(functions, [](const FunctionEntry& function) {
        return Node{.kind = Node::Kind::Map, .items = {keyedScalar("function", function.declared.name)}};
    });
}

Node taskListIn(const Node& root) {
    const Node& command = root["command"];
    if (root["tasks"] || !command) {
        return root["tasks"];
    }
    return {.kind = Node::Kind::List, .items = {{.kind = Node::Kind::Map, .line = command.line, .items = {command}}}};
}

} // namespace signalbox::formats
