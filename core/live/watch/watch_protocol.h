#pragma once

// A watch's requests and answers on its control socket. docs/watching.md is their reference. The readers of requests
// throw InputError.

#include "core/live/watch/watching.h"

#include <QJsonObject>

namespace signalbox {

/// The "tasks" of a `status`.
std::vector<std::string> jobNamesFrom(const QJsonObject& request);
/// The answer to `status`. Without names, it lists the user's own unfinished jobs. Throws InputError for a job that the
/// watch does not have.
QJsonObject watchStatusObject(const WatchHandle& watch, std::span<const std::string> jobs);

QJsonObject clusterObject(const ClusterStatus& cluster);
QJsonObject freshnessObject(const Freshness& freshness, const RunStatus& status);
Freshness freshnessFrom(const QJsonObject& object);

QJsonObject jobRequestObject(const JobRequest& job);
JobRequest jobRequestFrom(const QJsonObject& object);
QJsonObject whenObject(std::span<const StartOption> options, const ClusterStatus& cluster, const Freshness& freshness);
std::vector<StartOption> startOptionsFrom(const QJsonObject& object);

QJsonObject queueChangeObject(const QueueChange& change);
QueueChange queueChangeFrom(const QJsonObject& object);
QJsonObject clusterWhatIfObject(const ClusterWhatIf& answer);
ClusterWhatIf clusterWhatIfFrom(const QJsonObject& object);

} // namespace signalbox
