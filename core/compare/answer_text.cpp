#include "core/analysis/phrases.h"
#include "core/compare/answer.h"
#include "core/formats/changes/changes.h"
#include "core/formats/text/strings.h"
#include "core/model/calendar.h"
#include "core/model/quantities.h"
#include "core/model/vocabulary.h"
#include "core/run/preparation.h"
#include "core/strategy/strategies.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace signalbox {
namespace {

std::string joinSentences(std::vector<std::string> sentences) {
    std::erase(sentences, "");
    return fmt::format("{}", fmt::join(sentences, " "));
}

std::string waitInWords(std::optional<double> seconds) {
    return formatMetric(Metric::MeanWait, seconds);
}

/// "Of 5 users, 3 would wait less ..."
std::string groupsInWords(const std::vector<GroupChange>& groups, std::string_view noun, const Noun& task) {
    if (groups.empty()) {
        return {};
    }
    const auto shift = [](const GroupChange& group) { return std::abs(*group.after - *group.before); };
    const auto howMany = [&](std::ptrdiff_t count) {
        return count > 1 && count == std::ssize(groups) ? "all" : std::to_string(count);
    };
    std::vector<std::string> parts;
    for (const Finding finding : {Finding::Better, Finding::Worse}) {
        auto some = groups | std::views::filter([finding](const GroupChange& one) { return one.finding == finding; });
        if (const auto count = std::ranges::distance(some); count > 0) {
            const GroupChange& most = *std::ranges::max_element(some, {}, shift);
            parts.push_back(fmt::format("{} would wait {} ({}{}, from {} to {})", howMany(count),
                                        finding == Finding::Better ? "less" : "longer", count > 1 ? "most of all " : "",
                                        most.name, waitInWords(most.before), waitInWords(most.after)));
        }
    }
    const auto losing = std::ranges::count_if(groups, [](const GroupChange& group) { return group.jobsLost > 0; });
    if (losing > 0) {
        parts.push_back(fmt::format("{} would lose {}", howMany(losing), task.many));
    }
    for (const auto& [finding, words] : {std::pair{Finding::WithinError, "a change within the replay's error"},
                                         {Finding::Same, "no change in their wait"}}) {
        if (const auto count = std::ranges::count(groups, finding, &GroupChange::finding); count > 0) {
            parts.push_back(fmt::format("{} would see {}", howMany(count), words));
        }
    }
    return fmt::format("Of {}, {}.", phrase::count(groups.size(), noun), listInWords(parts, parts.size()));
}

class Narrator {
public:
    Narrator(const Answer& answer, const Comparison& comparison)
        : answer_(answer), comparison_(comparison), today_(*comparison.today), task_(vocabularyOf(today_).task),
          figure_(plainNameOf(answer.metric)) {}

    [[nodiscard]] AnswerText text() const {
        AnswerText text{.period = period(),
                        .whoGains = whoGains(),
                        .accuracy = accuracy(),
                        .cautions = cautions(),
                        .unmodelled = unmodelled()};
        const std::vector<Change> changes = changesBetween(scenarioAt(answer_.baseline), scenarioAt(answer_.asked));
        if (answer_.alternatives.size() == 1) {
            text.question = fmt::format("What is the {} under {}?", figure_, titleAt(0));
            text.answer = fmt::format("The {} is {}.", figure_, valueAt(0));
        } else if (answer_.oneStrategy && !changes.empty()) {
            const std::string subject = listInWords(formats::textsOf(changes, &Change::phrase));
            text.question = fmt::format("What would {} do to the {}?", subject, figure_);
            const bool fromToday = contenderAt(answer_.baseline).changes.empty();
            text.detail = joinSentences(
                {changes.size() == 1 ? changes.front().detail : "",
                 fromToday ? "" : fmt::format("The baseline is not today's: it has {}.", titleAt(answer_.baseline))});
            text.answer = joinSentences({jobsSentence(subject), effectOf(subject), bestOfTheRest()});
        } else {
            const bool policies =
                std::ranges::all_of(comparison_.contenders, [](const Contender& one) { return one.changes.empty(); });
            text.question = fmt::format("Which of {} {} gives the {} {}?", answer_.alternatives.size(),
                                        policies ? "scheduling policies" : "set-ups", extreme(), figure_);
            text.answer = choice();
        }
        return text;
    }

private:
    [[nodiscard]] const Contender& contenderAt(std::size_t index) const {
        return comparison_.contenders[answer_.alternatives[index].contender];
    }
    [[nodiscard]] const Scenario& scenarioAt(std::size_t index) const {
        return contenderAt(index).snapshot->inputs.scenario();
    }
    [[nodiscard]] const std::string& titleAt(std::size_t index) const { return contenderAt(index).title; }
    [[nodiscard]] std::string amount(std::optional<double> value) const { return formatMetric(answer_.metric, value); }
    [[nodiscard]] std::string valueAt(std::size_t index) const { return amount(answer_.alternatives[index].value); }
    [[nodiscard]] double gapBetween(std::size_t one, std::size_t other) const {
        return answer_.alternatives[one].value.value_or(0) - answer_.alternatives[other].value.value_or(0);
    }
    [[nodiscard]] std::string jobs(std::size_t count) const { return phrase::count(count, task_.one); }
    [[nodiscard]] std::string_view extreme() const {
        return specOf(answer_.metric).higherIsBetter ? "highest" : "lowest";
    }

