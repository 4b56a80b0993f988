#include "ui/shell/dialogs/change_editors.h"

#include "core/formats/submission.h"
#include "core/model/vocabulary.h"
#include "ui/widgets/forms/strategy_form.h"
#include "ui/widgets/panels.h"
#include "ui/widgets/text.h"

#include <QPlainTextEdit>

#include <unordered_map>

namespace signalbox::ui {
namespace {

QComboBox* endpointBox(const Catalog& catalog, EndpointId selected, const QString& name) {
    QComboBox* box = narrowComboBox(name, 0, qsList(catalog.endpointNames().all()));
    box->setCurrentIndex(selected ? static_cast<int>(selected.index()) : 0);
    return box;
}

class StrategyEditor : public ChangeEditor {
public:
    explicit StrategyEditor(const Snapshot& snapshot)
        : inForce_(snapshot.strategy), before_(snapshot.inputs.scenario().settings), settings_(before_) {
        setAccessibleName("Strategy");
        auto* holder = new QWidget;
        formPlace_ = column(holder);
        column(this, 10, 8, {box_, summary_, {scrolling(holder), 1}});
        box_->setStrategy(snapshot.strategy);
        connect(box_, &QComboBox::currentIndexChanged, this, [this] {
            showSettings();
            edited();
        });
        showSettings();
    }

    [[nodiscard]] MakeRequest request() const override {
        request::ChangeStrategy change{box_->strategy()};
        for (const SettingSpec& spec : ownSettingsOf(change.strategy)) {
            // These override the run's settings one by one, so a return to a default must give the default's value.
            if (spec.given(settings_) || (spec.given(before_) && !spec.fallback.empty())) {
                change.settings[spec.name] = spec.given(settings_) ? settings_.at(spec.name) : spec.fallback;
            }
        }
        if (change.strategy == inForce_ && settings_ == before_) {
            return {};
        }
        return [change] {
            validateSettings(change.settings, ownSettingsOf(change.strategy));
            return change;
        };
    }

    bool commit() override { return form_->commit(); }

private:
    void showSettings() {
        const std::vector<SettingSpec> specs = ownSettingsOf(box_->strategy());
        summary_->setText(summaryOf(box_->strategy()) + (specs.empty() ? "\n\nIt has no settings of its own." : ""));
        delete form_;
        form_ = new FieldForm(
            fieldsFor(specs), [this](const std::string& key) { return settingText(settings_, key); },
            [this, specs](const std::string& key, const std::string& text) {
                writeSetting(settings_, specs, key, text);
                edited();
            },
            FieldForm::Shape::Narrow);
        formPlace_->addWidget(form_);
    }

    std::string inForce_;
    Settings before_;
    Settings settings_;
    StrategyBox* box_ = new StrategyBox;
    QLabel* summary_ = plainLabel({}, Tone::Muted);
    QVBoxLayout* formPlace_;
    FieldForm* form_ = nullptr;
};

class LoseEndpointEditor : public ChangeEditor {
public:
    LoseEndpointEditor(const Snapshot& snapshot, EndpointId selected)
        : box_(endpointBox(snapshot.inputs.catalog(), selected, "Endpoint to lose")) {
        setAccessibleName(isClusterLog(snapshot.inputs.scenario()) ? "Lose Nodes" : "Lose Endpoint");
        column(this, 10, 8, {box_, how_, emptySpace()});
        for (QComboBox* each : {box_, how_}) {
            connect(each, &QComboBox::currentIndexChanged, this, [this] { edited(); });
        }
    }

