#include "core/live/results/failure_groups.h"

#include "core/analysis/phrases.h"
#include "core/live/results/task_facts.h"

#include <QRegularExpression>

#include <fmt/format.h>

namespace signalbox {
namespace {

constexpr std::size_t mostGroupsForACause = 4;

struct Failure {
    TaskId task;
    std::string message;
};

using Failures = std::vector<Failure>;

/// For FailureGroup::cause and its message.
std::pair<std::string, std::string> causeAndMessageOf(const Snapshot& run, TaskId id) {
    const TaskRecord& task = run[id];
    if (task.endReason.cause == EndCause::AttemptFailed && task.lastAttempt) {
        const std::string message(run.messageOf(run[task.lastAttempt]));
        // Every exception of a Python function has the same status.
        const bool raised = task.lastFailure == Exit::Failed && taskKindOf(run.inputs, id) != TaskKind::Command;
        return {phrase::exit(task.lastFailure, raised ? std::nullopt : task.exitCode), message};
    }
    if (task.endReason.cause == EndCause::DependencyFailed) {
        return {"came after a task that did not complete", ""};
    }
    return {task.phase == TaskPhase::Failed ? "failed" : fmt::format("was {}", nameOf(task.phase)), whyEnded(run, id)};
}

/// The message without what is likely to be the task's own.
std::string gistOf(const RunInputs& inputs, const Failure& failure) {
    static const QRegularExpression particulars(
        R"((?<!\w)'[^']*'|"[^"]*"|\x{2018}[^\x{2019}]*\x{2019}|\S*([/\d]|\w\.\w)\S*)");
    QString text = QString::fromStdString(failure.message).replace(particulars, "*");
    for (const auto& [name, value] : shownValues(inputs, failure.task)) {
        // Only where it is a whole word, as a short value is part of many others.
        const QString word = QString::fromStdString(value);
        const auto inWord = [&](qsizetype at) { return at >= 0 && at < text.size() && text[at].isLetterOrNumber(); };
        for (qsizetype at = word.isEmpty() ? -1 : text.indexOf(word); at >= 0; at = text.indexOf(word, at + 1)) {
            if (!inWord(at - 1) && !inWord(at + word.size())) {
                text.replace(at, word.size(), "*");
            }
        }
    }
    return text.toStdString();
}

/// The largest part first, and of equal ones that with the earliest task.
std::vector<Failures> splitFailures(const Failures& failures, const std::function<std::string(const Failure&)>& keyOf) {
    std::map<std::string, std::size_t> positions;
    std::vector<Failures> parts;
    for (const Failure& failure : failures) {
        const auto [position, added] = positions.emplace(keyOf(failure), parts.size());
        (added ? parts.emplace_back() : parts[position->second]).push_back(failure);
    }
    std::ranges::stable_sort(parts, std::greater(), &Failures::size);
    return parts;
}

std::vector<Failures> splitByMessage(const RunInputs& inputs, const Failures& failures) {
    std::vector<Failures> parts = splitFailures(failures, &Failure::message);
    // Messages of which no two are the same may well each name their own task.
    if (parts.size() > mostGroupsForACause || (parts.size() > 1 && parts.size() == failures.size())) {
        parts = splitFailures(failures, [&](const Failure& failure) { return gistOf(inputs, failure); });
    }
    if (parts.size() > mostGroupsForACause) {
        Failures& rest = parts[mostGroupsForACause - 1];
        for (Failures& part : parts | std::views::drop(mostGroupsForACause)) {
            std::ranges::move(part, std::back_inserter(rest));
        }
        std::ranges::sort(rest, {}, &Failure::task);
        parts.resize(mostGroupsForACause);
    }
    return parts;
}

std::string pluralOfCause(const std::string& cause) {
    static const QRegularExpression was(R"(\bwas\b)");
    return QString::fromStdString(cause).replace(was, "were").replace(" its ", " their ").toStdString();
}

} // namespace

std::string FailureGroup::sentence() const {
    const bool several = tasks.size() > 1;
    const std::string text =
        fmt::format("{} {}", phrase::count(tasks.size(), "task"), several ? pluralOfCause(cause) : cause);
    if (message.empty()) {
        return messagesDiffer ? text + ", with various messages" : text;
    }
    if (messagesDiffer) {
        return fmt::format("{}, with messages such as: {}", text, message);
    }
    // Signalbox's own reasons are about one task.
    const bool aboutOne = several && phase != TaskPhase::Failed && message.starts_with("It ");
    return aboutOne ? fmt::format("{}, each because i{}", text, message.substr(1))
                    : fmt::format("{}: {}", text, message);
}

std::string failureMessageOf(const Snapshot& run, TaskId task) {
    return causeAndMessageOf(run, task).second;
}

std::vector<FailureGroup> failureGroups(const Snapshot& run) {
    std::map<std::pair<TaskPhase, std::string>, Failures> byCause;
    for (std::size_t index = 0; index < run.tasks.size(); ++index) {
        if (fellShort(run.tasks[index])) {
            auto [cause, message] = causeAndMessageOf(run, TaskId(index));
            byCause[{run.tasks[index].phase, std::move(cause)}].push_back({TaskId(index), std::move(message)});
        }
    }
    std::vector<FailureGroup> groups;
    for (const auto& [key, failures] : byCause) {
        for (const Failures& part : splitByMessage(run.inputs, failures)) {
            FailureGroup group{.phase = key.first, .cause = key.second, .message = part.front().message};
            for (const Failure& failure : part) {
                group.tasks.push_back(failure.task);
                group.messagesDiffer = group.messagesDiffer || failure.message != group.message;
            }
            groups.push_back(std::move(group));
        }
    }
    std::ranges::sort(groups, {}, [&](const FailureGroup& group) {
        const bool consequence = group.phase == TaskPhase::Cancelled ||
                                 run[group.tasks.front()].endReason.cause == EndCause::DependencyFailed;
        return std::tuple(consequence, -std::ssize(group.tasks), group.tasks.front());
    });
    return groups;
}

} // namespace signalbox
