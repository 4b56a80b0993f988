#pragma once

#include "core/analysis/snapshot.h"
#include "ui/widgets/job.h"

#include <QWidget>

class QLabel;

namespace signalbox::ui {

/// Says what a recorded run guesses, and what its log or watch lacks. It is hidden while there is nothing to say.
class GuessNote : public QWidget {
public:
    GuessNote();

    /// Snapshots must be the latest of one whole run, until reset().
    void present(const SnapshotPtr& run);
    void reset();

private:
    QLabel* text_;
    std::optional<Time> asked_; ///< Of the run as it was then.
    Job finding_;
};

} // namespace signalbox::ui
