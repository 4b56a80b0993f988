#include "ui/shell/window/menus.h"

#include "ui/figures/results/status_text.h"
#include "ui/pages/common/recent_files.h"
#include "ui/pages/common/run_watcher.h"
#include "ui/pages/common/setup.h"
#include "ui/shell/window/help_menu.h"
#include "ui/shell/window/page_host.h"
#include "ui/widgets/forms/strategy_form.h"
#include "ui/widgets/icons.h"
#include "ui/widgets/panels.h"
#include "ui/widgets/prompts.h"
#include "ui/widgets/text.h"

#include <QActionGroup>
#include <QApplication>
#include <QMainWindow>
#include <QMenuBar>
#include <QSettings>
#include <QToolBar>
#include <QToolButton>

namespace signalbox::ui {
namespace {

constexpr auto themeKey = "window/theme";
constexpr std::array themeNames{"system", "light", "dark"};

ThemeChoice savedTheme() {
    const auto* const found = std::ranges::find(themeNames, QSettings().value(themeKey).toString());
    return found == themeNames.end() ? ThemeChoice::System : static_cast<ThemeChoice>(found - themeNames.begin());
}

/// Each group is followed by a separator; Qt leaves out the last.
QMenu* addGroups(QMenu* menu, const PageContext& context,
                 std::initializer_list<std::initializer_list<Command>> groups) {
    for (const auto& group : groups) {
        for (const Command command : group) {
            menu->addAction(context.action(command));
        }
        menu->addSeparator();
    }
    return menu;
}

void addRecentMenu(QMenu& file, PageContext& context) {
    auto* recent = new QMenu("Open &Recent", &file);
    file.insertMenu(context.action(Command::OpenEndpoints), recent);
    QObject::connect(recent, &QMenu::aboutToShow, recent, [recent, &context] {
        recent->clear();
        const std::vector<std::filesystem::path> files = recentFiles();
        for (const std::filesystem::path& path : files) {
            recent->addAction(withoutMnemonics(pathText(path)), &context,
                              [&context, path] { Q_EMIT context.fileRequested(pathText(path)); });
        }
        recent->addSeparator();
        recent->addAction("&Clear the List", &forgetRecentFiles)->setEnabled(!files.empty());
    });
}

void addHistory(QMenu& edit, QUndoStack& history) {
    QAction* undo = history.createUndoAction(&edit, "&Undo");
    undo->setIcon(icon("undo"));
    undo->setShortcuts(QKeySequence::Undo);
    QAction* redo = history.createRedoAction(&edit, "&Redo");
    redo->setIcon(icon("redo"));
    redo->setShortcuts({QKeySequence("Ctrl+Shift+Z"), QKeySequence("Ctrl+Y")});
    edit.addActions({undo, redo});
    edit.addSeparator();
}

void addViewChoices(QMenu& view, QMainWindow& window, QWidget& sidebar) {
    QAction* side = view.addAction("&Sidebar", Qt::Key_F9);
    side->setCheckable(true);
    side->setChecked(!sidebar.isHidden());
    QObject::connect(side, &QAction::toggled, &sidebar, &QWidget::setVisible);
    view.addAction(icon("fullscreen"), "&Full Screen", Qt::Key_F11, &window,
                   [&window] { window.setWindowState(window.windowState() ^ Qt::WindowFullScreen); });

    QMenu* themes = view.addMenu("&Theme");
    auto* group = new QActionGroup(themes);
    for (std::size_t index = 0; index < themeNames.size(); ++index) {
        QAction* theme = group->addAction(themes->addAction('&' + capitalised(themeNames[index]), themes, [index] {
            QSettings().setValue(themeKey, themeNames[index]);
            applySavedTheme();
        }));
        theme->setCheckable(true);
        theme->setChecked(savedTheme() == static_cast<ThemeChoice>(index));
    }
}

/// Gives the two menus the words of the run.
void nameMenus(const PageContext& context, QMenu& tasks, QMenu& endpoints) {
    const SnapshotPtr& run = context.run().latest();
    const bool jobs = run && &wordsOf(*run) == &clusterWords;
    const Noun& task = (jobs ? clusterWords : taskWords).task;
    tasks.setTitle('&' + qs(task.title));
    context.action(Command::Find)->setText("&Find " + qs(task.title));
    context.action(Command::AddTasks)->setText("&Add " + qs(task.manyTitle) + u'…');
    context.action(Command::CancelTask)->setText("&Cancel " + qs(task.title));
    context.action(Command::RetryTask)->setText("&Retry " + qs(task.title));
    endpoints.setTitle(jobs ? "&Nodes" : "E&ndpoint");
    endpoints.menuAction()->setVisible(!context.run().watched());
}

/// Gives the entries that lead to the set-up's tabs its words.
void nameSetupEntries(const PageContext& context) {
    const bool log = isClusterLog(context.scenario());
    context.action(Command::EditTasks)->setText(log ? "&Jobs" : "&Tasks");
    context.action(Command::EditEndpoints)->setText(log ? "&Nodes" : "&Endpoints");
    context.action(Command::EditFunctions)->setText(log ? "Job N&ames" : "F&unctions");
}

/// Drops the titles of its secondary buttons where they do not fit, before Qt would hide whole buttons.
class FittingToolBar : public QToolBar {
public:
    explicit FittingToolBar(QList<QAction*> secondary) : QToolBar("Main"), secondary_(std::move(secondary)) {}

protected:
    void resizeEvent(QResizeEvent* event) override {
        if (titledWidth_ == 0) {
            titledWidth_ = sizeHint().width();
        }
        for (QAction* action : secondary_) {
            static_cast<QToolButton*>(widgetForAction(action))
                ->setToolButtonStyle(width() < titledWidth_ ? Qt::ToolButtonIconOnly : Qt::ToolButtonTextBesideIcon);
        }
        QToolBar::resizeEvent(event);
    }

private:
    QList<QAction*> secondary_;
    int titledWidth_ = 0;
};

QWidget* strategyChooser(PageContext& context) {
    auto* box = new StrategyBox;
    box->setToolTip("The strategy of the next run");
    Setup& setup = context.setup();
    QObject::connect(box, &QComboBox::activated, &setup, [box, &setup] {
        setup.edit("Choose " + box->currentText(), [box](Draft& draft) { draft.scenario.strategy = box->strategy(); });
    });
    QObject::connect(&setup, &Setup::changed, box, [box, &setup] { box->setStrategy(setup.scenario().strategy); });
    return box;
}

} // namespace

void addMenus(QMainWindow& window, PageContext& context, const PageHost& pages, QWidget& sidebar) {
    using enum Command;
    QMenuBar& bar = *window.menuBar();
    QMenu* file = addGroups(bar.addMenu("&File"), context,
                            {{WatchCluster},
                             {Open, OpenEndpoints, OpenTrace, OpenFunctions},
                             {OpenExport, CollectCluster},
                             {SaveScenario, Export, ExportResults},
                             {ListSessions, NewSession, SaveSession},
                             {Quit}});
    addRecentMenu(*file, context);

    QMenu* edit = bar.addMenu("&Edit");
    addHistory(*edit, context.setup().history());
    addGroups(edit, context,
              {{EditTasks, EditEndpoints, EditFunctions, EditStrategy}, {PasteTasks, GenerateTasks, ReshapeTasks}});

    QObject::connect(&context, &PageContext::scenarioChanged, edit, [&context] { nameSetupEntries(context); });

    QMenu* view = bar.addMenu("&View");
    view->addActions(pages.pageActions());
    view->addSeparator();
    view->addActions(context.rangeActions());
    view->addSeparator();
    addViewChoices(*addGroups(view, context, {{Replay, FollowClock}, {Present}}), window, sidebar);

    addGroups(bar.addMenu("&Run"), context,
              {{Simulate, Launch, Sweep, Rehearse},
               {ShowRecorded, ComparePolicies, AskQuestion},
               {Pause, Step, Stop, Faster, Slower},
               {AskWhen, WhatIf, ChangeStrategy},
               {ResumeWatch, ChooseNotices},
               {ResumeRun, RunAgain, RerunFailed, ReplayAsTrace, UseAsSetup},
               {OverlayRun, RenameRun, AnnotateRun, DeleteRun}});
    QMenu* tasks = addGroups(bar.addMenu("&Task"), context,
                             {{Find, AddTasks}, {CancelTask, RetryTask, EditAndRetry}, {CancelListed, RetryListed}});
    QMenu* endpoints =
        addGroups(bar.addMenu("E&ndpoint"), context,
                  {{AddEndpoint}, {DrainEndpoint, BlockEndpoint, BreakEndpoint, RemoveEndpoint}, {TestEndpoint}});
    QObject::connect(&context.run(), &RunWatcher::updated, tasks,
                     [&context, tasks, endpoints] { nameMenus(context, *tasks, *endpoints); });
    addHelp(*bar.addMenu("&Help"), window, context, pages);

    QObject::connect(context.action(Quit), &QAction::triggered, &window, &QWidget::close);
}

void addTools(QMainWindow& window, PageContext& context, QWidget* speed) {
    using enum Command;
    QList<QAction*> secondary;
    for (const Command command : {Open, OpenEndpoints, OpenTrace, Step, Stop, WhatIf, Export}) {
        secondary << context.action(command);
    }
    auto* bar = new FittingToolBar(secondary);
    bar->setObjectName("toolbar");
    bar->setMovable(false);
    bar->setIconSize({18, 18});
    bar->setToolButtonStyle(Qt::ToolButtonTextBesideIcon);
    bar->setContextMenuPolicy(Qt::PreventContextMenu);
    const auto add = [&](std::initializer_list<Command> commands) {
        for (const Command command : commands) {
            bar->addAction(context.action(command));
        }
    };
    const auto addLabelled = [bar](const QString& text, QWidget* control) {
        auto* holder = new QWidget;
        row(holder, 0, 6, {new QLabel(text), control})->setContentsMargins(6, 0, 4, 0);
        holder->setSizePolicy(QSizePolicy::Fixed, QSizePolicy::Preferred);
        return bar->addWidget(holder);
    };
    add({Open, OpenEndpoints, OpenTrace});
    bar->addSeparator();
    QAction* strategy = addLabelled("Strategy", strategyChooser(context));
    add({EditStrategy});
    static_cast<QToolButton*>(bar->widgetForAction(context.action(EditStrategy)))
        ->setToolButtonStyle(Qt::ToolButtonIconOnly);
    bar->addSeparator();
    add({Simulate, Launch});
    bar->addSeparator();
    add({Pause, Step, Stop});
    // As wide as when it says Resume, so that the buttons after it stay put.
    QWidget* pause = bar->widgetForAction(context.action(Pause));
    pause->setMinimumWidth(pause->sizeHint().width() + pause->fontMetrics().horizontalAdvance("Resume") -
                           pause->fontMetrics().horizontalAdvance("Pause"));
    const auto fitToRun = [&context, strategy, speedChoice = addLabelled("Speed", speed)] {
        const bool watched = context.run().watched();
        speedChoice->setVisible(!watched);
        strategy->setVisible(!watched || context.setup().draft().hasTasks());
    };
    QObject::connect(&context.run(), &RunWatcher::replaced, bar, fitToRun);
    QObject::connect(&context, &PageContext::scenarioChanged, bar, fitToRun);
    bar->addSeparator();
    add({AskWhen, WhatIf, Export});
    window.addToolBar(bar);
}

void applySavedTheme() {
    applyTheme(savedTheme());
}

} // namespace signalbox::ui
