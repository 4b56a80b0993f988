#include "core/formats/task_collector.h"

#include "core/formats/file_links.h"
#include "core/formats/input_limits.h"
#include "core/formats/text/large_pages.h"
#include "core/formats/text/strings.h"

#include <fmt/format.h>

namespace signalbox::formats {

TaskCollector::TaskCollector(const Reading& reading, Origin origin)
    : file_(reading.input.name()), loadNotes_(reading.notes), target_(reading.options.target),
      firstId_(target_ != nullptr ? target_->taskCount : 0), origin_(target_ != nullptr ? Origin::Written : origin),
      clock_(reading.options.settings) {}

std::optional<Time> TaskCollector::time(Table& table, Column column, double unitSeconds) {
    const std::optional<Instant> instant = table.instant(column, unitSeconds);
    if (instant && (instant->dated || instant->time != Duration{})) {
        if (dated_.value_or(instant->dated) != instant->dated) {
            throw RowError("the file has both dates and plain times", "Write all of them in one way.",
                           {file_, table.line()});
        }
        dated_ = instant->dated;
    }
    if (!instant) {
        return std::nullopt;
    }
    return instant->dated ? clock_.timeOf({instant->time, instant->zoned}) : Time(instant->time);
}

std::optional<Time> TaskCollector::date(std::string_view text) {
    const std::optional<Date> date = parseZonedDate(text);
    if (!date) {
        return std::nullopt;
    }
    dated_ = true;
    return clock_.timeOf(*date);
}

void TaskCollector::settle(JobTimes& times, std::size_t line) {
    if (!clock_.settle(times)) {
        note(line, "had a time in the hour that the clocks repeated, which was placed by the order of the rows");
    }
}

void TaskCollector::expect(std::size_t count, std::size_t line) {
    if (count > limits::tasks) {
        throw InputError(fmt::format("there are more than the limit of {} tasks", limits::tasks),
                         "Split the trace, or take a shorter period.", {file_, line});
    }
    tasks_->reserve(count);
    preferLargePages(tasks_->rows());
    lines_.reserve(count);
}

void TaskCollector::add(TaskRow row, std::string_view name, std::size_t line, Recording recording) {
    if (tasks_->size() == limits::tasks) {
        expect(limits::tasks + 1, line);
    }
    std::string renamed;
    if (!name.empty() || named_) {
        const fmt::format_int digits(firstId_ + tasks_->size() + 1);
        const std::string_view number(digits.data(), digits.size());
        if (!named_ && name != number) {
            named_ = true;
            lastName_ = lines_.empty() ? "" : nameOf(TaskId(lines_.size() - 1));
        }
        if (named_) {
            renamed = distinctName(name.empty() ? number : name, line);
        }
        name = !renamed.empty() ? renamed : name == number ? "" : name;
    }
    if (!tasks_->recordings.empty() || recording.start != never || recording.state != RecordedState::Unknown ||
        row.truth.withdrawn) {
        if (tasks_->recordings.empty()) {
            tasks_->recordings.reserve(lines_.capacity());
            preferLargePages(tasks_->recordings);
            tasks_->recordings.resize(tasks_->size());
        }
        tasks_->recordings.push_back(std::move(recording));
    }
    tasks_->add(std::move(row), name);
    lines_.push_back(static_cast<std::uint32_t>(line));
}

std::string TaskCollector::nameOf(TaskId task) const {
    const std::string_view given = tasks_->givenName(task);
    return given.empty() ? std::to_string(firstId_ + task.index() + 1) : std::string(given);
}

/// Empty if the name is free. A duplicate is refused in a written file, and in a log gets the new name that is
/// returned.
std::string TaskCollector::distinctName(std::string_view name, std::size_t line) {
    if (target_ != nullptr && target_->findTask && target_->findTask(name)) {
        throw InputError(fmt::format("the run already has a task with the id {}", shown(name)), "Give it another id.",
                         {file_, line});
    }
    if (!indexed_ && std::pair(name.size(), name) > std::pair(lastName_.size(), std::string_view(lastName_))) {
        lastName_ = name;
        return {};
    }
    indexNames();
    std::string other;
    TaskId* slot = &slotOf(name);
    if (*slot && origin_ == Origin::Written) {
        const std::size_t before = lines_[slot->index()];
        throw InputError(fmt::format("the id {} is a duplicate{}", shown(name),
                                     before > 0 ? fmt::format(" of the one on line {}", before) : ""),
                         "Give each task its own id, or leave the column out.", {file_, line});
    }
    if (*slot) {
        note(line, "had a duplicate id, and got #2, #3 and so on after it");
    }
    while (*slot) {
        other = fmt::format("{}#{}", name, ++repeats_[std::string(name)] + 1);
        slot = &slotOf(other);
    }
    *slot = TaskId(tasks_->size());
    return other;
}

void TaskCollector::indexNames() {
    if (!std::exchange(indexed_, true)) {
        byHash_.reserve(lines_.capacity());
        for (const TaskId task : tasks_->rows().ids()) {
            slotOf(nameOf(task)) = task;
        }
    }
}

TaskId& TaskCollector::slotOf(std::string_view name) {
    for (std::size_t hash = std::hash<std::string_view>()(name);; ++hash) {
        TaskId& slot = byHash_[hash];
        if (!slot || nameOf(slot) == name) {
            return slot;
        }
    }
}

void TaskCollector::addAfter(std::shared_ptr<TaskDetail> detail, std::vector<std::string> names) {
    if (!names.empty()) {
        dependents_.push_back({TaskId(tasks_->size()), std::move(detail), std::move(names)});
    }
}

std::size_t TaskCollector::count(std::vector<Tally>& tallies, std::size_t line, std::string_view what) {
    const auto found = std::ranges::find(tallies, what, &Tally::what);
    Tally& tally = found != tallies.end() ? *found : tallies.emplace_back(Tally{std::string(what), 0, line});
    return ++tally.count;
}

void TaskCollector::skip(std::size_t line, std::string_view reason, std::string message) {
    ++loadNotes_.skipped;
    if (count(skips_, line, reason) <= limits::listedProblems) {
        loadNotes_.problems.push_back({{file_, line}, message.empty() ? std::string(reason) : std::move(message)});
        if (!firstSkip_) {
            firstSkip_ = loadNotes_.problems.back();
        }
    }
}

void TaskCollector::tolerate(const std::function<void()>& read) {
    try {
        read();
    } catch (const RowError& error) {
        if (origin_ == Origin::Written) {
            throw;
        }
        skip(error.where().line, "a value could not be read", error.cause());
    }
}

void TaskCollector::forEachRow(Table& table, const std::function<void()>& readRow) {
    // likelyRows() counts blank lines too, so a huge guess is capped.
    constexpr std::size_t mostReserved = limits::tasks / 2;
    expect(std::min(table.likelyRows(), mostReserved));
    const std::function<void()> checkedRow = [&] {
        table.checkShape();
        readRow();
    };
    while (table.next()) {
        if (table.isTotal()) {
            skip(table.line(), "it is a row of totals");
        } else if (table.isShort() && origin_ == Origin::Logged) {
            skip(table.line(), "it has fewer cells than the header");
        } else {
            tolerate(checkedRow);
        }
    }
}

void TaskCollector::resolveAfter() {
    for (Dependent& dependent : dependents_) {
        indexNames();
        std::vector<TaskId>& after = dependent.detail->after;
        for (const std::string& name : dependent.names) {
            TaskId id = slotOf(name);
            if (id) {
                id = TaskId(firstId_ + id.index());
            } else if (target_ != nullptr && target_->findTask) {
                id = target_->findTask(name);
            }
            if (!id) {
                throw InputError(fmt::format("the task {} waits for {}, but no task has that id",
                                             shown(nameOf(dependent.task)), shown(name)),
                                 "Correct `after`; several ids are separated by ';'.",
                                 {file_, lines_[dependent.task.index()]});
            }
            after.push_back(id);
        }
        std::ranges::sort(after);
        after.erase(std::unique(after.begin(), after.end()), after.end());
    }
}

void TaskCollector::refuseCycle(std::span<const TaskId> cycle) const {
    constexpr std::size_t mostNamed = 8;
    std::string names;
    for (const TaskId task : cycle.first(std::min(cycle.size(), mostNamed))) {
        names += shown(nameOf(task)) + " waits for ";
    }
    throw InputError(fmt::format("the dependencies form a cycle: {}{}{}", names,
                                 cycle.size() > mostNamed ? "others, which wait for " : "",
                                 shown(nameOf(cycle.front()))),
                     "Remove one of these from `after`.", {file_, lines_[cycle.front().index()]});
}

/// Gives the tasks their origin, and counts their times from the first arrival if they are dates or the reader asked
/// for that. A task without an arrival of its own has time 0, and keeps it.
void TaskCollector::placeOnCalendar() {
    // No trace waits thirty years for its first task, so later plain times count from 1970.
    const Time year2000 = timeAt(946'684'800);
    const bool dated = dated_.value_or(false);
    const bool shifts = dated || startsAtFirstArrival_;
    if (tasks_->size() == 0 || (!shifts && tasks_->rows().front().arrival < year2000)) {
        return;
    }
    Time first = never;
    for (const TaskRow& row : tasks_->rows()) {
        first = row.arrival == Time() && dated && !startsAtFirstArrival_ ? first : std::min(first, row.arrival);
    }
    const Duration shift = first == never || !shifts ? Duration{} : first.time_since_epoch();
    if (first != never && (dated || sinceEpoch_ || first >= year2000)) {
        tasks_->origin = clock_.originAt(shift);
    }
    for (const TaskId task : tasks_->rows().ids()) {
        Time& arrival = tasks_->row(task).arrival;
        arrival = arrival == Time() ? arrival : arrival - shift;
    }
    for (Recording& recording : tasks_->recordings) {
        for (Time* time : {&recording.start, &recording.finish}) {
            *time = *time == never ? never : *time - shift;
        }
    }
}

void TaskCollector::report() const {
    const auto warn = [&](const Tally& tally, const std::string& text) {
        const std::string place =
            tally.firstLine == 0 ? ""
                                 : fmt::format(" ({}line {})", tally.count > 1 ? "the first on " : "", tally.firstLine);
        loadNotes_.warn({file_}, text + place + ".");
    };
    for (const Tally& tally : skips_) {
        warn(tally, fmt::format("skipped {}: {}", counted(tally.count, "row"), tally.what));
    }
    for (const Tally& tally : notes_) {
        warn(tally, fmt::format("{} {}", counted(tally.count, "task"), tally.what));
    }
}

std::shared_ptr<Workload> TaskCollector::finish() {
    if (tasks_->size() == 0 && firstSkip_) {
        throw InputError(fmt::format("no row gives a task; the first was skipped because {}", firstSkip_->message),
                         "Export a period with finished jobs, or check the format and its columns.", firstSkip_->where);
    }
    resolveAfter();
    if (!dependents_.empty()) {
        dependencyOrder(*tasks_, firstId_, [this](std::span<const TaskId> cycle) { refuseCycle(cycle); });
    }
    placeOnCalendar();
    report();
    return tasks_;
}

std::shared_ptr<Workload> TaskCollector::finishAndLink(std::span<const FunctionEntry> functions) {
    finish();
    const auto placeOf = [&](TaskId task) { return Location{file_, lines_[task.index()]}; };
    for (auto& [task, detail] : linkFiles(*tasks_, {functions, target_, placeOf})) {
        tasks_->row(task).detail = std::move(detail);
    }
    return tasks_;
}

TaskRow recordedRow(Time arrival, Duration duration) {
    return {.arrival = arrival, .truth = {.duration = duration, .recorded = true}};
}

TaskRow withdrawnRow(Time arrival, std::optional<Time> left) {
    arrival = std::min(arrival, left.value_or(never));
    return {.arrival = arrival,
            .truth = {.duration = left.value_or(arrival) - arrival, .recorded = true, .withdrawn = true}};
}

std::optional<std::uint32_t> wholeNumberIn(Table& table, Column column, std::size_t most) {
    const std::optional<double> count = table.number(column);
    if (count && (*count != std::floor(*count) || *count > static_cast<double>(most))) {
        table.refuse(column, "is out of range", fmt::format("Give a whole number up to {}.", most));
    }
    return count ? std::optional(static_cast<std::uint32_t>(*count)) : std::nullopt;
}

std::optional<double> numberIn(const Node& owner, std::string_view key, double most, const std::string& file) {
    const Node& node = owner[key];
    const std::optional<double> number = node.number();
    if (node && (!number || *number < 0 || *number > most)) {
        throw RowError(fmt::format("its {} {} is {}", key, shown(node.text),
                                   !number       ? "not a finite number"
                                   : *number < 0 ? "negative"
                                                 : "too large"),
                       "Correct it.", {file, node.line});
    }
    return number;
}

EndpointEntry poolOf(double cpus) {
    Endpoint endpoint{.name = "machine", .cpusGiven = true};
    endpoint.perNode.cpus = Cpus::of(cpus);
    return {endpoint};
}

} // namespace signalbox::formats
