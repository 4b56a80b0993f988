#include "core/run/sessions.h"
#include "core/store/session.h"
#include "ui/figures/results/guess_note.h"
#include "ui/figures/results/status_text.h"
#include "ui/figures/results/watch_text.h"
#include "ui/pages/common/page.h"
#include "ui/pages/common/run_watcher.h"
#include "ui/pages/timeline/timeline_view.h"
#include "ui/widgets/job.h"
#include "ui/widgets/panels.h"
#include "ui/widgets/text.h"

#include <QComboBox>
#include <QMenu>
#include <QToolButton>

namespace signalbox::ui {

namespace {

/// The menu lists only the latest.
constexpr std::size_t mostOverlayChoices = 20;

QString overlayName(const RunInfo& run) {
    return '#' + QString::number(run.number) + ' ' + firstLine(qs(run.name), 60);
}

QComboBox* choiceOf(const QString& name, const QStringList& choices) {
    QComboBox* box = comboBox(name, choices);
    box->setToolTip(name);
    box->setSizeAdjustPolicy(QComboBox::AdjustToContents);
    return box;
}

/// What ran where.
class TimelinePage : public Page {
public:
    explicit TimelinePage(PageContext& context) : Page(context) {
        overlay_->setToolTip("Draw a rehearsal, or another run of these tasks, in outline");
        overlay_->setMenu(new QMenu(overlay_));

        QHBoxLayout* tools = row(nullptr, 0, 4, {lanes_, colourBy_, overlay_, emptySpace()});
        tools->addWidget(makeTool("Zoom In", "zoom-in", Qt::Key_Plus, [this] { view_->zoomTime(1.5); }));
        tools->addWidget(makeTool("Zoom Out", "zoom-out", Qt::Key_Minus, [this] { view_->zoomTime(1 / 1.5); }));
        tools->addWidget(makeTool("Taller Rows", "rows-taller", Qt::Key_BracketRight, [this] { view_->zoomRows(2); }));
        tools->addWidget(
            makeTool("Shorter Rows", "rows-shorter", Qt::Key_BracketLeft, [this] { view_->zoomRows(0.5); }));
        tools->addWidget(makeTool("Find Selected Task", "search", Qt::Key_Return, [this] { view_->revealSelected(); }));
        reveal_ = view_->actions().back();
        tools->addWidget(makeTool("Show All and Follow", "zoom-fit", Qt::Key_Home, [this] { view_->follow(); }));
        follow_ = view_->actions().back();
        tools->addWidget(makeTool("Make the View the Time Range", "calendar", Qt::Key_R, [this] { rangeFromView(); }));
        QAction* narrow = view_->actions().back();
        narrow->setEnabled(false);
        reveal_->setEnabled(false);
        follow_->setEnabled(false);

        column(this, 8, 6, {tools, {view_, 1}, guesses_});

        connect(lanes_, &QComboBox::currentIndexChanged, view_,
                [this](int index) { view_->setLaneKind(static_cast<LaneKind>(index)); });
        connect(colourBy_, &QComboBox::currentIndexChanged, view_,
                [this](int index) { view_->setColourBy(static_cast<ColourBy>(index)); });
        connect(colourBy_, &QComboBox::activated, this, [this] { colourChosen_ = true; });
        connect(overlay_->menu(), &QMenu::aboutToShow, this, [this] { listOverlays(*overlay_->menu()); });
        connect(view_, &TimelineView::followingChanged, follow_, &QAction::setDisabled);
        connect(view_, &TimelineView::followingChanged, narrow, &QAction::setDisabled);
        connect(&context, &PageContext::taskFilterChanged, view_,
                [this, &context] { view_->setFilter(context.taskFilter()); });
        connect(view_, &TimelineView::taskPicked, &context,
                [this, &context](TaskId task) { context.selectTaskOf(*view_->run(), task); });
        connect(view_, &TimelineView::endpointPicked, &context, &PageContext::selectEndpoint);
        connect(view_, &TimelineView::timePicked, &context, [&context](Time time) { context.setCursor(time); });
        connect(&context, &PageContext::cursorChanged, view_,
                [this, &context] { view_->setTimeCursor(context.cursor()); });
        connect(&context, &PageContext::selectionChanged, view_, [this, &context] {
            view_->setSelectedTask(context.selection());
            reveal_->setEnabled(static_cast<bool>(context.selectedTask()));
        });
    }

    void present(const SnapshotPtr& snapshot) override {
        const bool fresh = !run_ || run_->depth < Depth::Full;
        run_ = snapshot;
        if (fresh && run_->depth == Depth::Full && run_->inputs.mode() == Mode::Live) {
            overlayRehearsal();
        }
        if (fresh) {
            nameChoices();
        }
        if (!colourChosen_) {
            colourBy_->setCurrentIndex(static_cast<int>(BarInks::bestFor(*snapshot)));
        }
        guesses_->present(snapshot);
        view_->setRange(context().range());
        view_->setCurrent(!context().run().stale());
        view_->setRun(snapshot);
        view_->setTimeCursor(context().cursor());
    }

