#pragma once

#include "core/analysis/snapshot.h"
#include "core/model/trainer_measured.h"
#include "core/predict/loss_fit.h"
#include "core/predict/step_speed.h"

namespace signalbox {

/// A model of a live run's trainers, fitted to what they reported, for a simulation to take as its truth.
class FittedJobs {
public:
    /// The run must outlive it, and have Depth::Full.
    explicit FittedJobs(const Snapshot& run);

    /// Gives the function its start-up and restart times and, if it is one for training, its speed and loss curves.
    void applyTo(FunctionId id, FunctionEntry& function) const;
    /// Gives the task its stage times and its length, from the attempts that did its work, in order.
    void applyTo(std::span<const AttemptRecord* const> attempts, TaskRow& row) const;

    /// A sentence for each function that says what was fitted, and how far that goes. None without trainers.
    [[nodiscard]] std::vector<std::string> notes() const;

private:
    struct Mean {
        double sum = 0;
        double weight = 0;

        void add(double value, double by = 1) {
            sum += value * by;
            weight += by;
        }
        [[nodiscard]] double valueOr(double otherwise) const { return weight > 0 ? sum / weight : otherwise; }
    };
    /// Times are seconds, without the steps that were made meanwhile.
    struct FunctionFit {
        Mean start;
        Mean resume;
        Mean checkpoint;
        std::map<JobSize, Mean> stepSeconds;
        std::optional<SpeedModel> speed; ///< Of a function for training, if any size was measured.
        std::optional<LossCurve> loss;
        std::size_t lossesFitted = 0;

        [[nodiscard]] bool timed() const { return start.weight + resume.weight > 0; }
        [[nodiscard]] double startup() const { return start.valueOr(resume.valueOr(0)); }
        [[nodiscard]] double restart() const { return resume.valueOr(startup()) + checkpoint.valueOr(0); }
    };

    void readSamples();
    void addAttempt(const AttemptRecord& attempt, const TrainerMeasured& measured);
    void fitSpeeds();
    /// Blank if nothing was measured of it.
    [[nodiscard]] TrainerMeasured measuredOf(const AttemptRecord& attempt) const;
    /// The seconds for which it made steps.
    [[nodiscard]] double secondsWorked(const AttemptRecord& attempt) const;
    [[nodiscard]] std::optional<StageProfile> meanProfile(std::span<const AttemptRecord* const> attempts) const;
    void applyToTraining(std::span<const AttemptRecord* const> attempts, TaskRow& row) const;

    const Snapshot& run_;
    std::map<AttemptId, TrainerMeasured> measured_; ///< The last of each.
    IdVector<FunctionId, FunctionFit> fits_;
};

} // namespace signalbox
