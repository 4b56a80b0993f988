#pragma once

#include "core/analysis/snapshot.h"
#include "ui/pages/common/page_context.h"

#include <QWidget>

class QComboBox;
class QLabel;

namespace signalbox::ui {

class CandidateBars;
class Explanation;
class Facts;
class OutputView;

/// All that is known of one task: why it waits or ended, its times, and each attempt with its reason and output.
class TaskDetails : public QWidget {
public:
    explicit TaskDetails(PageContext& context);

    void present(const SnapshotPtr& snapshot, TaskId task);
    /// Releases the snapshot.
    void clear();

private:
    void listAttempts();
    void showAttempt();

    PageContext& context_;
    SnapshotPtr snapshot_;
    TaskId task_;
    std::vector<AttemptIndex> attempts_;
    Explanation* why_;
    Explanation* unblock_;
    Explanation* warnings_;
    Explanation* guess_;
    QLabel* heading_;
    Facts* forecast_;
    Facts* work_;
    Facts* facts_;
    QWidget* attemptPart_;
    QComboBox* attemptChoice_;
    Explanation* whyHere_;
    CandidateBars* candidates_;
    Facts* attemptFacts_;
    OutputView* output_;
    QWidget* enlargeOutput_;
};

} // namespace signalbox::ui
