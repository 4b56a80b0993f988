#include "core/compare/saved_comparison.h"
#include "core/compare/variants.h"
#include "core/model/errors.h"
#include "core/run/sessions.h"
#include "ui/figures/results/comparison_figures.h"
#include "ui/figures/results/results_view.h"
#include "ui/pages/common/page.h"
#include "ui/pages/common/setup.h"
#include "ui/pages/compare/answer_view.h"
#include "ui/pages/compare/plan_form.h"
#include "ui/pages/compare/question_form.h"
#include "ui/pages/compare/race_view.h"
#include "ui/pages/compare/subject_bar.h"
#include "ui/reports/export_dialog.h"
#include "ui/widgets/job.h"
#include "ui/widgets/panels.h"
#include "ui/widgets/prompts.h"
#include "ui/widgets/text.h"

#include <QAction>
#include <QProgressBar>
#include <QTabWidget>
#include <QTimer>

#include <numeric>

namespace signalbox::ui {

namespace {

enum CompareTab : std::uint8_t { SetUpTab, QuestionTab, AnswerTab, ResultsTab, RaceTab };

constexpr int progressSteps = 1000;
/// A timeline takes a few hundred bytes a task. Beyond this many over all contenders none is kept, and a race
/// simulates its own.
constexpr std::size_t mostTasksWithTimelines = 1'000'000;

std::size_t contendersIn(const ComparisonPlan& plan) {
    return plan.strategies.size() * variantsOf(plan.variations).size();
}

/// What `signalbox compare` takes beside the scenario.
std::vector<std::string> optionsOf(const ComparisonPlan& plan) {
    std::vector<std::string> words{"--strategies", qsList(plan.strategies).join(',').toStdString()};
    for (const Variation& variation : plan.variations) {
        words.insert(words.end(), {"--vary", variation.key + '=' + qsList(variation.values).join(',').toStdString()});
    }
    if (plan.seeds > 1) {
        words.insert(words.end(), {"--seeds", std::to_string(plan.seeds)});
    }
    words.insert(words.end(), {"--rank-by", std::string(specOf(plan.rankBy).key)});
    return words;
}

QPushButton* withTip(QPushButton* button, const QString& tip) {
    button->setToolTip(tip);
    return button;
}

/// A comparison that was asked for.
struct Request {
    ComparisonPlan plan;
    std::optional<TimeRange> period; ///< To which its tasks are yet to be cut.
    Scenario source;                 ///< The set-up that it came from.
    QString description;
};

/// Which strategy is better for the set-up, and what a change to it would do.
/// Of the run that the window shows, only the time range matters to it.
class ComparePage : public Page {
public:
    explicit ComparePage(PageContext& context) : Page(context) {
        auto* raceTab = new QWidget;
        column(raceTab, 0, 0, {hint_, {race_, 1}});
        raceTab->setFocusProxy(race_);
        tabs_->setDocumentMode(true);
        tabs_->setAccessibleName("Steps of a comparison");
        tabs_->addTab(makeSetUpTab(), "Choose");
        tabs_->addTab(scrolling(questions_), "Ask a Question");
        tabs_->addTab(answer_, "Answer");
        tabs_->addTab(results_, "Results");
        tabs_->addTab(raceTab, "Race");
        tabs_->setTabEnabled(AnswerTab, false);
        tabs_->setTabEnabled(ResultsTab, false);
        tabs_->setTabEnabled(RaceTab, false);

        results_->addButton(
            withTip(button("Race", "compare", [this] { raceSelected(); }),
                    "Play two to four selected rows on one clock; without a selection, the baseline and the best"));
        QPushButton* simulate =
            button({}, "play", [this] { Q_EMIT this->context().simulationRequested(chosenScenario()); });
        QPushButton* launch =
            button({}, "launch", [this] { Q_EMIT this->context().launchRequested(chosenScenario()); });
        results_->addButton(withTip(simulate, "Watch it as a run of its own"));
        results_->addButton(withTip(launch, "Really run the tasks this way, after you confirm"));
        const auto nameButtons = [this, simulate, launch] {
            // The top row of an answer may lead by less than the replay's error.
            const QString which = selectedContender()            ? "Selected"
                                  : results_->comparison().today ? "Top Row"
                                                                 : "Winner";
            simulate->setText("Simulate " + which);
            launch->setText("Launch " + which + "…");
        };
        nameButtons();
        connect(results_, &ResultsView::selectionChanged, this, nameButtons);
        connect(tabs_, &QTabWidget::currentChanged, this, nameButtons);
        connect(results_, &ResultsView::rankedBy, this, [this](Metric metric) {
            if (metric == Metric::EtaError) {
                addEtas([] {});
            }
        });
        results_->addButton(button("Export…", "export", [this] { addEtas([this] { exportResults(); }); }));
        answer_->addButton(button("Ask Another Question", "what-if", [this] { tabs_->setCurrentIndex(QuestionTab); }));
        answer_->addButton(button("Export Report…", "export", [this] { exportResults(); }));

        column(this, 8, 6, {banner_, {tabs_, 1}, subject_, makeProgressLine()});
        banner_->setObjectName("compareBanner");

        connect(tabs_, &QTabWidget::currentChanged, this, [this](int tab) {
            using enum SubjectBar::About;
            subject_->setAbout(tab == RaceTab ? Race : tab >= AnswerTab ? Results : NextComparison);
            if (tab == RaceTab) {
                race_->setFocus();
            } else if (tab == AnswerTab) {
                // With the baseline and the figure that were chosen among the results.
                answer_->setComparison(results_->comparison());
            }
        });
        for (const auto& [command, tab] :
             {std::pair{Command::ComparePolicies, SetUpTab}, {Command::AskQuestion, QuestionTab}}) {
            connect(context.action(command), &QAction::triggered, this, [this, wanted = tab] {
                Q_EMIT this->context().pageRequested(PageId::Compare);
                tabs_->setCurrentIndex(wanted);
                restoring_.cancel();
            });
        }
        connect(&context, &PageContext::scenarioChanged, this, [this] {
            scenarioStale_ = true;
            if (shown_ && shown_->source.workload != this->context().scenario().workload) {
                tabs_->setCurrentIndex(SetUpTab);
            }
            if (isVisible()) {
                takeScenario();
            }
        });
        connect(&context, &PageContext::raceRequested, this, [this](const QStringList& strategies, double speed) {
            takeScenario();
            form_->choose(strategies);
            compare(speed, qs(this->context().setup().draft().description));
        });
    }

