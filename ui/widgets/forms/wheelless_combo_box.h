#pragma once

#include <QComboBox>
#include <QWheelEvent>

namespace signalbox::ui {

/// Scrolling a long form must not change the values that pass under the pointer.
class WheellessComboBox : public QComboBox {
public:
    WheellessComboBox() { setFocusPolicy(Qt::StrongFocus); }

protected:
    void wheelEvent(QWheelEvent* event) override { event->ignore(); }
};

} // namespace signalbox::ui
