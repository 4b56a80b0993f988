#include "core/predict/training_models.h"

namespace signalbox {
namespace {

LossHistory extended(LossHistory history, const std::vector<double>& fresh, int lastEpoch) {
    constexpr std::size_t mostLosses = 256;
    int epoch = std::max(lastEpoch - static_cast<int>(fresh.size()), 0);
    // A job that went back to a checkpoint reports some epochs again.
    std::erase_if(history.losses, [&](const EpochLoss& old) { return old.epoch > epoch; });
    for (const double loss : fresh) {
        if (++epoch; std::isfinite(loss) && loss > 0) {
            history.losses.push_back({epoch, loss});
        }
    }
    while (history.losses.size() > mostLosses) {
        std::erase_if(history.losses, [odd = true](const EpochLoss&) mutable { return odd = !odd; });
    }
    history.curve = fitLoss(history.losses);
    return history;
}

} // namespace

void TrainingModels::extend(std::shared_ptr<const Catalog> catalog) {
    catalog_ = std::move(catalog);
    byFunction_.resize(catalog_->functions().size());
}

void TrainingModels::expect(const Task& task) {
    if (jobs_.try_emplace(task.id).second && task.details().epochs) {
        byFunction_[task.function].declared.add(*task.details().epochs);
    }
}

void TrainingModels::forget(const Task& task, bool completed) {
    const auto job = jobs_.extract(task.id);
    if (!job) {
        return;
    }
    countFit(task.function, job.mapped(), -1);
    if (completed && job.mapped().steps > 0 && !task.details().epochs) {
        byFunction_[task.function].converging.add(job.mapped().steps /
                                                  (*catalog_)[task.function].training->stepsPerEpoch);
    }
}

void TrainingModels::countFit(FunctionId function, const JobProgress& job, int count) {
    if (job.history && job.history->curve) {
        const int epochs = job.history->curve->epochsToConverge((*catalog_)[function].training->converge);
        byFunction_[function].converging.add(epochs, count);
    }
}

void TrainingModels::learnSpeed(FunctionId function, JobSize size, double stepSeconds) {
    constexpr double noticeable = 1e-4;
    const std::optional<TrainingProfile>& training = (*catalog_)[function].training;
    const std::optional<double> known = speed(function).measured(size);
    if (!training || size.servers < 1 || size.workers < 1 || !std::isnormal(stepSeconds) || stepSeconds < 0 ||
        (known && std::abs(*known - stepSeconds) <= noticeable * stepSeconds)) {
        return;
    }
    std::shared_ptr<const SpeedModel>& shared = byFunction_[function].speed;
    SpeedModel model = shared ? *shared : SpeedModel(training->mode);
    model.learn(size, stepSeconds);
    shared = std::make_shared<SpeedModel>(std::move(model));
}

void TrainingModels::learn(const Task& task, const Allocation& allocation, const Progress& progress) {
    // A job that a straggler holds back says nothing of what its size can do.
    constexpr double keepingUp = 0.8;
    if (progress.stepsPerSecond > 0 && progress.workerSpeeds.slowest() >= keepingUp) {
        learnSpeed(task.function, {allocation.servers(), allocation.workers()}, 1 / progress.stepsPerSecond);
    }
    const auto found = jobs_.find(task.id);
    if (found == jobs_.end()) {
        return;
    }
    JobProgress& job = found->second;
    job.steps = progress.steps;
    if (!progress.losses.empty()) {
        const double epochs = progress.steps / (*catalog_)[task.function].training->stepsPerEpoch;
        countFit(task.function, job, -1);
        job.history =
            std::make_shared<LossHistory>(extended(job.history ? *job.history : LossHistory(), progress.losses,
                                                   static_cast<int>(std::clamp(epochs + 1e-9, 0.0, 1e9))));
        countFit(task.function, job, 1);
    }
}

const SpeedModel& TrainingModels::speed(FunctionId function) const {
    static const SpeedModel unmeasured;
    return byFunction_[function].speed ? *byFunction_[function].speed : unmeasured;
}

const LossHistory* TrainingModels::history(TaskId task) const {
    const auto job = jobs_.find(task);
    return job == jobs_.end() ? nullptr : job->second.history.get();
}

ExpectedLength TrainingModels::expectedLength(const Task& task) const {
    constexpr double epochsWhenUnknown = 20;
    if (task.details().epochs) {
        return {*task.details().epochs, LengthSource::Declared};
    }
    const TrainingProfile& training = *(*catalog_)[task.function].training;
    const FunctionStats& stats = byFunction_[task.function];
    const auto job = jobs_.find(task.id);
    const double done = job == jobs_.end() ? 0 : job->second.steps / training.stepsPerEpoch;
    ExpectedLength length{done + epochsWhenUnknown, LengthSource::Guess};
    if (const LossHistory* reported = history(task.id); reported != nullptr && reported->curve) {
        length = {1.0 * reported->curve->epochsToConverge(training.converge), LengthSource::OwnLoss};
    } else if (const EpochSum& sum = stats.converging.jobs > 0 ? stats.converging : stats.declared; sum.jobs > 0) {
        length = {sum.epochs / sum.jobs, LengthSource::Siblings};
    }
    // One that outlives its estimate has at least the present epoch to finish.
    length.epochs = std::max(length.epochs, std::floor(done) + 1);
    return length;
}

double TrainingModels::expectedSteps(const Task& task) const {
    const std::optional<TrainingProfile>& training = (*catalog_)[task.function].training;
    return training ? expectedLength(task).epochs * training->stepsPerEpoch : 0;
}

} // namespace signalbox
