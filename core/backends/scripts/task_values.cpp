#include "core/backends/scripts/task_values.h"

#include "core/backends/json_text.h"
#include "core/backends/scripts/command_template.h"
#include "core/formats/matrix.h"
#include "core/model/errors.h"
#include "core/model/quantities.h"

#include <QJsonArray>
#include <QJsonObject>

#include <fmt/format.h>

namespace signalbox {

std::optional<TaskValues::Words> TaskValues::operator()(std::string_view name) const {
    if (task_.command && task_.command->literal) {
        return std::nullopt;
    }
    std::optional<Words> words = find(name);
    const bool empty = words && std::ranges::all_of(*words, &std::string::empty);
    return empty && task_.hasPlainCommand() ? std::nullopt : words;
}

TaskValues::Words TaskValues::ownNames() const {
    Words names;
    for (const auto& [column, text] : namedValuesOf(task_.details())) {
        names.push_back(column);
    }
    if (!task_.details().args.empty()) {
        for (const QString& key : arguments().object().keys()) {
            names.push_back(key.toStdString());
        }
    }
    return names;
}

std::optional<TaskValues::Words> TaskValues::find(std::string_view name) const {
    if (std::optional<Words> words = parameterWords(task_.details().parameters, name)) {
        return words;
    }
    for (const auto& [column, text] : task_.details().columns) {
        if (column == name) {
            return Words{text};
        }
    }
    if (std::optional<Words> words = task_.details().args.empty() ? std::nullopt : argument(name)) {
        return words;
    }
    if (name == "files" || name == "outputs") {
        return name == "files" ? files : outputs;
    }
    const std::optional<std::string> text = standardColumn(name);
    return text ? std::optional(Words{*text}) : std::nullopt;
}

const QJsonDocument& TaskValues::arguments() const {
    if (!arguments_) {
        arguments_ = QJsonDocument::fromJson(QByteArray::fromStdString(task_.details().args));
    }
    return *arguments_;
}

std::optional<TaskValues::Words> TaskValues::argument(std::string_view name) const {
    const QJsonDocument& document = arguments();
    const QString key = QString::fromUtf8(name.data(), static_cast<qsizetype>(name.size()));
    bool isPosition = false;
    const int position = key.toInt(&isPosition);
    const QJsonValue value = document.isArray() && isPosition ? document[position] : document[key];
    if (value.isUndefined()) {
        return std::nullopt;
    }
    Words words;
    for (const auto& item : value.isArray() ? value.toArray() : QJsonArray{value}) {
        words.push_back(textOf(item));
    }
    return words;
}

std::optional<std::string> TaskValues::standardColumn(std::string_view name) const {
    const Catalog& catalog = inputs_.catalog();
    if (name == "id") {
        return inputs_.taskName(task_.id);
    }
    if (name == "function") {
        return catalog[task_.function].name;
    }
    if (name == "user") {
        return task_.user ? catalog.users()[task_.user] : "";
    }
    if (name == "partition") {
        return task_.partition ? catalog.partitions()[task_.partition] : "";
    }
    if (const TaskFieldInfo* field = findPlainField(name)) {
        // Missing text fills in as nothing, but the braces of a missing number stay, as for the numbers below.
        const bool fills = field->text != nullptr || field->isSetIn(task_.details());
        return fills ? std::optional(field->textIn(task_.details())) : std::nullopt;
    }
    if (name == "input_size") {
        return fmt::format("{}", task_.inputSize);
    }
    const auto seconds = [](Duration time) { return time < forever ? std::optional(toSeconds(time)) : std::nullopt; };
    const std::pair<std::string_view, std::optional<double>> numbers[] = {
        {"arrival", toSeconds(task_.arrival)},
        {"cpus", task_.request.cpus.value()},
        {"memory", toMebibytes(task_.request.memory)},
        {"gpus", task_.request.gpus.value()},
        {"nodes", static_cast<double>(nodes)},
        {"duration", name == "duration" ? seconds(inputs_.truth(task_.id).duration) : std::nullopt},
        {"time_limit", seconds(task_.timeLimit)},
        {"slo", seconds(task_.slo)},
    };
    for (const auto& [column, number] : numbers) {
        if (column == name && number) {
            return fmt::format("{}", *number);
        }
    }
    return std::nullopt;
}

TaskValues valuesBeforeLaunch(const RunInputs& inputs, const Task& task) {
    const TaskDetail& detail = task.details();
    TaskValues values(inputs, task);
    for (const FileRef& file : detail.files) {
        values.files.push_back(file.path);
    }
    std::vector<std::string> outputs;
    for (const std::string& output :
         detail.outputs.empty() ? inputs.catalog()[task.function].outputs : detail.outputs) {
        outputs.push_back(expandText(output, std::cref(values)));
    }
    values.outputs = std::move(outputs);
    values.nodes = std::max(task.nodes, 1U);
    return values;
}

std::string filledCommand(const RunInputs& inputs, const Task& task) {
    const std::string& command = commandOf(task, inputs.catalog()[task.function]);
    const Settings& settings = inputs.scenario().settings;
    const auto templates = settings.find("templates");
    if (!command.contains('{') || (templates != settings.end() && !parseFlag(templates->second).value_or(true))) {
        return command;
    }
    try {
        return expandCommand(command, valuesBeforeLaunch(inputs, task), true, FillStyle::Readable);
    } catch (const InputError&) {
        return command; // Such a task is refused before a launch, but can be simulated.
    }
}

} // namespace signalbox