    [[nodiscard]] std::string period() const {
        const Workload& tasks = *today_.workload;
        const auto [first, last] = formats::submissionPeriod(tasks);
        const std::string who =
            fmt::format("{}{}", jobs(tasks.size()),
                        tasks.users.size() > 0 ? fmt::format(" of {}", phrase::count(tasks.users.size(), "user")) : "");
        const std::optional<Calendar> calendar = calendarOf(today_);
        if (!calendar) {
            return fmt::format("{}, submitted over {}.", who, formatDuration(last - first));
        }
        constexpr std::string_view format = "%A %Y-%m-%d %H:%M";
        return fmt::format("{}, submitted from {} to {}{}.", who, calendar->text(first, format),
                           calendar->text(last, format),
                           calendar->zoneName().empty() ? "" : fmt::format(" ({})", calendar->zoneName()));
    }

    [[nodiscard]] std::string whoGains() const {
        const std::string groups = joinSentences(
            {groupsInWords(answer_.users, "user", task_), groupsInWords(answer_.accounts, "account", task_)});
        return answer_.oneStrategy || groups.empty()
                   ? groups
                   : fmt::format("This is with {} in place of {}. {}", titleAt(answer_.asked),
                                 titleAt(answer_.baseline), groups);
    }

    /// Completes "that difference of 2 min ...".
    [[nodiscard]] std::string doubt(Finding finding) const {
        return finding == Finding::WithinError
                   ? fmt::format("is smaller than the replay's own error of {}", amount(answer_.error->amount()))
                   : fmt::format("could be chance, over {} seeds", contenderAt(0).runs.size());
    }

    [[nodiscard]] std::string confidence() const {
        return answer_.error ? fmt::format("That difference is larger than the replay's error of {}.",
                                           amount(answer_.error->amount()))
                             : "";
    }

    [[nodiscard]] std::string jobsSentence(const std::string& subject) const {
        const Alternative& asked = answer_.alternatives[answer_.asked];
        return joinSentences({asked.jobsLost > 0 ? fmt::format("{} would keep {} from completing.",
                                                               asSentenceStart(subject), jobs(asked.jobsLost))
                                                 : "",
                              asked.jobsGained > 0 ? fmt::format("{} would let {} complete that now cannot.",
                                                                 asSentenceStart(subject), jobs(asked.jobsGained))
                                                   : ""});
    }

    [[nodiscard]] std::string effectOf(const std::string& change) const {
        const Alternative& asked = answer_.alternatives[answer_.asked];
        const std::optional<double> before = answer_.alternatives[answer_.baseline].value;
        if (!before || !asked.value) {
            return fmt::format("There is no {} to compare.", figure_);
        }
        const bool forOthers = asked.jobsLost + asked.jobsGained > 0 && answer_.commonJobs;
        const std::string subject =
            forOthers ? fmt::format("For the other {}, it", task_.many) : asSentenceStart(change);
        const double gap = *asked.value - *before;
        if (asked.finding == Finding::Same) {
            return fmt::format("{} would make no difference: the {} stays at {}.", subject, figure_, amount(before));
        }
        if (asked.finding == Finding::WithinError || asked.finding == Finding::Chance) {
            return fmt::format("The replay cannot tell what {}. The {} goes from {} to {}, but that difference of {} "
                               "{}, so there is no winner between the two.",
                               forOthers ? fmt::format("it would do for the other {}", task_.many)
                                         : fmt::format("{} would do", change),
                               figure_, amount(before), amount(asked.value), amount(std::abs(gap)),
                               doubt(asked.finding));
        }
        const double share = *before > 0 ? std::abs(gap) / *before * 100 : 0;
        return joinSentences(
            {fmt::format("{} would {} the {} from {} to {}{}.", subject, gap < 0 ? "cut" : "raise", figure_,
                         amount(before), amount(asked.value),
                         share >= 1 ? fmt::format(", which is {:.0f}% {}", share, gap < 0 ? "less" : "more") : ""),
             confidence()});
    }

