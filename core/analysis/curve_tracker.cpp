#include "core/analysis/curve_tracker.h"

namespace signalbox {

void CurveTracker::advance(Time from, Time to, const Utilization& use, const TaskCounts& counts) {
    const auto setShare = [&](Curve curve, const std::optional<double>& share) {
        if (share) {
            level(curve).set(from, *share);
        }
    };
    setShare(Curve::CpuUse, use.cpu);
    setShare(Curve::MemoryUse, use.memory);
    setShare(Curve::GpuUse, use.gpu);
    setShare(Curve::FarMemoryUse, use.farMemory);
    setShare(Curve::BandwidthUse, use.bandwidth);
    level(Curve::Queued).set(from, static_cast<double>(counts.waiting));
    level(Curve::Running).set(from, static_cast<double>(counts.running));
    level(Curve::Completed).set(from, static_cast<double>(counts.completed));

    const auto blockingAt = [&](Time time) {
        const long double sum = blockingSlope_ * toSeconds(time) - blockingOffset_;
        return blockingCount_ > 0 ? std::max(0.0, static_cast<double>(sum / blockingCount_)) : 0.0;
    };
    const double low = blockingAt(from);
    const double high = blockingAt(to);
    sampled(Curve::BlockingIndex).add({from, to, low, high, (low + high) / 2, toSeconds(to - from)});
}

void CurveTracker::countWaiting(const RunInputs& inputs, TaskId id, const TaskRecord& task, int sign) {
    Duration length = inputs.truth(id).duration;
    if (length == forever) {
        length = inputs.task(id).timeLimit;
    }
    if (length == forever) {
        return;
    }
    // Events tell how long a task has run, not how far it has come, and a slowed one runs past its duration.
    const double left = toSeconds(std::max({length - task.ran, length / 10, Duration(std::chrono::seconds(1))}));
    blockingCount_ += sign;
    blockingSlope_ += sign / static_cast<long double>(left);
    blockingOffset_ += sign * toSeconds(task.arrival + task.ran) / static_cast<long double>(left);
    if (blockingCount_ == 0) {
        blockingSlope_ = blockingOffset_ = 0;
    }
}

void CurveTracker::completed(const TaskRecord& task) {
    const auto addError = [&](Curve curve, Time expected) {
        if (expected != never) {
            sampled(curve).addSample(task.finish, std::abs(toSeconds(expected - task.finish)));
        }
    };
    addError(Curve::EtaError, task.eta.expected);
    for (const EtaSource source : allEtaSources) {
        addError(baselineErrorCurve(source), task.baselineEta[static_cast<std::size_t>(source)]);
    }
    if (task.eta.low != never && task.eta.high != never) {
        const bool inside = task.eta.low <= task.finish && task.finish <= task.eta.high;
        sampled(Curve::EtaCoverage).addSample(task.finish, inside ? 1 : 0);
    }
}

void CurveTracker::predicted(Time now, const Estimate& end) {
    for (const auto& [curve, time] : {std::pair{Curve::PredictedEnd, end.expected},
                                      {Curve::PredictedEndLow, end.low},
                                      {Curve::PredictedEndHigh, end.high}}) {
        if (time != never) {
            level(curve).set(now, toSeconds(time));
        }
    }
}

void CurveTracker::measured(Time now, const Resources& capacity, const std::optional<NodeMeasured>& before,
                            const NodeMeasured& node) {
    if (before) {
        measuredUse_ -= {before->cpus, before->memory};
    } else {
        measuredCapacity_ += capacity;
    }
    measuredUse_ += {node.cpus, node.memory};
    if (measuredCapacity_.cpus > Cpus()) {
        level(Curve::MeasuredCpuUse).set(now, measuredUse_.cpus.value() / measuredCapacity_.cpus.value());
    }
    if (measuredCapacity_.memory > Bytes() && !measuredCapacity_.memory.isUnlimited()) {
        level(Curve::MeasuredMemoryUse).set(now, measuredUse_.memory.value() / measuredCapacity_.memory.value());
    }
}

std::array<TimeSeries, curveCount> CurveTracker::until(Time now) const {
    std::array<TimeSeries, curveCount> curves;
    for (std::size_t index = 0; index < curveCount; ++index) {
        curves[index] = sampled_[index].empty() ? levels_[index].until(now) : sampled_[index];
    }
    return curves;
}

} // namespace signalbox
