#include "core/watch/cluster_watch.h"

#include "core/watch/retention.h"

namespace signalbox {

ClusterWatch::ClusterWatch(std::unique_ptr<ClusterSource> source, Duration keep, WatchLog log, std::string_view model)
    : source_(std::move(source)), keep_(keep), log_(std::move(log)), forecaster_(model) {}

void ClusterWatch::poll(const std::function<bool()>& stopped) {
    source_->poll(log_, keep_, stopped);
    forgetOld(log_, keep_);
    forecaster_.catchUp(log_, stopped);
    log_.status.forecasts = forecaster_.forecast();
}

} // namespace signalbox