    ~ComparePage() override { stop_.request_stop(); }

    bool asksBeforeClosing(const std::function<void()>& close) override {
        if (worthSaving_) {
            const auto discard = [this, close] {
                worthSaving_ = false;
                close();
            };
            ask(window(), "Unsaved Comparison", "The results on the Compare page have not been saved.",
                {{"Save in Session", [this, close] { save(close); }}, {"Discard Them", discard}});
        }
        return worthSaving_;
    }

protected:
    void showEvent(QShowEvent* event) override {
        Page::showEvent(event);
        takeScenario();
        restoreSaved();
    }

private:
    QWidget* makeSetUpTab() {
        starters_ = new QWidget;
        QHBoxLayout* buttons = row(starters_, 8);
        buttons->addStretch();
        buttons->addWidget(withTip(button("Race Them", "compare", [this] { compare(0.0); }),
                                   "Play two to four strategies side by side, on one clock"));
        buttons->addWidget(withTip(button("Compare", "play", [this] { compare({}); }),
                                   "Simulate them all, on all cores, and rank them"));
        auto* tab = new QWidget;
        column(tab, 0, 0, {scrolling(form_), starters_});
        return tab;
    }

    QWidget* makeProgressLine() {
        progressLine_ = new QWidget;
        progress_ = new QProgressBar;
        progress_->setAccessibleName("Progress of the comparison");
        row(progressLine_, 0, 8, {{progress_, 1}, button("Cancel", "stop", [this] { stop_.request_stop(); })});
        progressLine_->hide();
        progressTimer_.setInterval(100);
        connect(&progressTimer_, &QTimer::timeout, this, [this] {
            progress_->setMaximum(job_.progress() < 0 ? 0 : progressSteps);
            progress_->setValue(qRound(std::max(job_.progress(), 0.0) * progressSteps));
        });
        return progressLine_;
    }

