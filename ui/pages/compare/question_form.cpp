#include "ui/pages/compare/question_form.h"

#include "core/analysis/sentences.h"
#include "core/formats/text/strings.h"
#include "core/model/calendar.h"
#include "core/model/quantities.h"
#include "core/model/vocabulary.h"
#include "ui/widgets/forms/strategy_form.h"
#include "ui/widgets/text.h"

#include <QDateTimeEdit>
#include <QLineEdit>
#include <QSpinBox>
#include <QTimeZone>

namespace signalbox::ui {
namespace {

constexpr int mostInBlank = 1'000'000'000;

QSpinBox* numberBlank(const QString& name, int least, int most, int value) {
    auto* box = new QSpinBox;
    box->setAccessibleName(name);
    box->setRange(least, most);
    box->setValue(value);
    return box;
}

QLineEdit* textBlank(const QString& name, const QString& example, int letters) {
    auto* line = new QLineEdit;
    line->setAccessibleName(name);
    line->setPlaceholderText(example);
    line->setMaximumWidth(letters * line->fontMetrics().averageCharWidth());
    return line;
}

QDateTime wallClockOf(const Calendar& calendar, Time time) {
    return QDateTime::fromSecsSinceEpoch((absl::CivilMinute(calendar.civil(time)) - absl::CivilMinute()) * 60,
                                         QTimeZone::utc());
}

/// A round length of time, up to a day, that leaves most of the period as it is.
std::pair<Duration, QString> maintenanceLengthFor(Duration period) {
    using namespace std::chrono_literals;
    for (const auto& [length, text] :
         {std::pair<Duration, QString>{24h, "1d"}, {4h, "4h"}, {1h, "1h"}, {10min, "10m"}}) {
        if (length * 5 <= period) {
            return {length, text};
        }
    }
    return {1min, "1m"};
}

} // namespace

QuestionForm::QuestionForm(std::function<void(const MakePlan&)> asked)
    : asked_(std::move(asked)), subject_(plainLabel()),
      guess_(plainLabel("No file describes the nodes, so they are a guess from the log. For answers that you can rely "
                        "on, open a cluster export, or slurm.conf as endpoints.",
                        Tone::Problem)),
      strategy_(new StrategyBox), cards_(new QWidget), nodeCount_(numberBlank("Nodes to add", -100'000, 100'000, 8)),
      nodesLike_(narrowComboBox("Nodes like", 44)), percent_(numberBlank("More work", -90, 1000, 20)),
      limitNote_(plainLabel({}, Tone::Muted)), limit_(narrowComboBox("Limit", 40)), presentLimit_(lineLabel()),
      newLimit_(numberBlank("New limit", 1, mostInBlank, 1)), maintenanceNote_(plainLabel({}, Tone::Muted)),
      nodesOut_(textBlank("Nodes to take out", "n[1-4], or * for all", 26)), date_(new QDateTimeEdit),
      offset_(textBlank("Time after the first arrival", "2h", 12)), length_(textBlank("Time out", "4h", 12)) {
    strategy_->setAccessibleName("Policy");
    percent_->setSuffix("%");
    date_->setAccessibleName("Start of the maintenance");
#if QT_VERSION >= QT_VERSION_CHECK(6, 7, 0)
    date_->setTimeZone(QTimeZone::utc());
#else
    date_->setTimeSpec(Qt::UTC);
#endif
    date_->setDisplayFormat("ddd yyyy-MM-dd HH:mm");
    date_->setCalendarPopup(true);
    limitCard_ =
        makeCard("Another limit", limitNote_, {lineLabel("Change the limit on"), limit_, presentLimit_, newLimit_},
                 &QuestionForm::limitQuestion);
    column(cards_, 0, 8,
           {makeCard("More nodes",
                     plainLabel("They get the same features and partitions. A negative number takes nodes away.",
                                Tone::Muted),
                     {lineLabel("Add"), nodeCount_, lineLabel("nodes like"), nodesLike_}, &QuestionForm::nodesQuestion),
            makeCard("More work",
                     plainLabel("The extra work is drawn at random from today's, and arrives in the same period.",
                                Tone::Muted),
                     {lineLabel("Submit"), percent_, lineLabel("more work")}, &QuestionForm::workQuestion),
            limitCard_,
            makeCard("Maintenance", maintenanceNote_,
                     {lineLabel("Take"), nodesOut_, lineLabel("out from"), date_, offset_, lineLabel("for"), length_},
                     &QuestionForm::maintenanceQuestion),
            row({lineLabel("The policy is"), strategy_, emptySpace(1)})});
    column(this, 12, 10, {subject_, guess_, cards_, emptySpace(1)});
    connect(limit_, &QComboBox::currentIndexChanged, this, &QuestionForm::showLimit);
    setToday({});
}

QWidget* QuestionForm::makeCard(const QString& title, QLabel* note, BoxItems blanks,
                                Variation (QuestionForm::*question)() const) {
    QPushButton* ask = button("Answer", "play", [this, question] {
        asked_([&] { return planOfQuestion(today_, (this->*question)(), strategy_->strategy()); });
    });
    ask->setAccessibleName("Answer: " + title);
    QHBoxLayout* sentence = row(blanks);
    addItems(sentence, {emptySpace(1), ask});
    auto* card = new Card;
    column(card, 10, 6, {plainLabel(title, Tone::Heading), sentence, note});
    return card;
}

void QuestionForm::setToday(const LoadedScenario& today) {
    const Scenario before = std::exchange(today_, today.scenario);
    const std::size_t tasks = today_.workload->size();
    const bool otherWork = today_.workload != before.workload;
    subject_->setText(tasks == 0 ? "There is nothing to ask about yet. Open a cluster's log or export, or a scenario."
                                 : QString("Each answer replays the %1 with and without the change, and tries smaller "
                                           "and larger ones for a curve. Nothing is launched.")
                                       .arg(counted(tasks, qs(vocabularyOf(today_).task.one))));
    guess_->setVisible(today.endpointsAssumed && isClusterLog(today_));
    cards_->setEnabled(tasks > 0);
    if (otherWork || today_.strategy != before.strategy) {
        strategy_->setStrategy(today_.strategy.empty() ? strategyOfToday(today_) : today_.strategy);
    }
    if (today_.endpoints != before.endpoints) {
        offerNodes();
    }
    if (today_.rules != before.rules) {
        offerLimits();
    }
    if (otherWork) {
        offerMaintenance();
    }
}

void QuestionForm::offerNodes() {
    nodesLike_->clear();
    nodesOut_->clear();
    for (const EndpointEntry& entry : today_.endpoints) {
        const Endpoint& endpoint = entry.declared;
        nodesLike_->addItem(
            QString("%1: %2 of %3")
                .arg(qs(endpoint.name), counted(endpoint.nodes, "node"), qs(formatResources(endpoint.perNode))));
    }
    if (!today_.endpoints.empty()) {
        const auto most = std::ranges::max_element(today_.endpoints, {},
                                                   [](const EndpointEntry& entry) { return entry.declared.nodes; });
        nodesLike_->setCurrentIndex(static_cast<int>(most - today_.endpoints.begin()));
        nodesOut_->setText(
            qs(most->declared.access.hosts.empty() ? most->declared.name : most->declared.access.hosts.front()));
    }
}

void QuestionForm::offerLimits() {
    limit_->clear();
    limits_ = formats::limitsOf(*today_.rules);
    limit_->addItems(qsList(formats::textsOf(limits_, &formats::NamedLimit::phrase)));
    limitCard_->setEnabled(!limits_.empty());
    limitNote_->setText(limits_.empty() ? "The files that are open give no limit of a QOS, an account or a user."
                                        : "Having no limit at all is tried too.");
    showLimit();
}

void QuestionForm::showLimit() {
    if (limit_->currentIndex() < 0) {
        presentLimit_->setText("to");
        return;
    }
    const UsageLimit& limit = limits_.at(static_cast<std::size_t>(limit_->currentIndex())).limit;
    const bool memory = limit.counted == UsageLimit::Counted::Memory;
    const double now = limit.most / (memory ? bytesPerMebibyte : 1);
    newLimit_->setSuffix(memory ? " MiB" : "");
    newLimit_->setValue(static_cast<int>(std::min<double>(2 * now, mostInBlank)));
    presentLimit_->setText(QString("from %1%2 to").arg(now, 0, 'f', 0).arg(newLimit_->suffix()));
}

void QuestionForm::offerMaintenance() {
    const std::optional<Calendar> calendar = calendarOf(today_);
    const auto [first, last] = formats::submissionPeriod(*today_.workload);
    const auto [length, lengthText] = maintenanceLengthFor(last - first);
    length_->setText(lengthText);
    offset_->setText(lengthText);
    offset_->setVisible(!calendar);
    date_->setVisible(calendar.has_value());
    maintenanceNote_->setText(calendar ? "Name nodes as Slurm does. For a day to come, choose a like day of the log."
                                       : "There are no dates, so the start is a time after the first arrival.");
    if (calendar) {
        const qint64 step = std::chrono::floor<std::chrono::seconds>(length).count();
        const qint64 start = (wallClockOf(*calendar, first).toSecsSinceEpoch() / step + 2) * step;
        date_->setDateTimeRange(wallClockOf(*calendar, first).addSecs(-step), wallClockOf(*calendar, last));
        date_->setDateTime(QDateTime::fromSecsSinceEpoch(start, QTimeZone::utc()));
    }
}

Variation QuestionForm::nodesQuestion() const {
    if (nodesLike_->currentIndex() < 0) {
        throw InputError("the set-up has no nodes", "Open a file that describes them.");
    }
    return moreNodes(today_.endpoints[static_cast<std::size_t>(nodesLike_->currentIndex())].declared,
                     nodeCount_->value());
}

Variation QuestionForm::workQuestion() const {
    return moreWork(percent_->value());
}

Variation QuestionForm::limitQuestion() const {
    return otherLimit(limits_.at(static_cast<std::size_t>(limit_->currentIndex())), newLimit_->value());
}

Variation QuestionForm::maintenanceQuestion() const {
    const std::optional<Duration> length = parseDuration(length_->text().toStdString());
    if (length <= Duration{}) {
        throw InputError("the time out of service is not a length of time", "Write it as 30m, 4h or 1d.");
    }
    const QString from = date_->isHidden() ? offset_->text() : date_->dateTime().toString("yyyy-MM-ddTHH:mm");
    return nodesOut(nodesOut_->text().simplified().replace(", ", ",").toStdString(), from.toStdString(), *length);
}

} // namespace signalbox::ui
