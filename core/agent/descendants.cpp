#include "core/agent/descendants.h"

#include "core/agent/system_text.h"
#include "core/posix/posix.h"

#include <unistd.h>

#include <csignal>
#include <map>
#include <sstream>
#include <vector>

namespace signalbox::agent {
namespace {

namespace fs = std::filesystem;

/// Finds children by the kernel's own lists where it keeps them. Otherwise it reads every process once, which is slow
/// when hundreds of slots do it together.
class ProcessTree {
public:
    ProcessTree() {
        if (listed_) {
            return;
        }
        std::error_code gone;
        for (fs::directory_iterator entry("/proc", gone); entry != fs::directory_iterator(); entry.increment(gone)) {
            if (const auto pid = static_cast<pid_t>(numberAfter(entry->path().filename().native(), ""))) {
                children_[static_cast<pid_t>(numberAfter(posix::readWhole(entry->path() / "status"), "PPid:"))]
                    .push_back(pid);
            }
        }
    }

    std::vector<pid_t> childrenOf(pid_t parent) {
        if (!listed_) {
            return std::exchange(children_[parent], {});
        }
        std::vector<pid_t> children;
        std::error_code gone;
        for (fs::directory_iterator thread("/proc/" + std::to_string(parent) + "/task", gone);
             thread != fs::directory_iterator(); thread.increment(gone)) {
            std::istringstream list(posix::readWhole(thread->path() / "children"));
            for (pid_t child = 0; list >> child;) {
                children.push_back(child);
            }
        }
        return children;
    }

private:
    bool listed_ = ::access("/proc/thread-self/children", R_OK) == 0;
    std::map<pid_t, std::vector<pid_t>> children_;
};

std::vector<pid_t> listDescendants(const std::set<pid_t>& spared) {
    ProcessTree tree;
    std::vector<pid_t> found{::getpid()};
    for (std::size_t index = 0; index < found.size(); ++index) {
        for (const pid_t child : tree.childrenOf(found[index])) {
            if (!spared.contains(child)) {
                found.push_back(child);
            }
        }
    }
    found.erase(found.begin());
    return found;
}

} // namespace

std::size_t signalDescendants(int signal, const std::set<pid_t>& spared) {
    // The whole tree is read first, because a process that dies of its signal has its children moved to us, where the
    // walk would miss them.
    const std::vector<pid_t> found = listDescendants(spared);
    for (const pid_t process : found) {
        ::kill(process, signal);
        ::kill(process, SIGCONT);
    }
    return found.size();
}

std::string nameDescendants() {
    constexpr std::size_t mostNamed = 5;
    std::set<std::string> names;
    std::string list;
    for (const pid_t process : listDescendants({})) {
        std::string name = posix::readWhole("/proc/" + std::to_string(process) + "/comm");
        std::erase_if(name, [](unsigned char c) { return c < ' ' || c > '~'; });
        if (!name.empty() && names.size() < mostNamed && names.insert(name).second) {
            list += (list.empty() ? "" : ", ") + name;
        }
    }
    return list;
}

} // namespace signalbox::agent
