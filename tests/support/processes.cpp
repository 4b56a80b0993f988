#include "tests/support/processes.h"

#include <QCoreApplication>
#include <QDeadlineTimer>
#include <QThread>

#include <csignal>
#include <fstream>

namespace signalbox::test {
namespace {

std::string statusField(pid_t process, const std::string& label) {
    for (const std::string& line : linesOf("/proc/" + std::to_string(process) + "/status")) {
        if (line.starts_with(label + ":\t")) {
            return line.substr(label.size() + 2);
        }
    }
    return {};
}

} // namespace

bool eventually(const std::function<bool()>& condition, std::chrono::seconds patience) {
    for (const QDeadlineTimer deadline(patience); !condition(); QThread::msleep(2)) {
        if (deadline.hasExpired()) {
            return false;
        }
        QCoreApplication::processEvents();
        QCoreApplication::sendPostedEvents(nullptr, QEvent::DeferredDelete);
    }
    return true;
}

bool isRunning(pid_t process) {
    const std::string state = statusField(process, "State");
    return !state.empty() && !state.starts_with('Z');
}

pid_t parentOf(pid_t process) {
    return std::stoi(statusField(process, "PPid"));
}

std::vector<pid_t> childrenOf(pid_t process) {
    std::vector<pid_t> children;
    for (const auto& entry : std::filesystem::directory_iterator("/proc")) {
        const pid_t other = QByteArray(entry.path().filename().c_str()).toInt();
        if (other > 0 && statusField(other, "PPid") == std::to_string(process)) {
            children.push_back(other);
        }
    }
    return children;
}

void signalProgram(pid_t process, int signal) {
    const std::string name = process > 1 ? statusField(process, "Name") : "";
    if (name != "signalbox" && name != "signalbox-agent") {
        throw std::runtime_error("process " + std::to_string(process) + " is not one of Signalbox's");
    }
    ::kill(process, signal);
}

std::vector<std::string> linesOf(const std::filesystem::path& file) {
    std::vector<std::string> lines;
    std::ifstream stream(file);
    for (std::string line; std::getline(stream, line);) {
        lines.push_back(line);
    }
    return lines;
}

std::vector<pid_t> processesIn(const std::filesystem::path& file) {
    std::vector<pid_t> processes;
    for (const std::string& line : linesOf(file)) {
        processes.push_back(std::stoi(line));
    }
    return processes;
}

} // namespace signalbox::test
