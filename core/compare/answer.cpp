#include "core/compare/answer.h"

#include "core/compare/questions.h"
#include "core/model/job_options.h"
#include "core/model/vocabulary.h"

#include <numeric>
#include <unordered_map>

namespace signalbox {
namespace {

Finding findingOf(double difference, std::optional<double> error, std::optional<double> margin, Metric metric) {
    // Below this, two sums of the same times differ only by rounding.
    constexpr double rounding = 1e-6;
    const double size = std::abs(difference);
    return size < rounding                                     ? Finding::Same
           : size <= error.value_or(0)                         ? Finding::WithinError
           : size <= margin.value_or(0)                        ? Finding::Chance
           : (difference > 0) == specOf(metric).higherIsBetter ? Finding::Better
                                                               : Finding::Worse;
}

/// Over those of `jobs` that the log shows from start to end.
std::optional<ReplayError> errorOver(const JobOutcomes& replay, const JobOutcomes& record, std::vector<TaskId> jobs,
                                     Metric metric) {
    std::erase_if(jobs, [&](TaskId id) { return !replay[id].completed() || !record[id].completed(); });
    if (jobs.empty()) {
        return std::nullopt;
    }
    ReplayError error{.jobs = jobs.size(),
                      .replayed = *figureOver(replay, jobs, metric),
                      .recorded = *figureOver(record, jobs, metric)};
    if (metric == Metric::MeanWait || metric == Metric::MeanJct) {
        const auto part = metric == Metric::MeanWait ? &JobOutcome::wait : &JobOutcome::jct;
        std::vector<double> errors(jobs.size());
        std::ranges::transform(jobs, errors.begin(), [&](TaskId id) { return replay[id].*part - record[id].*part; });
        error.scatter = meanInterval(errors)->margin.value_or(0);
    }
    return error;
}

/// The number of jobs that complete in `run`, and that `other` has but does not complete.
std::size_t completedOnlyIn(const JobOutcomes& run, const JobOutcomes& other, auto&& jobs) {
    return static_cast<std::size_t>(std::ranges::count_if(
        jobs, [&](TaskId id) { return run[id].completed() && other[id].kind == JobOutcome::Kind::Unfinished; }));
}

class Judge {
public:
    explicit Judge(const Comparison& comparison)
        : comparison_(comparison), jobs_(*comparison.today->workload), record_(recordedOutcomes(jobs_)) {
        for (std::size_t index = 0; index < comparison.contenders.size(); ++index) {
            if (const Contender& contender = comparison.contenders[index]; !contender.recorded()) {
                answer_.baseline = index == comparison.baseline ? runs_.size() : answer_.baseline;
                answer_.alternatives.push_back({.contender = index});
                runs_.push_back(contender.outcomes.get());
            }
        }
    }

    std::optional<Answer> judge() {
        if (runs_.empty()) {
            return std::nullopt;
        }
        common_ = completedInAll(runs_);
        answer_.metric =
            comparison_.rankBy == Metric::MeanJct && runTimesAgree() ? Metric::MeanWait : comparison_.rankBy;
        countJobs();
        measureError();
        compareFigures();
        rank();
        answer_.users = changesBy([&](const TaskRow& row) { return row.user ? jobs_.users[row.user] : ""; });
        std::unordered_map<const TaskDetail*, std::string> accounts;
        answer_.accounts = changesBy([&](const TaskRow& row) {
            const auto [known, added] = accounts.try_emplace(row.detail.get());
            return added ? known->second = jobOptionsOf(row.details()).account : known->second;
        });
        return std::move(answer_);
    }

private:
    [[nodiscard]] const Contender& contenderAt(std::size_t alternative) const {
        return comparison_.contenders[answer_.alternatives[alternative].contender];
    }
    [[nodiscard]] const JobOutcomes& baselineRun() const { return *runs_[answer_.baseline]; }

