#include "ui/shell/window/page_host.h"

#include "ui/figures/results/status_text.h"
#include "ui/pages/common/run_watcher.h"
#include "ui/shell/inspector/inspector.h"
#include "ui/shell/window/bars.h"
#include "ui/shell/window/range_bar.h"
#include "ui/widgets/icons.h"
#include "ui/widgets/panels.h"
#include "ui/widgets/text.h"

#include <QAction>
#include <QPainter>
#include <QSplitter>
#include <QStackedWidget>
#include <QTabBar>

namespace signalbox::ui {
namespace {

/// Flat tabs, of which the current is underlined. If the titles do not all fit, only the current one is shown.
class PageTabs : public QTabBar {
public:
    PageTabs() {
        setObjectName("pages");
        setAccessibleName("Pages");
        setAttribute(Qt::WA_Hover);
        setDrawBase(false);
        setExpanding(false);
        setUsesScrollButtons(false);
        setFocusPolicy(Qt::TabFocus);
        setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
        // Setting the icon size makes QTabBar measure its tabs again.
        connect(this, &QTabBar::currentChanged, this, [this] { setIconSize(iconSize()); });
    }

protected:
    [[nodiscard]] QSize tabSizeHint(int index) const override {
        return {index == currentIndex() || allFit() ? titledWidth(index) : side + 2 * padding,
                fontMetrics().height() + 18};
    }
    [[nodiscard]] QSize minimumTabSizeHint(int index) const override { return tabSizeHint(index); }

    void paintEvent(QPaintEvent* /*event*/) override {
        QPainter painter(this);
        painter.fillRect(rect(), color(Ink::Surface));
        painter.fillRect(0, height() - 1, width(), 1, color(Ink::Border));
        for (int index = 0; index < count(); ++index) {
            const QRect tab = tabRect(index);
            if (!isTabVisible(index)) {
                continue;
            }
            const bool current = index == currentIndex();
            if ((underMouse() && tab.contains(mapFromGlobal(QCursor::pos()))) || (current && hasFocus())) {
                painter.fillRect(tab.adjusted(0, 0, 0, -1), blend(color(Ink::Accent), color(Ink::Surface), 0.1));
            }
            if (current) {
                painter.fillRect(tab.left() + 4, height() - 3, tab.width() - 8, 3, color(Ink::Accent));
            }
            const QColor ink = color(current ? Ink::Accent : Ink::Text);
            icon(tabData(index).toString(), ink)
                .paint(&painter, QRect(tab.left() + padding, tab.center().y() - side / 2, side, side));
            if (tab.width() >= titledWidth(index)) {
                painter.setPen(ink);
                painter.drawText(tab.adjusted(padding + side + 6, 0, 0, -1), Qt::AlignVCenter, tabText(index));
            }
        }
    }

private:
    static constexpr int side = 16;
    static constexpr int padding = 12;

    [[nodiscard]] int titledWidth(int index) const {
        return side + 6 + fontMetrics().horizontalAdvance(tabText(index)) + 2 * padding;
    }
    [[nodiscard]] bool allFit() const {
        int total = 0;
        for (int index = 0; index < count(); ++index) {
            total += isTabVisible(index) ? titledWidth(index) : 0;
        }
        return total <= width();
    }
};

} // namespace

PageHost::PageHost(PageContext& context, SpeedBox& speed, QWidget* banner)
    : context_(context), tabs_(new PageTabs), stack_(new QStackedWidget), inspector_(new Inspector(context)),
      range_(new RangeBar(context)), scrub_(makeScrubBar(context, speed)) {
    for (const PageRow& row : pageTable()) {
        addPage(row);
    }
    // A page that cannot shrink must not force the window beyond the screen.
    stack_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Ignored);
    stack_->setMinimumSize(420, 300);
    auto* front = new QWidget;
    column(front, 0, 0, {makeWatchBar(context), banner, range_, {stack_, 1}, scrub_});
    QSplitter* split = splitter("pageAndInspector", front, inspector_);
    split->setStretchFactor(0, 1);
    column(this, 0, 0, {tabs_, {split, 1}});

    connect(tabs_, &QTabBar::currentChanged, this, &PageHost::refresh);
    connect(&context, &PageContext::pageRequested, this, &PageHost::showPage);
    connect(&context, &PageContext::scenarioChanged, this, &PageHost::nameTabs);
    connect(&context, &PageContext::runStarted, this, &PageHost::showRun);
    connect(&context, &PageContext::cursorChanged, this, [this] {
        // A page that follows the cursor is refreshed later, once the snapshot of that moment is ready.
        if (!slots_.at(static_cast<std::size_t>(tabs_->currentIndex())).page->followsCursor()) {
            refresh();
        }
    });
    connect(&context.run(), &RunWatcher::updated, this, &PageHost::refresh);
    connect(&context.run(), &RunWatcher::replaced, this, [this] {
        for (const Slot& slot : slots_) {
            slot.page->reset();
        }
    });
    refresh();
}

