#include "core/run/task_digest.h"

#include <QCryptographicHash>
#include <QtEndian>

#include <fmt/format.h>

#include <set>

namespace signalbox {
namespace {

std::uint64_t shortDigest(const std::string& text) {
    return qFromLittleEndian<quint64>(QCryptographicHash::hash(text, QCryptographicHash::Sha256).constData());
}

/// All that decides what the task does, but for its name. Its resources and limits decide only whether it gets there.
std::string workOf(const RunInputs& inputs, TaskId id) {
    const Task task = inputs.task(id);
    const TaskDetail& detail = task.details();
    const Function& function = inputs.catalog()[task.function];
    std::string text;
    const auto add = [&](char kind, std::string_view part) { text += fmt::format("{}{}:{}", kind, part.size(), part); };
    const std::string& command = commandOf(task, function);
    add('c', std::string_view(command).substr(0, command.find_last_not_of(" \n") + 1));
    add('p', command.empty() ? function.python : "");
    if (command.empty() && function.pickled) {
        add('k', function.name); // A name never stands for two pickles in one run.
    }
    add('a', detail.args);
    add('e', detail.epochs ? fmt::format("{}", *detail.epochs) : "");
    for (const std::string& output : detail.outputs.empty() ? function.outputs : detail.outputs) {
        add('o', output);
    }
    const auto addIfUsed = [&](std::string_view name, std::string_view value) {
        if (const std::string mark = fmt::format("{{{}}}", name); text.contains(mark)) {
            add('v', mark + std::string(value));
        }
    };
    for (const auto& [name, value] : detail.parameters) {
        add('n', name);
        add('m', value);
    }
    const auto values = namedValuesOf(detail);
    for (const auto& [column, value] : std::map(values.begin(), values.end())) {
        addIfUsed(column, value);
    }
    addIfUsed("function", function.name);
    addIfUsed("user", task.user ? inputs.catalog().users()[task.user] : "");
    addIfUsed("cpus", std::to_string(task.request.cpus.steps()));
    addIfUsed("gpus", std::to_string(task.request.gpus.steps()));
    addIfUsed("memory", std::to_string(task.request.memory.steps()));
    for (const FileRef& file : detail.files) {
        add('f', file.site + ':' + file.path);
    }
    return text;
}

} // namespace

TaskDigest digestOf(const RunInputs& inputs, TaskId id) {
    return {shortDigest(workOf(inputs, id)), shortDigest(inputs.taskName(id))};
}

std::vector<bool> findTasks(const RunInputs& inputs, std::span<const TaskDigest> known) {
    std::multiset<std::pair<std::uint64_t, std::uint64_t>> left;
    for (const auto& [work, name] : known) {
        left.emplace(work, name);
    }
    std::vector<bool> found(inputs.taskCount());
    for (const bool byName : {true, false}) {
        for (std::size_t index = 0; index < found.size() && !left.empty(); ++index) {
            if (found[index]) {
                continue;
            }
            const std::string work = workOf(inputs, TaskId(index));
            const std::string name = inputs.taskName(TaskId(index));
            const bool mayHaveMoved =
                name == std::to_string(index + 1) && !work.contains("{id}") && !work.contains("SIGNALBOX_TASK");
            const std::pair wanted(shortDigest(work), byName ? shortDigest(name) : 0);
            const auto match = left.lower_bound(wanted);
            if (match != left.end() && (byName ? *match == wanted : mayHaveMoved && match->first == wanted.first)) {
                found[index] = true;
                left.erase(match);
            }
        }
    }
    return found;
}

} // namespace signalbox