    void takeScenario() {
        if (std::exchange(scenarioStale_, false)) {
            form_->setScenario(context().scenario());
            questions_->setToday(context().setup().draft());
        }
    }

    void setBusy(bool busy) {
        if (busy) {
            stop_.request_stop();
            stop_ = {};
            restoring_.cancel();
            banner_->hide();
            progress_->reset();
        }
        busy ? progressTimer_.start() : progressTimer_.stop();
        progressLine_->setVisible(busy);
        starters_->setDisabled(busy);
        questions_->setDisabled(busy);
    }

    void fail(const QString& problem) {
        setBusy(false);
        banner_->post(Banner::Kind::Error, problem);
    }

    /// With a speed, even 0, the contenders then race, under the hint if there is one.
    void compare(std::optional<double> raceSpeed, const QString& hint = {}) {
        const auto makePlan = [&] {
            ComparisonPlan plan = form_->plan();
            if (const std::size_t planned = contendersIn(plan);
                raceSpeed && (planned < Race::fewestRacers || planned > Race::mostRacers)) {
                throw InputError(
                    "a race takes two to four contenders, and this makes " + std::to_string(planned),
                    "Tick more or fewer strategies, or compare them all and then race the rows that you select.");
            }
            return plan;
        };
        start(makePlan, form_->savesRuns() && hint.isEmpty(), [this, raceSpeed, hint] {
            if (raceSpeed) {
                worthSaving_ = false;
                std::vector<std::size_t> all(contendersIn(shown_->plan));
                std::iota(all.begin(), all.end(), 0);
                race(all, *raceSpeed, hint);
            }
        });
    }

    void start(const QuestionForm::MakePlan& makePlan, bool savesRuns = false, const std::function<void()>& next = {}) {
        const Draft& draft = context().setup().draft();
        Request request{.period = subject_->period(), .source = draft.scenario};
        request.description = subject_->describeSetup();
        ComparisonPlan& plan = request.plan;
        try {
            plan = makePlan();
            const std::size_t tasks = contendersIn(plan) * plan.scenario.workload->size();
            plan.depth = tasks <= mostTasksWithTimelines ? Depth::Full : Depth::Tasks;
        } catch (const InputError& error) {
            banner_->post(Banner::Kind::Error, errorText(error));
            return;
        }
        plan.showsEtas = false;
        plan.ignored = notModelledIn(draft);
        plan.command = request.period ? std::string() : draft.command("compare", optionsOf(plan));
        if (savesRuns) {
            plan.session = sessionFor(plan);
        }
        run(std::move(request), next);
    }

    std::filesystem::path sessionFor(const ComparisonPlan& plan) {
        if (context().sessionFile().empty()) {
            context().setSessionFile(defaultSessionPath(plan.scenario.name));
        }
        return context().sessionFile();
    }

    void save(const std::function<void()>& next = {}) {
        Q_EMIT context().pageRequested(PageId::Compare);
        tryOrShowProblem(this, "Cannot Save the Comparison", [&] {
            Request request = *shown_;
            request.plan.session = sessionFor(request.plan);
            request.plan.rankBy = results_->comparison().rankBy;
            run(std::move(request), next);
        });
    }

