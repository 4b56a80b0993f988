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
        byFunction_[task.function].epochs += *task.details().epochs;
        ++byFunction_[task.function].jobs;
    }
}

void TrainingModels::forget(const Task& task, bool completed) {
    if (const auto job = jobs_.extract(task.id); job && completed && job.mapped().steps > 0 && !task.details().epochs) {
        byFunction_[task.function].epochs += job.mapped().steps / (*catalog_)[task.function].training->stepsPerEpoch;
        ++byFunction_[task.function].jobs;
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

void TrainingModels::learn(const Probed& probe) {
    if (probe.stepsPerSecond > 0) {
        learnSpeed(probe.function, {probe.servers, probe.workers}, 1 / probe.stepsPerSecond);
    }
}

void TrainingModels::learn(const Task& task, const Allocation& allocation, const Progress& progress) {
    // A job that a straggler holds back says nothing of what its size can do.
    constexpr double keepingUp = 0.8;
    if (progress.stepsPerSecond > 0 &&
        std::ranges::all_of(progress.workerSpeeds, [](double speed) { return speed >= keepingUp; })) {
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
        job.history =
            std::make_shared<LossHistory>(extended(job.history ? *job.history : LossHistory(), progress.losses,
                                                   static_cast<int>(std::clamp(epochs + 1e-9, 0.0, 1e9))));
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

double TrainingModels::expectedSteps(const Task& task) const {
    constexpr double epochsWhenUnknown = 20;
    const std::optional<TrainingProfile>& training = (*catalog_)[task.function].training;
    if (!training) {
        return 0;
    }
    if (task.details().epochs) {
        return *task.details().epochs * training->stepsPerEpoch;
    }
    const auto job = jobs_.find(task.id);
    const double done = job == jobs_.end() ? 0 : job->second.steps / training->stepsPerEpoch;
    double epochs = done + epochsWhenUnknown;
    if (const LossHistory* reported = history(task.id); reported != nullptr && reported->curve) {
        epochs = reported->curve->epochsToConverge(training->converge);
    } else if (const FunctionStats& stats = byFunction_[task.function]; stats.jobs > 0) {
        epochs = stats.epochs / stats.jobs;
    }
    // One that outlives its estimate has at least the present epoch to finish.
    return std::max(epochs, std::floor(done) + 1) * training->stepsPerEpoch;
}

} // namespace signalbox
