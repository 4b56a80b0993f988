#include "ui/pages/common/launch_dialog.h"

#include "core/live/latest_session.h"
#include "core/live/results/reruns.h"
#include "core/run/preparation.h"
#include "ui/pages/common/never_run.h"
#include "ui/widgets/icons.h"
#include "ui/widgets/panels.h"
#include "ui/widgets/prompts.h"
#include "ui/widgets/text.h"
#include "ui/widgets/work_dialog.h"

#include <QCheckBox>
#include <QFileDialog>
#include <QFontDatabase>
#include <QPlainTextEdit>

namespace signalbox::ui {
namespace {

class ConsentDialog : public WorkDialog {
public:
    ConsentDialog(QWidget* parent, const QString& title, const QString& introduction, const QString& verb,
                  const Consent& consent)
        : WorkDialog(parent, title, introduction, verb),
          text_(readOnlyText("What will be run and contacted", qs(consent.text))) {
        text_->setFont(QFontDatabase::systemFont(QFontDatabase::FixedFont));
        text_->setWordWrapMode(QTextOption::WrapAtWordBoundaryOrAnywhere);
        body().addWidget(text_, 1);
        // A stray Enter must not start anything.
        buttons().button(QDialogButtonBox::Ok)->setAutoDefault(false);
        buttons().button(QDialogButtonBox::Cancel)->setDefault(true);
        resize(720, 500);
    }

protected:
    void setText(const std::string& text) { text_->setPlainText(qs(text)); }

private:
    QPlainTextEdit* text_;
};

class AgreementDialog : public ConsentDialog {
public:
    AgreementDialog(QWidget* parent, const Consent& consent, const QString& verb, std::function<void()> agreed)
        : ConsentDialog(parent, verb,
                        "This contacts the hosts and may run the commands below, as you. Go on only if you trust them.",
                        verb, consent),
          consent_(consent), agreed_(std::move(agreed)) {}

private:
    void submit() override {
        consent_.grant();
        finish();
        agreed_();
    }

    Consent consent_;
    std::function<void()> agreed_;
};

class LaunchDialog : public ConsentDialog {
public:
    LaunchDialog(QWidget* parent, LaunchPlan plan, std::function<void(RunHandlePtr)> launched,
                 std::function<void(const Scenario&)> rehearse)
        : ConsentDialog(parent, "Launch",
                        QString("This is not a simulation. It really runs %1 on %2, as you.")
                            .arg(counted(plan.scenario.workload->size(), "task"),
                                 counted(plan.scenario.endpoints.size(), "endpoint")),
                        "Launch", plan.consent),
          plan_(std::move(plan)), launched_(std::move(launched)) {
        buttons().button(QDialogButtonBox::Ok)->setIcon(icon("launch"));
        if (!plan_.neverRun.isEmpty()) {
            body().insertWidget(0, plainLabel("▲ " + plan_.neverRun, Tone::Problem));
        }
        folder_->setText(pathText(plan_.options.startFolder));
        QHBoxLayout* place = row(
            {lineLabel("Start in", Tone::Muted), {folder_, 1}, button("Change…", "open", [this] { chooseFolder(); })});
        body().addLayout(place);
        body().addWidget(stayOpen_);
        buttons().addButton(button("Rehearse First", {},
                                   [this, rehearse = std::move(rehearse)] {
                                       reject();
                                       rehearse(plan_.scenario);
                                   }),
                            QDialogButtonBox::ResetRole);
    }

private:
    void chooseFolder() {
        auto* chooser = new QFileDialog(this, "Start In", folder_->text());
        chooser->setFileMode(QFileDialog::Directory);
        connect(chooser, &QFileDialog::fileSelected, this, [this](const QString& folder) {
            LiveOptions options = plan_.options;
            options.startFolder = pathFrom(folder);
            inBackground([scenario = plan_.scenario, options](Job::Control&) { return planLaunch(scenario, options); },
                         [this](LaunchPlan plan) {
                             plan.restOf = plan_.restOf;
                             plan_ = std::move(plan);
                             folder_->setText(pathText(plan_.options.startFolder));
                             setText(plan_.consent.text);
                         });
        });
        showModal(chooser);
    }

