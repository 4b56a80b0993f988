#include "core/forecast/forecaster.h"

#include "core/forecast/budget.h"
#include "core/forecast/calibration.h"
#include "core/forecast/formula.h"
#include "core/forecast/rehearsal.h"
#include "core/forecast/shared_waits.h"
#include "core/forecast/task_watch.h"

namespace signalbox {
namespace {

/// In the order of the `eta` setting's choices.
enum class EtaChoice : std::uint8_t { Forecast, Formula, Requested, Off };

/// A task whose ETA is wanted, with all that is known of it before looking ahead.
struct Question {
    TaskId task;
    bool onArrival = false;
    double share = 0;
    std::optional<std::array<double, 3>> run; ///< Quantiles of the time that it has left to run alone.
    Duration limit = forever;
    Time start = never; ///< If that is settled without a rehearsal.
    Time roughStart;    ///< By the formula, for want of anything better.
};

/// A rehearsal with learned run times, one with users' limits, or both.
class LookAhead : public Forecast {
public:
    void run() override {
        std::vector<TaskId> targets;
        for (const Question& question : questions) {
            if (question.onArrival) {
                targets.push_back(question.task);
            }
        }
        if (learned) {
            whole ? learned->runToEnd() : learned->run(targets);
        }
        if (byLimits) {
            whole && !learned ? byLimits->runToEnd() : byLimits->run(targets);
        }
    }

    Time at;
    bool whole = false;
    std::vector<Question> questions;
    std::optional<Rehearsal> learned;
    std::optional<Rehearsal> byLimits;
};

Course courseOf(Rehearsal& rehearsal, const std::vector<Task>& tasks) {
    rehearsal.runToEnd();
    Course course{.tasks = tasks.size()};
    double totalJct = 0;
    for (const Task& task : tasks) {
        if (const Time finish = rehearsal.times().at(task.id).finish; finish != never) {
            course.completions.push_back(finish);
            totalJct += toSeconds(finish - task.arrival);
            course.deadlineMisses += finish > task.deadline() ? 1 : 0;
        }
    }
    if (!course.completions.empty()) {
        std::ranges::sort(course.completions);
        course.finish = course.completions.back();
        course.meanJct = totalJct / static_cast<double>(course.completions.size());
    }
    return course;
}

} // namespace

class Forecaster::Parts {
public:
    explicit Parts(EtaChoice choice) : choice_(choice), watch_(choice == EtaChoice::Forecast) {}

    [[nodiscard]] bool off() const { return choice_ == EtaChoice::Off; }
    [[nodiscard]] const TaskWatch& watch() const { return watch_; }

    void observe(const Scheduler& scheduler, std::vector<Event>& events, std::size_t first) {
        const State& state = scheduler.state();
        reshapes_ = reshapes(scheduler);
        arrived_.clear();
        for (const Event& event : std::span(events).subspan(first)) {
            watch_.observe(state, event);
            formula_.observe(event);
            if (const auto* arrived = std::get_if<TaskArrived>(&event.what)) {
                arrived_.push_back(arrived->task);
            } else if (const auto* started = std::get_if<AttemptStarted>(&event.what);
                       started != nullptr && !reshapes_) {
                calibration_.delayEnded(started->attempt.task, event.at);
            } else if (const auto* ended = std::get_if<TaskEnded>(&event.what)) {
                calibration_.ended(ended->task, event.at, ended->outcome == Outcome::Completed);
                told_.erase(ended->task);
            }
        }
        if (events.size() > first) {
            budget_.earn(effortOfInstant(scheduler) + static_cast<double>(arrived_.size()), arrived_.size());
        }
        for (const TaskId id : arrived_) {
            if (const TaskState* task = state.tasks.find(id); task != nullptr && task->phase != TaskStage::Ended) {
                greet(state, *task, events);
            }
        }
        formula_.endStep();
        if (choice_ == EtaChoice::Formula && budget_.refreshIsDue(static_cast<double>(state.tasks.size()))) {
            refreshByFormula(state, events);
        }
    }

    std::unique_ptr<Forecast> prepare(const Scheduler& scheduler) {
        const State& state = scheduler.state();
        const double wholeCost = static_cast<double>(state.tasks.size()) * effortOfInstant(scheduler) +
                                 static_cast<double>(state.endpoints.size()) / 4;
        const bool whole = choice_ != EtaChoice::Formula && state.tasks.size() > 0 && budget_.refreshIsDue(wholeCost);
        if (!whole && pending_.empty()) {
            return nullptr;
        }
        auto ahead = std::make_unique<LookAhead>();
        ahead->at = state.now;
        ahead->whole = whole;
        ahead->questions = std::exchange(pending_, {});
        const bool anyLimit =
            std::ranges::any_of(ahead->questions, [](const Question& q) { return q.limit != forever; });
        if (whole) {
            budget_.refreshed();
            watch_.reconsider(state);
            budget_.spend(4 * static_cast<double>(state.tasks.size()));
            state.tasks.forEach([&](const TaskState& task) {
                if (task.phase != TaskStage::Ended) {
                    ahead->questions.push_back(ask(state, task));
                }
            });
        }
        if (choice_ == EtaChoice::Forecast &&
            std::ranges::any_of(ahead->questions, [](const Question& q) { return q.run.has_value(); })) {
            ahead->learned.emplace(scheduler, watch_.expectations(state));
        }
        if (anyLimit || choice_ == EtaChoice::Requested) {
            ahead->byLimits.emplace(scheduler, watch_.limits(state));
        }
        return ahead;
    }

