#include "core/formats/demos.h"
#include "core/live/results/session_list.h"
#include "core/model/vocabulary.h"
#include "core/store/session.h"
#include "ui/figures/results/status_text.h"
#include "ui/pages/common/page.h"
#include "ui/pages/common/recent_files.h"
#include "ui/pages/common/watch_demo.h"
#include "ui/pages/welcome/choice_card.h"
#include "ui/widgets/job.h"
#include "ui/widgets/panels.h"
#include "ui/widgets/text.h"

#include <QAction>
#include <QDateTime>
#include <QFileInfo>
#include <QTimer>

namespace signalbox::ui {

namespace {

constexpr int mostGridColumns = 4;

QLayout* titleBlock() {
    QLabel* name = plainLabel("Signalbox");
    name->setFont(scaled(name->font(), 1.8, QFont::DemiBold));
    QVBoxLayout* words =
        column(nullptr, 0, 0,
               {name, plainLabel("Simulate a schedule, run it for real, and know when it will end.", Tone::Muted)});
    return row(nullptr, 0, 12, {new IconLabel(48, "signalbox"), {words, 1}});
}

/// A run that some process is driving, in the words of its card.
struct GoingRun {
    QString session;
    QString title;
    QString progress;
    bool live = false;

    bool operator==(const GoingRun&) const = default;
};

/// It reads every session.
std::vector<GoingRun> goingRuns() {
    const std::vector<ListedSession> sessions = listSessions();
    std::vector<GoingRun> going;
    for (const ListedSession& session : sessions | std::views::reverse) {
        for (const auto& [info, state, tasks, folder] : session.runs | std::views::reverse) {
            if (state == RunState::Running) {
                const QString done = QString(", %1 of %2 done").arg(countText(tasks.ended()), countText(tasks.total));
                going.push_back({pathText(session.path), pathText(session.path.stem()),
                                 numberPrefix(info) + modeWord(info) + (info.mode == Mode::Watched ? QString() : done),
                                 info.mode == Mode::Live});
            }
        }
    }
    return going;
}

/// Runs that are going, demos, ways to bring one's own work, and recent files.
class WelcomePage : public Page {
public:
    explicit WelcomePage(PageContext& context) : Page(context) {
        QVBoxLayout* layout = scrollingColumn(this, 0, 6);
        layout->setContentsMargins(20, 14, 20, 14);
        layout->addLayout(titleBlock());
        for (const auto& [group, title] : {std::pair{&going_, "Going now"},
                                           {&log_, "The log that is open"},
                                           {&watch_, "Know when your jobs will start"},
                                           {&own_, "Bring your own work"},
                                           {&recent_, "Recent"},
                                           {&races_, "Race a policy against its baseline, step by step"},
                                           {&demos_, "Watch a larger demo"}}) {
            group->heading = plainLabel(title, Tone::Heading);
            group->heading->setContentsMargins(0, 8, 0, 0);
            group->grid = new QGridLayout;
            group->grid->setSpacing(8);
            layout->addWidget(group->heading);
            layout->addLayout(group->grid);
        }
        layout->addStretch(1);

        const auto offer = [&](CardGrid& group, Command command, const char* iconName, const char* title,
                               const char* detail) {
            ChoiceCard* card = group.cards.emplace_back(new ChoiceCard(iconName, Ink::Accent, title, detail));
            connect(card, &ChoiceCard::clicked, context.action(command), &QAction::trigger);
            connect(context.action(command), &QAction::enabledChanged, card, &QWidget::setEnabled);
        };
        offer(log_, Command::ShowRecorded, "timeline", "See what happened", "Who ran what, and who waited");
        offer(log_, Command::ComparePolicies, "compare", "Compare policies", "Replay it under other strategies");
        offer(log_, Command::AskQuestion, "what-if", "Try other hardware", "Or more work, a limit, a maintenance");
        connect(&context, &PageContext::scenarioChanged, this, &WelcomePage::arrange);
        ChoiceCard* watch = watch_.cards.emplace_back(
            new ChoiceCard("pulse", Ink::Accent, "Watch a cluster",
                           "Follow a Slurm cluster, here or through a login host. See when each job should start, and "
                           "why it waits. It only reads, and needs no administrator."));
        connect(watch, &ChoiceCard::clicked, context.action(Command::WatchCluster), &QAction::trigger);
        addDemo(watch_, watchDemoName,
                new ChoiceCard("play", Ink::Good, watchDemoTitle,
                               "A demo of the same on a made-up cluster, with no Slurm at hand. Follow the Timeline "
                               "past now, or ask when a job would start."));
        offer(own_, Command::Sweep, "launch", "Run a sweep", "One command, over many values or files");
        offer(own_, Command::Open, "drop", "Drop files here, or open them",
              "A trace, endpoints, a scenario or a session");
        offer(own_, Command::PasteTasks, "terminal", "Paste commands", "One a line, to run here or on your hosts");
        offer(own_, Command::GenerateTasks, "generate", "Generate a workload", "Choose arrivals, a mix and sizes");
        offer(own_, Command::CollectCluster, "endpoints", "Collect from a cluster",
              "Slurm's log, nodes and rules, read only");
        offer(own_, Command::ListSessions, "log", "All sessions", "Earlier runs, and those still going");

        for (const Demo& demo : allDemos()) {
            const char* iconName = demo.live ? "launch" : demo.race.empty() ? "play" : "compare";
            addDemo(demo.race.empty() ? demos_ : races_, qs(demo.name),
                    new ChoiceCard(iconName,
                                   demo.live           ? Ink::Bad
                                   : demo.race.empty() ? Ink::Good
                                                       : Ink::Indigo,
                                   qs(demo.title), qs(demo.watchFor)));
        }
        relisting_.setInterval(std::chrono::seconds(5));
        connect(&relisting_, &QTimer::timeout, this, &WelcomePage::listGoingRuns);
        arrange();
    }

protected:
    void showEvent(QShowEvent* event) override {
        listRecentFiles();
        listGoingRuns();
        relisting_.start();
        arrange();
        Page::showEvent(event);
    }

