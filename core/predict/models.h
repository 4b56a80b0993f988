#pragma once

#include "core/model/catalog.h"
#include "core/model/copy_on_write.h"
#include "core/model/task.h"
#include "core/predict/delta_predictor.h"
#include "core/predict/run_time_model.h"
#include "core/predict/training_models.h"
#include "core/predict/transfer.h"

#include <absl/container/flat_hash_map.h>

namespace signalbox {

/// All that a run has learned. Its size follows the catalog and the unfinished tasks, not the number that have ended.
class Models {
public:
    Models(std::shared_ptr<const Catalog> catalog, const PredictorOptions& options, const Priors& priors);

    /// Takes a catalog that has grown, and brings in the priors that its new names match.
    void extend(std::shared_ptr<const Catalog> catalog);

    /// They hold for what is learned and predicted from now on.
    void setOptions(const PredictorOptions& options) { options_ = options; }

    /// Text for Priors::learned, keyed by name. It keeps what was loaded for names that this run does not have.
    /// `calibration`, if there is any, replaces savedCalibration().
    [[nodiscard]] std::string save(std::span<const double> calibration = {}) const;
    /// The numbers that an earlier run's forecasts left for the next; none if there was no such run.
    [[nodiscard]] std::span<const double> savedCalibration() const;
    /// Merges a run's saved text, `now`, into `shared`, to which other runs may have added meanwhile. Only the records
    /// that have changed since the run saved `before` replace those of `shared`.
    static std::string merge(const std::string& shared, const std::string& before, const std::string& now);

    /// The run-time model that `auto` and forecasts use. See RunTimeModel::predict().
    [[nodiscard]] std::optional<RunTimeDistribution> predictRunTime(const Task& task, GroupId group, Time now) const {
        return runTimes_->predict(task, group, now, *this);
    }
    [[nodiscard]] const RunTimeModel& runTimes() const { return *runTimes_; }
    [[nodiscard]] RunTimeModel& runTimes() { return runTimes_.edit(); }
    /// The group to predict for until a task is placed: the first in which its function has completed.
    [[nodiscard]] GroupId likelyGroup(FunctionId function) const;

    [[nodiscard]] const DeltaPredictor& deltaPredictor(FunctionId function, GroupId group) const {
        static const DeltaPredictor unmeasured;
        return group.index() < deltaPredictors_[function].size() ? deltaPredictors_[function][group] : unmeasured;
    }
    /// By Delta's predictor, as the `predictor` setting chooses. Nothing if the function has never completed in this
    /// group.
    [[nodiscard]] std::optional<Duration> runTime(const Task& task, GroupId group) const {
        return deltaPredictor(task.function, group).predict(task.inputSize, options_);
    }
    void learnRunTime(const Task& task, GroupId group, Duration time);

    /// From measurements in this direction, else in the other, else the declared link, else nominalLink().
    [[nodiscard]] Duration transferTime(SiteId from, SiteId to, Bytes size) const;
    void learnTransfer(SiteId from, SiteId to, const TransferSample& sample);

    /// 0 if not known.
    [[nodiscard]] Duration importTime(const std::string& package, GroupId group) const;
    void learnImport(const std::string& package, GroupId group, Duration time);

    /// From cold to warm. It starts from the declared time.
    [[nodiscard]] Duration launchTime(EndpointId endpoint) const { return delays_[endpoint].launch.value; }
    void learnLaunch(EndpointId endpoint, Duration time) { delays_[endpoint].launch.learn(time); }

    /// From sending a task to a warm endpoint until it starts, a batch system's queue included. It starts from 0.1 s.
    [[nodiscard]] Duration latency(EndpointId endpoint) const { return delays_[endpoint].latency.value; }
    void learnLatency(EndpointId endpoint, Duration time) { delays_[endpoint].latency.learn(time); }

    /// What live trainers of the function took from their launch to their first step. If none has yet started in the
    /// way asked for, afresh or from a checkpoint, the other way stands in. Nothing if none has started.
    [[nodiscard]] std::optional<Duration> startupTime(FunctionId function, bool resumes) const;
    void learnStartup(FunctionId function, bool resumed, Duration time);
    /// What they took from a request to stop until they had exited. Nothing if none has been stopped.
    [[nodiscard]] std::optional<Duration> checkpointTime(FunctionId function) const;
    void learnCheckpoint(FunctionId function, Duration time) { trainers_[function].checkpoint.learn(time); }
    /// The latest stage profile that was measured of a task that ran the function's own command, or null.
    [[nodiscard]] const StageProfile* stages(FunctionId function) const;
    void learnStages(FunctionId function, StageProfile profile) { trainers_[function].stages = std::move(profile); }

    [[nodiscard]] const TrainingModels& training() const { return training_; }
    [[nodiscard]] TrainingModels& training() { return training_; }

private:
    /// A guess until the first sample, then a moving average.
    struct Smoothed {
        Duration value{};
        bool measured = false;

        void learn(Duration sample) {
            value = measured ? value + (sample - value) / 4 : sample;
            measured = true;
        }
    };
    struct EndpointDelays {
        Smoothed launch;
        Smoothed latency;
    };
    struct TrainerTimes {
        Smoothed start;
        Smoothed resume;
        Smoothed checkpoint;
        std::optional<StageProfile> stages;
    };
    /// One line of the saved text.
    struct Record {
        std::string kind;
        std::string first;
        std::string second;
        std::vector<double> numbers;
    };

    static std::vector<Record> parse(const std::string& text);
    static std::string textOf(std::vector<Record> records);
    /// False if the catalog lacks the record's names.
    bool restore(const Record& record);
    [[nodiscard]] std::vector<Record> records() const;
    DeltaPredictor& editDeltaPredictor(FunctionId function, GroupId group);

    std::shared_ptr<const Catalog> catalog_;
    PredictorOptions options_;
    /// Shared apart from the rest, which a forecast's copy may change.
    CopyOnWrite<RunTimeModel> runTimes_;
    IdVector<FunctionId, IdVector<GroupId, DeltaPredictor>> deltaPredictors_;
    std::map<std::pair<SiteId, SiteId>, TransferModel> transfers_;
    IdVector<GroupId, std::map<std::string, Smoothed>> imports_;
    IdVector<EndpointId, EndpointDelays> delays_;
    TrainingModels training_;
    std::map<FunctionId, TrainerTimes> trainers_;
    // Priors and saved records whose names the catalog lacks so far.
    std::vector<TransferPrior> unmatchedTransfers_;
    std::vector<Record> unmatched_;
};

} // namespace signalbox
