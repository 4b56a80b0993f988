#include "ui/pages/setup/task_preview.h"

#include "core/analysis/sentences.h"
#include "core/formats/native/values.h"
#include "core/live/results/task_facts.h"
#include "core/model/quantities.h"
#include "ui/widgets/text.h"

#include <fmt/format.h>

namespace signalbox::ui {
namespace {

/// `exact` is what an editor starts from; it reads back as the same value.
using CellText = std::string (*)(const RunInputs&, const Task&, bool exact);

struct PreviewColumn {
    TaskField field;
    const char* title;
    int digits;
    CellText text;
};

std::string lengthIfAny(Duration length, bool exact) {
    return length == forever ? "" : exact ? formats::timeText(length) : formatDuration(length);
}

constexpr PreviewColumn previewColumns[] = {
    {TaskField::Id, "Task", 10,
     [](const RunInputs& inputs, const Task& task, bool) { return inputs.taskName(task.id); }},
    {TaskField::Function, "Function", 16,
     [](const RunInputs& inputs, const Task& task, bool) { return inputs.catalog()[task.function].name; }},
    {TaskField::Arrival, "Arrival", 17,
     [](const RunInputs&, const Task& task, bool exact) {
         return exact ? formats::timeText(task.arrival.time_since_epoch()) : formatClock(task.arrival);
     }},
    {TaskField::Cpus, "CPUs", 5,
     [](const RunInputs&, const Task& task, bool) { return fmt::to_string(task.request.cpus.value()); }},
    {TaskField::Memory, "Memory", 8,
     [](const RunInputs&, const Task& task, bool exact) {
         const Bytes memory = task.request.memory;
         return memory == Bytes() ? "" : exact ? formats::bytesText(memory) : formatBytes(memory);
     }},
    {TaskField::Gpus, "GPUs", 5,
     [](const RunInputs&, const Task& task, bool) {
         return task.request.gpus == Gpus() ? "" : fmt::to_string(task.request.gpus.value());
     }},
    {TaskField::Duration, "Duration", 11,
     [](const RunInputs& inputs, const Task& task, bool exact) {
         return lengthIfAny(inputs.truth(task.id).duration, exact);
     }},
    {TaskField::TimeLimit, "Time limit", 11,
     [](const RunInputs&, const Task& task, bool exact) { return lengthIfAny(task.timeLimit, exact); }},
    {TaskField::Command, "Command", 12,
     [](const RunInputs& inputs, const Task& task, bool exact) {
         return taskKindOf(inputs, task.id) != TaskKind::Command ? ""
                : exact                                          ? commandOf(task, inputs.catalog()[task.function])
                                                                 : shownCommand(inputs, task.id);
     }},
};

} // namespace

int TaskPreview::digitsIn(int column) {
    return previewColumns[column].digits;
}

void TaskPreview::setInputs(std::optional<RunInputs> inputs) {
    // After an edit, the selection and the scroll position stay.
    const bool sameRows = inputs && inputs_ && inputs->taskCount() == inputs_->taskCount();
    if (!sameRows) {
        beginResetModel();
    }
    inputs_ = std::move(inputs);
    const Scenario none;
    const Scenario& scenario = inputs_ ? inputs_->scenario() : none;
    words_ = vocabularyOf(scenario);
    calendar_ = scenario.workload->origin ? calendarFor(*scenario.workload->origin, scenario.settings) : nullptr;
    if (!sameRows) {
        endResetModel();
        return;
    }
    Q_EMIT headerDataChanged(Qt::Horizontal, 0, columnCount() - 1);
    Q_EMIT dataChanged(index(0, 0), index(rowCount() - 1, columnCount() - 1));
}

int TaskPreview::rowCount(const QModelIndex& parent) const {
    return parent.isValid() || !inputs_ ? 0 : static_cast<int>(inputs_->taskCount());
}

int TaskPreview::columnCount(const QModelIndex& parent) const {
    return parent.isValid() ? 0 : static_cast<int>(std::size(previewColumns));
}

QVariant TaskPreview::data(const QModelIndex& index, int role) const {
    if (!index.isValid() || (role != Qt::DisplayRole && role != Qt::EditRole)) {
        return {};
    }
    const PreviewColumn& column = previewColumns[index.column()];
    const Task task = inputs_->task(TaskId(static_cast<std::size_t>(index.row())));
    if (column.field == TaskField::Arrival && calendar_) {
        return qs(calendar_->text(task.arrival));
    }
    const QString text = qs(column.text(*inputs_, task, role == Qt::EditRole));
    return role == Qt::EditRole ? text : firstLine(text, 400);
}

Qt::ItemFlags TaskPreview::flags(const QModelIndex& index) const {
    const Qt::ItemFlags usual = QAbstractTableModel::flags(index);
    if (!index.isValid() || !edit_) {
        return usual;
    }
    const TaskField field = previewColumns[index.column()].field;
    const TaskId task(static_cast<std::size_t>(index.row()));
    const bool fromProfile = inputs_->catalog()[inputs_->task(task).function].training &&
                             field != TaskField::Function && field != TaskField::Arrival &&
                             field != TaskField::TimeLimit && field != TaskField::Command;
    // An editor of one line would lose the line breaks of a script.
    const bool fixed = field == TaskField::Id || (field == TaskField::Arrival && calendar_) || fromProfile ||
                       (field == TaskField::Command && taskKindOf(*inputs_, task) != TaskKind::Command) ||
                       data(index, Qt::EditRole).toString().contains('\n');
    return fixed ? usual : usual | Qt::ItemIsEditable;
}

bool TaskPreview::setData(const QModelIndex& index, const QVariant& value, int role) {
    if (role != Qt::EditRole || !flags(index).testFlag(Qt::ItemIsEditable)) {
        return false;
    }
    return value == data(index, role) ||
           edit_(TaskId(static_cast<std::size_t>(index.row())), previewColumns[index.column()].field,
                 value.toString().trimmed().toStdString());
}

QVariant TaskPreview::headerData(int section, Qt::Orientation orientation, int role) const {
    const bool titled =
        orientation == Qt::Horizontal && role == Qt::DisplayRole && section >= 0 && section < columnCount();
    if (!titled) {
        return {};
    }
    const TaskField field = previewColumns[section].field;
    return qs(field == TaskField::Id         ? words_.task.title
              : field == TaskField::Function ? words_.function.title
                                             : previewColumns[section].title);
}

} // namespace signalbox::ui
