#include "core/analysis/usage_text.h"

#include "core/analysis/phrases.h"
#include "core/analysis/recorded_states.h"
#include "core/model/quantities.h"
#include "core/model/vocabulary.h"

#include <fmt/format.h>

namespace signalbox {
namespace {

using Figure = std::optional<double>;

template <auto member>
Figure memberOf(const Usage&, const UsageRow& row) {
    return row.*member;
}

template <auto member>
Figure waitPart(const Usage&, const UsageRow& row) {
    return row.wait ? Figure((*row.wait).*member) : std::nullopt;
}

Figure shareOfHours(const Usage& usage, const UsageRow& row) {
    return usage.hoursOf(usage.total) > 0 ? Figure(usage.hoursOf(row) / usage.hoursOf(usage.total)) : std::nullopt;
}

/// Neither a little nor nearly all is rounded to none or all.
std::string percentText(double share) {
    constexpr double halfPercent = 0.005;
    if (share > 0 && share < halfPercent) {
        return "<1%";
    }
    return share < 1 && share >= 1 - halfPercent ? ">99%" : fmt::format("{:.0f}%", share * 100);
}

std::string durationText(double seconds) {
    return formatDuration(fromSeconds(seconds));
}

/// "user ann", or "jobs of 3-4 CPUs".
std::string groupText(const Snapshot& run, const Usage& usage, const UsageRow& row) {
    const std::string_view tasks = vocabularyOf(run.inputs.scenario()).task.many;
    if (row.group.name.empty()) {
        return fmt::format("{} with no {}", tasks, wordFor(usage.by));
    }
    if (usage.by == Grouping::Size) {
        return fmt::format("{} of {}", tasks, row.group.name);
    }
    const std::string_view word = wordFor(usage.by);
    return row.group.name.starts_with(word) ? row.group.name : fmt::format("{} {}", word, row.group.name);
}

std::string taskCountText(const Snapshot& run, std::size_t count) {
    return phrase::count(count, vocabularyOf(run.inputs.scenario()).task.one);
}

} // namespace

std::string UsageColumn::text(const Usage& usage, const UsageRow& row) const {
    const Figure value = of(usage, row);
    if (!value) {
        return "-";
    }
    switch (unit) {
    case Unit::Hours:
        return formatHours(*value);
    case Unit::Seconds:
        return durationText(*value);
    case Unit::Share:
        return percentText(*value);
    default:
        return fmt::to_string(fmt::group_digits(static_cast<std::uint64_t>(*value)));
    }
}

std::vector<UsageColumn> usageColumns(const Snapshot& run, const Usage& usage) {
    using enum UsageColumn::Unit;
    std::vector<UsageColumn> columns;
    const auto add = [&](const UsageColumn& column, bool always = false) {
        if (always || column.of(usage, usage.total) > 0) {
            columns.push_back(column);
        }
    };
    const UsageColumn cpuHours{"CPU hours", Hours, memberOf<&UsageRow::cpuHours>, true};
    const UsageColumn gpuHours{"GPU hours", Hours, memberOf<&UsageRow::gpuHours>, true};
    const bool byGpus = usage.main == Resource::Gpu;
    add(byGpus ? gpuHours : cpuHours, true);
    add({"Share", Share, shareOfHours}, true);
    add(byGpus ? cpuHours : gpuHours);
    add({vocabularyOf(run.inputs.scenario()).task.manyTitle, Count, memberOf<&UsageRow::jobs>, true}, true);
    // A count of 0 would mislead where a log gives no states, and in a replay, which has no failures.
    const bool seesFailures =
        isRecorded(run.inputs) ? run.totals.recorded[Ending::Unstated] == 0 : !isClusterLog(run.inputs.scenario());
    add({"Failed", Count, memberOf<&UsageRow::failed>, true}, seesFailures);
    add({"Cut short", Count, memberOf<&UsageRow::cutShort>});
    add({"Never ran", Count, memberOf<&UsageRow::neverStarted>});
    add({"Mean wait", Seconds, waitPart<&Spread::mean>, true}, true);
    add({"Longest wait", Seconds, waitPart<&Spread::max>, true}, true);
    add({"Limit used", Share, memberOf<&UsageRow::limitUsed>}, usage.total.limitUsed.has_value());
    add({"Memory used", Share, memberOf<&UsageRow::memoryUsed>});
    add({"CPU used", Share, memberOf<&UsageRow::cpuUsed>});
    return columns;
}

std::string explainColumns(const Snapshot& run, const Usage& usage) {
    const UsageRow& total = usage.total;
    std::string text = "Hours are allocated ones.";
    if (run.range) {
        text =
            fmt::format("Hours are those allocated within the period; the other figures are of the {} that waited or "
                        "ran at some time in it.",
                        vocabularyOf(run.inputs.scenario()).task.many);
    }
    text += total.cutShort > 0 ? " Cut short: started, then cancelled, preempted, timed out or the like." : "";
    text += total.limitUsed ? " Limit used: the median of run time over time limit." : "";
    text += total.memoryUsed ? " Memory used: the median of recorded peak over request." : "";
    text += total.cpuUsed ? " CPU used: recorded CPU time over allocated." : "";
    return text;
}

std::string labelOf(const UsageRow& row) {
    return row.group.name.empty() ? "(none)" : row.group.name;
}

std::string formatHours(double hours) {
    if (hours >= 100 || hours == 0) {
        return fmt::to_string(fmt::group_digits(static_cast<std::uint64_t>(std::llround(hours))));
    }
    return hours < 0.01 ? "<0.01" : fmt::format("{:.{}f}", hours, hours < 1 ? 2 : 1);
}

std::string periodText(const Snapshot& run) {
    using namespace std::chrono_literals;
    TimeRange period{std::min(run.begin, run.now), run.now};
    if (period.from == period.to) {
        period = run.range.value_or(period);
    } else if (run.calendar && period.to - period.from > 24h) {
        const auto minuteOf = [&](Time time) {
            return run.calendar->timeOf(absl::CivilMinute(run.calendar->civil(time)));
        };
        period = {minuteOf(period.from), minuteOf(period.to)};
    }
    const std::string text = rangeText(period, run.calendar.get());
    return run.calendar ? fmt::format("{} ({})", text, zoneText(*run.calendar)) : text;
}

std::string usageOverview(const Snapshot& run, const Usage& usage) {
    const Noun& task = vocabularyOf(run.inputs.scenario()).task;
    if (usage.total.jobs == 0) {
        return fmt::format("No {} waited or ran in this period.", task.one);
    }
    const std::string opening = fmt::format("{}: {}", periodText(run), taskCountText(run, usage.total.jobs));
    const std::string groups = !usage.hasNames() ? fmt::format(", none with a known {}", wordFor(usage.by))
                               : usage.by == Grouping::User
                                   ? fmt::format(" of {}", phrase::count(usage.rows.size(), "user"))
                                   : "";
    return isRecorded(run.inputs) ? fmt::format("{}{}. Of these, {}.", opening, groups, endingsText(run.totals))
                                  : fmt::format("{}{}.", opening, groups);
}

std::string whoUsedMost(const Snapshot& run, const Usage& usage) {
    const double all = usage.hoursOf(usage.total);
    if (usage.rows.size() < 2 || all <= 0) {
        return {};
    }
    const UsageRow& most =
        *std::ranges::max_element(usage.rows, {}, [&](const auto& row) { return usage.hoursOf(row); });
    return fmt::format("The largest share went to {}: {} of {} {} hours ({}), in {}.", groupText(run, usage, most),
                       formatHours(usage.hoursOf(most)), formatHours(all), usage.main == Resource::Gpu ? "GPU" : "CPU",
                       percentText(usage.hoursOf(most) / all), taskCountText(run, most.jobs));
}

std::string whoWaitedLongest(const Snapshot& run, const Usage& usage) {
    const std::optional<Spread>& all = usage.total.wait;
    if (usage.rows.size() < 2 || !all || all->max <= 0) {
        return {};
    }
    const auto worstBy = [&](double Spread::* part) -> const UsageRow& {
        return *std::ranges::max_element(usage.rows, {},
                                         [&](const UsageRow& row) { return row.wait ? (*row.wait).*part : -1; });
    };
    const UsageRow& onAverage = worstBy(&Spread::mean);
    const UsageRow& once = worstBy(&Spread::max);
    return fmt::format("Waits were longest for {} ({}): {} on average, against {} overall. The longest single wait was "
                       "{}, {}for {}.",
                       groupText(run, usage, onAverage), taskCountText(run, onAverage.jobs),
                       durationText(onAverage.wait->mean), durationText(all->mean), durationText(all->max),
                       &once == &onAverage ? "also " : "", groupText(run, usage, once));
}

std::string whoFailedMost(const Snapshot& run, const Usage& usage) {
    if (usage.total.failed == 0) {
        return {};
    }
    const std::string failed = fmt::format("{} failed", taskCountText(run, usage.total.failed));
    if (usage.rows.size() < 2) {
        return failed + '.';
    }
    const UsageRow& most = *std::ranges::max_element(usage.rows, {}, &UsageRow::failed);
    return fmt::format("{}; the largest number, {}, belonged to {}.", failed, fmt::group_digits(most.failed),
                       groupText(run, usage, most));
}

std::string idleSentence(const Snapshot& run, const IdleTime& idle, bool guessed) {
    const Noun& task = vocabularyOf(run.inputs.scenario()).task;
    if (idle.from >= run.now) {
        return {};
    }
    const std::string_view condition = guessed ? ", if the machine is as guessed" : "";
    const std::string since = idle.from > run.begin ? fmt::format(" after {}", dateOrClock(run, idle.from)) : "";
    if (idle.periods.empty()) {
        return fmt::format("No {} waited{} while enough CPUs for it were idle{}.", task.one, since, condition);
    }
    return fmt::format(
        "For {} of the time{}, a {} waited while enough CPUs for it were idle in its partition{}. That "
        "comes to {} CPU hours. Such a {} may have lacked memory or GPUs, or been held back by a limit or "
        "for a larger one.",
        percentText(idle.seconds / toSeconds(run.now - idle.from)), since, task.one, condition,
        formatHours(inHours(idle.cpuSeconds)), task.one);
}

std::string incompleteLogSentence(const Snapshot& run) {
    const std::optional<Time> firstEnd = incompleteBefore(run.inputs);
    if (!firstEnd) {
        return {};
    }
    return fmt::format("No job in the log ended before {}, so it seems to hold only those that ended from then on. If "
                       "so, the machine was fuller than shown before that, and toward the log's end.",
                       dateOrClock(run, *firstEnd));
}

} // namespace signalbox
