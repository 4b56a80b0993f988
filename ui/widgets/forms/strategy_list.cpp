#include "ui/widgets/forms/strategy_list.h"

#include "core/strategy/strategies.h"
#include "ui/theme/theme.h"
#include "ui/widgets/forms/strategy_form.h"
#include "ui/widgets/text.h"

#include <QAbstractItemView>
#include <QPainter>
#include <QStyledItemDelegate>

namespace signalbox::ui {
namespace {

/// A family's heading is drawn as the top of its first item, so that every row of the list is a strategy.
class StrategyDelegate : public QStyledItemDelegate {
public:
    explicit StrategyDelegate(QAbstractItemView& view) : QStyledItemDelegate(&view), view_(view) {}

    [[nodiscard]] QSize sizeHint(const QStyleOptionViewItem& option, const QModelIndex& index) const override {
        const QRect text = option.fontMetrics.boundingRect(summaryArea(option, 0), Qt::TextWordWrap, summaryAt(index));
        return {text.right(), headingHeight(option, index) + text.height() + 2 * padding};
    }

    void paint(QPainter* painter, const QStyleOptionViewItem& option, const QModelIndex& index) const override {
        QStyleOptionViewItem item = option;
        item.rect.setTop(option.rect.top() + headingHeight(option, index));
        item.decorationAlignment = Qt::AlignCenter;
        item.palette.setColor(QPalette::Highlight, blend(color(Ink::Accent), color(Ink::Surface), 0.22));
        item.palette.setColor(QPalette::HighlightedText, color(Ink::Text));
        item.state &= ~QStyle::State_HasFocus;
        QStyledItemDelegate::paint(painter, item, index);

        painter->save();
        painter->setPen(color(Ink::MutedText));
        QRect summary = summaryArea(option, item.rect.top() + padding);
        summary.setBottom(item.rect.bottom());
        painter->drawText(summary, Qt::TextWordWrap, summaryAt(index));
        if (item.rect != option.rect) {
            painter->setFont(scaled(option.font, 1, QFont::DemiBold));
            painter->setPen(color(Ink::Text));
            painter->drawText(option.rect.adjusted(2 * padding, 0, 0, -item.rect.height() - 1), Qt::AlignBottom,
                              capitalised(qs(strategyAt(index).family)));
        }
        painter->restore();
    }

private:
    static constexpr int padding = 2;

    static const StrategyRow& strategyAt(const QModelIndex& index) {
        return findStrategy(index.data().toString().toStdString());
    }
    static QString summaryAt(const QModelIndex& index) { return summaryOf(strategyAt(index).name); }

    static int headingHeight(const QStyleOptionViewItem& option, const QModelIndex& index) {
        const bool first =
            index.row() == 0 || strategyAt(index).family != strategyAt(index.siblingAtRow(index.row() - 1)).family;
        return first ? option.fontMetrics.height() + 4 * padding : 0;
    }

    [[nodiscard]] QRect summaryArea(const QStyleOptionViewItem& option, int top) const {
        const int line = option.fontMetrics.height();
        return {11 * line, top, view_.minimumWidth() - 13 * line, 10 * line};
    }

    const QAbstractItemView& view_;
};

} // namespace

void showStrategiesByFamily(QAbstractItemView& view) {
    view.setItemDelegate(new StrategyDelegate(view));
}

} // namespace signalbox::ui
