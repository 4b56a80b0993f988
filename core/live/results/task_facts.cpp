#include "core/live/results/task_facts.h"

#include "core/backends/byte_strings.h"
#include "core/backends/json_text.h"
#include "core/backends/scripts/task_values.h"
#include "core/model/task_fields.h"

namespace signalbox {

const AttemptRecord* decidingAttempt(const Snapshot& snapshot, TaskId task) {
    const AttemptRecord* found = nullptr;
    for (const AttemptIndex index : snapshot.attemptsOf(task)) {
        const bool settled = found != nullptr && found->exit == Exit::Succeeded;
        found = settled || snapshot[index].id.isProbe() ? found : &snapshot[index];
    }
    return found;
}

TaskKind taskKindOf(const RunInputs& inputs, TaskId id) {
    const Task task = inputs.task(id);
    const Function& function = inputs.catalog()[task.function];
    if (!commandOf(task, function).empty()) {
        return TaskKind::Command;
    }
    return function.pickled ? TaskKind::Pickled : TaskKind::Python;
}

std::vector<std::pair<std::string, std::string>> shownValues(const RunInputs& inputs, TaskId id) {
    const Task task = inputs.task(id);
    const TaskDetail& detail = task.details();
    std::vector<std::pair<std::string, std::string>> values = namedValuesOf(detail);
    if (detail.args.empty() || taskKindOf(inputs, id) == TaskKind::Pickled) {
        return values;
    }
    const QJsonDocument arguments = QJsonDocument::fromJson(QByteArray::fromStdString(detail.args));
    if (!arguments.isObject()) {
        values.emplace_back("args", detail.args);
    }
    for (const QString& key : arguments.object().keys()) {
        values.emplace_back(encodeBytes(key), textOf(arguments[key]));
    }
    return values;
}

std::string shownCommand(const RunInputs& inputs, TaskId id) {
    const Task task = inputs.task(id);
    if (taskKindOf(inputs, id) == TaskKind::Command) {
        return filledCommand(inputs, task);
    }
    const Function& function = inputs.catalog()[task.function];
    return function.python.empty() ? function.name : function.python;
}

} // namespace signalbox
