#include "ui/figures/tables/record_table.h"

#include "ui/figures/tables/column_fitter.h"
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

    horizontalHeader()->setSectionsMovable(true);
    setSortingEnabled(true);
    horizontalHeader()->restoreState(QSettings().value(settingsKey()).toByteArray());
    horizontalHeader()->setSortIndicatorClearable(true);
    sortByColumn(-1, Qt::AscendingOrder);

    columns_ = new ColumnFitter(*this, *model_);

    connect(model_, &SnapshotModel::aboutToReorder, this, [this] {
        reordering_ = true;
        // Removing the current row would make Qt choose a neighbour and scroll to it.
        setAutoScroll(false);
    });
    connect(model_, &SnapshotModel::reordered, this, [this] {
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
    columns_->forgetWidths();
}

void RecordTable::addRunColumn(RecordColumn column) {
    model_->addColumn(firstRunColumn + runColumns_++, std::move(column));
}

void RecordTable::dropRunColumns() {
    for (; runColumns_ > 0; --runColumns_) {
        model_->dropColumn(firstRunColumn);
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
