#pragma once

#include "core/model/task.h"

#include <QObject>

#include <functional>
#include <thread>

namespace signalbox {

/// Finds the present sizes and versions of files. Folders are walked on another thread, and the requests that come
/// meanwhile share the next walk.
class FileScanner {
public:
    using Done = std::function<void(std::vector<FileRef>)>;

    /// Calls `done` with each file as measured() finds it now or later. The call is immediate unless one is a folder.
    void scan(std::vector<FileRef> files, Done done);

private:
    struct Request {
        std::vector<FileRef> files;
        Done done;
    };

    void walkWaiting();

    std::vector<Request> waiting_;
    std::vector<Request> walking_; ///< Only the thread touches these while it runs.
    QObject owner_;
    std::jthread thread_;
};

} // namespace signalbox