    void hideEvent(QHideEvent* event) override {
        relisting_.stop();
        Page::hideEvent(event);
    }

    void resizeEvent(QResizeEvent* event) override {
        arrange();
        Page::resizeEvent(event);
    }

private:
    /// Cards that flow into as many columns as fit.
    struct CardGrid {
        QWidget* heading = nullptr;
        QGridLayout* grid = nullptr;
        std::vector<ChoiceCard*> cards;

        void arrange(int columns, bool shown) const {
            heading->setVisible(shown && !cards.empty());
            for (int index = 0; ChoiceCard * card : cards) {
                grid->removeWidget(card);
                grid->addWidget(card, index / columns, index % columns);
                card->setVisible(shown);
                ++index;
            }
            for (int across = 0; across < mostGridColumns; ++across) {
                grid->setColumnStretch(across, across < columns ? 1 : 0);
            }
        }
    };

    void addDemo(CardGrid& group, const QString& name, ChoiceCard* card) {
        group.cards.push_back(card);
        card->setObjectName("demo:" + name);
        connect(card, &ChoiceCard::clicked, this, [this, name] { Q_EMIT context().demoRequested(name); });
    }

    void listGoingRuns() {
        if (!listing_.busy()) {
            // All Sessions says what is wrong if they cannot be listed.
            listing_.start([](Job::Control&) { return goingRuns(); },
                           [this](std::vector<GoingRun> runs) { showGoingRuns(std::move(runs)); },
                           [this](const QString&) { showGoingRuns({}); });
        }
    }

    void showGoingRuns(std::vector<GoingRun> runs) {
        if (runs == goingRuns_) {
            return;
        }
        goingRuns_ = std::move(runs);
        qDeleteAll(std::exchange(going_.cards, {}));
        for (const GoingRun& run : goingRuns_) {
            addFile(going_, "going", run.session,
                    new ChoiceCard("pulse", run.live ? Ink::Bad : Ink::Accent, run.title, run.progress));
        }
        arrange();
    }

    void addFile(CardGrid& group, const char* name, const QString& path, ChoiceCard* card) {
        group.cards.push_back(card);
        card->setCompact();
        card->setObjectName(name);
        card->setToolTip(literalRichText(path));
        connect(card, &ChoiceCard::clicked, this, [this, path] { Q_EMIT context().fileRequested(path); });
    }

    void listRecentFiles() {
        qDeleteAll(std::exchange(recent_.cards, {}));
        const std::vector<std::filesystem::path> files = recentFiles();
        for (const std::filesystem::path& file : files | std::views::take(3)) {
            const QFileInfo info(pathText(file));
            const bool session = file.extension() == sessionSuffix;
            addFile(recent_, "recent", info.filePath(),
                    new ChoiceCard(session ? "overview" : "trace", Ink::Neutral,
                                   session ? info.completeBaseName() : info.fileName(),
                                   (session        ? "Session, "
                                    : info.isDir() ? "Folder, "
                                                   : "File, ") +
                                       info.lastModified().toString("d MMM yyyy HH:mm")));
        }
    }

    void arrange() {
        const int columns = std::clamp(width() / (fontMetrics().height() * 22), 1, mostGridColumns);
        watch_.arrange(std::min(columns, 2), true);
        for (const CardGrid* group : {&going_, &log_, &own_, &recent_, &races_, &demos_}) {
            group->arrange(columns, group != &log_ || isClusterLog(context().scenario()));
        }
    }

    CardGrid going_;
    CardGrid races_;
    CardGrid demos_;
    CardGrid log_;
    CardGrid watch_;
    CardGrid own_;
    CardGrid recent_;
    std::vector<GoingRun> goingRuns_;
    QTimer relisting_;
    Job listing_;
};

} // namespace

Page* makeWelcomePage(PageContext& context) {
    return new WelcomePage(context);
}

} // namespace signalbox::ui
