#include "ui/pages/setup/task_preview.h"

#include "core/analysis/sentences.h"
#include "core/live/results/task_facts.h"
#include "core/model/quantities.h"
#include "ui/widgets/text.h"

namespace signalbox::ui {
namespace {

struct PreviewColumn {
    const char* title;
    std::string (*text)(const RunInputs&, const Task&);
};

std::string lengthIfAny(Duration length) {
    return length < forever ? formatDuration(length) : std::string();
}

enum PreviewPlace : std::uint8_t { NamePlace, FunctionPlace, ArrivalPlace };

constexpr PreviewColumn previewColumns[] = {
    {"Task", [](const RunInputs& inputs, const Task& task) { return inputs.taskName(task.id); }},
    {"Function", [](const RunInputs& inputs, const Task& task) { return inputs.catalog()[task.function].name; }},
    {"Arrival", [](const RunInputs&, const Task& task) { return formatClock(task.arrival); }},
    {"Request", [](const RunInputs&, const Task& task) { return formatResources(task.request); }},
    {"Duration", [](const RunInputs& inputs, const Task& task) { return lengthIfAny(inputs.truth(task.id).duration); }},
    {"Time limit", [](const RunInputs&, const Task& task) { return lengthIfAny(task.timeLimit); }},
    {"Command",
     [](const RunInputs& inputs, const Task& task) {
         return taskKindOf(inputs, task.id) == TaskKind::Command ? shownCommand(inputs, task.id) : std::string();
     }},
};

} // namespace

void TaskPreview::setInputs(std::optional<RunInputs> inputs) {
    beginResetModel();
    inputs_ = std::move(inputs);
    const Scenario none;
    const Scenario& scenario = inputs_ ? inputs_->scenario() : none;
    words_ = vocabularyOf(scenario);
    calendar_ = scenario.workload->origin ? calendarFor(*scenario.workload->origin, scenario.settings) : nullptr;
    endResetModel();
}

int TaskPreview::rowCount(const QModelIndex& parent) const {
    return parent.isValid() || !inputs_ ? 0 : static_cast<int>(inputs_->taskCount());
}

int TaskPreview::columnCount(const QModelIndex& parent) const {
    return parent.isValid() ? 0 : static_cast<int>(std::size(previewColumns));
}

QVariant TaskPreview::data(const QModelIndex& index, int role) const {
    if (!index.isValid() || role != Qt::DisplayRole) {
        return {};
    }
    const Task task = inputs_->task(TaskId(static_cast<std::size_t>(index.row())));
    if (index.column() == ArrivalPlace && calendar_) {
        return qs(calendar_->text(task.arrival));
    }
    return firstLine(qs(previewColumns[index.column()].text(*inputs_, task)), 400);
}

QVariant TaskPreview::headerData(int section, Qt::Orientation orientation, int role) const {
    const bool titled =
        orientation == Qt::Horizontal && role == Qt::DisplayRole && section >= 0 && section < columnCount();
    if (!titled) {
        return {};
    }
    return qs(section == NamePlace       ? words_.task.title
              : section == FunctionPlace ? words_.function.title
                                         : previewColumns[section].title);
}

} // namespace signalbox::ui