    [[nodiscard]] MakeRequest request() const override {
        const request::SetService change{EndpointId(static_cast<std::size_t>(box_->currentIndex())),
                                         how_->currentIndex() == 0 ? Service::Draining : Service::Removed};
        return [change] { return change; };
    }

private:
    QComboBox* box_;
    QComboBox* how_ = comboBox("How", {"Drain it: its running work finishes", "Remove it at once"});
};

class AddEndpointEditor : public ChangeEditor {
public:
    AddEndpointEditor(const Snapshot& snapshot, EndpointId selected)
        : inputs_(snapshot.inputs), like_(endpointBox(inputs_.catalog(), selected, "Like endpoint")) {
        setAccessibleName(isClusterLog(inputs_.scenario()) ? "Add Nodes" : "Add Endpoint");
        copyChosen();
        form_ = new FieldForm(
            fieldsFor(endpointFields()), [this](const std::string& key) { return fieldText(entry_, key); },
            [this](const std::string& key, const std::string& text) {
                setField(entry_, key, text);
                edited();
            },
            FieldForm::Shape::Narrow);
        Situation situation = situationOf(inputs_.scenario());
        situation.live = inputs_.mode() == Mode::Live;
        situation.simulated = !situation.live;
        form_->setSituation(std::move(situation));
        QHBoxLayout* model = row({new QLabel("Start from"), {like_, 1}});
        column(this, 10, 8, {model, {scrolling(form_), 1}});
        connect(like_, &QComboBox::currentIndexChanged, this, [this] {
            copyChosen();
            form_->refresh(true);
            edited();
        });
    }

    [[nodiscard]] MakeRequest request() const override {
        return [entry = entry_] {
            checkEntry(entry);
            return request::AddEndpoint{entry};
        };
    }

    bool commit() override { return form_->commit(); }

private:
    void copyChosen() {
        const Catalog& catalog = inputs_.catalog();
        const EndpointId model(static_cast<std::size_t>(like_->currentIndex()));
        const EndpointInfo& info = catalog[model];
        entry_ = {static_cast<const Endpoint&>(info), inputs_.truth(model)};
        entry_.truth.outages.clear();
        // The copy joins the same group and partitions, so it shares their learned models and may run their tasks.
        entry_.declared.group = catalog.groups()[info.groupId];
        entry_.declared.partitions.clear();
        for (const PartitionId partition : info.partitionIds) {
            entry_.declared.partitions.push_back(catalog.partitions()[partition]);
        }
        entry_.declared.name = unusedName(
            info.name, [&](const std::string& name) { return static_cast<bool>(catalog.endpointNames().find(name)); });
    }

    RunInputs inputs_;
    QComboBox* like_;
    EndpointEntry entry_;
    FieldForm* form_;
};

class AddTasksEditor : public ChangeEditor {
public:
    explicit AddTasksEditor(const Snapshot& snapshot) : inputs_(snapshot.inputs) {
        setAccessibleName("Add " + qs(vocabularyOf(inputs_.scenario()).task.manyTitle));
        const bool live = inputs_.mode() == Mode::Live;
        if (!live) {
            text_->setPlaceholderText("function,duration,cpus\nextra,10m,4");
        }
        const char* advice = live ? "One command a line, or a task table with a header."
                                  : "A task table with a header. Arrivals count from now.";
        column(this, 10, 8, {plainLabel(advice, Tone::Muted), text_});
        connect(text_, &QPlainTextEdit::textChanged, this, [this] { edited(); });
    }

    [[nodiscard]] MakeRequest request() const override {
        if (text_->toPlainText().trimmed().isEmpty()) {
            return {};
        }
        return [inputs = inputs_, text = text_->toPlainText().toStdString()] {
            std::unordered_map<std::string, TaskId> known;
            const auto find = [&](std::string_view name) {
                for (std::size_t index = known.size(); index < inputs.taskCount(); ++index) {
                    known.emplace(inputs.taskName(TaskId(index)), TaskId(index));
                }
                const auto found = known.find(std::string(name));
                return found == known.end() ? TaskId() : found->second;
            };
            Submission added = parseSubmission(
                text, {.taskCount = inputs.taskCount(), .findTask = find, .source = "New tasks", .run = &inputs});
            return request::SubmitTasks{{std::move(added.tasks), std::move(added.functions)}};
        };
    }

private:
    RunInputs inputs_;
    QPlainTextEdit* text_ = taskTextBox();
};

} // namespace

ChangeEditor* makeChangeEditor(ChangeKind kind, const SnapshotPtr& snapshot, EndpointId selected) {
    switch (kind) {
    case ChangeKind::Strategy:
        return new StrategyEditor(*snapshot);
    case ChangeKind::LoseEndpoint:
        return new LoseEndpointEditor(*snapshot, selected);
    case ChangeKind::AddEndpoint:
        return new AddEndpointEditor(*snapshot, selected);
    case ChangeKind::AddTasks:
        break;
    }
    return new AddTasksEditor(*snapshot);
}

} // namespace signalbox::ui
