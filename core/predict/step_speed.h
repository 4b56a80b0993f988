#pragma once

#include "core/model/training_curves.h"

namespace signalbox {

/// The numbers of servers and workers of a training job.
struct JobSize {
    int servers = 0;
    int workers = 0;

    auto operator<=>(const JobSize&) const = default;
};

/// How fast one function trains at each size, from probes and from running jobs.
class SpeedModel {
public:
    struct Point {
        JobSize size;
        double seconds = 0; ///< For a step.
    };

    explicit SpeedModel(TrainingMode mode = TrainingMode::Sync) : curve_{.mode = mode} {}

    /// Replaces any earlier measurement at that size.
    void learn(JobSize size, double seconds);

    [[nodiscard]] const std::vector<Point>& points() const { return points_; }
    [[nodiscard]] std::optional<double> measured(JobSize size) const;
    /// True once the measurements can tell the curve's terms apart: five, or four for an asynchronous job.
    [[nodiscard]] bool ready() const { return ready_; }
    /// Fitted by non-negative least squares on relative error. Until ready(), it is the simplest curve that fits.
    [[nodiscard]] const StepCurve& curve() const { return curve_; }
    /// The measurement, else the curve if it is ready.
    [[nodiscard]] std::optional<double> stepSeconds(JobSize size) const;

private:
    std::vector<Point> points_;
    StepCurve curve_;
    bool ready_ = false;
};

/// How many terms of a StepCurve can be told apart by measuring at these sizes.
std::size_t termsSeparatedBy(const std::vector<JobSize>& sizes);

} // namespace signalbox
