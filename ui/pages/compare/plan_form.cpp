#include "ui/pages/compare/plan_form.h"

#include "core/compare/questions.h"
#include "core/compare/variants.h"
#include "core/formats/text/strings.h"
#include "core/model/errors.h"
#include "core/model/vocabulary.h"
#include "core/simulate/run_checks.h"
#include "core/strategy/strategies.h"
#include "ui/widgets/panels.h"
#include "ui/widgets/text.h"

#include <QCheckBox>
#include <QComboBox>
#include <QFormLayout>
#include <QGridLayout>
#include <QLineEdit>
#include <QSpinBox>

namespace signalbox::ui {
namespace {

/// With more tasks than this, trying every strategy is left for the user to ask for.
constexpr std::size_t mostTasksForAll = 5000;
constexpr std::size_t mostListedEndpoints = 30;

/// For each of allStrategies(): why it cannot run the scenario, or empty.
QStringList reasonsUnsuited(const Scenario& scenario) {
    const RunInputs inputs(scenario, Mode::Simulated);
    QStringList reasons;
    for (const StrategyRow& strategy : allStrategies()) {
        reasons << qs(whyUnsuited(strategy, inputs).value_or(""));
    }
    return reasons;
}

} // namespace

PlanForm::PlanForm()
    : subject_(plainLabel()), unsuited_(plainLabel({}, Tone::Muted)), variationLines_(column(nullptr, 0, 4)),
      baseline_(new QComboBox), seeds_(new QSpinBox), save_(new QCheckBox("Save every run in the session")),
      size_(plainLabel({}, Tone::Muted)) {
    baseline_->setObjectName("baselineChoice");
    baseline_->setSizeAdjustPolicy(QComboBox::AdjustToContents);
    seeds_->setAccessibleName("Seeds");
    seeds_->setRange(1, 1000);
    seeds_->setToolTip(
        "Each seed draws other noise, the same for every strategy. Two or more give confidence intervals.");
    QPushButton* add = button("Vary a Setting or Hardware", "add", [this] { addVariation(); });
    variationLines_->addWidget(add, 0, Qt::AlignLeft);

    auto* details = new QFormLayout;
    details->setFieldGrowthPolicy(QFormLayout::ExpandingFieldsGrow);
    details->addRow("&Baseline", baseline_);
    details->addRow("See&ds", seeds_);
    details->addRow("Variants", variationLines_);
    details->addRow(QString(), save_);
    column(this, 12, 10, {subject_, makeStrategyGrid(), details, size_, emptySpace()});
    connect(seeds_, &QSpinBox::valueChanged, this, &PlanForm::refresh);
    connect(baseline_, &QComboBox::currentTextChanged, this, [this](const QString& name) { wantedBaseline_ = name; });
    setScenario({});
}

QLayout* PlanForm::makeStrategyGrid() {
    auto* grid = new QGridLayout;
    grid->setVerticalSpacing(2);
    for (const StrategyRow& strategy : allStrategies()) {
        auto* box = new QCheckBox(qs(strategy.name) + (strategy.knowsDurations ? " †" : ""));
        box->setObjectName(qs(strategy.name));
        connect(box, &QCheckBox::toggled, this, &PlanForm::refresh);
        connect(box, &QCheckBox::clicked, this, [this] { usingDefaultChoice_ = false; });
        const auto& [family, summary] = strategyLines_.emplace_back(
            lineLabel(capitalised(qs(strategy.family)), Tone::Heading), plainLabel(qs(strategy.summary), Tone::Muted));
        const auto line = static_cast<int>(strategies_.size());
        grid->addWidget(family, line, 0);
        grid->addWidget(box, line, 1);
        grid->addWidget(summary, line, 2);
        strategies_.push_back(box);
    }
    const auto tickAll = [this](bool ticked) {
        usingDefaultChoice_ = false;
        std::ranges::for_each(strategies_, [&](QCheckBox* box) { box->setChecked(ticked && box->isEnabled()); });
    };
    QHBoxLayout* shortcuts = row({button("All", {}, [tickAll] { tickAll(true); }),
                                  button("None", {}, [tickAll] { tickAll(false); }),
                                  {unsuited_, 1}});
    grid->addLayout(shortcuts, grid->rowCount(), 1, 1, 2);
    grid->setHorizontalSpacing(18);
    grid->setColumnStretch(2, 1);
    return grid;
}

void PlanForm::setScenario(const Scenario& scenario) {
    usingDefaultChoice_ = usingDefaultChoice_ || scenario.workload != scenario_.workload;
    scenario_ = scenario;
    const std::size_t tasks = scenario.workload->size();
    const Vocabulary& words = vocabularyOf(scenario);
    subject_->setText(tasks == 0 ? "There is nothing to compare yet. Open a scenario or a trace, or start a demo."
                                 : QString("Simulate the set-up's %1 on %2 under each of these strategies.")
                                       .arg(counted(tasks, qs(words.task.one)),
                                            counted(scenario.endpoints.size(), qs(words.endpoint.one))));
    for (const VariationRow& variation : variations_) {
        const QString key = variation.key->currentText();
        variation.key->clear();
        variation.key->addItems(variableKeys());
        variation.key->setCurrentText(key);
    }
    checking_.start([scenario](Job::Control&) { return reasonsUnsuited(scenario); },
                    [this](const QStringList& reasons) { offer(reasons); },
                    [this](const QString& problem) { subject_->setText(problem); });
}

void PlanForm::offer(const QStringList& reasons) {
    const std::size_t tasks = scenario_.workload->size();
    const bool replay = hasRecording(scenario_);
    const std::string_view baseline = replay ? clusterStrategy : "fcfs";
    for (std::size_t index = 0; index < strategies_.size(); ++index) {
        const StrategyRow& strategy = allStrategies()[index];
        const QString& reason = reasons[static_cast<qsizetype>(index)];
        QCheckBox* box = strategies_[index];
        box->setEnabled(reason.isEmpty() && tasks > 0);
        box->setToolTip(reason.isEmpty() ? QString() : literalRichText(box->objectName() + ": " + reason + '.'));
        const bool usual = strategy.name == scenario_.strategy || strategy.name == "easy" || strategy.name == "auto" ||
                           strategy.name == baseline;
        box->setChecked(box->isEnabled() &&
                        (usingDefaultChoice_ ? usual || tasks <= mostTasksForAll : box->isChecked()));
    }
    if (usingDefaultChoice_) {
        wantedBaseline_ = qs(baseline);
    }
    showSuited();
    refresh();
}

void PlanForm::showSuited() {
    const bool all = scenario_.workload->size() == 0;
    std::string_view family;
    QStringList unsuited;
    QString reasons;
    bool anyMarked = false;
    for (std::size_t index = 0; index < strategies_.size(); ++index) {
        const StrategyRow& strategy = allStrategies()[index];
        const bool shown = all || strategies_[index]->isEnabled();
        strategies_[index]->setVisible(shown);
        strategyLines_[index].summary->setVisible(shown);
        strategyLines_[index].family->setVisible(shown && std::exchange(family, strategy.family) != strategy.family);
        anyMarked = anyMarked || (shown && strategy.knowsDurations);
        if (!shown) {
            unsuited << qs(strategy.name);
            reasons += strategies_[index]->toolTip();
        }
    }
    unsuited_->setText((anyMarked ? "† is told true durations, which no live run has. " : "") +
                       (unsuited.isEmpty() ? QString() : "Not for this set-up: " + unsuited.join(", ") + '.'));
    unsuited_->setToolTip(reasons);
}

void PlanForm::choose(const QStringList& strategies) {
    usingDefaultChoice_ = false;
    for (QCheckBox* box : strategies_) {
        box->setChecked(strategies.contains(box->objectName()));
    }
    wantedBaseline_ = strategies.value(0);
    seeds_->setValue(1);
    std::ranges::for_each(std::exchange(variations_, {}), [](const VariationRow& variation) { delete variation.line; });
    refresh();
}

QStringList PlanForm::variableKeys() const {
    QStringList keys;
    for (const EndpointEntry& endpoint : scenario_.endpoints | std::views::take(mostListedEndpoints)) {
        for (const char* field : {".nodes", ".cpus", ".gpus", ".memory", ".speed"}) {
            keys << "endpoints." + qs(endpoint.declared.name) + field;
        }
    }
    const std::vector<formats::NamedLimit> limits = formats::limitsOf(*scenario_.rules);
    for (const formats::NamedLimit& limit : limits | std::views::take(mostListedEndpoints)) {
        keys << qs(limit.key);
    }
    keys << "load" << "work";
    std::ranges::transform(allSettings(), std::back_inserter(keys),
                           [](const SettingSpec& setting) { return qs(setting.name); });
    return keys;
}

void PlanForm::addVariation() {
    const VariationRow variation{new QWidget, narrowComboBox("What to vary", 20, variableKeys()), new QLineEdit};
    variation.key->setEditable(true);
    variation.values->setAccessibleName("Values to try");
    variation.values->setPlaceholderText("Values, such as 8, 16; or changes, such as +8, -2");
    QPushButton* remove = button({}, "remove", [this, line = variation.line] {
        std::erase_if(variations_, [line](const VariationRow& other) { return other.line == line; });
        line->deleteLater();
        refresh();
    });
    remove->setAccessibleName("Remove this variation");
    remove->setToolTip(remove->accessibleName());
    row(variation.line, 0, 4, {variation.key, {variation.values, 1}, remove});
    variationLines_->insertWidget(static_cast<int>(variations_.size()), variation.line);
    variations_.push_back(variation);
    connect(variation.values, &QLineEdit::textChanged, this, &PlanForm::refresh);
    variation.values->setFocus();
}

Variation PlanForm::variationOf(const VariationRow& row) {
    const std::string values = row.values->text().toStdString();
    return {row.key->currentText().trimmed().toStdString(), formats::textsOf(formats::split(values, ","))};
}

QStringList PlanForm::chosen() const {
    QStringList names;
    for (const QCheckBox* box : strategies_) {
        if (box->isChecked()) {
            names << box->objectName();
        }
    }
    return names;
}

void PlanForm::refresh() {
    const QSignalBlocker quiet(baseline_);
    baseline_->clear();
    baseline_->addItems(chosen());
    baseline_->setCurrentText(wantedBaseline_);
    auto runs = static_cast<std::size_t>(baseline_->count()) * static_cast<std::size_t>(seeds_->value());
    for (const VariationRow& variation : variations_) {
        runs *= valuesToTry(variationOf(variation)).size();
    }
    size_->setText(runs > 0 ? QString("That makes %1. Nothing is launched.").arg(counted(runs, "simulated run"))
                            : QString());
}

ComparisonPlan PlanForm::plan() const {
    if (scenario_.workload->size() == 0) {
        throw InputError("the set-up has no tasks", "Open a scenario or a trace, or start a demo.");
    }
    QStringList names = chosen();
    if (names.isEmpty()) {
        throw InputError("no strategy is ticked", "Tick those that you want to compare.");
    }
    names.move(baseline_->currentIndex(), 0);
    ComparisonPlan plan{.scenario = scenario_, .seeds = static_cast<std::size_t>(seeds_->value())};
    std::ranges::transform(names, std::back_inserter(plan.strategies), &QString::toStdString);
    for (const VariationRow& variation : variations_) {
        const Variation& typed = plan.variations.emplace_back(variationOf(variation));
        if (typed.key.empty() || typed.values.empty()) {
            throw InputError(typed.key.empty() ? "a row names nothing to vary" : typed.key + " has no values to try",
                             "Fill it in, with commas between the values, or remove it.");
        }
    }
    return plan;
}

bool PlanForm::savesRuns() const {
    return save_->isChecked();
}

} // namespace signalbox::ui
