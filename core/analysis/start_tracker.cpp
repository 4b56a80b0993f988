#include "core/analysis/start_tracker.h"

#include "core/analysis/percentile_pace.h"

namespace signalbox {

StartScores StartTracker::scores(const Snapshot& run, bool exact) {
    if (percentilesAreDue(tally_.count(), countAtPercentiles_, exact)) {
        tally_.computePercentiles();
        countAtPercentiles_ = tally_.count();
    }
    StartTally all = tally_;
    addUnscored(run, all);
    if (percentilesAreDue(all.count(), countAtPercentiles_, exact)) {
        all.computePercentiles();
    }
    return all.scores();
}

} // namespace signalbox
