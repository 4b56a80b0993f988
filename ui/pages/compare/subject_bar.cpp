#include "ui/pages/compare/subject_bar.h"

#include "core/formats/transforms.h"
#include "ui/figures/results/status_text.h"
#include "ui/pages/common/page_context.h"
#include "ui/pages/common/run_watcher.h"
#include "ui/widgets/panels.h"
#include "ui/widgets/text.h"

#include <QCheckBox>

namespace signalbox::ui {
namespace {

/// But for the strategy, which a comparison chooses itself.
bool isSameSetup(const Scenario& a, const Scenario& b) {
    return a.workload == b.workload && a.endpoints == b.endpoints && a.functions == b.functions && a.rules == b.rules &&
           a.settings == b.settings && a.seed == b.seed;
}

/// A run that was read from a session has a copy of its tasks.
bool lookAlike(const Workload& a, const Workload& b) {
    return a.size() == b.size() && a.size() > 0 && a.rows().front().arrival == b.rows().front().arrival &&
           a.rows().back().arrival == b.rows().back().arrival;
}

} // namespace

Scenario withinRange(Scenario scenario, const TimeRange& range) {
    const Time origin = windowOrigin(*scenario.workload);
    scenario.workload = cutWindow(*scenario.workload, std::max(range.from, origin) - origin,
                                  range.to == never ? forever : std::max(range.to, origin) - origin);
    return scenario;
}

SubjectBar::SubjectBar(PageContext& context, std::function<void()> save)
    : context_(context), inRange_(new QCheckBox), description_(plainLabel({}, Tone::Muted)),
      outdated_(lineLabel("The set-up has changed since.", Tone::Problem)),
      save_(button("Save in Session", "save", std::move(save))) {
    inRange_->setObjectName("inRange");
    inRange_->setChecked(true);
    description_->setObjectName("comparedSetup");
    save_->setToolTip("Run them again, with forecasts, and keep every run. Opening the session shows these results.");
    row(this, 0, 8, {inRange_, {description_, 1}, outdated_, save_});
    connect(&context, &PageContext::rangeChanged, this, &SubjectBar::refresh);
    connect(&context, &PageContext::scenarioChanged, this, &SubjectBar::refresh);
    refresh();
}

void SubjectBar::setAbout(About about) {
    about_ = about;
    refresh();
}

bool SubjectBar::rangeApplies() const {
    const SnapshotPtr& run = context_.run().latest();
    return run && context_.range() && run->inputs.mode() == Mode::Simulated &&
           lookAlike(*run->inputs.scenario().workload, *context_.scenario().workload);
}

QString SubjectBar::rangeName() const {
    return qs(rangeText(*context_.range(), context_.run().latest()->calendar.get()));
}

std::optional<TimeRange> SubjectBar::period() const {
    return rangeApplies() && inRange_->isChecked() ? context_.range() : std::nullopt;
}

QString SubjectBar::describeSetup() const {
    const Scenario& scenario = context_.scenario();
    const Noun& task = vocabularyOf(scenario).task;
    return QString("Made from %1: %2.")
        .arg(scenario.name.empty() ? "the set-up" : firstLine(qs(scenario.name), 60),
             period() ? QString("only the %1 of %2").arg(qs(task.many), rangeName())
                      : countOf(scenario.workload->size(), task));
}

void SubjectBar::setResults(const QString& description, std::optional<Scenario> source, bool saved) {
    description_->setText(description);
    source_ = std::move(source);
    saved_ = saved;
    refresh();
}

void SubjectBar::refresh() {
    const bool next = about_ == About::NextComparison;
    const bool outdated = source_ && !isSameSetup(*source_, context_.scenario());
    if (rangeApplies()) {
        inRange_->setText(withoutMnemonics("Simulate only the time range, " + rangeName()));
    }
    inRange_->setVisible(next);
    description_->setVisible(!next);
    outdated_->setVisible(!next && outdated);
    save_->setVisible(about_ == About::Results && !saved_);
    setHidden(next ? !rangeApplies() : about_ == About::Race && !outdated);
}

} // namespace signalbox::ui