void PageHost::addPage(const PageRow& row) {
    Slot& slot = slots_.emplace_back(&row, row.make(context_));
    slot.page->setObjectName(QString(row.title) + " page");
    slot.page->setAccessibleName(row.title);
    stack_->addWidget(slot.page);
    if (row.withoutRun == WithoutRun::Hint) {
        slot.hint = new Hint(row.icon, row.question, "Simulate or launch the set-up, open a session, or watch a demo.");
        slot.hint->addButton(buttonFor(context_.action(Command::Simulate)));
        slot.hint->addButton(buttonFor(context_.action(Command::Open)));
        slot.hint->addButton(button("Demos", "home", [this] { showPage(PageId::Welcome); }));
        stack_->addWidget(slot.hint);
    }
    const int index = tabs_->addTab(row.title);
    tabs_->setTabData(index, row.icon);
    tabs_->setTabToolTip(index, QString("%1: %2").arg(row.title, row.question));

    auto* action = new QAction(icon(row.icon), row.title, this);
    if (index < 10) {
        action->setShortcut(QKeySequence(QString("Ctrl+%1").arg((index + 1) % 10)));
    }
    connect(action, &QAction::triggered, this, [this, index] { tabs_->setCurrentIndex(index); });
    actions_ << action;
}

bool PageHost::asksBeforeClosing(const std::function<void()>& close) {
    return std::ranges::any_of(slots_, [&](const Slot& slot) { return slot.page->asksBeforeClosing(close); });
}

void PageHost::showPage(PageId page) {
    tabs_->setCurrentIndex(static_cast<int>(std::ranges::find(pageTable(), page, &PageRow::id) - pageTable().begin()));
}

const PageRow& PageHost::frontRow() const {
    return *slots_.at(static_cast<std::size_t>(tabs_->currentIndex())).row;
}

void PageHost::showRun() {
    if (slots_.at(static_cast<std::size_t>(tabs_->currentIndex())).row->withoutRun == WithoutRun::Itself) {
        showPage(PageId::Overview);
    }
}

void PageHost::nameTabs() {
    const SnapshotPtr& run = context_.run().latest();
    const Vocabulary& words = run ? wordsOf(*run) : vocabularyOf(context_.scenario());
    for (const auto& [page, noun] : {std::pair{PageId::Tasks, words.task}, {PageId::Endpoints, words.endpoint}}) {
        const auto index = static_cast<int>(std::ranges::find(pageTable(), page, &PageRow::id) - pageTable().begin());
        if (const QString title = qs(noun.manyTitle); tabs_->tabText(index) != title) {
            tabs_->setTabText(index, title);
            actions_[index]->setText(title);
        }
    }
}

void PageHost::refresh() {
    const RunWatcher& run = context_.run();
    const SnapshotPtr latest = run.latest();
    for (int index = 0; const Slot& slot : slots_) {
        const bool applies = latest ? slot.page->appliesTo(*latest) : slot.row->withoutRun != WithoutRun::Hidden;
        if (tabs_->isTabVisible(index) != applies) {
            if (index == tabs_->currentIndex()) {
                const QSignalBlocker quiet(tabs_);
                showPage(PageId::Overview);
            }
            tabs_->setTabVisible(index, applies);
            actions_[index]->setEnabled(applies);
        }
        ++index;
    }
    const Slot& front = slots_.at(static_cast<std::size_t>(tabs_->currentIndex()));
    const bool showsRun = latest && front.row->withoutRun != WithoutRun::Itself;
    stack_->setCurrentWidget(latest || front.hint == nullptr ? static_cast<QWidget*>(front.page) : front.hint);
    nameTabs();
    range_->setPage(showsRun && front.page->showsTime(), front.page->followsTaskFilter());
    scrub_->setVisible(showsRun && front.page->showsTime());
    inspector_->setWanted(showsRun);
    const SnapshotPtr& atCursor = front.page->takesWholeRun() ? run.shown() : run.inRange();
    if (const SnapshotPtr snapshot = front.page->followsCursor() ? atCursor : latest) {
        front.page->present(snapshot);
    }
}

} // namespace signalbox::ui
