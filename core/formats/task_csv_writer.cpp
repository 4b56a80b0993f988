#include "core/formats/matrix.h"
#include "core/formats/native/log_columns.h"
#include "core/formats/native/task_cells.h"
#include "core/formats/native/task_columns.h"
#include "core/formats/native/values.h"
#include "core/formats/scenario_writer.h"
#include "core/formats/text/json.h"
#include "core/formats/text/strings.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace signalbox {
namespace formats {
namespace {

template <typename Value, typename Write>
std::string ifSet(Value value, const Write& write) {
    return value == Value(TaskRow::unset) ? std::string() : write(value);
}

std::string limitText(Duration limit) {
    return limit == forever ? "none" : secondsText(limit);
}

std::string momentText(Time time) {
    return time == never ? "" : secondsText(time.time_since_epoch());
}

Node quotedNode(std::string text) {
    return {.kind = Node::Kind::Scalar, .quoted = true, .text = std::move(text)};
}

std::string listCell(const std::vector<std::string>& items) {
    if (std::ranges::none_of(items, [](const std::string& item) {
            return item.contains(';') || item.starts_with('[') || trim(item) != item;
        })) {
        return fmt::format("{}", fmt::join(items, ";"));
    }
    return toJson(Node::listOf(items, quotedNode));
}

std::string filesCell(const std::vector<FileRef>& files) {
    std::vector<std::string> brief;
    Node full = Node::list();
    for (const FileRef& file : files) {
        if (file.inherited) {
            continue;
        }
        if (file.modified == 0 && file.checksum.empty() && !file.produced && !file.site.contains(':')) {
            brief.push_back(fmt::format("{}:{}:{}", file.site, file.path, file.size.steps()));
        }
        Node& item = full.items.emplace_back(Node::map());
        item.set("site", file.site.empty() ? Node() : quotedNode(file.site));
        item.set("path", quotedNode(file.path));
        item.set("size", Node::scalar(std::to_string(file.size.steps())));
        item.set("modified", file.modified == 0 ? Node() : Node::scalar(std::to_string(file.modified)));
        item.set("checksum", file.checksum.empty() ? Node() : quotedNode(file.checksum));
        item.set("produced", file.produced ? Node::scalar("true") : Node());
    }
    return brief.size() == full.items.size() ? listCell(brief) : toJson(full);
}

std::string fieldCell(const Workload& tasks, TaskId id, const TaskFieldInfo& field) {
    static const Recording none;
    const TaskRow& row = tasks.rows()[id];
    const Recording& recording = tasks.recordings.empty() ? none : tasks.recordings[id];
    const TaskDetail& detail = row.details();
    const auto amountText = [](auto amount) { return fmt::format("{}", amount.value()); };
    switch (fieldOf(field)) {
    case TaskField::Id:
        return std::string(tasks.givenName(id));
    case TaskField::Function:
        return tasks.functions[row.function];
    case TaskField::User:
        return row.user ? tasks.users[row.user] : "";
    case TaskField::Partition:
        return row.partition ? tasks.partitions[row.partition] : "";
    case TaskField::Arrival:
        return momentText(row.arrival);
    case TaskField::Duration:
        return row.truth.duration == forever ? "" : secondsText(row.truth.duration);
    case TaskField::Cpus:
        return ifSet(row.cpus, amountText);
    case TaskField::Gpus:
        return ifSet(row.gpus, amountText);
    case TaskField::Memory:
        return ifSet(row.memory, bytesText);
    case TaskField::Nodes:
        return row.nodes == 0 ? "" : std::to_string(row.nodes);
    case TaskField::TimeLimit:
        return ifSet(row.timeLimit, limitText);
    case TaskField::Slo:
        return ifSet(row.slo, limitText);
    case TaskField::InputSize:
        return row.inputSize < 0 ? "" : fmt::format("{}", row.inputSize);
    case TaskField::Repeatable:
        return row.repeatable ? fmt::format("{}", *row.repeatable) : "";
    case TaskField::ExitCode:
        return row.truth.exitCode == 0 ? "" : std::to_string(row.truth.exitCode);
    case TaskField::Recorded:
        return row.truth.recorded || !tasks.recordings.empty() ? fmt::format("{}", row.truth.recorded) : "";
    case TaskField::RecordedStart:
        return momentText(recording.start);
    case TaskField::RecordedFinish:
        return momentText(recording.finish);
    case TaskField::RecordedHost:
        return recording.host;
    case TaskField::Command:
        return row.command ? row.command->text : "";
    case TaskField::PlainCommand:
        return row.command && row.command->plain ? "true" : "";
    case TaskField::LiteralCommand:
        return row.command && row.command->literal ? "true" : "";
    case TaskField::Files:
        return filesCell(detail.files);
    case TaskField::Outputs:
        return listCell(detail.outputs);
    case TaskField::After:
        return listCell(textsOf(detail.after, [&](TaskId other) { return tasks.name(other); }));
    case TaskField::Stages:
        return detail.stages ? listCell(textsOf(detail.stages->stages, secondsText)) : "";
    case TaskField::IterationTime:
        return detail.stages ? secondsText(detail.stages->iteration) : "";
    default: // `iterations` is not written: a task keeps only the duration that it gives.
        return field.isPlain() ? field.textIn(detail) : "";
    }
}

/// The heading and cell of each parameter and extra column.
std::vector<std::pair<std::string, std::string>> otherCells(const TaskDetail& detail) {
    std::vector<std::pair<std::string, std::string>> cells = detail.columns;
    for (const auto& [name, value] : detail.parameters) {
        cells.emplace_back(std::string(parameterHeadingPrefix) + name, parameterCell(value));
    }
    return cells;
}

void appendCell(std::string& out, std::string_view cell, bool first) {
    out += first ? "" : ",";
    // Without quotes, the reader would take '#' for a comment and trim the blanks.
    out += csvCell(cell, cell.starts_with('#') || trim(cell) != cell);
}

} // namespace
} // namespace formats

