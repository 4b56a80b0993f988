#pragma once

#include "ui/figures/tables/column_widths.h"
#include "ui/figures/tables/snapshot_model.h"

#include <QVariantMap>

class QMenu;
class QTableView;

namespace signalbox::ui {

/// Sizes a table's columns to a sample of its rows, and leaves out the least telling until the rest fit its width. The
/// columns that the user shows, hides or resizes stay so, and are remembered.
class ColumnFitter : public QObject {
    Q_OBJECT

public:
    ColumnFitter(QTableView& view, const SnapshotModel& model);

    /// Lists the columns that apply to the run, each with a tick.
    [[nodiscard]] QMenu* menu() const { return menu_; }
    /// Widths only grow, so that columns hold still, until this is called for another run.
    void forgetWidths();

Q_SIGNALS:
    /// `hidden` counts the columns that apply to the run and are not shown.
    void fitted(int hidden);

protected:
    bool eventFilter(QObject* watched, QEvent* event) override;

private:
    [[nodiscard]] const RecordColumn& columnAt(int index) const;
    [[nodiscard]] ColumnNeed needOf(int index) const;
    void measure();
    void fit();
    void listColumns();
    void remember() const;

    QTableView& view_;
    const SnapshotModel& model_;
    QMenu* menu_;
    // By the title in the table's spec.
    std::map<std::string, int> contentWidths_;
    QVariantMap chosenShown_;
    QVariantMap chosenWidths_;
    bool fitting_ = false;
    QTimer measureSoon_;
};

} // namespace signalbox::ui
