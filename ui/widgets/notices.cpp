#include "ui/widgets/notices.h"

#include "ui/widgets/text.h"

#include <QDBusConnection>
#include <QDBusMessage>
#include <QFileInfo>
#include <QSettings>

namespace signalbox::ui {
namespace {

QString noticeKey(Notice::Kind kind) {
    constexpr std::array keys{"notices/job-started", "notices/job-ended", "notices/node-down", "notices/idle"};
    return keys.at(static_cast<std::size_t>(kind));
}

/// Named in full, since a process without a window has not set the application's names.
QSettings noticePreferences() {
    return QSettings("signalbox", "signalbox");
}

} // namespace

void postToDesktop(const QString& title, const QString& text) {
    // Asking for a bus that is not there would start one.
    const bool hasBus = !qEnvironmentVariableIsEmpty("DBUS_SESSION_BUS_ADDRESS") ||
                        QFileInfo::exists(qEnvironmentVariable("XDG_RUNTIME_DIR") + "/bus");
    if (text.isEmpty() || !hasBus) {
        return;
    }
    const QString service = "org.freedesktop.Notifications";
    QDBusMessage call = QDBusMessage::createMethodCall(service, "/org/freedesktop/Notifications", service, "Notify");
    constexpr unsigned replacesNone = 0;
    constexpr int defaultTimeout = -1;
    call.setArguments({"Signalbox", replacesNone, "signalbox", title, text.toHtmlEscaped(), QStringList(),
                       QVariantMap(), defaultTimeout});
    QDBusConnection::sessionBus().send(call);
}

bool wantsNotices(Notice::Kind kind) {
    return noticePreferences().value(noticeKey(kind), true).toBool();
}

void setWantsNotices(Notice::Kind kind, bool wanted) {
    noticePreferences().setValue(noticeKey(kind), wanted);
}

std::vector<Notice> NoticeFeed::take(const ClusterStatus& status) {
    std::vector<Notice> fresh;
    for (const Notice& notice : status.notices) {
        if (seen_ && notice.serial > *seen_ && wantsNotices(notice.kind)) {
            fresh.push_back(notice);
        }
    }
    seen_ = std::max(seen_.value_or(0), status.notices.empty() ? 0 : status.notices.back().serial);
    return fresh;
}

QString noticeTitle(const ClusterStatus& status) {
    const QString name = status.name.empty() ? QString("The cluster") : firstLine(qs(status.name), 60);
    return status.simulated && !name.contains("simulated", Qt::CaseInsensitive) ? name + " (simulated)" : name;
}

QString noticeText(const std::vector<Notice>& notices) {
    const std::size_t skipped = notices.size() - std::min<std::size_t>(notices.size(), 4);
    QStringList lines;
    for (const Notice& notice : notices | std::views::drop(skipped)) {
        lines << qs(notice.text);
    }
    if (skipped > 0) {
        lines << QString("And %1.").arg(counted(skipped, "earlier notice"));
    }
    return lines.join('\n');
}

} // namespace signalbox::ui
