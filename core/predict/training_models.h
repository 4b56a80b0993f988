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

/// What a run has learned about its training jobs: how fast each function goes, and how long each job is.
class TrainingModels {
public:
    /// Takes a catalog that has grown.
    void extend(std::shared_ptr<const Catalog> catalog);

    /// A training job has arrived. Each is followed until forget().
    void expect(const Task& task);
    void forget(const Task& task, bool completed);
    [[nodiscard]] bool followsJobs() const { return !jobs_.empty(); }

    void learn(const Probed& probe);
    void learn(const Task& task, const Allocation& allocation, const Progress& progress);
    void learnSpeed(FunctionId function, JobSize size, double stepSeconds);

    [[nodiscard]] const SpeedModel& speed(FunctionId function) const;
    /// Null until the job reports a loss.
    [[nodiscard]] const LossHistory* history(TaskId task) const;
    /// The steps in the whole of a training job: from its declared epochs, else its loss curve, else the mean of its
    /// function's jobs, else 20 more epochs. 0 for any other task.
    [[nodiscard]] double expectedSteps(const Task& task) const;

private:
    // The larger parts are behind shared pointers, because the first change after a forecast copies this object.
    struct FunctionStats {
        std::shared_ptr<const SpeedModel> speed;
        double epochs = 0; ///< Summed over the jobs whose length is known.
        std::uint32_t jobs = 0;
    };
    struct JobProgress {
        double steps = 0;
        std::shared_ptr<const LossHistory> history;
    };

    std::shared_ptr<const Catalog> catalog_;
    IdVector<FunctionId, FunctionStats> byFunction_;
    std::map<TaskId, JobProgress> jobs_;
};

} // namespace signalbox