    void publish(const LookAhead& ahead, Time now, std::vector<Event>& events) {
        if (ahead.learned) {
            budget_.spend(ahead.learned->effort());
            publishLearned(ahead, now, events);
        }
        if (ahead.byLimits) {
            budget_.spend(ahead.byLimits->effort());
            publishByLimits(ahead, now, events);
        }
    }

private:
    [[nodiscard]] Question ask(const State& state, const TaskState& task) const {
        Question question{.task = task.task.id,
                          .share = dominantShare(*state.catalog, task.task.request),
                          .limit = task.task.timeLimit};
        if (const AttemptState* attempt = task.current();
            attempt != nullptr && attempt->phase == AttemptPhase::Running) {
            question.start = attempt->since;
        }
        if (watch_.belief(task.task.id)) {
            question.run = {watch_.quantile(state, task, 0.1), watch_.quantile(state, task, 0.5),
                            watch_.quantile(state, task, 0.9)};
        }
        return question;
    }

    /// Gives a new task the ETAs that need no rehearsal, and keeps it for the next one if it does.
    void greet(const State& state, const TaskState& task, std::vector<Event>& events) {
        const FormulaEtas::Times formula = formula_.onArrival(state, task);
        if (formula.finish != never) {
            tell(events, state.now, {task.task.id, EtaSource::Formula, true, false, formula.start, {formula.finish}});
        }
        Question question = ask(state, task);
        if (choice_ == EtaChoice::Formula ||
            (choice_ == EtaChoice::Forecast ? !question.run : question.limit == forever)) {
            return;
        }
        question.onArrival = true;
        question.roughStart = formula.start;
        if (task.phase == TaskStage::Placed) {
            // An endpoint's queue is served in order, so the formula has all that a rehearsal would find.
            question.start = formula.start;
        } else {
            learnedWaits_.admit(question.share * (question.run ? (*question.run)[1] : 0));
            limitWaits_.admit(question.limit == forever ? 0 : question.share * toSeconds(question.limit));
        }
        if ((question.start == never || reshapes_) && budget_.allows()) {
            pending_.push_back(question);
        } else {
            answerWithoutRehearsal(question, state.now, events);
        }
    }

    void answerWithoutRehearsal(const Question& question, Time now, std::vector<Event>& events) {
        const auto waitBy = [&](const SharedWaits& waits) {
            return question.start != never
                       ? toSeconds(question.start - now)
                       : waits.wait(now, question.share).value_or(toSeconds(question.roughStart - now));
        };
        if (choice_ == EtaChoice::Forecast) {
            const double wait = waitBy(learnedWaits_);
            RawEta raw{.delay = wait, .run = *question.run, .share = question.share, .shared = question.start == never};
            if (reshapes_) {
                raw = {.delay = wait + raw.run[1] * learnedWaits_.stretch(question.share),
                       .share = raw.share,
                       .shared = true};
            }
            tellLearned(events, now, now, question, raw, after(now, fromSeconds(wait)));
        }
        if (question.limit != forever) {
            const Time start = after(now, fromSeconds(waitBy(limitWaits_)));
            tell(events, now,
                 {question.task, EtaSource::Requested, true, false, start, {after(start, question.limit)}});
        }
    }

    void publishLearned(const LookAhead& ahead, Time now, std::vector<Event>& events) {
        Estimate end{Time::min(), Time::min(), Time::min()};
        for (const Question& question : ahead.questions) {
            const auto found = ahead.learned->times().find(question.task);
            if (!question.run || found == ahead.learned->times().end() || found->second.finish == never) {
                continue;
            }
            const Time start = std::min({question.start, found->second.start, found->second.finish});
            const double wait = std::max(0.0, toSeconds(start - ahead.at));
            const double left = toSeconds(found->second.finish - ahead.at) - wait;
            const auto [low, middle, high] = *question.run;
            RawEta raw{.delay = wait + left, .share = question.share};
            if (!reshapes_) {
                raw.delay = wait;
                raw.run = {std::max(0.0, left + low - middle), left, left + high - middle};
            }
            if (question.onArrival) {
                learnedWaits_.record(ahead.at, question.share, wait, middle > 0 ? left / middle : 1);
            }
            const Estimate finish = tellLearned(events, now, ahead.at, question, raw, start);
            end = {std::max(end.expected, finish.expected), std::max(end.low, finish.low),
                   std::max(end.high, finish.high)};
        }
        if (ahead.whole && end.expected != Time::min()) {
            events.emplace_back(now, RunPredicted{end});
        }
    }

