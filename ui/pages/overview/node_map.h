#pragma once

#include "core/model/watch_log.h"

#include <QWidget>

namespace signalbox::ui {

/// A watched cluster's nodes as squares in the colour of their state, above a count of each state.
class NodeMap : public QWidget {
public:
    NodeMap();

    /// Null shows none.
    void present(std::shared_ptr<const ClusterStatus> cluster);

protected:
    bool event(QEvent* event) override;
    void paintEvent(QPaintEvent* event) override;

private:
    /// Where the squares lie, row by row.
    struct Squares {
        QPoint origin;
        int side = 1;
        int columns = 1;

        [[nodiscard]] QRect of(int node) const {
            return {origin + QPoint(node % columns, node / columns) * side, QSize(side, side)};
        }
    };

    [[nodiscard]] int legendHeight() const;
    [[nodiscard]] Squares squares() const;
    void paintLegend(QPainter& painter) const;

    std::shared_ptr<const ClusterStatus> cluster_;
    std::map<NodeStatus::State, std::size_t> counts_;
};

} // namespace signalbox::ui
