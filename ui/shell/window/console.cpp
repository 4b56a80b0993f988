#include "ui/shell/window/console.h"

#include "core/model/errors.h"
#include "ui/shell/window/main_window.h"
#include "ui/shell/window/menus.h"

#include <QApplication>

#include <fmt/format.h>

namespace signalbox::ui {
namespace {

/// Qt aborts if it cannot open the display. An exception may not pass through Qt, so this explains and exits.
void endWithoutDisplay(QtMsgType type, const QMessageLogContext& /*context*/, const QString& message) {
    constexpr int environmentFailed = 3;
    if (type == QtFatalMsg) {
        std::fputs(
            "signalbox: the display cannot be opened. Check DISPLAY, or use 'signalbox run', which needs none.\n",
            stderr);
        std::_Exit(environmentFailed);
    }
    fmt::print(stderr, "{}\n", message.toStdString());
}

} // namespace

int runConsole(int& argc, char** argv, const ConsoleStart& start) {
    if (std::ranges::all_of(std::array{"DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"}, qEnvironmentVariableIsEmpty)) {
        throw EnvironmentError("there is no display for the window. Start it from a desktop, or use 'signalbox run', "
                               "which needs none.");
    }
    const QtMessageHandler usual = qInstallMessageHandler(endWithoutDisplay);
    const QApplication application(argc, argv);
    qInstallMessageHandler(usual);
    QApplication::setOrganizationName("signalbox");
    QApplication::setApplicationName("signalbox");
    QApplication::setApplicationVersion(SIGNALBOX_VERSION);
    QApplication::setDesktopFileName("signalbox");
    applySavedTheme();
    MainWindow window;
    window.show();
    window.begin(start);
    return QApplication::exec();
}

} // namespace signalbox::ui
