#include "ui/figures/tables/record_table.h"

#include "ui/theme/theme.h"

#include <QHeaderView>
#include <QPainter>
#include <QScopedValueRollback>
#include <QScrollBar>
#include <QSettings>
#include <QStyledItemDelegate>

namespace signalbox::ui {
namespace {

constexpr int firstRunColumn = 2;

/// The allocated share fills the cell, and the measured one underlines it.
class MeterDelegate : public QStyledItemDelegate {
public:
    using QStyledItemDelegate::QStyledItemDelegate;

    void paint(QPainter* painter, const QStyleOptionViewItem& option, const QModelIndex& index) const override {
        QStyleOptionViewItem plain = option;
        if ((option.state & QStyle::State_Selected) != 0) {
            painter->fillRect(option.rect, option.palette.highlight());
        }
        // Drawn as selected, an icon would be tinted, which would hide the colour that gives its meaning.
        plain.state &= ~(QStyle::State_HasFocus | QStyle::State_Selected);
        plain.rect.adjust(2, 0, -3, 0);
        const std::optional<Meter> meter = static_cast<const SnapshotModel*>(index.model())->meterAt(index);
        QStyledItemDelegate::paint(painter, plain, index);
        if (!meter) {
            return;
        }
        const QRect track = option.rect.adjusted(2, 3, -6, -3);
        const auto part = [&](double share) {
            return QRect(track.topLeft(), QSize(qRound(track.width() * std::clamp(share, 0.0, 1.0)), track.height()));
        };
        painter->fillRect(track, color(Ink::Grid));
        painter->fillRect(part(meter->allocated), blend(color(Ink::Accent), color(Ink::Surface), 0.38));
        if (meter->measured) {
            painter->fillRect(part(*meter->measured).adjusted(0, track.height() - 3, 0, 0), color(Ink::Orange));
        }
        painter->setPen(color(Ink::Text));
        drawElided(*painter, track.adjusted(5, 0, -2, 0), index.data().toString());
    }
};

} // namespace

RecordTable::RecordTable(TableSpec spec) : TableView(spec.name), model_(new SnapshotModel(std::move(spec), this)) {
    setModel(model_);
    setItemDelegate(new MeterDelegate(this));
    for (int index = 0; const RecordColumn& each : model_->spec().columns) {
        setColumnDigits(index++, each.width);
    }
    horizontalHeader()->setSectionsMovable(true);
    setSortingEnabled(true);
    horizontalHeader()->restoreState(QSettings().value(settingsKey()).toByteArray());
    horizontalHeader()->setSortIndicatorClearable(true);
    sortByColumn(-1, Qt::AscendingOrder);

    connect(model_, &SnapshotModel::aboutToReorder, this, [this] {
        reordering_ = true;
        // Removing the current row would make Qt choose a neighbour and scroll to it.
        setAutoScroll(false);
    });
    connect(model_, &SnapshotModel::reordered, this, [this] {
        hideUnusedColumns();
        widenColumns();
        restoreSelection();
        setAutoScroll(true);
        reordering_ = false;
    });
    connect(verticalScrollBar(), &QScrollBar::valueChanged, this,
            [this](int value) { atTail_ = value == verticalScrollBar()->maximum(); });
    connect(verticalScrollBar(), &QScrollBar::rangeChanged, this, [this](int /*least*/, int most) {
        if (followsTail_ && atTail_ && !record_ && horizontalHeader()->sortIndicatorSection() < 0) {
            verticalScrollBar()->setValue(most);
        }
    });
}

RecordTable::~RecordTable() {
    dropRunColumns();
    QSettings().setValue(settingsKey(), horizontalHeader()->saveState());
}

QString RecordTable::settingsKey() const {
    return QString("tables/%1-%2").arg(objectName()).arg(model_->columnCount());
}

void RecordTable::choose(std::optional<std::size_t> record, bool reveal) {
    if (record != record_) {
        record_ = record;
        reveal_ = reveal_ || reveal;
        restoreSelection();
    }
}

void RecordTable::clear() {
    record_.reset();
    atTail_ = true;
    model_->clear();
    sortByColumn(-1, Qt::AscendingOrder);
    dropRunColumns();
}

void RecordTable::addRunColumn(RecordColumn column) {
    const int position = firstRunColumn + runColumns_++;
    const int digits = column.width;
    narrowColumns();
    model_->addColumn(position, std::move(column));
    setColumnDigits(position, digits);
    widenColumns();
}

void RecordTable::dropRunColumns() {
    narrowColumns();
    for (; runColumns_ > 0; --runColumns_) {
        model_->dropColumn(firstRunColumn);
    }
}

void RecordTable::hideUnusedColumns() {
    if (const SnapshotPtr& snapshot = model_->snapshot()) {
        for (int index = 0; const RecordColumn& each : model_->spec().columns) {
            setColumnHidden(index++, !each.applies(*snapshot));
        }
    }
}

void RecordTable::widenColumns() {
    constexpr int samples = 40;
    const int rows = model_->rowCount();
    if (widened_ || rows == 0) {
        return;
    }
    widened_.emplace();
    const Snapshot& snapshot = *model_->snapshot();
    const int most = fontMetrics().horizontalAdvance('0') * 26;
    for (int index = 0; index + 1 < model_->columnCount(); ++index) {
        const RecordColumn& each = model_->spec().columns[static_cast<std::size_t>(index)];
        int needed = 0;
        for (int line = rows - 1; line >= 0; line -= 1 + rows / samples) {
            needed =
                std::max(needed, fontMetrics().horizontalAdvance(each.text(snapshot, model_->recordAt(line)).left(60)));
        }
        needed = std::min(needed + (each.icon != nullptr ? 42 : 22), most);
        if (!isColumnHidden(index) && needed > columnWidth(index)) {
            widened_->push_back({index, columnWidth(index), needed});
            setColumnWidth(index, needed);
        }
    }
}

void RecordTable::narrowColumns() {
    for (const Widened& change : std::exchange(widened_, std::nullopt).value_or(std::vector<Widened>())) {
        if (columnWidth(change.column) == change.to) {
            setColumnWidth(change.column, change.from);
        }
    }
}

void RecordTable::restoreSelection() {
    const QScopedValueRollback guard(reordering_, true);
    const int line = record_ ? model_->rowOf(*record_) : -1;
    if (line < 0) {
        selectionModel()->clear();
        return;
    }
    const QModelIndex cell = model_->index(line, 0);
    if (currentIndex().row() != line || !selectionModel()->isSelected(cell)) {
        selectionModel()->setCurrentIndex(cell, QItemSelectionModel::ClearAndSelect | QItemSelectionModel::Rows);
    }
    if (isVisible() && std::exchange(reveal_, false)) {
        executeDelayedItemsLayout();
        updateGeometries();
        scrollTo(cell);
    }
}

void RecordTable::selectionChanged(const QItemSelection& selected, const QItemSelection& deselected) {
    TableView::selectionChanged(selected, deselected);
    if (!reordering_ && !selected.isEmpty()) {
        record_ = model_->recordAt(selected.front().top());
        Q_EMIT chosen(*record_);
    }
}

void RecordTable::showEvent(QShowEvent* event) {
    TableView::showEvent(event);
    restoreSelection();
}

} // namespace signalbox::ui

#include "moc_record_table.cpp"
