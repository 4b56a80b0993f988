#pragma once

// `status` of a watch.

#include "app/live/target.h"
#include "core/live/watch/watching.h"

namespace signalbox::app {

/// From the watch itself, or from its session if it does not answer.
QJsonObject watchStatusOf(const Target& watch, const std::vector<std::string>& jobs);

/// Prints such an answer for people.
void printWatchStatus(const QJsonObject& status);

// These take an answer's "cluster".
/// "Cluster lab, through login1".
std::string clusterText(const QJsonValue& cluster);
/// What the watch cannot see, after an empty line.
void printBlindSpots(const QJsonValue& cluster);

/// In whole seconds.
std::string ageText(const Freshness& freshness);
/// How old stale data is, and why.
std::string staleSentence(const Freshness& freshness, bool going);

} // namespace signalbox::app
