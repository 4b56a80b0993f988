#pragma once

#include "core/model/catalog.h"
#include "core/model/executor.h"
#include "core/predict/loss_fit.h"
#include "core/predict/step_speed.h"

namespace signalbox {

/// What an unfinished training job has reported.
struct LossHistory {
    std::vector<EpochLoss> losses; ///< Thinned once there are hundreds.
    std::optional<LossCurve> curve;
};

/// What the expected length of a training job rests on.
enum class LengthSource : std::uint8_t { Declared, OwnLoss, Siblings, Guess };

struct ExpectedLength {
    double epochs = 0;
    LengthSource source = LengthSource::Guess;
};

/// What a run has learned about its training jobs: how fast each function goes, and how long each job is.
class TrainingModels {
public:
    /// Takes a catalog that has grown.
    void extend(std::shared_ptr<const Catalog> catalog);

    /// A training job has arrived. Each is followed until forget().
    void expect(const Task& task);
    void forget(const Task& task, bool completed);
    [[nodiscard]] bool followsJobs() const { return !jobs_.empty(); }

    void learn(const Task& task, const Allocation& allocation, const Progress& progress);
    void learnSpeed(FunctionId function, JobSize size, double stepSeconds);

    [[nodiscard]] const SpeedModel& speed(FunctionId function) const;
    /// Null until the job reports a loss.
    [[nodiscard]] const LossHistory* history(TaskId task) const;
    /// The whole of a training job: its declared epochs; else where its loss curve converges; else the mean of where
    /// its function's other jobs have converged or are fitted to; else the mean that they declare; else 20 more epochs.
    [[nodiscard]] ExpectedLength expectedLength(const Task& task) const;
    /// The same in steps; 0 for any other task.
    [[nodiscard]] double expectedSteps(const Task& task) const;

private:
    struct EpochSum {
        double epochs = 0;
        int jobs = 0;

        void add(double length, int count = 1) {
            epochs += count * length;
            jobs += count;
        }
    };
    // The larger parts are behind shared pointers, because the first change after a forecast copies this object.
    struct FunctionStats {
        std::shared_ptr<const SpeedModel> speed;
        EpochSum declared;
        EpochSum converging; ///< The jobs that ran until they converged, and the fits of unfinished ones.
    };
    struct JobProgress {
        double steps = 0;
        std::shared_ptr<const LossHistory> history;
    };

    /// Counts the job's fitted length, if it has one, among its function's; or with -1 takes it out.
    void countFit(FunctionId function, const JobProgress& job, int count);

    std::shared_ptr<const Catalog> catalog_;
    IdVector<FunctionId, FunctionStats> byFunction_;
    std::map<TaskId, JobProgress> jobs_;
};

} // namespace signalbox
