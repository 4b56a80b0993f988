// Takes pictures of the real window at 1366x768, working it by clicks. See pictures.sh.

#include "core/formats/demos.h"
#include "tests/ui/console.h"
#include "ui/theme/theme.h"
#include "ui/widgets/text.h"

#include <QAbstractItemView>
#include <QApplication>
#include <QComboBox>
#include <QDialog>
#include <QLineEdit>
#include <QTabBar>

#include <fmt/format.h>

using namespace signalbox;

namespace {

/// A fresh window, and the folder that its pictures go to.
class Studio : public test::Console {
public:
    explicit Studio(const QDir& folder, const std::string& demo = {}) : Console({.demo = demo}), folder_(folder) {
        window.resize(1366, 768);
    }

    /// Of `subject`, else the dialog in front, else the window.
    void shoot(const QString& name, ui::ThemeChoice theme = ui::ThemeChoice::Light, QWidget* subject = nullptr) {
        ui::applyTheme(theme);
        QTest::qWait(900); // Tables and charts are made in the background.
        subject = subject != nullptr ? subject : QApplication::activeModalWidget();
        const QString file = folder_.filePath(name + ".png");
        if (!(subject != nullptr ? subject : &window)->grab().save(file)) {
            throw std::runtime_error(fmt::format("{} cannot be written", file.toStdString()));
        }
        fmt::print("{}\n", file.toStdString());
    }

    void shootBoth(const QString& name, QWidget* subject = nullptr) {
        shoot(name + "-light", ui::ThemeChoice::Light, subject);
        shoot(name + "-dark", ui::ThemeChoice::Dark, subject);
    }

    void shootDialog(const QString& name, ui::Command opener) {
        command(opener);
        waitFor("the dialog", [] { return QApplication::activeModalWidget() != nullptr; });
        shootBoth(name);
        QApplication::activeModalWidget()->close();
    }

    void waitForShare(double share) const {
        waitFor("the run to get on", [&] {
            return context().run().handle() &&
                   static_cast<double>(tasks().ended()) >= share * static_cast<double>(tasks().total);
        });
    }

    /// Pauses the simulation once this share of its tasks has ended.
    void runUntil(double share) const {
        waitForShare(0);
        context().run().send(
            request::SetSpeed{share < 1 ? 4 * context().run().status().speed : request::SetSpeed::fastest});
        waitForShare(share);
        if (share < 1) {
            context().run().send(request::Pause{});
        }
        waitFor("the run to rest", [&] { return context().run().status().state != RunState::Running; });
    }

