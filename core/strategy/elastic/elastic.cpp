// The strategies that choose how many servers and workers each training job has, and resize it as it runs.

#include "core/model/policy_samples.h"
#include "core/strategy/elastic/prober.h"
#include "core/strategy/elastic/round.h"
#include "core/strategy/replanning.h"
#include "core/strategy/rows.h"

namespace signalbox {
namespace {

struct ElasticSettings {
    SettingSpec slot =
        captioned({"Time between resizings"}, {"slot",
                                               SettingKind::Time,
                                               "10m",
                                               "How often jobs are resized, besides at arrivals and completions.",
                                               {},
                                               1,
                                               1e9});
    SettingSpec maxServers =
        captioned({"Most servers of a job"},
                  {"max_servers", SettingKind::Integer, "16", "The most parameter servers of a job.", {}, 1, 1024});
    SettingSpec maxWorkers =
        captioned({"Most workers of a job"},
                  {"max_workers", SettingKind::Integer, "16", "The most workers of a job.", {}, 1, 1024});
    SettingSpec probeTime = captioned(
        {"Length of a probe"},
        {"probe_time", SettingKind::Time, "20s", "How long each probe of a function's speed takes.", {}, 0, 1e9});
    SettingSpec gainPer =
        captioned({"Divide the gain by"},
                  {"gain_per",
                   SettingKind::Choice,
                   "amount",
                   "Time saved is divided by a task's amount of its dominant resource, or by its share of it.",
                   {"amount", "share"}});
    SettingSpec earlyWeight = captioned(
        {"Weight of a young job"}, {"early_weight",
                                    SettingKind::Number,
                                    "1",
                                    "Multiplies the gain of a job in its first fifth, when its length is least sure.",
                                    {},
                                    0.01,
                                    1});
};

SettingSpec placementSetting(ElasticPolicy policy) {
    const std::vector<std::string> rules{"even", "least-loaded", "packed"};
    return captioned(
        {"Placement"},
        {"placement", SettingKind::Choice, rules[static_cast<std::size_t>(policy)],
         "Puts a job's servers and workers evenly on the fewest nodes, each on the emptiest node, or each on the "
         "first with room.",
         rules});
}

class Elastic : public Cloned<Elastic> {
public:
    Elastic(ElasticPolicy policy, const ElasticSettings& specs, const Settings& settings)
        : rules_{policy,
                 {specs.maxServers.integer(settings), specs.maxWorkers.integer(settings)},
                 specs.gainPer.choice<GainBasis>(settings),
                 specs.earlyWeight.number(settings),
                 placementSetting(policy).choice<Spreading>(settings)},
          slot_(specs.slot.time(settings)), prober_(aims[static_cast<std::size_t>(policy)],
                                                    specs.probeTime.time(settings), rules_.most, rules_.spreading) {}

    void admit(const State& /*state*/, const TaskState& task) override {
        jobList_.add(task.task.id);
        roundDue_ = roundDue_ || !prober_.isProbing(task.task.function);
    }
    void withdraw(const State& /*state*/, const TaskState& /*task*/) override { roundDue_ = true; }
    void adopt(const State& state, const TaskState& task, const AttemptState& /*attempt*/) override {
        admit(state, task);
        roundDue_ = true;
    }
    void released(const State& /*state*/, const TaskState& task, const AttemptState& attempt, Exit exit) override {
        if (attempt.id.isProbe()) {
            prober_.ended(task.task.function, sizeOf(attempt.allocation), exit);
        }
        roundDue_ = roundDue_ || !attempt.id.isProbe();
    }

    void progressed(const State& /*state*/, const TaskState& /*task*/, const Progress& progress) override {
        constexpr double straggles = 0.5;
        if (rules_.policy == ElasticPolicy::Optimus && progress.workerSpeeds.slowest() <= straggles) {
            straggling_.insert(progress.attempt);
        }
    }

