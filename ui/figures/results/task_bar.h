#pragma once

#include "core/analysis/snapshot.h"

#include <QWidget>

namespace signalbox::ui {

/// All of a run's tasks as one bar, split by what has become of them.
void paintTaskBar(QPainter& painter, const QRectF& area, const TaskCounts& counts);

/// That bar, above a legend with the counts.
class TaskBar : public QWidget {
public:
    TaskBar();

    void present(const Snapshot& run);
    [[nodiscard]] QSize sizeHint() const override;

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    TaskCounts counts_;
    std::vector<std::pair<TaskPhase, QString>> legend_;
};

} // namespace signalbox::ui
