#pragma once

#include "core/model/task.h"

#include <QObject>

#include <functional>
#include <thread>

namespace signalbox {

/// Measures files. Folders are walked on another thread, and the requests that come meanwhile share the next walk.
class FileScanner {
public:
    using Done = std::function<void(std::vector<FileRef>)>;

    /// Answers with each file measured() no earlier than now: from within the call, unless one is a folder.
    void scan(std::vector<FileRef> files, Done done);

private:
    struct Request {
        std::vector<FileRef> files;
        Done done;
    };

    void walkWaiting();

    std::vector<Request> waiting_;
    std::vector<Request> walking_; ///< The thread's, while there are any.
    QObject owner_;
    std::jthread thread_;
};

} // namespace signalbox
