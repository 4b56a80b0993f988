#include "core/formats/transforms.h"
#include "core/run/as_recorded.h"
#include "core/run/preparation.h"
#include "ui/pages/common/never_run.h"
#include "ui/pages/common/page.h"
#include "ui/pages/setup/editors.h"
#include "ui/pages/setup/task_preview.h"
#include "ui/theme/theme.h"
#include "ui/widgets/job.h"
#include "ui/widgets/panels.h"
#include "ui/widgets/table_view.h"
#include "ui/widgets/tabs.h"
#include "ui/widgets/text.h"

#include <QAction>
#include <QHeaderView>
#include <QPlainTextEdit>

namespace signalbox::ui {

namespace {

constexpr int notesTab = 4;

struct Checked {
    std::optional<RunInputs> inputs;
    QString whyNotSimulated;
    QString whyNotLive;
    QString neverRun;
};

/// Empty if it can be run.
QString whyNotRunnable(const Scenario& scenario, Mode mode) {
    try {
        prepareRun(scenario, mode);
        return {};
    } catch (const std::exception& error) {
        return errorText(error).replace('\n', ' ');
    }
}

/// What the next run is made from, in forms, under a check of whether it can be simulated and launched.
class SetupPage : public Page {
public:
    explicit SetupPage(PageContext& context) : Page(context) {
        Setup& setup = context.setup();
        notes_->setFrameShape(QFrame::NoFrame);
        tabs_->setObjectName("setupTabs");
        tabs_->setAccessibleName("Parts of the set-up");
        for (const auto& [command, tab] : {std::pair{Command::EditTasks, makeTasksTab()},
                                           {Command::EditEndpoints, makeEndpointEditor(setup)},
                                           {Command::EditFunctions, makeFunctionEditor(setup)},
                                           {Command::EditStrategy, makeSettingsEditor(setup)}}) {
            tabs_->addTab(tab, context.action(command)->iconText());
            connect(context.action(command), &QAction::triggered, this, [this, &context, wanted = tab] {
                tabs_->setCurrentWidget(wanted);
                Q_EMIT context.pageRequested(PageId::Setup);
            });
        }
        tabs_->addTab(notes_, "Notes on the Files");

        column(this, 8, 8, {makeVerdicts(), {tabs_, 1}});
        for (const auto& [command, ask] : {std::pair{Command::PasteTasks, &pasteTasks},
                                           {Command::GenerateTasks, &generateTasks},
                                           {Command::ReshapeTasks, &reshapeTasks}}) {
            connect(context.action(command), &QAction::triggered, this, [this, &context, open = ask] {
                context.action(Command::EditTasks)->trigger();
                open(window(), context.setup());
            });
        }
        connect(&setup, &Setup::changed, this, &SetupPage::check);
        check();
    }

private:
    struct Verdict {
        QWidget* line = nullptr;
        IconLabel* icon = nullptr;
        QLabel* text = nullptr;

        void say(const QString& iconName, Ink ink, const QString& sentence) const {
            icon->setIcon(iconName, ink);
            text->setText(firstLine(sentence, 500));
            line->setVisible(!sentence.isEmpty());
        }
    };

    QWidget* makeVerdicts() {
        auto* card = new Card;
        QVBoxLayout* lines = column(nullptr, 0, 4);
        for (Verdict& verdict : verdicts_) {
            verdict = {new QWidget, new IconLabel(18), plainLabel()};
            verdict.text->setObjectName("verdict");
            QHBoxLayout* line = row(verdict.line);
            line->addWidget(verdict.icon, 0, Qt::AlignTop);
            line->addWidget(verdict.text, 1);
            lines->addWidget(verdict.line);
        }
        row(card, 10, 12, {{lines, 1}, buttonFor(context().action(Command::SaveScenario))});
        return card;
    }

    QWidget* makeTasksTab() {
        QHBoxLayout* buttons =
            context().buttonRow({Command::PasteTasks, Command::GenerateTasks, Command::ReshapeTasks});
        buttons->insertWidget(
            0, button("Open Trace", "trace", [this] { context().action(Command::OpenTrace)->trigger(); }));
        auto* table = new TableView("Tasks of the set-up");
        table->setModel(preview_);
        table->setEmptyText("Open or drop a trace, paste some commands, or generate a workload.");
        table->horizontalHeader()->setDefaultAlignment(Qt::AlignLeft | Qt::AlignVCenter);
        for (int index = 0; index < preview_->columnCount(); ++index) {
            table->setColumnDigits(index, TaskPreview::digitsIn(index));
        }
        table->setSelectionBehavior(TableView::SelectItems);
        table->setEditTriggers(TableView::DoubleClicked | TableView::EditKeyPressed | TableView::AnyKeyPressed);
        preview_->setEdit(std::bind_front(&SetupPage::editCell, this));
        editNote_->setObjectName("editNote");
        auto* tab = new QWidget;
        column(tab, 10, 10, {buttons, {table, 1}, editNote_});
        return tab;
    }

