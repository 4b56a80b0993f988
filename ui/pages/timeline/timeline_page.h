#pragma once

#include "core/store/session.h"
#include "ui/pages/common/page.h"
#include "ui/pages/timeline/timeline_view.h"
#include "ui/widgets/job.h"

class QComboBox;

namespace signalbox::ui {

/// What ran where.
class TimelinePage : public Page {
public:
    explicit TimelinePage(PageContext& context);

    void present(const SnapshotPtr& snapshot) override;
    void reset() override;
    [[nodiscard]] bool followsCursor() const override { return false; }

private:
    QWidget* makeTool(const QString& text, const char* iconName, const QKeySequence& key, std::function<void()> use);
    void listOverlays(QMenu& menu);
    /// Those in the session with as many tasks, latest first.
    [[nodiscard]] std::vector<SavedRun> otherRuns() const;
    /// If the run before this one was its rehearsal.
    void overlayRehearsal();
    void overlayWith(const RunInfo& other);

    TimelineView* view_;
    QComboBox* colourBy_;
    SnapshotPtr run_;
    bool colourChosen_ = false;
    Job overlaying_;
};

} // namespace signalbox::ui
