#include "ui/widgets/forms/form_field.h"

#include "core/strategy/rule/rank_rule.h"
#include "core/strategy/strategies.h"
#include "ui/widgets/text.h"

#include <QRegularExpression>

namespace signalbox::ui {
namespace {

FormField captionedField(const std::string& key, const std::string& summary, const Caption& caption) {
    // A summary is also printed by the command line, where no heading says in which kind of run it counts.
    static const QRegularExpression kindOfRun("^(Live|Simulated): ");
    const QString sentence = capitalised(qs(summary).remove(kindOfRun));
    return {.key = key,
            .title =
                caption.title.empty() ? capitalised(qs(key).section('.', -1).replace('_', ' ')) : qs(caption.title),
            .summary = sentence.endsWith('.') ? sentence : sentence + '.',
            .section = qs(caption.topic.title),
            .applies = [topic = caption.topic.applies, own = caption.applies](const Situation& run) {
                return (topic == nullptr || topic(run)) && (!own || own(run));
            }};
}

FormField::Editor editorFor(const SettingSpec& spec) {
    switch (spec.kind) {
    case SettingKind::Flag:
        return FormField::Editor::Flag;
    case SettingKind::Choice:
        return FormField::Editor::Choice;
    case SettingKind::File:
        return FormField::Editor::File;
    default:
        return spec.name == rankSetting ? FormField::Editor::Rule : FormField::Editor::Line;
    }
}

} // namespace

FormField fieldFor(const SettingSpec& spec, const QString& section) {
    FormField field = captionedField(spec.name, spec.summary, spec.caption);
    field.placeholder = qs(spec.fallback);
    field.editor = editorFor(spec);
    field.choices = qsList(spec.choices);
    if (field.section.isEmpty()) {
        field.section = section;
    }
    return field;
}

std::vector<FormField> fieldsFor(std::span<const SettingSpec> specs, const QString& section) {
    std::vector<FormField> fields(specs.size());
    std::ranges::transform(specs, fields.begin(), [&](const SettingSpec& spec) { return fieldFor(spec, section); });
    return fields;
}

std::vector<FormField> fieldsFor(const std::vector<FieldInfo>& infos) {
    std::vector<FormField> fields;
    fields.reserve(infos.size());
    Topic topic;
    for (const FieldInfo& info : infos) {
        Caption caption = info.caption;
        topic = caption.topic = caption.topic.title.empty() ? topic : caption.topic;
        FormField& field = fields.emplace_back(captionedField(info.name, info.summary, caption));
        field.choices = qsList(info.choices);
        if (!info.choices.empty()) {
            field.editor = FormField::Editor::Choice;
            field.placeholder = field.choices.front(); // A field's choices begin with its default.
        } else if (info.example == "true" || info.example == "false") {
            field.editor = FormField::Editor::Flag;
        } else if (!info.example.empty()) {
            field.placeholder = "e.g. " + qs(info.example);
        }
    }
    return fields;
}

Situation situationOf(const Scenario& scenario) {
    const auto strategy = std::ranges::find_if(allStrategies(), [&](const StrategyRow& row) {
        return row.name == scenario.strategy || std::ranges::count(row.aliases, scenario.strategy) > 0;
    });
    const Needs needs = strategy == allStrategies().end() ? Needs() : strategy->needs;
    Situation run{.simulated = false,
                  .live = false,
                  .farMemory = needs.farMemory,
                  .training = needs.training,
                  .stages = needs.stages,
                  .clusterRules = scenario.strategy == "slurm"};
    for (const auto& [function, truth] : scenario.functions) {
        run.simulated = run.simulated || truth.duration || truth.training || function.far;
        run.live = run.live || function.isRunnable();
        run.farMemory = run.farMemory || function.far;
        run.training = run.training || function.training;
        run.stages = run.stages || function.stages;
    }
    if (scenario.workload->size() == 0) {
        run.simulated = run.live = true;
        return run;
    }
    // Every task needs a command for a launch, and a duration for a simulation, so one can rule either out.
    const TaskRow& first = scenario.workload->rows().front();
    run.live = run.live || first.command;
    run.simulated = run.simulated || first.truth.duration != forever || !run.live;
    run.stages = run.stages || first.details().stages;
    return run;
}

} // namespace signalbox::ui
