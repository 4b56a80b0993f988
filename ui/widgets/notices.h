#pragma once

// Desktop notifications, for the window and for a watch in the background. They need only a QCoreApplication.

#include "core/model/watch_log.h"

#include <QString>

namespace signalbox::ui {

/// Does nothing if the text is empty, or there is no notification service.
void postToDesktop(const QString& title, const QString& text);

/// Whether the user wants to be told of these. It is a preference, shared by all watches.
bool wantsNotices(Notice::Kind kind);
void setWantsNotices(Notice::Kind kind, bool wanted);

/// Hands out each notice of one watch once.
class NoticeFeed {
public:
    /// The wanted ones that have come since the last call. The first call gives none.
    std::vector<Notice> take(const ClusterStatus& status);

private:
    std::optional<std::uint64_t> seen_;
};

/// The cluster's name, and that it is simulated if it is.
QString noticeTitle(const ClusterStatus& status);
/// A line for each of the latest few.
QString noticeText(const std::vector<Notice>& notices);

} // namespace signalbox::ui
