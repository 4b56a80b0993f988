#include "ui/shell/window/range_bar.h"

#include "core/model/watch_log.h"
#include "ui/pages/common/page_context.h"
#include "ui/pages/common/run_watcher.h"
#include "ui/shell/window/range_dialogs.h"
#include "ui/widgets/icons.h"
#include "ui/widgets/panels.h"
#include "ui/widgets/text.h"

#include <QAction>
#include <QPainter>

namespace signalbox::ui {
namespace {

QToolButton* flatButtonFor(QAction* action, Qt::ToolButtonStyle style = Qt::ToolButtonTextBesideIcon) {
    QToolButton* control = buttonFor(action);
    control->setAutoRaise(true);
    control->setToolButtonStyle(style);
    return control;
}

/// "user ada, 9-16 CPUs".
QString filterText(const TaskSelection& filter) {
    QStringList parts;
    for (const TaskFacet& facet : taskFacets()) {
        if (const std::optional<std::string>& name = filter.*facet.choice) {
            parts << (name->empty() ? QString("no %1").arg(facet.title) : facet.title + (' ' + qs(*name)));
        }
    }
    if (filter.size) {
        parts << qs(filter.size->name);
    }
    return parts.join(", ");
}

} // namespace

RangeBar::RangeBar(PageContext& context)
    : context_(context),
      choose_(addCommand("Go to &Date…", "calendar", QKeySequence("Ctrl+D"), [this] { askForRange(this, context_); })),
      earlier_(addCommand("&Earlier", "step-back", QKeySequence("Alt+Left"), [this] { step(-1); })),
      later_(addCommand("&Later", "step-on", QKeySequence("Alt+Right"), [this] { step(1); })),
      clear_(addCommand("&Whole Run", "close", QKeySequence("Ctrl+Shift+D"), [this] { context_.setRange({}); })),
      zone_(addCommand("Time &Zone…", "eta", {}, [this] { askForZone(this, context_); })),
      filter_(
          addCommand("F&ilter…", "filter", QKeySequence("Ctrl+Shift+F"), [this] { askForTaskFilter(this, context_); })),
      unfilter_(addCommand("&Clear Filter", "close", {}, [this] { context_.setTaskFilter({}); })),
      mine_(addCommand("&Mine", "", QKeySequence("Ctrl+M"), [this] { toggleMine(); })),
      clearButton_(flatButtonFor(clear_)), zoneButton_(flatButtonFor(zone_)), filterButton_(flatButtonFor(filter_)),
      unfilterButton_(flatButtonFor(unfilter_, Qt::ToolButtonIconOnly)),
      mineButton_(flatButtonFor(mine_, Qt::ToolButtonTextOnly)), range_(new ElidedLabel), filterText_(new ElidedLabel) {
    setObjectName("rangeBar");
    range_->setObjectName("range");
    filterText_->setObjectName("taskFilter");
    filterText_->setFont(scaled(font(), 1, QFont::DemiBold));
    mine_->setCheckable(true);
    mineButton_->setAutoRaise(false);
    row(this, 0, 4,
        {flatButtonFor(choose_), flatButtonFor(earlier_, Qt::ToolButtonIconOnly), range_,
         flatButtonFor(later_, Qt::ToolButtonIconOnly), clearButton_, emptySpace(1), mineButton_, filterButton_,
         filterText_, unfilterButton_, zoneButton_})
        ->setContentsMargins(8, 2, 8, 3);
    context.setRangeActions({choose_, earlier_, later_, clear_, zone_, filter_, mine_, unfilter_});

    connect(&context.run(), &RunWatcher::updated, this, &RangeBar::refresh);
    connect(&context, &PageContext::taskFilterChanged, this, &RangeBar::refresh);
    refresh();
}

QAction* RangeBar::addCommand(const QString& text, const char* iconName, const QKeySequence& key,
                              std::function<void()> use) {
    auto* action = new QAction(*iconName != '\0' ? icon(iconName) : QIcon(), text, this);
    action->setShortcut(key);
    if (!key.isEmpty()) {
        action->setToolTip(QString("%1 (%2)").arg(action->iconText(), key.toString(QKeySequence::NativeText)));
    }
    connect(action, &QAction::triggered, this, std::move(use));
    return action;
}

void RangeBar::setPage(bool showsRun, bool followsTaskFilter) {
    showsRun_ = showsRun;
    followsTaskFilter_ = followsTaskFilter;
    refresh();
}

void RangeBar::step(int steps) {
    context_.setRange(shifted(*context_.range(), steps, context_.run().latest()->calendar.get()));
}

void RangeBar::toggleMine() {
    TaskSelection filter = context_.taskFilter();
    filter.user = mine_->isChecked() ? std::optional(context_.run().latest()->cluster->user) : std::nullopt;
    context_.setTaskFilter(std::move(filter));
}

void RangeBar::refresh() {
    const SnapshotPtr& run = context_.run().latest();
    const bool usable = showsRun_ && run && run->depth == Depth::Full && run->begin != never;
    const std::optional<TimeRange>& range = context_.range();
    const bool bounded = usable && range && range->from != TimeRange().from && range->to != never;
    const bool filtered = followsTaskFilter_ && !context_.taskFilter().keepsAll();
    choose_->setEnabled(usable);
    earlier_->setEnabled(bounded && range->from > run->begin);
    later_->setEnabled(bounded && range->to < run->now);
    clear_->setEnabled(range.has_value());
    zone_->setEnabled(usable && run->calendar && !run->calendar->zoneName().empty());
    filter_->setEnabled(usable && followsTaskFilter_);
    const ClusterStatus* cluster = run ? run->cluster.get() : nullptr;
    mine_->setVisible(cluster != nullptr);
    mine_->setEnabled(usable && followsTaskFilter_);
    mine_->setChecked(cluster != nullptr && context_.taskFilter().user == cluster->user);
    mineButton_->setVisible(cluster != nullptr && followsTaskFilter_);
    unfilter_->setEnabled(!context_.taskFilter().keepsAll());
    setVisible(showsRun_ && run && (run->calendar || range || filtered));
    if (run) {
        showRange();
        showFilter();
    }
    update();
}

void RangeBar::showRange() {
    const Snapshot& run = *context_.run().latest();
    const Calendar* calendar = run.calendar.get();
    const std::optional<TimeRange>& range = context_.range();
    QString text = range ? capitalised(qs(rangeText(*range, calendar)))
                         : QString(context_.run().watched() ? "All that is kept" : "The whole run");
    if (!range && calendar != nullptr && run.begin != never) {
        const QString first = qs(calendar->text(run.begin, "%-d %b %Y"));
        const QString last = qs(calendar->text(run.now, "%-d %b %Y"));
        text += ", " + (first == last ? first : first + " to " + last);
    }
    range_->setText(text);
    range_->setFont(scaled(font(), 1, range ? QFont::DemiBold : QFont::Normal));
    clearButton_->setVisible(range.has_value());
    choose_->setText(calendar != nullptr ? "Go to &Date…" : "Choose a Time Ran&ge…");

    zoneButton_->setVisible(calendar != nullptr);
    if (calendar != nullptr) {
        zone_->setIconText(
            withoutMnemonics(calendar->zoneName().empty() ? "Times as logged" : qs(calendar->zoneName())));
        zone_->setToolTip(
            calendar->zoneName().empty()
                ? "The log names no time zone. To give it one, set Time zone in the settings and open it again."
                : "The time zone of all dates");
    }
}

void RangeBar::showFilter() {
    const QString text = followsTaskFilter_ ? filterText(context_.taskFilter()) : QString();
    filterButton_->setVisible(followsTaskFilter_);
    filterText_->setText("Only " + text);
    filterText_->setVisible(!text.isEmpty());
    unfilterButton_->setVisible(!text.isEmpty());
}

void RangeBar::paintEvent(QPaintEvent* /*event*/) {
    const bool narrowed = context_.range() || !filterText_->isHidden();
    QPainter painter(this);
    painter.fillRect(rect(), blend(color(Ink::Accent), color(Ink::Surface), narrowed ? 0.14 : 0));
    painter.fillRect(0, height() - 1, width(), 1, color(Ink::Border));
}

} // namespace signalbox::ui
