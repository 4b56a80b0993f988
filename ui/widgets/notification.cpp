#include "ui/widgets/notification.h"

#include <QApplication>
#include <QDBusConnection>
#include <QDBusMessage>
#include <QFileInfo>
#include <QWidget>

namespace signalbox::ui {

void notifyUser(QWidget& window, const QString& title, const QString& text) {
    QApplication::alert(&window);
    // Asking for a bus that is not there would start one.
    const bool hasBus = !qEnvironmentVariableIsEmpty("DBUS_SESSION_BUS_ADDRESS") ||
                        QFileInfo::exists(qEnvironmentVariable("XDG_RUNTIME_DIR") + "/bus");
    if (window.isActiveWindow() || !hasBus || QApplication::platformName() == "offscreen") {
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

} // namespace signalbox::ui
