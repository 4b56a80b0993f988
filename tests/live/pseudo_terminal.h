#pragma once

#include "core/posix/posix.h"
#include "tests/support/processes.h"

#include <QProcess>

#include <fcntl.h>
#include <sys/ioctl.h>
#include <unistd.h>

namespace signalbox::test {

/// A terminal for a program's standard output and standard error.
class PseudoTerminal {
public:
    explicit PseudoTerminal(unsigned short columns)
        : ours_(::posix_openpt(O_RDWR | O_NOCTTY | O_NONBLOCK | O_CLOEXEC)) {
        const winsize size{.ws_row = 24, .ws_col = columns};
        if (!ours_ || ::unlockpt(ours_.get()) != 0 || ::ioctl(ours_.get(), TIOCSWINSZ, &size) != 0) {
            posix::fail("cannot open a terminal");
        }
        theirs_ = posix::Fd(::open(::ptsname(ours_.get()), O_RDWR | O_NOCTTY | O_CLOEXEC));
    }

    /// Before the process starts.
    void attach(QProcess& process) const {
        process.setChildProcessModifier([terminal = theirs_.get()] {
            ::dup2(terminal, STDOUT_FILENO);
            ::dup2(terminal, STDERR_FILENO);
        });
    }

    /// All that has been written so far.
    const QByteArray& written() {
        bool ended = false;
        for (std::string_view bytes; !(bytes = posix::readSome(ours_.get(), ended)).empty();) {
            written_.append(bytes);
        }
        return written_;
    }

    bool awaitText(const char* text) {
        return eventually([&] { return written().contains(text); });
    }

    /// What is left to be seen, once erased lines are gone.
    QByteArray screen() {
        QByteArray shown;
        for (const QByteArray& line : written().split('\n')) {
            const qsizetype erased = line.lastIndexOf("\r\x1b[K");
            shown += line.mid(erased < 0 ? 0 : erased + 4).replace('\r', "") + '\n';
        }
        return shown.chopped(1);
    }

private:
    posix::Fd ours_;
    posix::Fd theirs_;
    QByteArray written_;
};

} // namespace signalbox::test
