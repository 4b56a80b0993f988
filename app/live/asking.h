#pragma once

// What the commands that talk to a live run have in common.

#include "app/live/target.h"

namespace signalbox::app {

/// --session, which must be given, and --run.
Options addressOptions();
/// The same for a command that only looks, where the session is by default the latest one started in this folder.
Options lookingOptions();
Option jsonOption();

/// As targetOf(), but it throws InputError for a watch.
Target liveTarget(const Arguments& arguments);
/// The same, but without --run it goes back through reruns to the latest run that has the task.
Target liveTargetWith(const Arguments& arguments, const std::string& task);

QJsonArray jsonList(const std::vector<std::string>& texts);
void printWarnings(const QJsonObject& object);

/// Prints the answer's warnings. Throws EnvironmentError if the run is not going.
QJsonObject askOrFail(const Arguments& arguments, const QJsonObject& request);

/// From the run itself, or from its session if it is not going.
QJsonObject statusOf(const Target& target, const std::vector<std::string>& tasks);
bool isGoing(const QJsonObject& status);

/// Throws InputError if the run has no such task.
std::vector<TaskId> tasksNamed(const RunInputs& inputs, const std::vector<std::string>& names);

/// Whether a run that has just been found without a console has one again, as when it moves to the background.
bool isTakenOver(const Target& target);
/// For a command that cannot go on, since nobody drives the run.
EnvironmentError wasInterrupted(const Target& target);

} // namespace signalbox::app
