#include "core/run/command_edit.h"

#include "core/run/sessions.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_split.h>
#include <fmt/format.h>

namespace signalbox {
namespace {

constexpr std::array retriedOutcomes{Outcome::Failed, Outcome::Lost, Outcome::Cancelled};

std::vector<absl::string_view> wordsIn(const std::string& command) {
    return absl::StrSplit(command, absl::ByAnyChar(" \t\n"), absl::SkipEmpty());
}

/// From the first of the words to the last, with the blanks between them.
std::string textAcross(std::span<const absl::string_view> words) {
    return words.empty() ? std::string() : std::string(words.front().begin(), words.back().end());
}

void setCommand(TaskRow& row, const std::string& text) {
    row.command = makeCommand(text, row.command && row.command->plain, row.command && row.command->literal);
}

} // namespace

CommandEdit::CommandEdit(std::string before, std::string after) : before_(std::move(before)), after_(std::move(after)) {
    const std::vector<absl::string_view> old = wordsIn(before_);
    const std::vector<absl::string_view> now = wordsIn(after_);
    const std::size_t fewer = std::min(old.size(), now.size());
    auto front = static_cast<std::size_t>(std::ranges::mismatch(old, now).in1 - old.begin());
    std::size_t back = 0;
    while (front + back < fewer && old[old.size() - 1 - back] == now[now.size() - 1 - back]) {
        ++back;
    }
    if (front + back == old.size() && old.size() < now.size() && !old.empty()) {
        --(front > 0 ? front : back);
    }
    removed_ = textAcross(std::span(old).subspan(front, old.size() - front - back));
    added_ = textAcross(std::span(now).subspan(front, now.size() - front - back));
}

std::optional<std::string> CommandEdit::appliedTo(std::string_view command) const {
    if (command == before_) {
        return after_;
    }
    const auto blankAt = [&](std::size_t at) {
        return at >= command.size() || absl::ascii_isspace(static_cast<unsigned char>(command[at]));
    };
    std::vector<std::size_t> places;
    for (std::size_t at = command.find(removed_); !removed_.empty() && at != std::string_view::npos;
         at = command.find(removed_, at + 1)) {
        if ((at == 0 || blankAt(at - 1)) && blankAt(at + removed_.size())) {
            places.push_back(at);
        }
    }
    if (places.size() != 1) {
        return std::nullopt;
    }
    return std::string(command).replace(places.front(), removed_.size(), added_);
}

std::string writtenCommand(const RunInputs& inputs, TaskId task) {
    const Task given = inputs.task(task);
    return commandOf(given, inputs.catalog()[given.function]);
}

std::vector<EditedCommand> sameEditOfOthers(const Snapshot& run, const EditedCommand& edited) {
    const CommandEdit edit(writtenCommand(run.inputs, edited.task), edited.command);
    std::vector<EditedCommand> others;
    for (std::size_t index = 0; index < run.tasks.size(); ++index) {
        const TaskId task(index);
        if (task == edited.task || std::ranges::count(retriedOutcomes, run[task].phase, phaseOf) == 0) {
            continue;
        }
        if (std::optional<std::string> command = edit.appliedTo(writtenCommand(run.inputs, task))) {
            others.push_back({task, std::move(*command)});
        }
    }
    return others;
}

Scenario rerunWithEdits(const Snapshot& run, std::span<const EditedCommand> edits) {
    std::map<std::string, std::string> byName;
    for (const auto& [task, command] : edits) {
        byName.emplace(run.inputs.taskName(task), command);
    }
    Scenario scenario = rerunScenario(run, retriedOutcomes);
    const auto tasks = std::make_shared<Workload>(*scenario.workload);
    for (const TaskId id : tasks->rows().ids()) {
        if (const auto edit = byName.find(tasks->name(id)); edit != byName.end()) {
            setCommand(tasks->row(id), edit->second);
        }
    }
    scenario.workload = tasks;
    return scenario;
}

AddedTasks editedCopies(const RunInputs& inputs, std::span<const EditedCommand> edits) {
    const auto tasks = std::make_shared<Workload>();
    tasks->functions = inputs.catalog().functionNames();
    tasks->users = inputs.catalog().users();
    tasks->partitions = inputs.catalog().partitions();
    for (const auto& [task, command] : edits) {
        TaskRow row = inputs.row(task);
        row.arrival = {};
        setCommand(row, command);
        // Its number in the run keeps the name apart from that of an earlier copy.
        tasks->add(std::move(row),
                   fmt::format("{}-edit-{}", inputs.taskName(task), inputs.taskCount() + tasks->size() + 1));
    }
    return {tasks};
}

} // namespace signalbox
