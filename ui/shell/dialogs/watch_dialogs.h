#pragma once

#include "core/live/watch/watching.h"

#include <QString>

class QDialogButtonBox;
class QWidget;

namespace signalbox::ui {

class RunWatcher;

/// Asks which cluster to watch, and stays open until it has been read once.
void askToWatch(QWidget* parent, std::function<void(const WatchHandlePtr&)> started);

// `run` must show a watch that is going.

/// "When would this job start?"
void askWhen(QWidget* parent, const RunWatcher& run);
/// Forecasts the queue with nodes drained, a maintenance or more jobs. Nothing can be applied.
void askClusterWhatIf(QWidget* parent, const RunWatcher& run);

/// Lets the user choose kinds of notices. It lists the latest ones of `run`, if that is a watch.
void chooseNotices(QWidget* parent, const RunWatcher& run);

/// For a dialog that answers again and again: Cancel becomes Close, and Enter always asks.
void offerToClose(QDialogButtonBox& buttons);
/// "From the cluster as it was read at 14:32.", and whether that is simulated or stale.
QString answerBasisText(const RunWatcher& run);

} // namespace signalbox::ui
