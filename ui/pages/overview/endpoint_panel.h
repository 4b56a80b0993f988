#pragma once

#include "core/analysis/snapshot.h"

#include <QWidget>

namespace signalbox::ui {

/// Every endpoint's state and load at a glance: a labelled bar each while they fit, and otherwise a cell each.
class EndpointPanel : public QWidget {
    Q_OBJECT

public:
    EndpointPanel();

    /// With `means`, it shows what was allocated on average in place of what is now. See showsMeans().
    void present(SnapshotPtr snapshot, bool means = false);
    void setSelected(EndpointId endpoint);
    /// Where the endpoint is drawn.
    [[nodiscard]] QRectF placeOf(EndpointId endpoint) const { return grid().cell(endpoint.index()); }

    [[nodiscard]] QSize minimumSizeHint() const override { return {220, 130}; }

Q_SIGNALS:
    void picked(signalbox::EndpointId endpoint);

protected:
    bool event(QEvent* event) override;
    void paintEvent(QPaintEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;

private:
    /// Filled column by column.
    struct Grid {
        QPointF origin;
        QSizeF size; ///< Of a cell.
        std::size_t rows = 1;
        bool labelled = true;

        [[nodiscard]] QRectF cell(std::size_t index) const;
    };

    [[nodiscard]] Grid grid() const;
    [[nodiscard]] EndpointId endpointAt(const QPointF& point) const;
    [[nodiscard]] QString summary() const;
    [[nodiscard]] double loadShown(EndpointId endpoint) const;
    [[nodiscard]] QString captionOf(EndpointId endpoint, bool brief) const;
    void paintRow(QPainter& painter, const QRectF& area, EndpointId endpoint, double nameWidth) const;
    void paintCell(QPainter& painter, const QRectF& area, EndpointId endpoint) const;
    /// Only if there is room, and there are more of them than endpoints.
    void paintNodes(QPainter& painter, QRectF area) const;

    SnapshotPtr snapshot_;
    std::optional<Resource> meanOf_; ///< Set while it shows means.
    EndpointId selected_;
};

} // namespace signalbox::ui