    bool editCell(TaskId task, TaskField field, const std::string& text) {
        Setup& setup = context().setup();
        const bool wasRecorded = hasRecording(setup.scenario());
        // The table follows the set-up a moment late, so it may still show another trace.
        if (setup.scenario().workload->size() != static_cast<std::size_t>(preview_->rowCount())) {
            return false;
        }
        try {
            setup.edit("Change " + qs(infoOf(field).name).replace('_', ' '),
                       [&](Draft& draft) { draft.setTasks(editTask(draft.scenario, task, field, text)); });
        } catch (const InputError& error) {
            sayOfEditing("✗ " + errorText(error).replace('\n', ' '), QPalette::BrightText);
            return false;
        }
        if (wasRecorded) {
            sayOfEditing("The set-up now differs from the log, so it cannot be shown as recorded. Undo restores it.",
                         QPalette::WindowText);
        }
        return true;
    }

    void sayOfEditing(const QString& text, QPalette::ColorRole role) {
        editNote_->setText(text);
        editNote_->setForegroundRole(role);
    }

    void check() {
        const Draft& draft = context().setup().draft();
        const std::string notes = describeNotes(draft.notes);
        if (qs(notes) != notes_->toPlainText()) {
            notes_->setPlainText(qs(notes));
        }
        const Vocabulary& words = vocabularyOf(draft.scenario);
        for (int tab = 0; const Noun& noun : {words.task, words.endpoint, words.function}) {
            tabs_->setTabText(tab++, qs(noun.manyTitle));
        }
        sayOfEditing("Double-click a cell to change it. The file that it came from stays as it is.",
                     QPalette::PlaceholderText);
        editNote_->setVisible(draft.hasTasks());
        tabs_->setTabVisible(notesTab, !notes.empty());
        context().action(Command::ReshapeTasks)->setEnabled(draft.hasTasks());
        if (!draft.hasTasks()) {
            checking_.cancel();
            showChecked({});
            return;
        }
        checking_.start(
            [draft](Job::Control&) {
                const Scenario simulated = draft.scenarioFor(Mode::Simulated);
                const Scenario live = draft.scenarioFor(Mode::Live);
                Checked checked{RunInputs(simulated, Mode::Simulated), whyNotRunnable(simulated, Mode::Simulated),
                                whyNotRunnable(live, Mode::Live)};
                if (checked.whyNotSimulated.isEmpty()) {
                    checked.neverRun = neverRunText(*checked.inputs);
                } else if (checked.whyNotLive.isEmpty()) {
                    checked.neverRun = neverRunText(RunInputs(live, Mode::Live));
                }
                return checked;
            },
            [this](const Checked& checked) { showChecked(checked); },
            [this](QString problem) {
                showChecked({});
                verdicts_[0].say("error", Ink::Bad, problem.replace('\n', ' '));
            });
    }

    void showChecked(const Checked& checked) {
        preview_->setInputs(checked.inputs);
        const bool simulates = checked.whyNotSimulated.isEmpty();
        const bool launches = checked.whyNotLive.isEmpty();

        if (!checked.inputs) {
            verdicts_[0].say("info", Ink::Accent, "A run needs tasks. Endpoints, functions and settings are optional.");
            verdicts_[1].say({}, Ink::Neutral, {});
        } else if (simulates || launches) {
            const QString verb = simulates && launches ? "simulate or launch" : simulates ? "simulate" : "launch";
            checked.neverRun.isEmpty() ? verdicts_[0].say("done", Ink::Good, "Ready to " + verb + '.')
                                       : verdicts_[0].say("warning", Ink::Warning, checked.neverRun);
            verdicts_[1].say("info", Ink::Neutral,
                             simulates && isClusterLog(checked.inputs->scenario())
                                 ? "A log has no commands, so its jobs are never launched."
                             : !launches  ? "It cannot be launched. " + checked.whyNotLive
                             : !simulates ? "It cannot be simulated. " + checked.whyNotSimulated
                                          : QString());
        } else if (checked.whyNotSimulated == checked.whyNotLive) {
            verdicts_[0].say("error", Ink::Bad, checked.whyNotLive);
            verdicts_[1].say({}, Ink::Neutral, {});
        } else {
            verdicts_[0].say("error", Ink::Bad, "It cannot be simulated. " + checked.whyNotSimulated);
            verdicts_[1].say("error", Ink::Bad, "It cannot be launched. " + checked.whyNotLive);
        }
    }

    QTabWidget* tabs_ = plainTabs();
    TaskPreview* preview_ = new TaskPreview(this);
    QPlainTextEdit* notes_ = readOnlyText("Notes on the files");
    QLabel* editNote_ = plainLabel();
    std::array<Verdict, 2> verdicts_;
    Job checking_;
};

} // namespace

Page* makeSetupPage(PageContext& context) {
    return new SetupPage(context);
}

} // namespace signalbox::ui
