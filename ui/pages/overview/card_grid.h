#pragma once

#include "core/analysis/snapshot.h"
#include "ui/widgets/job.h"

#include <QDeadlineTimer>
#include <QTimer>
#include <QWidget>

#include <deque>

namespace signalbox::ui {

class ChartView;
class EndpointPanel;
class PageContext;

/// As many of the Overview's cards as have room to be read. Their charts are made in the background, and one at a
/// time, so that no frame has to draw them all.
class CardGrid : public QWidget {
public:
    CardGrid(PageContext& context, EndpointPanel* endpoints);

    /// `wanted` is as cardsSuiting() gives it.
    void present(const SnapshotPtr& snapshot, std::vector<std::size_t> wanted);
    void reset();

    [[nodiscard]] QSize minimumSizeHint() const override;

protected:
    void resizeEvent(QResizeEvent* event) override;

private:
    struct Slot {
        QWidget* widget = nullptr;
        ChartView* view = nullptr; ///< Null for the panel of endpoints.
        bool stale = false;
        QDeadlineTimer rest;
        Job making;
    };

    void arrange();
    /// Returns whether the card's chart was due, and is now being made.
    bool refresh(std::size_t card);
    void refreshNext();

    std::deque<Slot> slots_; ///< In the order of overviewCards().
    std::vector<std::size_t> wanted_;
    SnapshotPtr snapshot_;
    std::size_t next_ = 0;
    QTimer ticks_;
};

} // namespace signalbox::ui
