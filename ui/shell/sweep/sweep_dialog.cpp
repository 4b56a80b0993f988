#include "ui/shell/sweep/sweep_dialog.h"

#include "core/formats/text/strings.h"
#include "core/model/quantities.h"
#include "ui/pages/common/setup.h"
#include "ui/shell/sweep/destination_form.h"
#include "ui/shell/sweep/parameter_list.h"
#include "ui/widgets/icons.h"
#include "ui/widgets/panels.h"
#include "ui/widgets/prompts.h"
#include "ui/widgets/text.h"
#include "ui/widgets/work_dialog.h"

#include <QAction>
#include <QDir>
#include <QFontDatabase>
#include <QLineEdit>
#include <QPlainTextEdit>
#include <QScrollArea>
#include <QScrollBar>
#include <QTimer>

namespace signalbox::ui {
namespace {

constexpr std::size_t previewedCommands = 20;

QLayout* headed(const QString& heading, QWidget* form) {
    return column(nullptr, 0, 6, {plainLabel(heading, Tone::Heading), form, emptySpace(1)});
}

class SweepDialog : public WorkDialog {
public:
    SweepDialog(QWidget* parent, const PageContext& context, std::function<void(LaunchPlan)> confirm)
        : WorkDialog(
              parent, "Run a Sweep",
              "Runs a command for every combination of some values. Nothing starts until you confirm the launch.",
              "Launch…"),
          context_(context), confirm_(std::move(confirm)) {
        const QFont fixed = QFontDatabase::systemFont(QFontDatabase::FixedFont);
        command_->setFont(fixed);
        commands_->setFont(fixed);
        commands_->setLineWrapMode(QPlainTextEdit::NoWrap);
        commands_->setMinimumHeight(4 * fontMetrics().height());
        summary_->setObjectName("sweepSummary");
        QAction* browse = folder_->addAction(icon("open"), QLineEdit::TrailingPosition);
        browse->setText("Choose a folder");
        connect(browse, &QAction::triggered, this, [this] {
            chooseFolderToOpen(this, "Start In",
                               [this](const std::filesystem::path& folder) { folder_->setText(pathText(folder)); });
        });
        layOut();

        settling_.setSingleShot(true);
        settling_.setInterval(std::chrono::milliseconds(150));
        connect(&settling_, &QTimer::timeout, this, &SweepDialog::preview);
        for (const QLineEdit* box : findChildren<QLineEdit*>()) {
            connect(box, &QLineEdit::textChanged, this, &SweepDialog::edited);
        }
        connect(&where_->choice(), &QComboBox::currentIndexChanged, this, &SweepDialog::edited);
        command_->setFocus();
    }

protected:
    void showEvent(QShowEvent* event) override {
        preview(); // Files may have come or gone.
        WorkDialog::showEvent(event);
    }

private:
    void layOut() {
        auto* add = new QPushButton(icon("add"), "Add Parameter");
        add->setAutoDefault(false);
        auto* lines = static_cast<QScrollArea*>(scrolling(parameters_));
        lines->setFixedHeight(3 * (command_->sizeHint().height() + 6));
        QLabel* braces = plainLabel("The command uses one as {NAME}, or as {} or {1} if it has no name. {.} drops a "
                                    "file's extension, {/} its folder. {#} is the task's number.",
                                    Tone::Muted);
        addItems(&body(), {what_,
                           row({lineLabel("Parameters", Tone::Heading), {braces, 1}, add}),
                           lines,
                           row(nullptr, 0, 20,
                               {{headed("Where", where_), 6},
                                {headed("Each task needs", needs_), 4},
                                {headed("Files and failures", handling_), 6}}),
                           summary_,
                           {commands_, 1}});
        parameters_->addLine(add);
        connect(add, &QPushButton::clicked, this, [this, add] { parameters_->addLine(add)->setFocus(); });
        QScrollBar* bar = lines->verticalScrollBar();
        connect(bar, &QScrollBar::rangeChanged, bar, [bar](int /*least*/, int most) { bar->setValue(most); });
        resize(QSize(66, 46) * fontMetrics().height());
    }

    void edited() {
        setProblem({});
        previewing_.cancel();
        settling_.start();
    }

