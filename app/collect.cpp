#include "core/collect/collect.h"

#include "app/commands.h"
#include "app/terminal.h"

#include <fmt/format.h>

namespace signalbox::app {
namespace {

Collected collectGiven(const Arguments& arguments) {
    const ProgressLine line;
    const Interruption interruption;
    return collectExport({.folder = arguments.text("--output"),
                          .login = arguments.text("--login"),
                          .sshConfig = arguments.text("--ssh-config"),
                          .from = arguments.text("--from"),
                          .to = arguments.text("--to"),
                          .steps = arguments.has("--steps"),
                          .progress = [&](double fraction) {
                              line.show(fmt::format("Collecting: {:.0f}%", fraction * 100));
                              return !interruption.requested();
                          }});
}

ExitStatus collectAndTell(const Arguments& arguments) {
    const Collected collected = collectGiven(arguments);
    for (const std::string& note : collected.notes) {
        printMessage("warning", note);
    }
    fmt::print("{}\n", printable(describe(collected)));
    if (collected.stopped) {
        printMessage("warning", "Stopped. The same command carries on from there.");
    }
    return collected.stopped ? ExitStatus::TasksIncomplete : ExitStatus::Success;
}

} // namespace

CommandSpec collectCommand() {
    return {"collect",
            "Gather a Slurm cluster's jobs, nodes and rules into a folder, with read-only commands",
            {{.name = "--output",
              .valueName = "FOLDER",
              .help = "The cluster export to make, or to add to",
              .required = true},
             {.name = "--login",
              .valueName = "HOST",
              .help = "The SSH host that has Slurm's commands, if not this computer"},
             {.name = "--ssh-config", .valueName = "FILE", .help = "An SSH configuration file for that host"},
             {.name = "--from",
              .valueName = "DATE",
              .help = "The start, in the cluster's time zone; by default the export's end, or 30 days back"},
             {.name = "--to", .valueName = "DATE", .help = "The end; by default now"},
             Option::flag("--steps", "Also the jobs' steps, which tell the CPU time and memory that they used")},
            collectAndTell};
}

} // namespace signalbox::app
