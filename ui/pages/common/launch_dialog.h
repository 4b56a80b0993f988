#pragma once

// The dialogs that ask for consent. The window runs no command and contacts no host from a file without one of them.

#include "core/live/live.h"

#include <QString>

class QWidget;

namespace signalbox::ui {

struct LaunchPlan {
    Scenario scenario;
    LiveOptions options;
    Consent consent;
    QString neverRun;     ///< See neverRunText().
    RunNumber restOf = 0; ///< The run of the same session whose unsuccessful tasks it runs again, if any.
};

/// Works out what the confirmation shows. It blocks, and throws InputError if the scenario cannot be launched.
LaunchPlan planLaunch(Scenario scenario, LiveOptions options);

/// Shows the commands, hosts and SSH configuration, and launches if the user says so.
void confirmLaunch(QWidget* parent, LaunchPlan plan, std::function<void(RunHandlePtr)> launched,
                   std::function<void(const Scenario&)> rehearse);

/// Calls `agreed` at once if the user has consented to all of this before, and otherwise once they do.
void withConsent(QWidget* parent, const Consent& consent, const QString& verb, std::function<void()> agreed);

/// Tries the endpoint, with consent, and says what was found.
void testEndpointInDialog(QWidget* parent, const Endpoint& endpoint);

} // namespace signalbox::ui
