#include "ui/pages/overview/card_grid.h"

#include "ui/figures/charts/chart_view.h"
#include "ui/pages/common/page_context.h"
#include "ui/pages/overview/endpoint_panel.h"
#include "ui/pages/overview/overview_cards.h"

#include <QElapsedTimer>

namespace signalbox::ui {

CardGrid::CardGrid(PageContext& context, EndpointPanel* endpoints) {
    for (const OverviewCard& card : overviewCards()) {
        Slot& slot = slots_.emplace_back();
        slot.widget = endpoints;
        if (card.make != nullptr) {
            slot.widget = slot.view = new ChartView;
            slot.view->setObjectName(card.name);
            context.link(*slot.view);
        }
        slot.widget->setParent(this);
        slot.widget->hide();
    }
    ticks_.setInterval(35);
    connect(&ticks_, &QTimer::timeout, this, &CardGrid::refreshNext);
}

void CardGrid::present(const SnapshotPtr& snapshot, std::vector<std::size_t> wanted) {
    if (std::exchange(snapshot_, snapshot) != snapshot) {
        for (Slot& slot : slots_) {
            slot.stale = slot.view != nullptr;
        }
    }
    wanted_ = std::move(wanted);
    arrange();
}

void CardGrid::reset() {
    snapshot_.reset();
    for (Slot& slot : slots_) {
        slot.making.cancel();
        slot.stale = false;
        slot.rest = {};
        if (slot.view != nullptr) {
            slot.view->setChart({});
        }
    }
}

QSize CardGrid::minimumSizeHint() const {
    return QSize(14, 6) * fontMetrics().height();
}

void CardGrid::resizeEvent(QResizeEvent* /*event*/) {
    arrange();
}

void CardGrid::arrange() {
    constexpr int gap = 8;
    const QSize readable = QSize(20, 10) * fontMetrics().height();
    const int rows = std::clamp(height() / readable.height(), 1, 2);
    const int count = std::min(static_cast<int>(wanted_.size()), rows * std::clamp(width() / readable.width(), 1, 3));
    const int columns = (count + rows - 1) / rows;
    const auto shown = std::span(wanted_).first(static_cast<std::size_t>(count));
    for (int place = 0; const std::size_t card : shown) {
        const int across = place / rows;
        const int down = place++ % rows;
        const int below = place == count ? rows : down + 1;
        slots_[card].widget->setGeometry(QRect(
            QPoint((width() + gap) * across / columns, (height() + gap) * down / rows),
            QPoint((width() + gap) * (across + 1) / columns - gap - 1, (height() + gap) * below / rows - gap - 1)));
    }
    for (std::size_t card = 0; card < slots_.size(); ++card) {
        slots_[card].widget->setVisible(std::ranges::count(shown, card) > 0);
    }
    if (!ticks_.isActive()) {
        ticks_.start();
        refreshNext();
    }
}

bool CardGrid::refresh(std::size_t card) {
    Slot& slot = slots_[card];
    if (!slot.stale || slot.widget->isHidden() || slot.making.busy() || !slot.rest.hasExpired()) {
        return false;
    }
    slot.stale = false;
    QElapsedTimer clock;
    clock.start();
    slot.making.start([run = snapshot_, make = overviewCards()[card].make](Job::Control&) { return make(*run); },
                      [&slot, clock](Chart chart) {
                          slot.view->setChart(std::move(chart));
                          // So that a chart which reads every task does not take a whole core from the run.
                          slot.rest.setRemainingTime(2 * clock.elapsed());
                      });
    return true;
}

void CardGrid::refreshNext() {
    for (std::size_t tried = 0; tried < slots_.size(); ++tried) {
        if (refresh(std::exchange(next_, (next_ + 1) % slots_.size()))) {
            return;
        }
    }
    if (std::ranges::none_of(slots_, [](const Slot& slot) { return slot.stale && !slot.widget->isHidden(); })) {
        ticks_.stop();
    }
}

} // namespace signalbox::ui