    /// Goes on to `next` if every contender was completed.
    void run(Request asked, const std::function<void()>& next) {
        setBusy(true);
        const auto request = std::make_shared<Request>(std::move(asked));
        const auto work = [request, stop = stop_.get_token()](Job::Control& control) {
            if (const std::optional<TimeRange> period = std::exchange(request->period, {})) {
                request->plan.scenario = withinRange(request->plan.scenario, *period);
            }
            return runComparison(request->plan, [&](double share) { control.advance(share); }, stop);
        };
        const auto done = [this, request, next](Comparison comparison) {
            setBusy(false);
            const std::filesystem::path& session = request->plan.session;
            if (!session.empty()) {
                Q_EMIT context().sessionChanged();
            }
            const std::size_t planned = contendersIn(request->plan);
            const std::size_t complete = comparison.contenders.size();
            if (comparison.stopped && complete < planned) {
                banner_->post(Banner::Kind::Warning,
                              QString("Cancelled with %1 of %2 complete.").arg(complete).arg(planned));
            }
            if (complete == 0) {
                return;
            }
            shown_ = *request;
            sessionOfResults_ = context().sessionFile();
            worthSaving_ = session.empty();
            subject_->setResults(request->description, request->source, !session.empty());
            showResults(std::move(comparison));
            if (next && complete >= planned) {
                next();
            }
        };
        job_.start(work, done, [this](const QString& problem) { fail(problem); });
    }

    /// Shows the comparison that the session holds, unless that would replace results that are not saved.
    void restoreSaved() {
        const std::filesystem::path session = context().sessionFile();
        if (std::error_code unknown;
            session == sessionOfResults_ || worthSaving_ || job_.busy() || !std::filesystem::exists(session, unknown)) {
            return;
        }
        restoring_.start([session](Job::Control&) { return loadLatestComparison(session); },
                         [this, session](std::optional<Comparison> saved) {
                             if (saved) {
                                 shown_.reset();
                                 sessionOfResults_ = session;
                                 subject_->setResults(
                                     QString("Saved in %1, from run #%2 on.")
                                         .arg(pathText(session.filename()),
                                              QString::number(saved->contenders.front().runs.front().info.number)),
                                     {}, true);
                                 showResults(std::move(*saved));
                             }
                         },
                         [this](const QString& problem) { banner_->post(Banner::Kind::Error, problem); });
    }

    void showResults(Comparison comparison) {
        const bool answered = comparison.today.has_value();
        tabs_->setTabEnabled(ResultsTab, true);
        results_->setComparison(std::move(comparison));
        tabs_->setCurrentIndex(ResultsTab);
        tabs_->setTabEnabled(AnswerTab, answered);
        tabs_->setTabEnabled(RaceTab, false);
        if (answered) {
            tabs_->setCurrentIndex(AnswerTab);
        }
    }

    /// Makes the forecasts that the results lack, and then goes on, unless that is cancelled.
    void addEtas(const std::function<void()>& next) {
        if (!results_->comparison().etasSkipped) {
            next();
            return;
        }
        if (job_.busy()) {
            banner_->post(Banner::Kind::Warning, "That needs forecasts. Try again when the work under way is done.");
            return;
        }
        setBusy(true);
        job_.start(
            [comparison = results_->comparison(), plan = shown_->plan,
             stop = stop_.get_token()](Job::Control& control) {
                return withEtas(comparison, plan, [&](double share) { control.advance(share); }, stop);
            },
            [this, next](Comparison comparison) {
                setBusy(false);
                if (!comparison.etasSkipped) {
                    comparison.rankBy = results_->comparison().rankBy;
                    comparison.baseline = results_->comparison().baseline;
                    results_->setComparison(std::move(comparison));
                    next();
                }
            },
            [this](const QString& problem) { fail(problem); });
    }

