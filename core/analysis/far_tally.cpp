#include "core/analysis/far_tally.h"

namespace signalbox {

double modelledFarTraffic(const RunInputs& inputs, const AttemptRecord& attempt, const Share& share) {
    if (share.farMemory == Bytes()) {
        return 0;
    }
    const std::optional<FarProfile>& far = inputs.catalog()[inputs.task(attempt.id.task).function].far;
    const double seconds = far ? far->secondsAt(attempt.allocation.localRatio()) : 0;
    return seconds > 0 ? std::round(share.farMemory.value() * 2 * 8 / seconds) : 0;
}

void FarTally::charge(Time now, const RunInputs& inputs, const AttemptRecord& attempt, std::int64_t sign) {
    for (const Share& share : attempt.allocation.shares) {
        if (share.farMemory > Bytes() && inputs.mode() == Mode::Simulated) {
            totals_ = modelledUntil(now);
            since_ = now;
            held_ += share.farMemory * sign;
            modelledRate_ += static_cast<double>(sign) * modelledFarTraffic(inputs, attempt, share);
        }
    }
}

void FarTally::measure(NodeId node, const FarMeasured& measured) {
    const FarMeasured before = std::exchange(latest_[node], measured);
    held_ += measured.held - before.held;
    pages_ += measured.pages - before.pages;
    FarTotals totals = totals_.value_or(FarTotals{.measured = true});
    totals.bytesIn += measured.in.value();
    totals.bytesOut += measured.out.value();
    totals.peakBytes = std::max(totals.peakBytes, held_.value());
    totals.peakPages = std::max(totals.peakPages, pages_);
    totals_ = totals;
}

std::optional<FarTotals> FarTally::until(Time now) const {
    return totals_ && !totals_->measured ? modelledUntil(now) : totals_;
}

FarTotals FarTally::modelledUntil(Time now) const {
    constexpr double pageSize = 4096;
    FarTotals totals = totals_.value_or(FarTotals());
    // Within one instant, tasks are resized one by one through sums that never hold.
    if (now > since_) {
        totals.bytesIn += modelledRate_ / (2 * 8) * toSeconds(now - since_);
        totals.bytesOut = totals.bytesIn;
        totals.peakBytes = std::max(totals.peakBytes, held_.value());
        totals.peakPages = static_cast<std::uint64_t>(std::ceil(totals.peakBytes / pageSize));
    }
    return totals;
}

} // namespace signalbox