    /// Throws InputError.
    [[nodiscard]] SweepRequest request() const {
        constexpr std::uint32_t most = 1'000'000;
        const auto paths = [](const QLineEdit* box) {
            const std::string list = textIn(*box);
            return formats::textsOf(formats::split(list, ","));
        };
        const bool limited = durationIn(*time_).has_value();
        SweepRequest asked{.sweep = {.command = textIn(*command_),
                                     .cpus = textIn(*cpus_),
                                     .memory = textIn(*memory_),
                                     .gpus = textIn(*gpus_),
                                     .timeLimit = limited ? textIn(*time_) : "",
                                     .files = paths(reads_),
                                     .outputs = paths(writes_),
                                     .folder = pathFrom(QDir(folder_->text().trimmed()).absolutePath())},
                           .parameters = parameters_->parameters()};
        // What throws stays out of that list: GCC 12 would destroy its nested part twice.
        const Draft& draft = context_.setup().draft();
        const bool isUsersOwn = !draft.demo && !draft.endpointsAssumed;
        asked.base = where_->base(isUsersOwn ? draft.scenario : Scenario(), parseNumber(textIn(*gpus_)) > 0.0);
        asked.atOnce = where_->atOnce();
        if (const auto retries = countIn(*retries_, 0, most)) {
            asked.base.settings["retries"] = std::to_string(*retries);
        }
        if (const auto failures = countIn(*halt_, 1, most)) {
            asked.base.settings["halt_after"] = std::to_string(*failures);
        }
        return asked;
    }

    void preview() {
        settling_.stop();
        if (textIn(*command_).empty() && parameters_->parameters().empty()) {
            return showInstead("Type a command and some values, and its tasks appear here.", QPalette::PlaceholderText);
        }
        const auto refuse = [this](QString problem) {
            showInstead("✗ " + problem.replace('\n', ' '), QPalette::BrightText);
        };
        try {
            previewing_.start([asked = request()](Job::Control&) { return previewOf(asked, previewedCommands); },
                              [this](const SweepPreview& found) { showPreview(found); }, refuse);
        } catch (const std::exception& error) {
            refuse(errorText(error));
        }
    }

    void showPreview(const SweepPreview& found) {
        QStringList lines = qsList(found.commands);
        if (found.tasks > found.commands.size()) {
            lines << "… and " + countText(found.tasks - found.commands.size()) + " more";
        }
        QString text = counted(found.tasks, "task") + '.';
        for (const std::string& warning : found.warnings) {
            text += " ▲ " + qs(warning);
        }
        summary_->setText(text);
        summary_->setForegroundRole(QPalette::WindowText);
        commands_->setPlainText(lines.join('\n'));
        parameters_->showCounts(found.valueCounts);
        buttons().button(QDialogButtonBox::Ok)->setEnabled(true);
    }

    void showInstead(const QString& text, QPalette::ColorRole role) {
        summary_->setText(text);
        summary_->setForegroundRole(role);
        commands_->clear();
        parameters_->showCounts({});
        buttons().button(QDialogButtonBox::Ok)->setEnabled(false);
    }

    void submit() override {
        settling_.stop();
        previewing_.cancel();
        const QString name = firstLine(command_->text().trimmed(), 80);
        inBackground(
            [asked = request(),
             record = RecordOptions{.session = context_.sessionFile(), .name = name.toStdString()}](Job::Control&) {
                return planLaunch(scenarioToSweep(asked), {.record = record, .startFolder = asked.sweep.folder});
            },
            [this](LaunchPlan plan) {
                preview();
                confirm_(std::move(plan));
            });
    }

    const PageContext& context_;
    std::function<void(LaunchPlan)> confirm_;
    QTimer settling_;
    Job previewing_;

    EntryForm* what_ = new EntryForm;
    QLineEdit* command_ = what_->addEntry("Command", {}, "Such as python3 train.py --seed {seed} {}");
    QLineEdit* folder_ = what_->addEntry("Start in", QDir::currentPath(), "The present folder");
    ParameterList* parameters_ = new ParameterList([this] { return folder_->text().trimmed(); }, [this] { edited(); });
    DestinationForm* where_ = new DestinationForm;
    EntryForm* needs_ = new EntryForm;
    QLineEdit* cpus_ = needs_->addEntry("CPUs", {}, "1");
    QLineEdit* memory_ = needs_->addEntry("Memory", {}, "Such as 4G");
    QLineEdit* gpus_ = needs_->addEntry("GPUs", {}, "None");
    QLineEdit* time_ = needs_->addEntry("Time limit", {}, "Such as 2h");
    EntryForm* handling_ = new EntryForm;
    QLineEdit* reads_ = handling_->addEntry("It reads", {}, "Files to copy to its host");
    QLineEdit* writes_ = handling_->addEntry("It writes", {}, "Files to bring back");
    QLineEdit* retries_ = handling_->addEntry("Retries", {}, "None");
    QLineEdit* halt_ = handling_->addEntry("Halt after", {}, "This many failures");
    QLabel* summary_ = plainLabel();
    QPlainTextEdit* commands_ = readOnlyText("The first commands");
};

} // namespace

QDialog* makeSweepDialog(QWidget* parent, const PageContext& context, std::function<void(LaunchPlan)> confirm) {
    return new SweepDialog(parent, context, std::move(confirm));
}

} // namespace signalbox::ui
