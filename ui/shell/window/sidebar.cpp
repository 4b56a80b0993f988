#include "ui/shell/window/sidebar.h"

#include "ui/figures/results/status_text.h"
#include "ui/figures/results/task_bar.h"
#include "ui/pages/common/run_watcher.h"
#include "ui/shell/controllers/run_list.h"
#include "ui/widgets/panels.h"
#include "ui/widgets/text.h"

#include <QAction>
#include <QListView>
#include <QPainter>
#include <QScopedValueRollback>
#include <QStyledItemDelegate>
#include <QToolButton>

namespace signalbox::ui {
namespace {

class RunDelegate : public QStyledItemDelegate {
public:
    using QStyledItemDelegate::QStyledItemDelegate;

    [[nodiscard]] QSize sizeHint(const QStyleOptionViewItem& option, const QModelIndex& /*index*/) const override {
        return {100, 2 * option.fontMetrics.height() + 24};
    }

    void paint(QPainter* painter, const QStyleOptionViewItem& option, const QModelIndex& index) const override {
        const ListedRun& run =
            static_cast<const RunList*>(index.model())->runs()[static_cast<std::size_t>(index.row())];
        const bool live = isStillLive(run.info, run.state);
        if ((option.state & (QStyle::State_Selected | QStyle::State_MouseOver)) != 0) {
            const bool selected = (option.state & QStyle::State_Selected) != 0;
            const QColor background = blend(color(Ink::Accent), color(Ink::Surface), selected ? 0.13 : 0.05);
            paintCard(*painter, option.rect.adjusted(0, 1, 0, -1), background, background);
        }
        painter->save();
        QRect line = option.rect.adjusted(8, 6, -8, 0);
        line.setHeight(option.fontMetrics.height());
        const auto write = [&](const QRect& place, Qt::Alignment side, const QString& text, Ink ink,
                               QFont::Weight weight) {
            painter->setFont(scaled(option.font, 1, weight));
            painter->setPen(color(ink));
            drawElided(*painter, place, text, side);
        };
        swatchOf(strategyInk(run.info.strategy)).paint(painter, QRect(line.left() - 2, line.center().y() - 7, 14, 14));
        write(line.adjusted(16, 0, 0, 0), Qt::AlignLeft, run.title(), Ink::Text, QFont::DemiBold);
        line.translate(0, line.height() + 1);
        const QString progress = run.progressText();
        write(line, Qt::AlignRight, progress, Ink::MutedText, QFont::Normal);
        write(line.adjusted(0, 0, -option.fontMetrics.horizontalAdvance(progress) - 6, 0), Qt::AlignLeft,
              live ? "● LIVE" : presentModeWord(run.info, run.state), live ? Ink::Bad : Ink::MutedText,
              live ? QFont::Bold : QFont::Normal);
        paintTaskBar(*painter, QRectF(line.left(), line.bottom() + 4, line.width(), 4), run.tasks);
        painter->restore();
    }
};

QLabel* sidebarHeading(const QString& text) {
    QLabel* heading = plainLabel(text.toUpper(), Tone::Muted);
    heading->setFont(scaled(heading->font(), 0.88, QFont::DemiBold));
    heading->setContentsMargins(8, 6, 0, 4);
    return heading;
}

constexpr std::array setupParts{Command::EditTasks, Command::EditEndpoints, Command::EditFunctions,
                                Command::EditStrategy};

} // namespace

Sidebar::Sidebar(PageContext& context, RunList& runs)
    : context_(context), runs_(runs), list_(new QListView), name_(new ElidedLabel) {
    setObjectName("sidebar");
    list_->setAccessibleName("Runs");
    list_->setModel(&runs);
    list_->setItemDelegate(new RunDelegate(list_));
    list_->setFrameShape(QFrame::NoFrame);
    list_->setUniformItemSizes(true);
    list_->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    list_->viewport()->setAttribute(Qt::WA_Hover);
    context.setContextMenu(*list_, {Command::RenameRun, Command::AnnotateRun, Command::Export, Command::OverlayRun,
                                    Command::RunAgain, Command::RerunFailed, Command::ReplayAsTrace,
                                    Command::UseAsSetup, Command::DeleteRun});
    noRuns_ = plainLabel("Each run is saved as it goes, and listed here.", Tone::Muted);
    noRuns_->setContentsMargins(8, 0, 8, 0);
    name_->setFont(scaled(font(), 1, QFont::DemiBold));
    name_->setContentsMargins(8, 0, 4, 4);

    QVBoxLayout* layout =
        column(this, 6, 0, {sidebarHeading("Runs"), noRuns_, list_, sidebarHeading("Next run"), name_});
    QVBoxLayout* parts = column(nullptr, 0, 0);
    parts->setContentsMargins(4, 0, 0, 0);
    layout->addLayout(parts);
    for (std::size_t index = 0; index < parts_.size(); ++index) {
        const QAction* action = context.action(setupParts.at(index));
        auto* part = new QToolButton;
        part->setIcon(action->icon());
        part->setToolTip(action->toolTip());
        part->setAutoRaise(true);
        part->setToolButtonStyle(Qt::ToolButtonTextBesideIcon);
        part->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
        connect(part, &QToolButton::clicked, action, &QAction::trigger);
        parts->addWidget(parts_[index] = part);
    }
    setMinimumWidth(fontMetrics().height() * 10);

    connect(list_->selectionModel(), &QItemSelectionModel::selectionChanged, this,
            [this](const QItemSelection& selected) {
                if (!marking_ && !selected.isEmpty()) {
                    Q_EMIT runPicked(runs_.runs().at(static_cast<std::size_t>(selected.front().top())).info.number);
                }
            });
    connect(list_, &QListView::clicked, &context, &PageContext::runStarted);
    connect(&context.run(), &RunWatcher::replaced, this, &Sidebar::markShownRun);
    connect(&runs, &RunList::rowsInserted, this, &Sidebar::markShownRun);
    connect(&runs, &RunList::rowsRemoved, this, &Sidebar::markShownRun);
    connect(&runs, &RunList::modelReset, this, &Sidebar::markShownRun);
    connect(&context, &PageContext::scenarioChanged, this, &Sidebar::summarise);
    summarise();
}

QSize Sidebar::sizeHint() const {
    return {fontMetrics().height() * 14, 400};
}

void Sidebar::paintEvent(QPaintEvent* /*event*/) {
    QPainter painter(this);
    painter.fillRect(rect(), color(Ink::Surface));
    painter.fillRect(width() - 1, 0, 1, height(), color(Ink::Border));
}

void Sidebar::markShownRun() {
    const QScopedValueRollback guard(marking_, true);
    const RunWatcher& run = context_.run();
    list_->setCurrentIndex(runs_.index(run.handle() ? runs_.rowOf(run.status().info.number) : -1));
    noRuns_->setVisible(runs_.rowCount() == 0);
}

void Sidebar::summarise() {
    const Scenario& scenario = context_.scenario();
    const bool empty = scenario.workload->size() == 0 && scenario.endpoints.empty();
    name_->setText(!scenario.name.empty() ? qs(scenario.name) : empty ? "Nothing yet" : "Unnamed");
    const Vocabulary& words = vocabularyOf(scenario);
    parts_[0]->setText(countOf(scenario.workload->size(), words.task));
    parts_[1]->setText(countOf(scenario.endpoints.size(), words.endpoint));
    parts_[2]->setText(
        countOf(std::max(scenario.functions.size(), scenario.workload->functions.size()), words.function));
    parts_[3]->setText(scenario.settings.empty() ? "Default settings" : counted(scenario.settings.size(), "setting"));
}

} // namespace signalbox::ui

#include "moc_sidebar.cpp"
