#pragma once

#include "ui/pages/common/page_context.h"

#include <QStatusBar>
#include <QTimer>

namespace signalbox::ui {

class ElidedLabel;
class Pill;

/// Says whether the run is simulated or live, its state and clock, and where it is saved. A live run tints all of it.
class StatusStrip : public QStatusBar {
public:
    StatusStrip(PageContext& context, QWidget* progress);

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    void refresh();

    PageContext& context_;
    Pill* mode_;
    Pill* past_;
    ElidedLabel* state_;
    ElidedLabel* message_;
    ElidedLabel* saved_;
    QTimer fading_;
    bool live_ = false;
};

} // namespace signalbox::ui
