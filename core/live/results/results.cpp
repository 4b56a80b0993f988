#include "core/live/results/results.h"

#include "core/analysis/sentences.h"
#include "core/backends/byte_strings.h"
#include "core/backends/calls/call_result.h"
#include "core/formats/native/values.h"
#include "core/live/results/reruns.h"
#include "core/live/results/task_matching.h"
#include "core/model/advice.h"
#include "core/posix/posix.h"
#include "core/run/task_digest.h"

#include <QJsonDocument>

#include <fmt/format.h>

#include <set>

namespace signalbox {
namespace {

constexpr std::array<std::string_view, 10> ownHeadings{"id",    "command",  "state", "exit_code", "error",
                                                       "run_s", "endpoint", "value", "output",    "session_run"};

TaskIdentity identityOf(const Snapshot& run, TaskId task) {
    return {.digest = digestOf(run.inputs, task),
            .numbered = run.inputs.taskName(task).find_first_not_of("0123456789") == std::string::npos,
            .completed = run[task].phase == TaskPhase::Completed};
}

ResultContent startOfOutput(const std::filesystem::path& path, std::size_t mostBytes) {
    FileAtPath file(path);
    if (!file.open(QIODevice::ReadOnly)) {
        return {};
    }
    const auto size = static_cast<std::size_t>(file.size());
    std::string text = file.read(static_cast<qint64>(std::min(size, mostBytes + 1))).toStdString();
    if (text.size() <= mostBytes) {
        return {.text = text.substr(0, text.size() - (text.ends_with('\n') ? 1 : 0))};
    }
    std::size_t kept = mostBytes;
    while (kept > 0 && mostBytes - kept < 3 && (static_cast<unsigned char>(text[kept]) & 0xC0U) == 0x80U) {
        --kept; // Not in the middle of a character.
    }
    return {.text = fmt::format("{}\n[signalbox: {} more bytes, {}]", text.substr(0, kept), size - kept,
                                advise(Advice::ReadWholeOutput)),
            .cut = true};
}

} // namespace

Results::Results(const std::filesystem::path& session, RunNumber run) {
    for (const RunNumber number : runAndReruns(session, run)) {
        runs_.push_back(readRunSoFar(session, number));
        mergeLatestRun();
    }
    findColumns();
}

void Results::mergeLatestRun() {
    const Snapshot& latest = *runs_.back().snapshot;
    std::vector<std::optional<std::size_t>> matches(latest.tasks.size());
    if (!rows_.empty()) {
        std::vector<TaskIdentity> earlier;
        std::vector<TaskIdentity> rerun;
        earlier.reserve(rows_.size());
        rerun.reserve(matches.size());
        for (const Place& place : rows_) {
            earlier.push_back(identityOf(*runs_[place.run].snapshot, place.task));
        }
        for (std::size_t index = 0; index < matches.size(); ++index) {
            rerun.push_back(identityOf(latest, TaskId(index)));
        }
        matches = matchTasks(earlier, rerun);
    }
    for (std::size_t index = 0; index < matches.size(); ++index) {
        (matches[index] ? rows_[*matches[index]] : rows_.emplace_back()) = {runs_.size() - 1, TaskId(index)};
    }
}

void Results::findColumns() {
    std::set<std::string> known;
    for (const Place& place : rows_) {
        const RunInputs& inputs = runs_[place.run].snapshot->inputs;
        (taskKindOf(inputs, place.task) == TaskKind::Command ? hasOutputs_ : hasValues_) = true;
        for (auto& [name, text] : shownValues(inputs, place.task)) {
            if (known.insert(name).second) {
                parameters_.push_back(std::move(name));
            }
        }
    }
}

TaskResult Results::row(std::size_t index) const {
    const auto& [run, id] = rows_.at(index);
    const LiveRecord& record = runs_[run].record;
    const Snapshot& snapshot = *runs_[run].snapshot;
    const TaskRecord& task = snapshot[id];
    TaskResult result{.run = record.info.number,
                      .task = id,
                      .id = snapshot.inputs.taskName(id),
                      .command = shownCommand(snapshot.inputs, id),
                      .state = task.phase,
                      .exitCode = task.ended() ? task.exitCode : std::nullopt,
                      .error = whyEnded(snapshot, id),
                      .endpoint = task.endpoint ? snapshot.inputs.catalog()[task.endpoint].name : "",
                      .kind = taskKindOf(snapshot.inputs, id),
                      .folder = record.folder()};
    const auto values = shownValues(snapshot.inputs, id);
    for (const std::string& name : parameters_) {
        const auto found = std::ranges::find(values, name, &std::pair<std::string, std::string>::first);
        result.parameters.push_back(found == values.end() ? std::nullopt : std::optional(found->second));
    }
    if (const AttemptRecord* attempt = decidingAttempt(snapshot, id); attempt != nullptr && attempt->started != never) {
        result.attempt = attempt->id;
        // Only what was measured where it ran: by the console's clock, a task may end long after it really did.
        result.runTime = task.ended() && attempt->runTime > Duration{} ? std::optional(attempt->runTime) : std::nullopt;
    }
    return result;
}

std::vector<std::string> Results::headings() const {
    std::vector<std::string> names{"id"};
    for (const std::string& parameter : parameters_) {
        std::string name = parameter;
        while (std::ranges::count(ownHeadings, name) + std::ranges::count(names, name) > 0 ||
               (name != parameter && std::ranges::count(parameters_, name) > 0)) {
            name.insert(0, "matrix.");
        }
        names.push_back(std::move(name));
    }
    names.insert(names.end(), {"command", "state", "exit_code", "error", "run_s", "endpoint"});
    if (hasValues_) {
        names.emplace_back("value");
    }
    if (hasOutputs_ || !hasValues_) {
        names.emplace_back("output");
    }
    if (runs_.size() > 1) {
        names.emplace_back("session_run");
    }
    return names;
}

std::vector<std::string> Results::cells(const TaskResult& row, std::string content) const {
    std::vector<std::string> texts{row.id};
    for (const std::optional<std::string>& parameter : row.parameters) {
        texts.push_back(parameter.value_or(""));
    }
    texts.insert(texts.end(),
                 {row.command, std::string(nameOf(row.state)), row.exitCode ? std::to_string(*row.exitCode) : "",
                  row.error, row.runTime ? formats::secondsText(*row.runTime) : "", row.endpoint, std::move(content)});
    if (hasValues_ && hasOutputs_) {
        texts.insert(texts.end() - (row.kind == TaskKind::Command ? 1 : 0), "");
    }
    if (runs_.size() > 1) {
        texts.push_back(std::to_string(row.run));
    }
    return texts;
}

std::vector<std::string> Results::caveats() const {
    std::vector<std::string> sentences;
    for (const auto& [record, snapshot, state] : runs_) {
        if (record.info.progress == RunProgress::Unfinished) {
            sentences.push_back(fmt::format("Run {} {}, so these are its results so far.", record.info.number,
                                            state == RunState::Interrupted ? "was interrupted" : "is still going"));
        }
        const std::filesystem::path folder = record.place().outputFolder();
        const auto started = [](const TaskRecord& task) { return task.start != never; };
        if (std::error_code unknown;
            !std::filesystem::is_directory(folder, unknown) && std::ranges::any_of(snapshot->tasks, started)) {
            sentences.push_back(
                fmt::format("The output and values of run {} are missing: {} has been moved or deleted.",
                            record.info.number, folder.string()));
        }
    }
    return sentences;
}

ResultContent contentOf(const TaskResult& row, std::size_t mostBytes) {
    if (!row.attempt || (row.kind != TaskKind::Command && row.state != TaskPhase::Completed)) {
        return {};
    }
    const RunEnvironment place{.folder = row.folder};
    if (row.kind == TaskKind::Pickled) {
        const std::optional<CallResult> returned = readCallResult(place, *row.attempt);
        return {.text = returned ? returned->text : ""};
    }
    const std::filesystem::path file = place.outputFile({*row.attempt}, Stream::Out);
    return row.kind == TaskKind::Python ? pythonValueIn(posix::readWhole(file)) : startOfOutput(file, mostBytes);
}

ResultContent pythonValueIn(std::string_view output) {
    // It is kept as it was written, since QJsonValue would round a long integer and sort the keys.
    constexpr std::string_view start = "{\"value\": ";
    constexpr std::string_view end = "}\n";
    if (!output.starts_with(start) || !output.ends_with(end)) {
        return {};
    }
    const std::string_view value = output.substr(start.size(), output.size() - start.size() - end.size());
    const QJsonDocument alone = QJsonDocument::fromJson(QByteArray::fromStdString(fmt::format("[{}]", value)));
    return {.text = std::string(value), .json = !alone[0].isUndefined() && alone[1].isUndefined()};
}

} // namespace signalbox
