#include "ui/console.h"

#include "core/model/errors.h"
#include "ui/shell/main_window.h"
#include "ui/shell/menus.h"

#include <QApplication>

namespace signalbox::ui {

int runConsole(int& argc, char** argv, const ConsoleStart& start) {
    if (std::ranges::all_of(std::array{"DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"}, qEnvironmentVariableIsEmpty)) {
        throw EnvironmentError("there is no display for the window. Start it from a desktop, or use 'signalbox run', "
                               "which needs none.");
    }
    const QApplication application(argc, argv);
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