    void reset() override {
        overlaying_.cancel();
        run_.reset();
        colourChosen_ = false;
        guesses_->reset();
        view_->reset();
    }

    [[nodiscard]] bool followsCursor() const override { return false; }
    [[nodiscard]] bool followsTaskFilter() const override { return true; }

private:
    void nameChoices() {
        lanes_->setItemText(static_cast<int>(LaneKind::ByTask),
                            (isWatch(*run_) ? "A lane per current " : "A lane per ") + qs(wordsOf(*run_).task.one));
        overlay_->setVisible(!isWatch(*run_));
        reveal_->setText("Find Selected " + qs(wordsOf(*run_).task.title));
        follow_->setText(isWatch(*run_) ? "Show the Time Around Now" : "Show All and Follow");
        for (int index = 0; index <= static_cast<int>(ColourBy::State); ++index) {
            const QString text = "Colour by " + BarInks::nounFor(static_cast<ColourBy>(index), *run_);
            index < colourBy_->count() ? colourBy_->setItemText(index, text) : colourBy_->addItem(text);
        }
    }

    void rangeFromView() {
        if (!view_->run()) {
            return;
        }
        const Range seconds = view_->picture().x.values();
        context().setRange(roundedRange(timeAt(seconds.from), timeAt(seconds.to), run_->calendar.get()));
    }

    QWidget* makeTool(const QString& text, const char* iconName, const QKeySequence& key, std::function<void()> use) {
        auto* tool = new QToolButton;
        tool->setDefaultAction(addKeyAction(view_, text, iconName, {key}, std::move(use)));
        tool->setAccessibleName(text);
        tool->setAutoRaise(true);
        return tool;
    }

    void listOverlays(QMenu& menu) {
        menu.clear();
        menu.addAction("None", this, [this] {
            overlaying_.cancel();
            view_->setOverlay(nullptr);
        });
        const std::vector<SavedRun> runs = otherRuns();
        for (const SavedRun& other : runs | std::views::take(mostOverlayChoices)) {
            menu.addAction(withoutMnemonics(overlayName(other.info)), this,
                           [this, info = other.info] { overlayWith(info); });
        }
        if (runs.empty()) {
            menu.addAction("The session has no other run of these tasks: rehearse or simulate them")->setEnabled(false);
        }
    }

    /// Those in the session with as many tasks, latest first.
    [[nodiscard]] std::vector<SavedRun> otherRuns() const {
        const RunStatus& status = context().run().status();
        std::vector<SavedRun> runs;
        try {
            runs = run_ && !status.session.empty() ? SessionReader(status.session).runs() : runs;
        } catch (const std::exception& error) {
            Q_EMIT context().messagePosted(errorText(error));
        }
        std::erase_if(runs, [&](const SavedRun& other) {
            return other.info.number == status.info.number ||
                   other.totals.tasks.total != run_->inputs.scenario().workload->size();
        });
        std::ranges::reverse(runs);
        return runs;
    }

    /// If the run before this one was its rehearsal.
    void overlayRehearsal() {
        for (const SavedRun& other : otherRuns()) {
            if (other.info.number + 1 == context().run().status().info.number && other.info.rehearsal) {
                overlayWith(other.info);
            }
        }
    }

    void overlayWith(const RunInfo& other) {
        const QString name = overlayName(other);
        Q_EMIT context().messagePosted(QString("Reading %1…").arg(name));
        overlaying_.start([session = context().run().status().session,
                           number = other.number](Job::Control&) { return loadSavedRun(session, number).snapshot; },
                          [this, name](SnapshotPtr overlay) {
                              view_->setOverlay(std::move(overlay));
                              Q_EMIT context().messagePosted(QString("The outlines are %1.").arg(name));
                          },
                          [this](const QString& problem) { Q_EMIT context().messagePosted(problem); });
    }

    TimelineView* view_ = new TimelineView;
    QComboBox* lanes_ = choiceOf("Lanes", {"A lane per node", "A lane per task"});
    QComboBox* colourBy_ = choiceOf("Colours", {});
    QPushButton* overlay_ = new QPushButton("Overlay");
    QAction* reveal_ = nullptr;
    QAction* follow_ = nullptr;
    GuessNote* guesses_ = new GuessNote;
    SnapshotPtr run_;
    bool colourChosen_ = false;
    Job overlaying_;
};

} // namespace

Page* makeTimelinePage(PageContext& context) {
    return new TimelinePage(context);
}

} // namespace signalbox::ui
