#pragma once

#include "core/analysis/records.h"
#include "core/analysis/totals.h"
#include "core/model/run_inputs.h"

#include <map>

namespace signalbox {

/// The bits a second that the model gives a share of an attempt, in and out together: its far memory crosses the link
/// once each way in the task's run time. Whole numbers, so that they add and subtract without drift.
double modelledFarTraffic(const RunInputs& inputs, const AttemptRecord& attempt, const Share& share);

/// Sums up a run's use of far memory: from the model in a simulation, and otherwise from measurements alone.
class FarTally {
public:
    /// `sign` is 1 to charge and -1 to refund.
    void charge(Time now, const RunInputs& inputs, const AttemptRecord& attempt, std::int64_t sign);
    void measure(NodeId node, const FarMeasured& measured);

    /// Nothing if no far memory was modelled or measured.
    [[nodiscard]] std::optional<FarTotals> until(Time now) const;

private:
    [[nodiscard]] FarTotals modelledUntil(Time now) const;

    std::optional<FarTotals> totals_;
    Bytes held_;
    std::uint64_t pages_ = 0;
    std::map<NodeId, FarMeasured> latest_;
    double modelledRate_ = 0;
    Time since_; ///< The model is summed up to here.
};

} // namespace signalbox