    void exportResults() {
        askToExport(this, results_->comparison(), shown_ ? shown_->plan.session : sessionOfResults_,
                    [this](const std::filesystem::path& file) {
                        Q_EMIT context().messagePosted(QString("Exported to %1").arg(pathText(file)));
                    });
    }

    void race(const std::vector<std::size_t>& contenders, double speed, const QString& hint = {}) {
        std::vector<Contender> racing;
        std::ranges::transform(contenders, std::back_inserter(racing),
                               [&](std::size_t i) { return results_->comparison().contenders[i]; });
        setBusy(true);
        job_.start(
            [racing, stop = stop_.get_token()](Job::Control&) {
                return std::make_shared<const Race>(racing, [&](const TaskCounts&) { return !stop.stop_requested(); });
            },
            [this, speed, hint](std::shared_ptr<const Race> ready) {
                setBusy(false);
                if (!stop_.stop_requested()) {
                    hint.isEmpty() ? hint_->hide() : hint_->post(Banner::Kind::Info, hint);
                    race_->play(std::move(ready), speed);
                    tabs_->setTabEnabled(RaceTab, true);
                    tabs_->setCurrentIndex(RaceTab);
                    race_->setFocus();
                }
            },
            [this](const QString& problem) { fail(problem); });
    }

    void raceSelected() {
        const Comparison& comparison = results_->comparison();
        std::vector<std::size_t> contenders = results_->selected();
        if (contenders.size() < Race::fewestRacers) {
            if (contenders.empty()) {
                contenders = comparison.ranking(comparison.rankBy);
            }
            std::erase(contenders, comparison.baseline);
            if (contenders.empty() && comparison.contenders.size() > 1) {
                contenders.push_back(challengerOf(comparison));
            }
            contenders.resize(std::min<std::size_t>(contenders.size(), 2));
            contenders.insert(contenders.begin(), comparison.baseline);
        }
        if (contenders.size() < Race::fewestRacers || contenders.size() > Race::mostRacers) {
            banner_->post(Banner::Kind::Warning, "A race takes two to four rows of the ranking.");
        } else if (!job_.busy()) {
            race(contenders, 0);
        }
    }

    /// Only if just one is selected, and it can be run.
    [[nodiscard]] std::optional<std::size_t> selectedContender() const {
        const std::vector<std::size_t> selected = results_->selected();
        const bool usable = selected.size() == 1 && !results_->comparison().contenders[selected.front()].recorded();
        return usable ? std::optional(selected.front()) : std::nullopt;
    }

    /// The selected contender's, else the winner's.
    [[nodiscard]] Scenario chosenScenario() const {
        const Comparison& comparison = results_->comparison();
        return comparison.contenders[selectedContender().value_or(winnerOf(comparison))].snapshot->inputs.scenario();
    }

    Banner* banner_ = new Banner;
    Banner* hint_ = new Banner;
    SubjectBar* subject_ = new SubjectBar(context(), [this] { save(); });
    QTabWidget* tabs_ = new QTabWidget;
    PlanForm* form_ = new PlanForm;
    QuestionForm* questions_ = new QuestionForm([this](const QuestionForm::MakePlan& plan) { start(plan); });
    AnswerView* answer_ = new AnswerView;
    ResultsView* results_ = new ResultsView;
    RaceView* race_ = new RaceView(context().action(Command::Present));
    QWidget* progressLine_ = nullptr;
    QProgressBar* progress_ = nullptr;
    QWidget* starters_ = nullptr;

    bool scenarioStale_ = true;
    std::optional<Request> shown_;           ///< That of the results, unless they were read from a session.
    std::filesystem::path sessionOfResults_; ///< The window's, when they were made or read.
    bool worthSaving_ = false;               ///< They are not saved, and were not made just for a race.
    std::stop_source stop_;
    QTimer progressTimer_;
    Job job_;
    Job restoring_;
};

} // namespace

Page* makeComparePage(PageContext& context) {
    return new ComparePage(context);
}

} // namespace signalbox::ui