    [[nodiscard]] std::string bestOfTheRest() const {
        const std::optional<std::size_t> winner = answer_.winner();
        return winner && *winner != answer_.asked && *winner != answer_.baseline
                   ? fmt::format("The best that was tried is {}, at {}.", titleAt(*winner), valueAt(*winner))
                   : "";
    }

    [[nodiscard]] std::string choice() const {
        const std::size_t best = answer_.order[0];
        const std::size_t next = answer_.order[1];
        const Alternative& first = answer_.alternatives[best];
        const Alternative& second = answer_.alternatives[next];
        const std::string baseline =
            best != answer_.baseline && next != answer_.baseline
                ? fmt::format("Under {}, the baseline, it is {}.", titleAt(answer_.baseline), valueAt(answer_.baseline))
                : "";
        if (const std::size_t more = first.jobsGained + second.jobsLost - first.jobsLost - second.jobsGained;
            more > 0) {
            return fmt::format("The best is {}: it completes {} that {} does not.", titleAt(best), jobs(more),
                               titleAt(next));
        }
        if (answer_.lead == Finding::Same) {
            return joinSentences({fmt::format("There is no winner: the {} is {} under both {} and {}.", figure_,
                                              valueAt(best), titleAt(best), titleAt(next)),
                                  baseline});
        }
        const std::string figures = fmt::format("{} is {} under {} and {} under {}", figure_, valueAt(best),
                                                titleAt(best), valueAt(next), titleAt(next));
        if (answer_.lead == Finding::Better) {
            return joinSentences(
                {fmt::format("The best is {}: the {}.", titleAt(best), figures), confidence(), baseline});
        }
        return joinSentences({fmt::format("There is no winner. The {}, but that difference of {} {}.", figures,
                                          amount(std::abs(gapBetween(best, next))), doubt(answer_.lead)),
                              baseline});
    }

    [[nodiscard]] std::string accuracy() const {
        if (!answer_.error) {
            return hasRecording(today_)
                       ? fmt::format("No run here gives the {} of the cluster as it was, so the replay's error is not "
                                     "known. Take every figure as a model's.",
                                     figure_)
                       : fmt::format("Nothing records when these {} really started, so the simulation cannot be "
                                     "checked and its error is not known. Take every figure as a model's.",
                                     task_.many);
        }
        const ReplayError& error = *answer_.error;
        const std::string gap =
            fmt::format("Replayed unchanged under the policy {}, the {} of {} is {}, against {} in the record.",
                        error.strategy, figure_, jobs(error.jobs), amount(error.replayed), amount(error.recorded));
        return joinSentences(
            {gap,
             error.scatter > error.gap() && amount(error.scatter) != amount(error.gap())
                 ? fmt::format(
                       "That is {} apart, but single {}' errors partly cancel, and by luck alone the mean could "
                       "be off by {}. That is taken as the replay's error.",
                       amount(error.gap()), task_.many, amount(error.scatter))
                 : fmt::format("The gap of {} is taken as the replay's error.", amount(error.gap())),
             error.distance ? fmt::format("A single {}'s start is off by {} on average.", task_.one,
                                          waitInWords(error.distance->meanAbsStartError))
                            : ""});
    }

    [[nodiscard]] bool hardwareGuessed() const {
        return std::ranges::count(contenderAt(0).runs.front().info.ignored, guessedHardware) > 0;
    }