    [[nodiscard]] bool runTimesAgree() const {
        const auto runTime = [&](const JobOutcomes* run) {
            return figureOver(*run, common_, Metric::MeanJct).value_or(0) -
                   figureOver(*run, common_, Metric::MeanWait).value_or(0);
        };
        const auto [least, most] = std::ranges::minmax(runs_ | std::views::transform(runTime));
        return most - least <= most / 1000;
    }

    void countJobs() {
        for (std::size_t index = 0; index < runs_.size(); ++index) {
            Alternative& alternative = answer_.alternatives[index];
            alternative.jobsLost = completedOnlyIn(baselineRun(), *runs_[index], record_.ids());
            alternative.jobsGained = completedOnlyIn(*runs_[index], baselineRun(), record_.ids());
            if (alternative.jobsLost + alternative.jobsGained > 0 && isFigureOfJobs(answer_.metric)) {
                answer_.commonJobs = common_.size();
            }
        }
    }

    /// Another policy's distance from the log is its effect and no error, so that of Slurm's is taken if it ran;
    /// or, of a live run, that of its own.
    [[nodiscard]] const Contender* replayOfToday() const {
        const Scenario& today = *comparison_.today;
        const std::string real =
            isClusterLog(today) || today.strategy.empty() ? std::string(clusterStrategy) : strategyOfToday(today);
        const Contender* replay = comparison_.replay ? &*comparison_.replay : nullptr;
        for (std::size_t index = 0; index < runs_.size(); ++index) {
            const Contender& contender = contenderAt(index);
            if (contender.changes.empty() && contender.runs.front().info.strategy == real) {
                return &contender;
            }
            replay =
                contender.changes.empty() && (replay == nullptr || index == answer_.baseline) ? &contender : replay;
        }
        return replay;
    }

    void measureError() {
        replay_ = replayOfToday();
        if (replay_ == nullptr) {
            return;
        }
        answer_.unreplayed = completedOnlyIn(record_, *replay_->outcomes, record_.ids());
        const auto recorded = std::ranges::find_if(comparison_.contenders, &Contender::recorded);
        if (isFigureOfJobs(answer_.metric)) {
            const std::vector<TaskId> jobs = answer_.commonJobs ? common_ : completedInAll(std::array{&record_});
            answer_.error = errorOver(*replay_->outcomes, record_, jobs, answer_.metric);
        } else if (recorded != comparison_.contenders.end()) {
            const std::optional<MeanInterval> replayed = replay_->figure(answer_.metric);
            if (const std::optional<MeanInterval> truth = recorded->figure(answer_.metric); replayed && truth) {
                answer_.error = {.jobs = replay_->runs.front().totals.tasks.completed,
                                 .replayed = replayed->mean,
                                 .recorded = truth->mean};
            }
        }
        if (answer_.error) {
            answer_.error->strategy = replay_->runs.front().info.strategy;
            answer_.error->distance = replay_->distance;
        }
    }

    [[nodiscard]] std::optional<double> figureOf(std::size_t alternative, Metric metric) const {
        if (answer_.commonJobs) {
            return figureOver(*runs_[alternative], common_, metric);
        }
        const std::optional<MeanInterval> figure = contenderAt(alternative).figure(metric);
        return figure ? std::optional(figure->mean) : std::nullopt;
    }

    [[nodiscard]] std::optional<double> marginBetween(std::size_t one, std::size_t other) const {
        const std::optional<MeanInterval> paired = contenderAt(one).difference(contenderAt(other), answer_.metric);
        return paired && !answer_.commonJobs ? paired->margin : std::nullopt;
    }

    [[nodiscard]] Finding findingBetween(std::size_t one, std::size_t other) const {
        const std::optional<double> own = answer_.alternatives[one].value;
        const std::optional<double> theirs = answer_.alternatives[other].value;
        return findingOf(own && theirs ? *own - *theirs : 0,
                         answer_.error ? std::optional(answer_.error->amount()) : std::nullopt,
                         marginBetween(one, other), answer_.metric);
    }

