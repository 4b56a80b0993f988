#include "core/analysis/recorded_states.h"

#include <fmt/format.h>

namespace signalbox {
namespace {

struct EndingWords {
    TaskPhase phase;
    std::string_view name;
    std::string_view ofOne;
    std::string_view ofMany;
};

const EndingWords& wordsOf(Ending ending) {
    static constexpr std::array<EndingWords, endingCount> words{{
        {TaskPhase::Completed, "completed", "completed", "completed"},
        {TaskPhase::Failed, "failed", "failed", "failed"},
        {TaskPhase::Failed, "timed out", "timed out", "timed out"},
        {TaskPhase::Failed, "out of memory", "ran out of memory", "ran out of memory"},
        {TaskPhase::Failed, "node failed", "lost a node", "lost a node"},
        {TaskPhase::Cancelled, "preempted", "was preempted", "were preempted"},
        {TaskPhase::Cancelled, "requeued", "was requeued", "were requeued"},
        {TaskPhase::Cancelled, "cancelled", "was cancelled while running", "were cancelled while running"},
        {TaskPhase::Cancelled, "never started", "never started", "never started"},
        {TaskPhase::Completed, "ended", "ran to an end", "ran to an end"},
        {TaskPhase::Cancelled, "no times", "has no times in the log", "have no times in the log"},
    }};
    return words.at(static_cast<std::size_t>(ending));
}

} // namespace

bool isUnfinished(const Recording& recording) {
    using enum RecordedState;
    if (recording.start == never) {
        return recording.state == Pending;
    }
    return recording.finish == never || recording.state == Running || recording.state == Suspended;
}

Ending endingOf(const Recording& recording) {
    using enum RecordedState;
    if (recording.state == Failed) {
        return Ending::Failed;
    }
    if (recording.start == never) {
        return recording.finish == never ? Ending::Untimed : Ending::NeverStarted;
    }
    switch (recording.state) {
    case Completed:
        return Ending::Completed;
    case Timeout:
    case Deadline:
        return Ending::TimedOut;
    case OutOfMemory:
        return Ending::OutOfMemory;
    case NodeFail:
    case BootFail:
        return Ending::NodeFailed;
    case Preempted:
        return Ending::Preempted;
    case Requeued:
        return Ending::Requeued;
    case Cancelled:
    case Revoked:
        return Ending::Cancelled;
    default:
        if (recording.state == Unknown && recording.exitCode) {
            return recording.exitCode == 0 ? Ending::Completed : Ending::Failed;
        }
        return Ending::Unstated;
    }
}

std::string_view nameOf(Ending ending) {
    return wordsOf(ending).name;
}

std::string_view predicateOf(Ending ending, std::size_t count) {
    return count == 1 ? wordsOf(ending).ofOne : wordsOf(ending).ofMany;
}

ShownState shownState(const RunInputs& inputs, TaskId id, const TaskRecord& record) {
    const Recording* recording = record.ended() && isRecorded(inputs) ? inputs.recording(id) : nullptr;
    if (recording == nullptr) {
        return {record.phase, nameOf(record.phase)};
    }
    const EndingWords& words = wordsOf(endingOf(*recording));
    return {words.phase, words.name};
}

std::vector<EndingCount> endingCounts(const Totals& totals) {
    std::vector<EndingCount> counts;
    const auto add = [&](Ending ending, std::size_t count) {
        counts.push_back({count, {wordsOf(ending).phase, nameOf(ending)}, predicateOf(ending, count)});
    };
    for (std::size_t ending = 0; ending < endingCount; ++ending) {
        add(static_cast<Ending>(ending), totals.recorded.endings.at(ending));
    }
    std::stable_sort(counts.begin() + 1, counts.end(), [](const auto& a, const auto& b) { return a.count > b.count; });
    const TaskCounts& tasks = totals.tasks;
    if (totals.recorded == RecordedCounts()) { // An earlier release saved the run, and did not count its endings.
        add(Ending::Unstated, tasks.completed);
        add(Ending::Untimed, tasks.cancelled);
    }
    counts.push_back({tasks.running,
                      {TaskPhase::Running, nameOf(TaskPhase::Running)},
                      tasks.running == 1 ? "was still running" : "were still running"});
    counts.push_back({tasks.waiting,
                      {TaskPhase::Waiting, nameOf(TaskPhase::Waiting)},
                      tasks.waiting == 1 ? "was still waiting" : "were still waiting"});
    std::erase_if(counts, [](const EndingCount& entry) { return entry.count == 0; });
    return counts;
}

std::size_t succeededIn(const Totals& totals) {
    return totals.recorded == RecordedCounts() ? totals.tasks.completed
                                               : totals.recorded[Ending::Completed] + totals.recorded[Ending::Unstated];
}

std::string endingsText(const Totals& totals) {
    const std::vector<EndingCount> counts = endingCounts(totals);
    std::string text;
    for (const EndingCount& entry : counts) {
        const std::string_view joint = text.empty() ? "" : &entry == &counts.back() ? " and " : ", ";
        text += fmt::format("{}{} {}", joint, fmt::group_digits(entry.count), entry.predicate);
    }
    return text;
}

} // namespace signalbox