    [[nodiscard]] std::vector<std::string> cautions() const {
        std::vector<std::string> notes;
        if (hardwareGuessed()) {
            notes.emplace_back("No file describes the nodes, so their number and size are a guess from the log. Give "
                               "the real ones before you rely on this answer.");
        }
        if (answer_.unreplayed > 0) {
            notes.push_back(fmt::format("The replay cannot complete {} that really ran.", jobs(answer_.unreplayed)));
        }
        const std::size_t seeds = contenderAt(0).runs.size();
        if (answer_.commonJobs) {
            notes.push_back(fmt::format("The runs do not complete the same {}, so figures are of the {} that all "
                                        "complete{}.",
                                        task_.many, *answer_.commonJobs, seeds > 1 ? ", under the first seed" : ""));
        } else if (seeds > 1) {
            notes.push_back(fmt::format("Figures are means over {} random draws; those of users and accounts are of "
                                        "the first.",
                                        seeds));
        }
        for (std::size_t index = 0; index < answer_.alternatives.size(); ++index) {
            if (contenderAt(index).knowsDurations && (index == answer_.order.front() || index == answer_.asked)) {
                notes.push_back(fmt::format("The policy {} is told how long each {} will run, which no real one knows.",
                                            contenderAt(index).runs.front().info.strategy, task_.one));
                break;
            }
        }
        for (const std::size_t index : {answer_.order.front(), answer_.asked, answer_.baseline}) {
            // Without settings, all that is left to warn of is a policy that ignores the cluster's rules.
            const Contender& contender = contenderAt(index);
            for (const Note& note :
                 unusedSettings({}, findStrategy(contender.runs.front().info.strategy), contender.snapshot->inputs)) {
                if (const std::string text = fmt::format("The policy {}", note.text);
                    std::ranges::count(notes, text) == 0) {
                    notes.push_back(text);
                }
            }
        }
        if (comparison_.stopped) {
            notes.emplace_back("The comparison was stopped, so some of what was asked may be missing.");
        }
        return notes;
    }

    [[nodiscard]] std::vector<std::string> unmodelled() const {
        std::vector<std::string> all = today_.rules->unmodelled;
        for (const std::string& ignored : contenderAt(0).runs.front().info.ignored) {
            if (ignored != guessedHardware && std::ranges::count(all, ignored) == 0) {
                all.push_back(ignored);
            }
        }
        all.push_back(fmt::format("How people respond: they submit the same {} at the same times, whatever the wait",
                                  task_.many));
        return all;
    }

    const Answer& answer_;
    const Comparison& comparison_;
    const Scenario& today_;
    const Noun& task_;
    std::string_view figure_;
};

} // namespace

std::string_view keyOf(Finding finding) {
    static constexpr std::array keys{"same", "within_error", "chance", "better", "worse"};
    return keys.at(static_cast<std::size_t>(finding));
}

std::string_view phraseOf(Finding finding) {
    static constexpr std::array phrases{"no change", "within the error", "could be chance", "better", "worse"};
    return phrases.at(static_cast<std::size_t>(finding));
}

std::string findingInWords(const Answer& answer, const Alternative& alternative) {
    if (alternative.contender == answer.alternatives[answer.baseline].contender) {
        return "baseline";
    }
    if (alternative.jobsLost > 0) {
        return fmt::format("{} would not complete", alternative.jobsLost);
    }
    return alternative.jobsGained > 0
               ? fmt::format("{}; {} more complete", phraseOf(alternative.finding), alternative.jobsGained)
               : std::string(phraseOf(alternative.finding));
}

std::string_view plainNameOf(Metric metric) {
    switch (metric) {
    case Metric::MeanJct:
        return "mean time from submission to finish";
    case Metric::P95Jct:
        return "95th percentile of the time from submission to finish";
    case Metric::MeanWait:
        return "mean wait";
    case Metric::MaxWait:
        return "longest wait";
    case Metric::Makespan:
        return "time until all is done";
    case Metric::BoundedSlowdown:
        return "mean slowdown";
    case Metric::DeadlineMisses:
        return "number of missed deadlines";
    case Metric::CpuUtilization:
        return "share of CPUs in use";
    case Metric::GpuUtilization:
        return "share of GPUs in use";
    case Metric::EtaError:
        return "mean error of forecasts";
    }
    return {};
}

AnswerText textOf(const Answer& answer, const Comparison& comparison) {
    return Narrator(answer, comparison).text();
}

} // namespace signalbox