    void submit() override {
        LiveOptions options = plan_.options;
        options.stayOpen = stayOpen_->isChecked();
        // Testing the endpoints can take a while. The run starts paused, so that nothing runs if the user cancels
        // meanwhile.
        options.paused = true;
        inBackground(
            [scenario = plan_.scenario, options, restOf = plan_.restOf](Job::Control& control) {
                RunHandlePtr run = launchLive(scenario, options);
                const RunStatus status = run->status();
                noteStartedHere(status.session, Mode::Live);
                if (restOf != 0) {
                    noteRerun(*SessionWriter::open(status.session), status.info.number, restOf);
                }
                if (control.cancelled) {
                    run->send(request::StopRun{});
                    run->waitUntilOver(std::chrono::seconds(30));
                }
                return run;
            },
            [this](const RunHandlePtr& run) {
                run->send(request::Resume{});
                finish();
                launched_(run);
            });
    }

    LaunchPlan plan_;
    std::function<void(RunHandlePtr)> launched_;
    ElidedLabel* folder_ = new ElidedLabel(Ink::Text, Qt::ElideMiddle);
    QCheckBox* stayOpen_ = new QCheckBox("Stay open for more tasks when these are done");
};

QString checkText(const EndpointCheck& check) {
    QStringList lines{check.problems.empty() ? "✓ It is ready to run tasks." : "✗ A launch would be refused."};
    if (!check.summary.empty()) {
        lines << qs(check.summary);
    }
    for (const std::string& problem : check.problems) {
        lines << "Problem: " + messageText(problem);
    }
    for (const std::string& warning : check.warnings) {
        lines << "Warning: " + messageText(warning);
    }
    return lines.join("\n\n");
}

class TestDialog : public WorkDialog {
public:
    TestDialog(QWidget* parent, const Endpoint& endpoint)
        : WorkDialog(parent, "Test Endpoint", "Can " + firstLine(qs(endpoint.name), 60) + " be reached, and run tasks?",
                     "Test Again"),
          endpoint_(endpoint) {
        result_->setObjectName("result");
        result_->setAlignment(Qt::AlignTop);
        result_->setTextInteractionFlags(Qt::TextSelectableByMouse);
        body().addWidget(scrolling(result_));
        buttons().button(QDialogButtonBox::Cancel)->setText("Close");
        resize(560, 300);
        test();
    }

private:
    void submit() override { test(); }

    void test() {
        result_->setText("Testing…");
        inBackground([endpoint = endpoint_](Job::Control&) { return testEndpoint(endpoint); },
                     [this](const EndpointCheck& check) { result_->setText(checkText(check)); });
    }

    Endpoint endpoint_;
    QLabel* result_ = plainLabel();
};

} // namespace

LaunchPlan planLaunch(Scenario scenario, LiveOptions options) {
    if (options.startFolder.empty()) {
        options.startFolder = std::filesystem::current_path();
    }
    QString neverRun = neverRunText(prepareRun(scenario, Mode::Live));
    Consent consent = consentToLaunch(scenario, options.startFolder);

    return {std::move(scenario), std::move(options), std::move(consent), std::move(neverRun)};
}

void confirmLaunch(QWidget* parent, LaunchPlan plan, std::function<void(RunHandlePtr)> launched,
                   std::function<void(const Scenario&)> rehearse) {
    showModal(new LaunchDialog(parent, std::move(plan), std::move(launched), std::move(rehearse)));
}

void withConsent(QWidget* parent, const Consent& consent, const QString& verb, std::function<void()> agreed) {
    if (consent.given()) {
        agreed();
    } else {
        showModal(new AgreementDialog(parent, consent, verb, std::move(agreed)));
    }
}

void testEndpointInDialog(QWidget* parent, const Endpoint& endpoint) {
    tryOrShowProblem(parent, "Cannot Test the Endpoint", [&] {
        withConsent(parent, consentToTest(endpoint), "Test Endpoint",
                    [parent, endpoint] { showModal(new TestDialog(parent, endpoint)); });
    });
}

} // namespace signalbox::ui
