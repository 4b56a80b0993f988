// The two commands that open the window.

#include "app/commands.h"
#include "app/terminal.h"
#include "core/formats/demos.h"
#include "core/model/errors.h"
#include "ui/shell/window/console.h"

#include <array>
#include <iostream>

namespace signalbox::app {
namespace {

ExitStatus openWindow(const ui::ConsoleStart& start) {
    std::string program = "signalbox";
    std::array<char*, 2> words{program.data(), nullptr};
    int count = 1;
    return static_cast<ExitStatus>(ui::runConsole(count, words.data(), start));
}

ExitStatus openFile(const Arguments& arguments) {
    const std::string file = arguments.text("FILE");
    if (std::error_code error; !file.empty() && !std::filesystem::exists(file, error)) {
        throw InputError("there is no such file", "Check the path.", {file});
    }
    return openWindow({.file = file});
}

ExitStatus openDemo(const Arguments& arguments) {
    if (arguments.has("NAME")) {
        const std::string name = arguments.text("NAME");
        return openWindow({.demo = name == ui::watchDemoName ? name : findDemo(name).name});
    }
    std::vector<std::vector<std::string>> rows{{ui::watchDemoName, ui::watchDemoTitle}};
    for (const Demo& demo : allDemos()) {
        rows.push_back({demo.name, demo.title});
    }
    printTable("ll", rows);
    std::cout << "\n'signalbox demo NAME' opens one in the window; 'signalbox run demo:NAME' simulates it "
                 "here,\nunless it is the watched cluster.\n";
    return ExitStatus::Success;
}

} // namespace

CommandSpec windowCommand() {
    return {"",
            "Signalbox simulates, runs and forecasts tasks over endpoints. Without a command it opens the window.",
            {{.name = "FILE", .help = "A session, scenario or trace to open"}},
            openFile};
}

CommandSpec demoCommand() {
    return {
        "demo", "List the demos, or open one in the window", {{.name = "NAME", .help = "The demo to open"}}, openDemo};
}

} // namespace signalbox::app