    void compareFigures() {
        for (std::size_t index = 0; index < runs_.size(); ++index) {
            answer_.alternatives[index].value = figureOf(index, answer_.metric);
            answer_.alternatives[index].longestWait = figureOf(index, Metric::MaxWait);
        }
        for (std::size_t index = 0; index < runs_.size(); ++index) {
            answer_.alternatives[index].margin = marginBetween(index, answer_.baseline);
            answer_.alternatives[index].finding = findingBetween(index, answer_.baseline);
        }
    }

    void rank() {
        const auto keyAt = [&](std::size_t index) {
            const Alternative& one = answer_.alternatives[index];
            const double sign = specOf(answer_.metric).higherIsBetter ? -1 : 1;
            return std::pair(static_cast<double>(one.jobsLost) - static_cast<double>(one.jobsGained),
                             one.value ? sign * *one.value : std::numeric_limits<double>::infinity());
        };
        std::vector<std::size_t> all(runs_.size());
        std::iota(all.begin(), all.end(), 0);
        std::vector<std::size_t>& order = answer_.order = all;
        std::ranges::stable_sort(order, {}, keyAt);
        if (order.size() > 1) {
            const bool completesMore = keyAt(order[0]).first < keyAt(order[1]).first;
            answer_.lead = completesMore ? Finding::Better : findingBetween(order[0], order[1]);
        }
        const auto strategyAt = [&](std::size_t index) { return contenderAt(index).runs.front().info.strategy; };
        answer_.oneStrategy = std::cmp_equal(std::ranges::count(all, strategyAt(0), strategyAt), all.size());
        std::vector<std::size_t> others = answer_.oneStrategy ? all : order;
        std::erase(others, answer_.baseline);
        answer_.asked = others.empty() ? answer_.baseline : others.front();
    }

    [[nodiscard]] std::vector<GroupChange> changesBy(const std::function<std::string(const TaskRow&)>& groupOf) const {
        const JobOutcomes& asked = *runs_[answer_.asked];
        std::map<std::string, std::vector<TaskId>> groups;
        for (const TaskId id : jobs_.rows().ids()) {
            if (baselineRun()[id].completed() && asked[id].kind != JobOutcome::Kind::Absent) {
                groups[groupOf(jobs_.rows()[id])].push_back(id);
            }
        }
        groups.erase("");
        std::vector<GroupChange> changes;
        for (auto& [name, jobs] : groups) {
            GroupChange& change = changes.emplace_back(name);
            change.jobsLost = std::erase_if(jobs, [&](TaskId id) { return !asked[id].completed(); });
            change.jobs = jobs.size();
            change.before = figureOver(baselineRun(), jobs, Metric::MeanWait);
            change.after = figureOver(asked, jobs, Metric::MeanWait);
            if (replay_ != nullptr) {
                const std::optional<ReplayError> error = errorOver(*replay_->outcomes, record_, jobs, Metric::MeanWait);
                change.error = error ? std::optional(error->amount()) : std::nullopt;
            }
            change.finding =
                findingOf(change.after.value_or(0) - change.before.value_or(0), change.error, {}, Metric::MeanWait);
        }
        std::ranges::stable_sort(changes, {}, [](const GroupChange& change) {
            return std::pair(change.jobsLost, change.after.value_or(0) - change.before.value_or(0));
        });
        return answer_.asked == answer_.baseline ? std::vector<GroupChange>() : changes;
    }

    const Comparison& comparison_;
    const Workload& jobs_;
    const JobOutcomes record_;
    std::vector<const JobOutcomes*> runs_; ///< For each alternative.
    std::vector<TaskId> common_;
    const Contender* replay_ = nullptr;
    Answer answer_;
};

} // namespace

std::optional<std::size_t> Answer::winner() const {
    return lead == Finding::Better ? std::optional(order.front()) : std::nullopt;
}

std::optional<Answer> answerOf(const Comparison& comparison) {
    return comparison.today ? Judge(comparison).judge() : std::nullopt;
}

} // namespace signalbox
