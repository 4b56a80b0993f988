#pragma once

// The arithmetic behind Totals and Slice, so that a part is measured exactly as the whole is.

#include "core/analysis/records.h"

namespace signalbox {

/// The value of nearest rank at `share`, from 0 to 1. It reorders the values, of which there must be some.
double percentile(std::span<double> values, double share);

/// Values that are not negative. Its mean and largest are always current; its percentiles are as of
/// computePercentiles().
class ValueTally {
public:
    void add(double value) {
        values_.append(value);
        sum_ += value;
        spread_.max = std::max(spread_.max, value);
    }
    void computePercentiles();
    [[nodiscard]] std::size_t count() const { return values_.size(); }
    [[nodiscard]] std::optional<Spread> spread() const;

private:
    SharedVector<double> values_;
    double sum_ = 0;
    Spread spread_;
};

class EtaTally {
public:
    /// Ignores an estimate that was never made.
    void add(const Estimate& estimate, Time finish);
    void computePercentiles() { errors_.computePercentiles(); }
    [[nodiscard]] EtaScore score() const;

private:
    ValueTally errors_;
    double signedError_ = 0;
    std::size_t intervals_ = 0;
    std::size_t covered_ = 0;
    double intervalScore_ = 0;
};

/// The figures of completed tasks.
struct CompletionTally {
    ValueTally wait;
    ValueTally jct;
    double slowdown = 0;
    double run = 0;
    EtaTally eta;
    std::array<EtaTally, allEtaSources.size()> baselines;

    void addTimes(const TaskRecord& task);
    void addEtas(const TaskRecord& task);
    void computePercentiles();
    /// Sets those of its members that are over completed tasks.
    void fill(Totals& totals) const;
};

/// Null for a task that is yet to arrive.
inline std::size_t* taskCounterOf(TaskCounts& counts, TaskPhase phase) {
    static constexpr std::array<std::size_t TaskCounts::*, 7> counters{
        &TaskCounts::waiting,  &TaskCounts::running,   &TaskCounts::completed, &TaskCounts::failed,
        &TaskCounts::rejected, &TaskCounts::cancelled, &TaskCounts::lost};
    return phase == TaskPhase::Future ? nullptr : &(counts.*counters.at(static_cast<std::size_t>(phase) - 1));
}

/// 0 unless it is a probe's sample.
double probeSecondsOf(const PolicySample& sample);

/// A task that was found completed, without anyone seeing it start, waited until then.
inline double waitOf(const TaskRecord& task) {
    return toSeconds(std::max(std::min(task.start, task.finish) - task.arrival, Duration{}));
}

inline double jctOf(const TaskRecord& task) {
    return toSeconds(std::max(task.finish - task.arrival, Duration{}));
}

} // namespace signalbox
