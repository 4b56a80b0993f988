#pragma once

#include "tests/support/files.h"
#include "tests/support/processes.h"

#include <fmt/format.h>

namespace signalbox::test {

/// Plain folders in place of /proc and /sys/fs/cgroup, with scripts in place of systemd-run and loginctl, so that
/// memory limits are tested without touching this computer's cgroups or swap. They enforce nothing: a task plays the
/// kernel's part by writing to them. `./check vm` tries the real things. Programs that are started while it exists use
/// it.
class StandInSystem : public Scratch {
public:
    /// For a task's command: sets $c to the folder of its cgroup.
    static constexpr const char* ownCgroup = R"(c=$(dirname "$SIGNALBOX_CGROUP_PROCS"); )";

    StandInSystem() {
        setSwap(1'048'576);
        write("proc/vmstat", "pswpin 1000\npswpout 2000\n");
        write("proc/sys/vm/swappiness", "60\n");
        write("proc/self/mountinfo",
              fmt::format("30 25 0:26 / {} rw - cgroup2 cgroup2 rw,nsdelegate\n", path("cgroup").string()));
        for (const char* cgroup : {"cgroup", "cgroup/user.slice", "cgroup/by-hand"}) {
            write(fmt::format("{}/cgroup.controllers", cgroup), "cpu memory pids\n");
            write(fmt::format("{}/cgroup.subtree_control", cgroup), "");
            write(fmt::format("{}/cgroup.procs", cgroup), "");
        }
        write("cgroup/user.slice/memory.swap.max", "max\n");
        write("delegated", "cpu memory pids\n");
        writeProgram("loginctl", "echo Linger=yes");
        // As systemd-run(1) does with --scope, it becomes the command, which is then in the unit's cgroup.
        writeProgram("systemd-run", fmt::format(R"(top={}; options=
while [ "$1" != -- ]; do case $1 in --unit=*) unit=${{1#*=}};; esac; options="$options $1 "; shift; done; shift
for needed in --user --scope; do case $options in *" $needed "*) ;; *) exit 1;; esac; done
scope=$top/cgroup/user.slice/$unit; mkdir "$scope" && echo "$unit" >>"$top/scopes" || exit
touch "$scope/cgroup.procs" "$scope/cgroup.subtree_control"
case $options in *Delegate=yes*) cp "$top/delegated" "$scope/cgroup.controllers";; esac
echo "0::/user.slice/$unit" >"$top/proc/self/cgroup"
exec "$@")",
                                                path().string()));
        qputenv("PATH", (path("bin").string() + ':').c_str() + pathBefore_);
        qputenv("SIGNALBOX_PROC", path("proc").c_str());
    }
    StandInSystem(const StandInSystem&) = delete;
    StandInSystem& operator=(const StandInSystem&) = delete;
    ~StandInSystem() {
        qputenv("PATH", pathBefore_);
        qunsetenv("SIGNALBOX_PROC");
    }

    void setSwap(int kibibytes) const {
        write("proc/meminfo", fmt::format("SwapTotal: {0} kB\nSwapFree: {0} kB\n", kibibytes));
    }

    void writeProgram(const std::string& name, const std::string& script) const {
        std::filesystem::permissions(write("bin/" + name, "#!/bin/sh\n" + script), std::filesystem::perms::owner_all);
    }

    /// Lines for a host's .bashrc, which make it use this too.
    [[nodiscard]] std::string loginScript() const {
        return fmt::format("\nexport PATH={}:$PATH SIGNALBOX_PROC={}\n", path("bin").string(), path("proc").string());
    }

    /// The units that systemd-run has been asked for.
    [[nodiscard]] std::vector<std::string> scopes() const { return linesOf(path("scopes")); }

private:
    QByteArray pathBefore_ = qgetenv("PATH");
};

} // namespace signalbox::test
