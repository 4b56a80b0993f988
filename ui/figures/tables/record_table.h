#pragma once

#include "ui/figures/tables/snapshot_model.h"
#include "ui/widgets/table_view.h"

namespace signalbox::ui {

class ColumnFitter;

/// The view of a SnapshotModel. Its selection is a record, not a row, so it survives updates, sorting and being
/// filtered out. The order of its columns is remembered.
class RecordTable : public TableView {
    Q_OBJECT

public:
    explicit RecordTable(TableSpec spec);
    ~RecordTable() override;

    [[nodiscard]] SnapshotModel& records() const { return *model_; }
    [[nodiscard]] ColumnFitter& columns() const { return *columns_; }

    /// Selects the record and, if asked, scrolls to it, without emitting chosen().
    void choose(std::optional<std::size_t> record, bool reveal = true);
    /// Adds a column that only this run has, after the first two and any earlier such.
    void addRunColumn(RecordColumn column);
    /// Forgets the run: its rows, its own columns, the selection and the order.
    void clear();
    /// Keeps the last row in sight as rows are added, until the user scrolls away from it.
    void followTail() { followsTail_ = true; }

Q_SIGNALS:
    /// The user selected this record.
    void chosen(std::size_t record);

protected:
    void selectionChanged(const QItemSelection& selected, const QItemSelection& deselected) override;
    void showEvent(QShowEvent* event) override;

private:
    [[nodiscard]] QString settingsKey() const;
    void dropRunColumns();
    void restoreSelection();

    SnapshotModel* model_;
    std::optional<std::size_t> record_;
    ColumnFitter* columns_ = nullptr;
    int runColumns_ = 0;
    bool reordering_ = false;
    bool reveal_ = false; ///< The selection is to be scrolled to once it has a row.
    bool followsTail_ = false;
    bool atTail_ = true;
};

} // namespace signalbox::ui
