#include "tests/support/files.h"
#include "tests/support/suite.h"

#include <QTemporaryDir>

#ifdef QT_WIDGETS_LIB
#include <QApplication>
using TestApplication = QApplication;
#else
#include <QCoreApplication>
using TestApplication = QCoreApplication;
#endif

int main(int argc, char** argv) {
    // Tests, and the programs they start, never see the user's own settings, sessions, display or system bus.
    const QTemporaryDir home;
    for (const char* variable : {"XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_STATE_HOME", "XDG_RUNTIME_DIR"}) {
        qputenv(variable, home.path().toUtf8());
    }
    qputenv("DBUS_SYSTEM_BUS_ADDRESS", "unix:path=" + home.filePath("no-bus").toUtf8());
    qputenv("SIGNALBOX_PROGRAMS", signalbox::test::programPath("").c_str());
    qputenv("QT_QPA_PLATFORM", "offscreen");
    qputenv("QT_FONT_DPI", "96");
    const TestApplication application(argc, argv);
    return signalbox::test::runSuites(argc, argv);
}