std::string taskTableCsv(const Workload& tasks) {
    using namespace formats;
    std::string out;
    std::vector<const TaskFieldInfo*> fields;
    for (const TaskFieldInfo& field : taskFields) {
        const auto uses = [&](TaskId id) { return !fieldCell(tasks, id, field).empty(); };
        if (fieldOf(field) == TaskField::Function || fieldOf(field) == TaskField::Arrival ||
            std::ranges::any_of(tasks.rows().ids(), uses)) {
            appendCell(out, field.name, fields.empty());
            fields.push_back(&field);
        }
    }
    NameTable<Column> others;
    for (const TaskRow& row : tasks.rows()) {
        for (const auto& [heading, text] : otherCells(row.details())) {
            others.intern(heading);
        }
    }
    for (const std::string& heading : others.all()) {
        appendCell(out, heading, false);
    }
    std::vector<LogColumn> logged;
    for (const LogColumn& column : logColumns()) {
        if (std::ranges::any_of(tasks.rows().ids(), [&](TaskId id) { return !column.write(tasks, id).empty(); })) {
            appendCell(out, column.heading, false);
            logged.push_back(column);
        }
    }
    out += '\n';
    for (const TaskId id : tasks.rows().ids()) {
        for (const TaskFieldInfo* field : fields) {
            appendCell(out, fieldCell(tasks, id, *field), field == fields.front());
        }
        IdVector<Column, std::string> cells(others.size());
        for (const auto& [heading, text] : otherCells(tasks.rows()[id].details())) {
            cells[others.find(heading)] = text;
        }
        for (const std::string& cell : cells) {
            appendCell(out, cell, false);
        }
        for (const LogColumn& column : logged) {
            appendCell(out, column.write(tasks, id), false);
        }
        out += '\n';
    }
    return out;
}

} // namespace signalbox