    void publishByLimits(const LookAhead& ahead, Time now, std::vector<Event>& events) {
        Time end = Time::min();
        for (const Question& question : ahead.questions) {
            const auto found = ahead.byLimits->times().find(question.task);
            if (question.limit == forever || found == ahead.byLimits->times().end() || found->second.finish == never) {
                continue;
            }
            const Time start = std::min(question.start, found->second.start);
            if (question.onArrival && start != never) {
                limitWaits_.record(ahead.at, question.share, toSeconds(start - ahead.at), 1);
            }
            tell(events, now,
                 {question.task, EtaSource::Requested, question.onArrival, false, start, {found->second.finish}});
            end = std::max(end, found->second.finish);
        }
        if (ahead.whole && choice_ == EtaChoice::Requested && end != Time::min()) {
            events.emplace_back(now, RunPredicted{{end}});
        }
    }

    void refreshByFormula(const State& state, std::vector<Event>& events) {
        budget_.refreshed();
        Time end = Time::min();
        for (const EndpointId endpoint : state.endpoints.ids()) {
            const GroupId group = (*state.catalog)[endpoint].groupId;
            projectEndpoint(state, endpoint, [&](const TaskState& task, Time start, Time finish) {
                if (state.models->runTimeModel(task.task.function, group).measured()) {
                    tell(events, state.now, {task.task.id, EtaSource::Formula, false, false, start, {finish}});
                    end = std::max(end, finish);
                }
            });
        }
        if (end != Time::min()) {
            events.emplace_back(state.now, RunPredicted{{end}});
        }
    }

    Estimate tellLearned(std::vector<Event>& events, Time now, Time at, const Question& question, const RawEta& raw,
                         Time start) {
        const Estimate finish = calibration_.finish(at, raw);
        if (question.onArrival) {
            calibration_.promise(question.task, at, raw, finish);
        }
        const bool waits = !reshapes_ && start > at;
        tell(events, now,
             {question.task, EtaSource::Forecast, question.onArrival, false,
              waits ? calibration_.start(at, raw) : start, finish});
        return finish;
    }

    /// Sends an ETA, unless it is a refresh that would tell the operator nothing new.
    void tell(std::vector<Event>& events, Time now, TaskPredicted eta) {
        constexpr int noticeableChange = 20; // One part in this many of the time left.
        eta.baseline = static_cast<int>(eta.source) != static_cast<int>(choice_);
        if (eta.baseline && !eta.onArrival) {
            return;
        }
        if (!eta.baseline) {
            Time& told = told_.try_emplace(eta.task, Time()).first->second;
            if (!eta.onArrival &&
                std::chrono::abs(eta.finish.expected - told) <= (eta.finish.expected - now) / noticeableChange) {
                return;
            }
            told = eta.finish.expected;
        }
        events.emplace_back(now, eta);
    }

    EtaChoice choice_;
    bool reshapes_ = false;
    TaskWatch watch_;
    FormulaEtas formula_;
    Calibration calibration_;
    Budget budget_;
    SharedWaits learnedWaits_;
    SharedWaits limitWaits_;
    std::vector<TaskId> arrived_;
    std::vector<Question> pending_;
    absl::flat_hash_map<TaskId, Time> told_;
};

Forecaster::Forecaster(const Settings& settings)
    : parts_(std::make_unique<Parts>(specs().front().choice<EtaChoice>(settings))) {}
Forecaster::Forecaster(Forecaster&&) noexcept = default;
Forecaster& Forecaster::operator=(Forecaster&&) noexcept = default;
Forecaster::~Forecaster() = default;

std::vector<SettingSpec> Forecaster::specs() {
    return {{"eta",
             SettingKind::Choice,
             "forecast",
             "Where ETAs come from: running ahead with learned times, Delta's formula, or users' limits.",
             {"forecast", "formula", "requested", "off"}}};
}

void Forecaster::observe(const Scheduler& scheduler, std::vector<Event>& events, std::size_t first) {
    if (!parts_->off()) {
        parts_->observe(scheduler, events, first);
    }
}

std::unique_ptr<Forecast> Forecaster::prepare(const Scheduler& scheduler) {
    return parts_->off() ? nullptr : parts_->prepare(scheduler);
}

void Forecaster::publish(Forecast& forecast, Time now, std::vector<Event>& events) {
    parts_->publish(dynamic_cast<const LookAhead&>(forecast), now, events);
}

std::function<Course()> Forecaster::whatIf(const Scheduler& scheduler, Supposition changes) const {
    const State& state = scheduler.state();
    TaskWatch watch = parts_->watch();
    watch.reconsider(state);
    Expectations expectations = watch.expectations(state);
    std::vector<Task> tasks;
    state.tasks.forEach([&](const TaskState& task) {
        if (task.phase != TaskStage::Ended) {
            tasks.push_back(task.task);
        }
    });
    for (const Task& task : changes.tasks) {
        expectations[task.id] = watch.expectation(state, changes.catalog ? *changes.catalog : *state.catalog, task);
        tasks.push_back(task);
    }
    auto rehearsal = std::make_shared<Rehearsal>(scheduler, std::move(expectations));
    rehearsal->suppose(std::move(changes));
    return [rehearsal, tasks = std::move(tasks)] { return courseOf(*rehearsal, tasks); };
}

} // namespace signalbox