    /// Selects the middle one of the tasks in this phase.
    void selectOne(TaskPhase phase) const {
        std::vector<TaskId> found;
        for (std::size_t index = 0; index < snapshot().tasks.size(); ++index) {
            if (snapshot().tasks[index].phase == phase) {
                found.emplace_back(index);
            }
        }
        context().selectTask(found.empty() ? TaskId() : found[found.size() / 2]);
    }

private:
    QDir folder_;
};

void shootSimulations(const QDir& folder) {
    Studio(folder).shoot("welcome");
    {
        Studio studio(folder, "continuum");
        studio.runUntil(0.35);
        studio.openTab("Overview");
        studio.shoot("overview");
        studio.command(ui::Command::WhatIf);
        studio.openTab("Lose Endpoint");
        studio.choose("Endpoint to lose", "gpu-node");
        studio.choose("How", "Remove it at once");
        studio.waitForText(" would ");
        studio.shoot("what-if");
        studio.click("Cancel");
        studio.click("Dismiss the message");
        studio.openTab("Tasks");
        studio.choose("Show only", "Waiting or running");
        QTest::qWait(900);
        studio.selectOne(TaskPhase::Running);
        studio.shoot("tasks");
        studio.command(ui::Command::EditEndpoints);
        studio.clickRow("Endpoints of the set-up", 4);
        studio.shoot("set-up");
        studio.choose("Strategy", "rule");
        studio.command(ui::Command::EditStrategy);
        studio.type("rank", "estimate * cpsu - wait / 10");
        studio.shoot("rule");
    }
    for (const auto& [demo, share, name] : {std::tuple{"backfill", 0.2, "timeline"}, {"pilots", 1.0, "pilots"}}) {
        Studio studio(folder, demo);
        studio.runUntil(share);
        studio.openTab("Timeline");
        studio.shoot(name);
    }
    Studio studio(folder, ui::watchDemoName);
    studio.waitForShare(0);
    studio.openTab("Timeline");
    studio.selectOne(TaskPhase::Waiting);
    studio.shoot("watch");
}

void shootRace(const QDir& folder) {
    Studio studio(folder, "race");
    QWidget& race = studio.find("race");
    studio.click("Rewind");
    for (int step = 0; step < 5; ++step) {
        QTest::keyClick(&race, Qt::Key_Right);
    }
    studio.click("Present");
    studio.shoot("race");
    studio.context().action(ui::Command::Present)->trigger(); // Restores the size of type.
}

void shootLiveRuns(const QDir& folder) {
    {
        Studio studio(folder, "local");
        studio.waitForText("This is not a simulation");
        studio.click("Launch");
        studio.waitForShare(0.3);
        studio.openTab("Tasks");
        studio.context().selectTask(TaskId(3));
        studio.shoot("live", ui::ThemeChoice::Dark);
        studio.waitForState(RunState::Finished);
    }
    const test::Scratch work;
    work.write("train.sh", "case $1/$2 in 0.1/1) echo 'ValueError: the loss is not finite' >&2; exit 1 ;; esac\n"
                           "echo \"0.$(echo \"$@\" | cksum | cut -c2-5)\"\n");
    for (const char* data : {"data/birds.csv", "data/cats.csv", "data/dogs.csv"}) {
        work.write(data, "");
    }
    QDir::setCurrent(ui::pathText(work.path()));
    Studio studio(folder);
    studio.command(ui::Command::Sweep);
    studio.type("Start in", ".");
    studio.type("Command", "sh train.sh {rate} {seed} {data}");
    for (int line = 1; const auto& [name, values] :
                       {std::pair{"rate", "0.1, 0.01, 0.001"}, {"seed", "1..4"}, {"data", "data/*.csv"}}) {
        if (line > 1) {
            studio.click("Add Parameter");
        }
        studio.type(QString("Name of parameter %1").arg(line), name);
        studio.type(QString("Values of parameter %1").arg(line++), values);
    }
    studio.choose("Kind of parameter 3", "Files");
    studio.waitForText("36 tasks");
    studio.shoot("sweep");
    studio.click("Launch…");
    studio.click("Launch");
    studio.click("See the Results");
    studio.shoot("results");
    QDir::setCurrent(folder.path());
}

/// A race is shot as it opens and a little later; a run on each of its pages, half-way.
void shootDemo(const QDir& folder, const std::string& name) {
    const Demo* demo = name == ui::watchDemoName ? nullptr : &findDemo(name);
    Studio studio(folder, name);
    if (demo != nullptr && !demo->race.empty()) {
        studio.shootBoth(ui::qs(name) + "-start");
        QTest::qWait(8000);
        studio.shootBoth(ui::qs(name) + "-later");
        return;
    }
    if (demo != nullptr && demo->live) {
        studio.waitForText("This is not a simulation");
        studio.click("Launch");
        studio.waitForState(RunState::Finished);
    } else {
        demo != nullptr ? studio.runUntil(0.5) : studio.waitForShare(0);
    }
    const QTabBar& tabs = studio.find<QTabBar>("pages");
    for (int index = 1; index < tabs.count(); ++index) {
        if (tabs.isTabVisible(index)) {
            studio.openTab(tabs.tabText(index));
            studio.shootBoth(ui::qs(name) + '-' + tabs.tabText(index).toLower());
        }
    }
}

void shootForms(const QDir& folder) {
    {
        Studio studio(folder, "continuum");
        studio.runUntil(0.2);
        for (const auto& [name, tab] : {std::pair{"tasks", ui::Command::EditTasks},
                                        {"endpoints", ui::Command::EditEndpoints},
                                        {"functions", ui::Command::EditFunctions},
                                        {"settings", ui::Command::EditStrategy}}) {
            studio.command(tab);
            studio.shootBoth(name);
        }
        auto& strategies = studio.find<QComboBox>("Strategy");
        strategies.showPopup();
        studio.shootBoth("strategies", strategies.view()->window());
        strategies.hidePopup();
        studio.context().selectEndpoint(EndpointId(0));
        for (const auto& [name, opener] : {std::pair{"paste", ui::Command::PasteTasks},
                                           {"generate", ui::Command::GenerateTasks},
                                           {"cut", ui::Command::ReshapeTasks},
                                           {"sweep", ui::Command::Sweep},
                                           {"watch", ui::Command::WatchCluster},
                                           {"collect", ui::Command::CollectCluster},
                                           {"sessions", ui::Command::ListSessions},
                                           {"export", ui::Command::Export},
                                           {"add-endpoint", ui::Command::AddEndpoint},
                                           {"add-tasks", ui::Command::AddTasks},
                                           {"block", ui::Command::BlockEndpoint},
                                           {"break", ui::Command::BreakEndpoint}}) {
            studio.shootDialog(name, opener);
        }
        studio.command(ui::Command::ChangeStrategy);
        studio.choose("Strategy", "rule");
        studio.shootBoth("what-if-rule");
    }
    Studio studio(folder, ui::watchDemoName);
    studio.shootDialog("when", ui::Command::AskWhen);
    studio.shootDialog("cluster-what-if", ui::Command::WhatIf);
    studio.shootDialog("notifications", ui::Command::ChooseNotices);
}

void shootAll(const QString& subject, const QDir& folder, QStringList demos) {
    if (subject == "docs") {
        shootSimulations(folder);
        shootRace(folder);
        shootLiveRuns(folder);
    } else if (subject == "forms") {
        shootForms(folder);
    } else {
        if (demos.isEmpty()) {
            std::ranges::transform(allDemos(), std::back_inserter(demos),
                                   [](const Demo& demo) { return ui::qs(demo.name); });
            demos << ui::watchDemoName;
        }
        for (const QString& name : demos) {
            shootDemo(folder, name.toStdString());
        }
    }
}

} // namespace

int main(int argc, char** argv) {
    const QApplication application(argc, argv);
    const QStringList words = QApplication::arguments();
    if (words.size() < 3 || !QStringList{"docs", "forms", "demos"}.contains(words[1])) {
        fmt::print(stderr, "usage: bench_pictures (docs | forms | demos) FOLDER [DEMO]...\n");
        return 2;
    }
    try {
        shootAll(words[1], QDir(words[2]).absolutePath(), words.mid(3));
    } catch (const std::exception& error) {
        fmt::print(stderr, "{}\n", error.what());
        return 1;
    }
    return 0;
}
