#pragma once

#include "ui/pages/common/watch_demo.h"

#include <filesystem>
#include <string>

namespace signalbox::ui {

/// What the window shows first. With neither, it is the Welcome page.
struct ConsoleStart {
    std::filesystem::path file; ///< A session, scenario, trace or endpoints file; empty for none.
    std::string demo;           ///< The name of a demo; empty for none.
};

/// Makes the QApplication, shows the window and returns the exit status once it closes. No QCoreApplication may exist
/// yet. Throws EnvironmentError if there is no display, where Qt itself would abort.
int runConsole(int& argc, char** argv, const ConsoleStart& start);

} // namespace signalbox::ui
