#pragma once

#include "ui/pages/common/page_context.h"
#include "ui/pages/common/run_watcher.h"
#include "ui/pages/common/setup.h"
#include "ui/shell/controllers/run_list.h"
#include "ui/widgets/forms/field_form.h"
#include "ui/widgets/panels.h"
#include "ui/widgets/progress_strip.h"

#include <QAction>

namespace signalbox::ui {

class SpeedBox;

/// The parts of the window that its controllers work on.
struct WindowParts {
    QWidget& window;
    PageContext& context;
    RunList& runs;
    Banner& banner;
    ProgressStrip& progress;

    [[nodiscard]] RunWatcher& run() const { return context.run(); }
    [[nodiscard]] Setup& setup() const { return context.setup(); }

    /// Makes `handler` what the command does, for as long as `owner` lives.
    void on(Command command, QObject* owner, std::function<void()> handler) const {
        QObject::connect(context.action(command), &QAction::triggered, owner, std::move(handler));
    }
    /// The same for a command that uses the set-up. Toolbar buttons and shortcuts do not move the focus, so the field
    /// that is being edited is committed first. If its value is invalid, the command does nothing.
    void onSetup(Command command, QObject* owner, std::function<void()> handler) const {
        on(command, owner, [parent = &window, handler = std::move(handler)] {
            if (commitTyping(*parent)) {
                handler();
            }
        });
    }
    void enable(Command command, bool enabled) const { context.action(command)->setEnabled(enabled); }
};

// Controllers that only answer commands, for as long as they live.

std::unique_ptr<QObject> makeRunSteering(const WindowParts& parts, SpeedBox& speed);
std::unique_ptr<QObject> makeSavedRunCommands(const WindowParts& parts);

} // namespace signalbox::ui
