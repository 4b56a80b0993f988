#include "ui/figures/tables/column_fitter.h"

#include "ui/widgets/text.h"

#include <QApplication>
#include <QHeaderView>
#include <QMenu>
#include <QScopedValueRollback>
#include <QScrollBar>
#include <QSettings>
#include <QTableView>

namespace signalbox::ui {
namespace {

constexpr int columnPadding = 20;
constexpr int iconRoom = 34;

QString columnsKey(const QTableView& view, const char* what) {
    return QString("tables/%1-%2").arg(view.objectName(), what);
}

} // namespace

ColumnFitter::ColumnFitter(QTableView& view, const SnapshotModel& model)
    : QObject(&view), view_(view), model_(model), menu_(new QMenu(&view)),
      chosenShown_(QSettings().value(columnsKey(view, "shown")).toMap()),
      chosenWidths_(QSettings().value(columnsKey(view, "widths")).toMap()) {
    measureSoon_.setSingleShot(true);
    measureSoon_.setInterval(700);
    connect(&measureSoon_, &QTimer::timeout, this, &ColumnFitter::measure);
    const auto measureLater = [this] {
        if (contentWidths_.empty()) {
            measure();
        } else if (!measureSoon_.isActive()) {
            measureSoon_.start();
        }
    };
    connect(&model, &SnapshotModel::reordered, this, measureLater);
    connect(view.verticalScrollBar(), &QScrollBar::valueChanged, this, measureLater);
    connect(&model, &SnapshotModel::columnsInserted, this, &ColumnFitter::measure);
    connect(menu_, &QMenu::aboutToShow, this, &ColumnFitter::listColumns);

    QHeaderView* header = view.horizontalHeader();
    header->setContextMenuPolicy(Qt::CustomContextMenu);
    connect(header, &QWidget::customContextMenuRequested, this,
            [this, header](const QPoint& point) { menu_->popup(header->mapToGlobal(point)); });
    connect(header, &QHeaderView::sectionResized, this, [this, header](int index, int /*before*/, int width) {
        // The last column follows as another is dragged.
        const int edge = header->sectionViewportPosition(index) + width;
        const bool dragged = header->underMouse() && QApplication::mouseButtons() == Qt::LeftButton &&
                             std::abs(header->mapFromGlobal(QCursor::pos()).x() - edge) < columnPadding;
        if (!fitting_ && dragged) {
            chosenWidths_[qs(columnAt(index).title)] = width;
            remember();
        }
    });
    view.viewport()->installEventFilter(this);
}

void ColumnFitter::forgetWidths() {
    contentWidths_.clear();
}

bool ColumnFitter::eventFilter(QObject* /*watched*/, QEvent* event) {
    if (event->type() == QEvent::FontChange) {
        forgetWidths();
        measure();
    } else if (event->type() == QEvent::Resize) {
        fit();
    }
    return false;
}

const RecordColumn& ColumnFitter::columnAt(int index) const {
    return model_.spec().columns.at(static_cast<std::size_t>(index));
}

void ColumnFitter::measure() {
    constexpr int samples = 16;
    constexpr int mostLetters = 120;
    const int rows = model_.rowCount();
    const int top = std::max(view_.rowAt(0), 0);
    const QFontMetrics metrics = view_.fontMetrics();
    for (const RecordColumn& column : model_.spec().columns) {
        if (rows == 0 || !column.applies(*model_.snapshot())) {
            continue;
        }
        int& width = contentWidths_[column.title];
        for (int sample = 0; sample < std::min(samples, rows); ++sample) {
            for (const int row : {std::min(top + sample, rows - 1), std::min(top + samples + sample, rows - 1),
                                  rows - 1 - sample * std::max(rows / samples, 1)}) {
                const QString text = column.text(*model_.snapshot(), model_.recordAt(row));
                width = std::max(width, metrics.horizontalAdvance(firstLine(text, mostLetters)));
            }
        }
    }
    fit();
}

ColumnNeed ColumnFitter::needOf(int index) const {
    constexpr int widestWhole = 34;
    const RecordColumn& column = columnAt(index);
    const QString key = qs(column.title);
    if (!column.applies(*model_.snapshot()) || !chosenShown_.value(key, true).toBool()) {
        return {};
    }
    const int dropOrder = chosenShown_.contains(key) ? 0 : column.dropOrder;
    if (const int chosen = chosenWidths_.value(key).toInt(); chosen > 0) {
        return {chosen, chosen, dropOrder};
    }
    const QFontMetrics metrics = view_.fontMetrics();
    const int digit = metrics.horizontalAdvance('0');
    const int title = metrics.horizontalAdvance(model_.headerData(index, Qt::Horizontal, Qt::DisplayRole).toString());
    const auto padded = [&](int text) {
        return std::max(text + (column.icon != nullptr ? iconRoom : 0), title) + columnPadding;
    };
    const auto known = contentWidths_.find(column.title);
    const int content = known == contentWidths_.end() ? 0 : known->second;
    const int usual = column.width * digit;
    if (column.cuts) {
        return {padded(std::min(content, usual)), padded(content), dropOrder};
    }
    const int whole = std::min(content, widestWhole * digit);
    const int roomy = std::max(whole, usual);
    return {padded(column.numeric || column.meter != nullptr ? roomy : whole), padded(roomy), dropOrder};
}

void ColumnFitter::fit() {
    if (!model_.snapshot() || fitting_ || view_.horizontalHeader()->count() != model_.columnCount()) {
        return;
    }
    const QScopedValueRollback guard(fitting_, true);
    std::vector<ColumnNeed> needs(model_.spec().columns.size());
    for (int index = 0; ColumnNeed & need : needs) {
        need = needOf(index++);
    }
    const std::vector<int> widths = columnWidthsFor(needs, view_.viewport()->width());
    // Numbers are set to the right, where a stretched column would take them far from their row.
    QHeaderView& header = *view_.horizontalHeader();
    int last = header.count() - 1;
    while (last > 0 && widths.at(static_cast<std::size_t>(header.logicalIndex(last))) == 0) {
        --last;
    }
    header.setStretchLastSection(!columnAt(header.logicalIndex(last)).numeric);
    int hidden = 0;
    for (int index = 0; const int width : widths) {
        hidden += width == 0 && columnAt(index).applies(*model_.snapshot()) ? 1 : 0;
        view_.setColumnHidden(index, width == 0);
        if (width > 0) {
            view_.setColumnWidth(index, width);
        }
        ++index;
    }
    Q_EMIT fitted(hidden);
}

void ColumnFitter::listColumns() {
    menu_->clear();
    for (int index = 0; model_.snapshot() && index < model_.columnCount(); ++index) {
        if (!columnAt(index).applies(*model_.snapshot())) {
            continue;
        }
        const QString title = model_.headerData(index, Qt::Horizontal, Qt::DisplayRole).toString();
        QAction* action =
            menu_->addAction(withoutMnemonics(title), this, [this, key = qs(columnAt(index).title)](bool shown) {
                chosenShown_[key] = shown;
                remember();
                fit();
            });
        action->setCheckable(true);
        action->setChecked(!view_.isColumnHidden(index));
        action->setEnabled(index > 0);
    }
    menu_->addSeparator();
    menu_->addAction("&Fit to the Window", this, [this] {
        chosenShown_.clear();
        chosenWidths_.clear();
        remember();
        fit();
    });
}

void ColumnFitter::remember() const {
    QSettings settings;
    settings.setValue(columnsKey(view_, "shown"), chosenShown_);
    settings.setValue(columnsKey(view_, "widths"), chosenWidths_);
}

} // namespace signalbox::ui

#include "moc_column_fitter.cpp"