    void plan(const State& state, Plan& plan) override {
        roundDue_ = prober_.proceed(state, plan) || roundDue_;
        std::vector<const TaskState*> jobs = jobList_.review(state);
        if (plan.explained()) {
            sampleFits(state, jobs, plan);
        }
        holdBackUnprobed(jobs, plan);
        if (roundDue_ || state.now >= nextSlot_ || state.topology != topology_ || jobs.size() != jobsInRound_) {
            resizeAll(state, jobs, plan);
            holdBackUnprobed(jobs, plan);
        }
        replaceStragglers(state, plan);

        roundDue_ = false;
        topology_ = state.topology;
        jobsInRound_ = jobs.size();
        nextSlot_ = nextMultiple(state.now, slot_);
        constexpr int checksPerSlot = 8;
        const bool checksStragglers = rules_.policy == ElasticPolicy::Optimus && !state.forecasting;
        wake_ = std::min(nextSlot_, checksStragglers ? nextMultiple(state.now, slot_ / checksPerSlot) : never);
    }

    [[nodiscard]] Time nextWake() const override { return wake_; }

private:
    struct Entry {
        TaskId id;
        int epochSampled = 0;
    };

    static constexpr std::array aims{Prober::Aim::WholeCurve, Prober::Aim::Nothing, Prober::Aim::SmallestSize};
    static constexpr std::array ruleOfPolicy{Rule::MarginalGain, Rule::FairShare, Rule::BestPacking};

    static Time nextMultiple(Time now, Duration period) {
        const Duration past = now.time_since_epoch() % period;
        return now - past + (past < Duration{} ? Duration{} : period);
    }

    /// Leaves out the jobs that are being probed, and those that wait for the results.
    void holdBackUnprobed(std::vector<const TaskState*>& jobs, Plan& plan) const {
        std::erase_if(jobs, [&](const TaskState* job) {
            if (job->phase == SchedulingPhase::Placed) {
                return job->current()->id.isProbe();
            }
            const bool waits = prober_.isProbing(job->task.function);
            if (waits) {
                plan.wait(job->task.id, {.cause = WaitCause::Exploring});
            }
            return waits;
        });
    }

    void resizeAll(const State& state, const std::vector<const TaskState*>& unordered, Plan& plan) {
        std::vector<const TaskState*> jobs = unordered;
        std::ranges::sort(jobs, {}, [](const TaskState* job) { return std::pair(job->task.arrival, job->task.id); });
        std::vector<JobPlace> places = planRound(state, jobs, rules_, prober_);
        for (std::size_t i = 0; i < jobs.size(); ++i) {
            const TaskState& job = *jobs[i];
            auto& [allocation, probeRoom, awaitsProbes] = places[i];
            if (job.phase == SchedulingPhase::Placed) {
                if (job.current()->allocation == allocation && !probeRoom) {
                    continue;
                }
                plan.preempt(job.task.id);
            }
            if (allocation && probeRoom) {
                prober_.send(state, *probeRoom, std::move(*allocation), plan);
            } else if (allocation) {
                plan.start(job.task.id, std::move(*allocation),
                           {.rule = ruleOfPolicy[static_cast<std::size_t>(rules_.policy)]});
            }
        }
        for (std::size_t i = 0; plan.explained() && i < jobs.size(); ++i) {
            const Task& task = jobs[i]->task;
            if (jobs[i]->phase == SchedulingPhase::Waiting) {
                plan.wait(task.id,
                          places[i].awaitsProbes
                              ? WaitReason{.cause = WaitCause::Exploring}
                              : WaitReason{.cause = WaitCause::Resources,
                                           .resource = scarcest(task.request, state.room.free(task.partition))});
            }
        }
    }

    /// New processes take over from a checkpoint. An attempt that this pass has replaced already is skipped.
    void replaceStragglers(const State& state, Plan& plan) {
        for (const AttemptId id : std::exchange(straggling_, {})) {
            const TaskState* job = state.tasks.find(id.task);
            if (job != nullptr && job->phase == SchedulingPhase::Placed && movable(state, *job) &&
                job->current()->id == id) {
                Allocation allocation = job->current()->allocation;
                plan.preempt(id.task);
                plan.start(id.task, std::move(allocation), {.rule = Rule::StragglerReplaced});
            }
        }
    }

