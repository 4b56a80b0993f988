#include "core/formats/table_preview.h"

#include "core/formats/native/task_columns.h"
#include "core/model/quantities.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace signalbox {
namespace formats {
namespace {

/// Empty for a field that is taken as it is written.
std::string readingOf(const Workload& tasks, TaskId id, TaskField field) {
    const TaskRow& row = tasks.rows()[id];
    const Recording recording = tasks.recordings.empty() ? Recording() : tasks.recordings[id];
    const auto time = [](Duration value) {
        return value < Duration{} || value >= forever ? "" : formatDuration(value);
    };
    const auto count = [](double value) { return value < 0 ? "" : fmt::format("{}", value); };
    switch (field) {
    case TaskField::Arrival:
        return time(row.arrival.time_since_epoch());
    case TaskField::Duration:
        return time(row.truth.duration);
    case TaskField::TimeLimit:
        return time(row.timeLimit);
    case TaskField::Slo:
        return time(row.slo);
    case TaskField::RecordedStart:
        return time(recording.start.time_since_epoch());
    case TaskField::RecordedFinish:
        return time(recording.finish.time_since_epoch());
    case TaskField::Cpus:
        return count(row.cpus.value());
    case TaskField::Gpus:
        return count(row.gpus.value());
    case TaskField::Memory:
        return row.memory < Bytes() ? "" : formatBytes(row.memory);
    default:
        return {};
    }
}

void addReadings(const Workload& tasks, TablePreview& preview) {
    constexpr std::size_t shownValues = 3;
    for (const TaskFieldInfo& field : taskFields) {
        std::vector<std::string> values;
        for (std::size_t i = 0; i < std::min(tasks.size(), shownValues); ++i) {
            values.push_back(readingOf(tasks, TaskId(i), fieldOf(field)));
        }
        std::erase(values, "");
        preview.readings[std::string(field.name)] = fmt::format("{}", fmt::join(values, ", "));
    }
}

void addRows(Table table, TablePreview& preview) {
    constexpr std::size_t shownRows = 100;
    constexpr std::size_t longestCell = 200;
    for (std::size_t i = 0; i < table.headings().size(); ++i) {
        preview.headings.push_back(referenceTo(table.headings(), Column(i)));
    }
    while (preview.rows.size() < shownRows && table.next()) {
        TablePreview::Row& row = preview.rows.emplace_back(TablePreview::Row{table.line()});
        for (std::size_t i = 0; i < table.headings().size(); ++i) {
            row.cells.emplace_back(table.text(Column(i)).substr(0, longestCell));
        }
    }
}

} // namespace
} // namespace formats

const std::vector<ImportField>& importFields() {
    static const std::vector<ImportField> fields = [] {
        std::vector<ImportField> result;
        result.reserve(taskFields.size());
        for (const TaskFieldInfo& info : taskFields) {
            result.push_back({std::string(info.name), std::string(info.summary), formats::unitsOf(info.measure),
                              !info.guesses.empty()});
        }
        return result;
    }();
    return fields;
}

TablePreview previewTable(const std::filesystem::path& path, const ColumnMapping& columns, LoadProgress progress) {
    using namespace formats;
    Input input(Source::fromFile(path, std::move(progress)));
    Table table = input.table();
    TablePreview preview{.columns = columns};
    addRows(table.rewound(), preview);
    try {
        for (auto& [field, source] : TaskColumns(table, columns, unusedInCommands(input.source(), {})).mapping()) {
            preview.columns[field] = std::move(source);
        }
        const Contents contents = formatNamed("table").readFrom({input, {.columns = preview.columns}, preview.notes});
        preview.tasks = contents.tasks->size();
        preview.error = preview.tasks == 0 ? "The table has no rows below its header." : "";
        addReadings(*contents.tasks, preview);
    } catch (const InputError& error) {
        preview.error = InputError(error.cause(), error.remedy(), {.line = error.where().line}).what();
    }
    return preview;
}

} // namespace signalbox
