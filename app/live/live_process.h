#pragma once

#include "app/error_stream.h"

#include <QCoreApplication>

#include <csignal>

namespace signalbox::app {

/// Sets up the process that drives a live run or a watch: its signals, its Qt application and its log.
class LiveProcess {
public:
    LiveProcess() {
        // A closed terminal or pipe must not end the run.
        std::signal(SIGHUP, SIG_IGN);
        std::signal(SIGPIPE, SIG_IGN);
    }

private:
    std::string name_ = "signalbox";
    char* argument_ = name_.data();
    int count_ = 1;
    QCoreApplication application_{count_, &argument_};
    QueuedErrorStream errors_;
};

} // namespace signalbox::app