    void sampleFits(const State& state, const std::vector<const TaskState*>& jobs, Plan& plan) {
        const TrainingModels& models = state.models->training();
        for (std::size_t i = 0; i < jobs.size(); ++i) {
            const Task& task = jobs[i]->task;
            if (const SpeedModel& speed = models.speed(task.function); speed.ready()) {
                sampleSpeed(task, speed.curve(), plan);
            }
            // A job's losses are reported in a few dozen batches at most, however often there is a pass.
            constexpr int batchesSoFar = 8;
            int& sampled = jobList_.entries()[i].epochSampled;
            const LossHistory* history = models.history(task.id);
            if (history == nullptr || history->losses.empty() ||
                history->losses.back().epoch <= sampled + sampled / batchesSoFar) {
                continue;
            }
            PolicySample losses{.name = std::string(samples::losses), .task = task.id};
            for (const auto& [epoch, loss] : history->losses) {
                if (epoch > sampled) {
                    losses.values.insert(losses.values.end(), {1.0 * epoch, loss});
                }
            }
            plan.sample(std::move(losses));
            sampled = history->losses.back().epoch;
            if (const std::optional<LossCurve>& curve = history->curve) {
                const double epochs = models.expectedSteps(task) / state.functionOf(task).training->stepsPerEpoch;
                plan.sample({.name = std::string(samples::lossFit),
                             .task = task.id,
                             .values = {curve->b[0], curve->b[1], curve->b[2], 1.0 * curve->origin, epochs}});
            }
        }
    }

    void sampleSpeed(const Task& task, const StepCurve& curve, Plan& plan) {
        constexpr double noticeable = 0.005;
        const double scale = std::ranges::max(curve.weights);
        StepCurve::Terms& shown = speedsSampled_[task.function];
        if (!std::ranges::equal(shown, curve.weights,
                                [&](double a, double b) { return std::abs(a - b) <= noticeable * scale; })) {
            shown = curve.weights;
            plan.sample(
                {.name = std::string(samples::speedFit), .task = task.id, .values = {shown.begin(), shown.end()}});
        }
    }

    RoundRules rules_;
    Duration slot_;
    Prober prober_;
    JobList<Entry> jobList_;
    absl::btree_set<AttemptId> straggling_;
    std::map<FunctionId, StepCurve::Terms> speedsSampled_;
    bool roundDue_ = false;
    std::size_t jobsInRound_ = 0;
    std::uint64_t topology_ = 0;
    Time nextSlot_ = never;
    Time wake_ = never;
};

StrategyRow elasticRow(std::string name, std::string summary, ElasticPolicy policy) {
    const ElasticSettings specs;
    StrategyRow row{
        .name = std::move(name),
        .family = "elastic training (Optimus)",
        .summary = std::move(summary),
        .settings = {specs.slot, specs.maxServers, specs.maxWorkers, placementSetting(policy)},
        .needs = {.training = true, .preemption = true, .progress = true},
        .make = [=](const Settings& settings) { return std::make_unique<Elastic>(policy, specs, settings); }};
    if (policy != ElasticPolicy::Drf) {
        row.settings.push_back(specs.probeTime);
    }
    if (policy == ElasticPolicy::Optimus) {
        row.settings.insert(row.settings.end(), {specs.gainPer, specs.earlyWeight});
    }
    return row;
}

} // namespace

std::vector<StrategyRow> elasticRows() {
    return {
        elasticRow("optimus", "Gives each server and worker to the job that it speeds up most, by fitted curves.",
                   ElasticPolicy::Optimus),
        elasticRow("drf", "Gives each training job an equal share of its dominant resource.", ElasticPolicy::Drf),
        elasticRow("tetris", "Packs nodes with servers and workers, favouring the jobs with least work left.",
                   ElasticPolicy::Tetris),
    };
}

} // namespace signalbox
