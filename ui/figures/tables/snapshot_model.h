#pragma once

#include "core/model/vocabulary.h"
#include "ui/figures/tables/row_order.h"
#include "ui/widgets/job.h"

#include <QAbstractTableModel>
#include <QDeadlineTimer>
#include <QIcon>
#include <QTimer>

namespace signalbox::ui {

/// Shares of a capacity, drawn as a bar behind a cell's text.
struct Meter {
    double allocated = 0;
    std::optional<double> measured;
};

struct RecordColumn {
    std::string title;
    int width = 10; ///< In digits: the least of a number, a meter or text that `cuts`. Other text gets what it needs.
    bool numeric = false;
    std::function<QString(const Snapshot&, std::size_t record)> text;
    SortKey key;
    QIcon (*icon)(const Snapshot&, std::size_t record) = nullptr;
    std::optional<Meter> (*meter)(const Snapshot&, std::size_t record) = nullptr;
    const char* tip = "";
    /// The column is hidden for a run of which this is false.
    bool (*applies)(const Snapshot&) = [](const Snapshot&) { return true; };
    /// If it is set, the run's own word for the thing takes the place of the title.
    Noun Vocabulary::* noun = nullptr;
    /// Where there is no room for all columns, those with the highest number are left out. 0 never is.
    int dropOrder = 0;
    bool cuts = false; ///< Its text is cut short before any column is left out.
};

/// One kind of record of a snapshot, as a table.
struct TableSpec {
    const char* name = "";
    std::size_t (*count)(const Snapshot&) = nullptr;
    std::vector<RecordColumn> columns;
    SortKey order; ///< Of the rows, while no column sorts them.
};

/// Shows a snapshot's records without copying them, and sorts and filters them off the window's thread. It is never
/// reset while a run goes on: rows are added or removed at the end, and the rest change their data.
class SnapshotModel : public QAbstractTableModel {
    Q_OBJECT

public:
    explicit SnapshotModel(TableSpec spec, QObject* parent = nullptr);

    /// Snapshots must be of one run, until clear().
    void present(SnapshotPtr snapshot);
    void clear();
    void setFilter(RecordFilter filter);
    /// A column that only this run has.
    void addColumn(int position, RecordColumn column);
    void dropColumn(int position);
    void sort(int column, Qt::SortOrder order) override;

    [[nodiscard]] const TableSpec& spec() const { return spec_; }
    /// The one that the rows show; null if there is none.
    [[nodiscard]] const SnapshotPtr& snapshot() const { return shown_; }
    /// Whether the rows follow the latest filter and order.
    [[nodiscard]] bool settled() const { return !queryChanged_; }
    [[nodiscard]] std::size_t recordAt(int row) const;
    /// Null while each record has the row of its own number. Any thread may read it.
    [[nodiscard]] const std::shared_ptr<const RowOrder>& order() const { return order_; }
    /// Negative if it has no row.
    [[nodiscard]] int rowOf(std::size_t record) const;
    [[nodiscard]] std::optional<Meter> meterAt(const QModelIndex& index) const;

    [[nodiscard]] int rowCount(const QModelIndex& parent = {}) const override;
    [[nodiscard]] int columnCount(const QModelIndex& parent = {}) const override;
    [[nodiscard]] QVariant data(const QModelIndex& index, int role) const override;
    [[nodiscard]] QVariant headerData(int section, Qt::Orientation orientation, int role) const override;

Q_SIGNALS:
    /// These enclose each change of which record is in which row.
    void aboutToReorder();
    void reordered();

private:
    /// Whether an order of an earlier snapshot still names the same records. A watch numbers them anew.
    [[nodiscard]] bool suitsLatest(const RowOrder& order) const;
    void requery();
    void startOrdering();
    void install(SnapshotPtr snapshot, std::shared_ptr<const RowOrder> order);

    TableSpec spec_;
    TableQuery query_;
    SnapshotPtr latest_;
    SnapshotPtr shown_;
    std::shared_ptr<const RowOrder> order_; ///< Null while each record's row is its own number.
    int rows_ = 0;
    const Vocabulary* words_ = &taskWords;
    bool queryChanged_ = false;
    Job ordering_;
    QDeadlineTimer nextSortAllowed_;
    QTimer reorderTimer_;
};

} // namespace signalbox::ui
