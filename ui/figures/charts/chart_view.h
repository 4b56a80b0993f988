#pragma once

#include "core/model/units.h"
#include "ui/figures/charts/chart_layout.h"
#include "ui/figures/charts/series_scene.h"

#include <QPixmap>
#include <QPointer>
#include <QTimer>
#include <QWidget>

class QToolButton;

namespace signalbox::ui {

/// Shows a Chart as a card with title and legend. Hovering reads out values. Dragging, Ctrl with the wheel, or + and -
/// zoom along x, and the view then stays put until a double click, Home or its Follow button. The context menu saves
/// the chart as SVG or PNG and copies its data. Its Enlarge button, or Return, shows it in a large dialog.
class ChartView : public QWidget {
    Q_OBJECT

public:
    explicit ChartView(QWidget* parent = nullptr);

    /// Cheap: the work is done by the next paint, so a hidden chart costs nothing.
    void setChart(Chart chart);
    [[nodiscard]] const Chart& chart() const { return chart_; }

    /// Marks a moment on a chart that is `overTime`. `never` removes the mark.
    void setTimeCursor(Time time);

    /// From now on, zooming a chart that is `overTime` emits rangePicked(), for all charts to follow.
    void shareRange() { sharesRange_ = true; }

    /// Shows this part of the x axis whatever data arrives.
    void zoomTo(double from, double to);
    /// Shows all the data again, as it grows.
    void follow();
    [[nodiscard]] bool following() const { return !zoom_; }
    /// Makes each of the two zoom with the other, while both are `overTime`.
    void zoomWith(ChartView& other);
    /// Shows it in a large dialog, which keeps up with setChart().
    void enlarge();

    [[nodiscard]] QSize sizeHint() const override;
    [[nodiscard]] QSize minimumSizeHint() const override;

Q_SIGNALS:
    /// The user clicked this moment on a chart that is `overTime`.
    void timePicked(signalbox::Time time);
    /// See shareRange().
    void rangePicked(signalbox::Time from, signalbox::Time to);
    void zoomChanged();

protected:
    bool event(QEvent* event) override;
    void paintEvent(QPaintEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void mouseReleaseEvent(QMouseEvent* event) override;
    void mouseDoubleClickEvent(QMouseEvent* event) override;
    void wheelEvent(QWheelEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;
    void contextMenuEvent(QContextMenuEvent* event) override;

private:
    [[nodiscard]] bool zoomable() const;
    [[nodiscard]] bool dragging() const;

    void refresh();
    void setZoom(std::optional<Range> zoom);
    void zoomAround(double pixel, double factor);
    void shareZoom();
    void placeButtons();

    Chart chart_;
    std::optional<Range> zoom_;
    Time cursor_ = never;
    bool sharesRange_ = false;
    std::optional<QPointF> pointer_;
    std::optional<double> pressedAt_;
    QToolButton* followButton_;
    QToolButton* enlargeButton_;
    QPointer<ChartView> enlarged_;
    bool enlargeable_ = true;
    QTimer zoomSettled_; ///< A turn of the wheel has several steps, of which only the last is shared.
    // Made by refresh(). Hovering and moving the cursor only draw over the picture.
    std::optional<ChartLayout> layout_;
    QPixmap picture_;
    SeriesScene scene_;
};

} // namespace signalbox::ui
