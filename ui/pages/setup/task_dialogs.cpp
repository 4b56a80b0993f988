#include "core/formats/generator.h"
#include "core/formats/submission.h"
#include "core/formats/transforms.h"
#include "core/model/quantities.h"
#include "ui/pages/setup/editors.h"
#include "ui/widgets/forms/field_form.h"
#include "ui/widgets/panels.h"
#include "ui/widgets/prompts.h"
#include "ui/widgets/work_dialog.h"

#include <QHeaderView>
#include <QPlainTextEdit>
#include <QTableWidget>

#include <fmt/format.h>

namespace signalbox::ui {
namespace {

class DraftDialog : public WorkDialog {
public:
    DraftDialog(QWidget* parent, Setup& setup, const QString& title, const QString& introduction, const QString& verb)
        : WorkDialog(parent, title, introduction, verb), setup_(setup) {}

protected:
    /// `change` runs in the background, on a copy.
    void apply(std::function<void(Draft&)> change) {
        inBackground(
            [draft = setup_.draft(), change = std::move(change)](Job::Control&) mutable {
                change(draft);
                return draft;
            },
            [this](Draft draft) {
                setup_.replace(windowTitle(), std::move(draft));
                finish();
            });
    }

private:
    Setup& setup_;
};

class PasteDialog : public DraftDialog {
public:
    PasteDialog(QWidget* parent, Setup& setup)
        : DraftDialog(parent, setup, "Paste Commands",
                      "Give one shell command a line, or a task table with a header. They replace the set-up's tasks. "
                      "Nothing starts until you confirm a launch.",
                      "Use These Tasks") {
        body().addWidget(text_);
        resize(680, 440);
    }

private:
    void submit() override {
        apply([text = text_->toPlainText().toStdString()](Draft& draft) {
            Submission pasted = parseSubmission(text, {.source = "Pasted text"});
            if (pasted.tasks->size() == 0) {
                throw InputError("there are no tasks here", "Type or paste at least one command.");
            }
            if (draft.demo) {
                draft = {};
            }
            mergeFunctions(draft.scenario.functions, std::move(pasted.functions), false);
            draft.setTasks(pasted.tasks);
            draft.scenario.name = "Pasted commands";
            draft.notes = std::move(pasted.notes);
        });
    }

    QPlainTextEdit* text_ = taskTextBox();
};

class GenerateDialog : public DraftDialog {
public:
    GenerateDialog(QWidget* parent, Setup& setup)
        : DraftDialog(
              parent, setup, "Generate Workload",
              "Generates synthetic tasks to replace those of the set-up. The same values always give the same tasks.",
              "Generate") {
        mix_->setAccessibleName("Kinds of task");
        for (int index = 0; index < mix_->columnCount(); ++index) {
            mix_->setHorizontalHeaderItem(index, new QTableWidgetItem(mixTitles[index]));
        }
        mix_->verticalHeader()->hide();
        addKind({"short", "4", "lognormal(30s, 0.5)", "1"});
        addKind({"long", "1", "uniform(2m, 6m)", "choice(1, 2, 4)", "", "", "2x"});
        mix_->resizeColumnsToContents();
        mix_->horizontalHeader()->setStretchLastSection(true);

        QHBoxLayout* heading = row();
        heading->addWidget(plainLabel("Kinds of task", Tone::Heading), 1);
        heading->addWidget(button("Add Kind", "add", [this] { addKind({"task", "1", "1m"}); }));
        heading->addWidget(button("Remove Kind", "remove", [this] { mix_->removeRow(mix_->currentRow()); }));
        body().addWidget(form_);
        body().addLayout(heading);
        body().addWidget(mix_, 1);
        body().addWidget(
            plainLabel("A cell is a value, or a distribution to draw from: uniform(1m, 5m), loguniform(1s, 1h), "
                       "exponential(MEAN), "
                       "normal(MEAN, SD), lognormal(MEDIAN, SIGMA), pareto(LEAST, SHAPE), integer(1, 8) or "
                       "choice(1, 2, 4). A limit may be a multiple of the duration, such as 3x.",
                       Tone::Muted));
        resize(800, 600);
    }

private:
    static constexpr std::array mixColumns{"function", "weight",     "duration", "cpus",   "memory",
                                           "gpus",     "time_limit", "slo",      "command"};
    static constexpr std::array mixTitles{"Function", "Weight",     "Duration", "CPUs",   "Memory",
                                          "GPUs",     "Time limit", "Deadline", "Command"};

    void addKind(const QStringList& cells) {
        const int line = mix_->rowCount();
        mix_->insertRow(line);
        for (int index = 0; index < mix_->columnCount(); ++index) {
            mix_->setItem(line, index, new QTableWidgetItem(cells.value(index)));
        }
    }

