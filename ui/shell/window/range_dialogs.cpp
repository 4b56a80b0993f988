#include "ui/shell/window/range_dialogs.h"

#include "core/model/vocabulary.h"
#include "ui/figures/results/status_text.h"
#include "ui/pages/common/page_context.h"
#include "ui/pages/common/run_watcher.h"
#include "ui/widgets/panels.h"
#include "ui/widgets/prompts.h"
#include "ui/widgets/text.h"
#include "ui/widgets/work_dialog.h"

#include <QApplication>
#include <QCalendarWidget>
#include <QCompleter>
#include <QFormLayout>
#include <QLineEdit>
#include <QTextCharFormat>
#include <QTimeZone>

#include <fmt/format.h>

namespace signalbox::ui {
namespace {

QDate dateAt(Time time, const Calendar& calendar) {
    const absl::CivilSecond civil = calendar.civil(time);
    return {static_cast<int>(civil.year()), civil.month(), civil.day()};
}

class RangeDialog : public WorkDialog {
public:
    RangeDialog(QWidget* parent, PageContext& context, SnapshotPtr run)
        : WorkDialog(parent, run->calendar ? "Go to Date" : "Choose a Time Range",
                     run->calendar ? QString("Pick a day, and with Shift a last day; or type them, with times if you "
                                             "like. Dates are in %1.")
                                         .arg(qs(zoneText(*run->calendar)))
                                   : QString("Count from the run's start, as in 90min or 1:30:00."),
                     "Show"),
          context_(context), run_(std::move(run)) {
        from_->setAccessibleName("From");
        to_->setAccessibleName("Until");
        from_->setPlaceholderText(clockText(*run_, std::min(run_->begin, run_->now)));
        to_->setPlaceholderText(run_->calendar ? "that day alone" : "the end");
        if (run_->calendar) {
            body().addWidget(makeMonthView());
        }
        auto* form = new QFormLayout;
        form->addRow("&From", from_);
        form->addRow("&Until", to_);
        body().addLayout(form);
        from_->setFocus();
    }

protected:
    void submit() override {
        const Calendar* calendar = run_->calendar.get();
        const std::string from = from_->text().trimmed().toStdString();
        const std::string to = to_->text().trimmed().toStdString();
        if (from.empty() && to.empty()) {
            context_.setRange({});
            finish();
            return;
        }
        const bool oneDay = calendar != nullptr && to.empty();
        const TimeRange range = parseTimeRange(from, oneDay ? from.substr(0, from.find_first_of(" T")) : to, calendar);
        const Snapshot& latest = *context_.run().latest();
        if (!range.meets(latest.begin, context_.run().active() ? never : latest.now)) {
            throw InputError(fmt::format("the run has nothing in {}", rangeText(range, calendar)),
                             fmt::format("It covers {}.", rangeText({latest.begin, latest.now}, calendar)));
        }
        context_.setRange(range);
        finish();
    }

private:
    QWidget* makeMonthView() {
        const Calendar& calendar = *run_->calendar;
        const Time first = std::min(run_->begin, run_->now);
        auto* month = new QCalendarWidget;
        month->setAccessibleName("Days of the run");
        month->setMinimumWidth(24 * fontMetrics().height());
        month->setVerticalHeaderFormat(QCalendarWidget::NoVerticalHeader);
        month->setWeekdayTextFormat(Qt::Saturday, {});
        month->setWeekdayTextFormat(Qt::Sunday, {});
        month->setDateRange(dateAt(first, calendar), dateAt(run_->now, calendar));
        month->setSelectedDate(dateAt(std::max(first, context_.range().value_or(TimeRange()).from), calendar));
        connect(month, &QCalendarWidget::clicked, this, [this](QDate day) {
            const bool last = QApplication::keyboardModifiers().testFlag(Qt::ShiftModifier);
            to_->clear();
            (last ? to_ : from_)->setText(day.toString(Qt::ISODate));
        });
        connect(month, &QCalendarWidget::activated, this, [this](QDate day) {
            to_->clear();
            from_->setText(day.toString(Qt::ISODate));
            accept();
        });
        return month;
    }

    PageContext& context_;
    SnapshotPtr run_;
    QLineEdit* from_ = new QLineEdit;
    QLineEdit* to_ = new QLineEdit;
};

class ZoneDialog : public WorkDialog {
public:
    ZoneDialog(QWidget* parent, PageContext& context)
        : WorkDialog(parent, "Time Zone",
                     "Show dates in this zone, in the window and in what you export from it. Leave it empty for the "
                     "one in the settings, or else the log's own zone, or else this computer's.",
                     "Use"),
          context_(context) {
        QStringList names{"local"};
        for (const QByteArray& name : QTimeZone::availableTimeZoneIds()) {
            if (name.contains('/') || name == "UTC") {
                names << QString::fromLatin1(name);
            }
        }
        auto* completer = new QCompleter(names, this);
        completer->setCaseSensitivity(Qt::CaseInsensitive);
        completer->setFilterMode(Qt::MatchContains);
        zone_->setAccessibleName("Zone");
        zone_->setPlaceholderText("Type a city, UTC or local");
        zone_->setText(qs(context.run().zone()));
        zone_->setCompleter(completer);
        body().addWidget(zone_);
    }

protected:
    void submit() override {
        const std::string name = zone_->text().trimmed().toStdString();
        if (!name.empty()) {
            timeZoneNamed(name);
        }
        context_.run().setZone(name);
        finish();
    }

private:
    PageContext& context_;
    QLineEdit* zone_ = new QLineEdit;
};

class TaskFilterDialog : public WorkDialog {
public:
    TaskFilterDialog(QWidget* parent, PageContext& context, const Snapshot& run)
        : WorkDialog(parent, "Filter",
                     QString("The list and the Timeline show only the %1 that match all of these.")
                         .arg(qs(vocabularyOf(run.inputs.scenario()).task.many)),
                     "Apply"),
          context_(context) {
        auto* form = new QFormLayout;
        for (const TaskFacet& facet : taskFacets()) {
            QStringList names = qsList(facet.names(run));
            const std::optional<std::string>& chosen = context.taskFilter().*facet.choice;
            if (chosen && !names.contains(qs(*chosen))) {
                names << qs(*chosen);
            }
            if (names.isEmpty()) {
                continue;
            }
            names.sort(Qt::CaseInsensitive);
            QComboBox* box = narrowComboBox(capitalised(facet.title), 20, QStringList("Any") + names);
            box->setCurrentIndex(chosen ? static_cast<int>(names.indexOf(qs(*chosen))) + 1 : 0);
            form->addRow(capitalised(facet.title), box);
            boxes_.emplace_back(&facet, box);
        }
        body().addLayout(form);
    }

protected:
    void submit() override {
        TaskSelection filter = context_.taskFilter();
        for (const auto& [facet, box] : boxes_) {
            filter.*facet->choice =
                box->currentIndex() > 0 ? std::optional(box->currentText().toStdString()) : std::nullopt;
        }
        context_.setTaskFilter(std::move(filter));
        finish();
    }

private:
    PageContext& context_;
    std::vector<std::pair<const TaskFacet*, QComboBox*>> boxes_;
};

} // namespace

void askForRange(QWidget* parent, PageContext& context) {
    showModal(new RangeDialog(parent, context, context.run().latest()));
}

void askForZone(QWidget* parent, PageContext& context) {
    showModal(new ZoneDialog(parent, context));
}

void askForTaskFilter(QWidget* parent, PageContext& context) {
    showModal(new TaskFilterDialog(parent, context, *context.run().latest()));
}

} // namespace signalbox::ui
