#include "core/watch/cluster_watch.h"

#include "core/watch/limit_ledger.h"
#include "core/watch/notices.h"
#include "core/watch/retention.h"

namespace signalbox {

ClusterWatch::ClusterWatch(std::unique_ptr<ClusterSource> source, Duration keep, WatchLog log, std::string_view model)
    : source_(std::move(source)), keep_(keep), log_(std::move(log)), forecaster_(model) {}

void ClusterWatch::poll(const std::function<bool()>& stopped) {
    const PreviousPoll before(log_);
    source_->poll(log_, keep_, stopped);
    noticeChanges(before, log_);
    forgetOld(log_, keep_);
    forecaster_.catchUp(log_, stopped);
    log_.status.forecasts = forecaster_.forecast();
    const RunInputs inputs(log_.scenario, Mode::Watched);
    noteBindingLimits(inputs, log_.status.queue);
    idleAlarm_.check(inputs, log_.status);
}

} // namespace signalbox