    [[nodiscard]] TaskMix kindAt(int line) const {
        const auto cell = [&](int index) { return mix_->item(line, index)->text().trimmed().toStdString(); };
        const std::optional<double> weight = cell(1).empty() ? 1 : parseNumber(cell(1));
        if (cell(0).empty() || !weight || *weight <= 0) {
            throw InputError(fmt::format("kind {} is incomplete", line + 1),
                             "Give it a function and a weight above 0.");
        }
        TaskMix kind{.function = cell(0), .weight = *weight};
        for (int index = 2; index < mix_->columnCount(); ++index) {
            if (!cell(index).empty()) {
                kind.columns[mixColumns[static_cast<std::size_t>(index)]] = cell(index);
            }
        }
        return kind;
    }

    void submit() override {
        if (!form_->commit()) {
            return;
        }
        const Settings& values = form_->values();
        const auto whole = [&](const SettingSpec& spec) { return static_cast<std::size_t>(spec.integer(values)); };
        GeneratorSpec spec{.count = whole(count_),
                           .arrivals = arrivals_.choice<ArrivalProcess>(values),
                           .over = over_.time(values),
                           .burst = whole(burst_),
                           .users = whole(users_),
                           .seed = whole(seed_)};
        for (int line = 0; line < mix_->rowCount(); ++line) {
            spec.mix.push_back(kindAt(line));
        }
        apply([spec](Draft& draft) {
            draft.setTasks(generateWorkload(spec, draft.scenario.functions));
            draft.scenario.name = "Generated workload";
            draft.notes = {};
        });
    }

    SettingSpec count_ = captioned({"Tasks"}, {"count", SettingKind::Integer, "500", "How many tasks.", {}, 1, 1e7});
    SettingSpec arrivals_{"arrivals",
                          SettingKind::Choice,
                          "poisson",
                          "How they are spread in time.",
                          {arrivalProcessNames.begin(), arrivalProcessNames.end()}};
    SettingSpec over_ = captioned({"Arriving over"}, {"over", SettingKind::Time, "1h", "The span of the arrivals."});
    SettingSpec burst_ = captioned(
        {"Burst size", {}, [](const Situation& form) { return form.valueOf("arrivals").starts_with("burst"); }},
        {"burst", SettingKind::Integer, "10", "Tasks in each burst.", {}, 1});
    SettingSpec users_{"users", SettingKind::Integer, "0", "How many users share them."};
    SettingSpec seed_{"seed", SettingKind::Integer, "1", "Another seed gives other tasks."};
    ValuesForm* form_ = new ValuesForm({count_, arrivals_, over_, burst_, users_, seed_});
    QTableWidget* mix_ = new QTableWidget(0, mixColumns.size());
};

class ReshapeDialog : public DraftDialog {
public:
    ReshapeDialog(QWidget* parent, Setup& setup)
        : DraftDialog(parent, setup, "Scale or Cut Trace",
                      "Keeps the tasks that arrive in a window of time, then packs their arrivals closer or spreads "
                      "them out. The trace's file is not changed.",
                      "Apply") {
        body().addWidget(form_);
        resize(640, 0);
    }

private:
    void submit() override {
        if (!form_->commit()) {
            return;
        }
        const Settings& values = form_->values();
        apply([from = from_.time(values), to = to_.given(values) ? to_.time(values) : forever,
               factor = load_.number(values)](Draft& draft) {
            std::shared_ptr<const Workload> tasks = draft.scenario.workload;
            if (from > Duration{} || to < forever) {
                tasks = cutWindow(*tasks, from, to);
            }
            draft.setTasks(factor == 1 ? tasks : scaleLoad(*tasks, factor));
        });
    }

    SettingSpec from_ = captioned(
        {"Keep from"}, {"from", SettingKind::Time, "0", "Counted from the first arrival, such as 2h or 30d."});
    SettingSpec to_ =
        captioned({"Keep until"}, {"to", SettingKind::Time, "", "Counted likewise. Empty keeps all the rest."});
    SettingSpec load_ = captioned(
        {"Load factor"}, {"load", SettingKind::Number, "1", "2 is twice the load; 0.5 is half.", {}, 1e-3, 1e6});
    ValuesForm* form_ = new ValuesForm({from_, to_, load_});
};

} // namespace

void pasteTasks(QWidget* parent, Setup& setup) {
    showModal(new PasteDialog(parent, setup));
}

void generateTasks(QWidget* parent, Setup& setup) {
    showModal(new GenerateDialog(parent, setup));
}

void reshapeTasks(QWidget* parent, Setup& setup) {
    showModal(new ReshapeDialog(parent, setup));
}

} // namespace signalbox::ui
