#pragma once

#include "ui/shell/controllers/window_parts.h"

namespace signalbox {
struct WatchOptions;
}

namespace signalbox::ui {

class NoticeFeed;
class SessionController;

/// Starts watching clusters, answers the commands that only a watch has, and passes on its notices.
class WatchController : public QObject {
public:
    WatchController(const WindowParts& parts, SessionController& session);
    ~WatchController() override;

    /// Watches the simulated cluster.
    void startDemo();

private:
    void start(const QString& doing, std::function<WatchOptions()> options);
    void deliverNotices();
    void updateCommands();

    WindowParts parts_;
    SessionController& session_;
    /// For each watch that is going, shown or not.
    std::map<std::weak_ptr<RunHandle>, std::unique_ptr<NoticeFeed>, std::owner_less<>> feeds_;
    QTimer noticeTimer_;
};

} // namespace signalbox::ui
