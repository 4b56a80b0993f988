#include "core/backends/files/file_scanner.h"

#include "core/backends/files/locations.h"

#include <map>

namespace signalbox {

void FileScanner::scan(std::vector<FileRef> files, Done done) {
    const auto isFolder = [](const FileRef& file) {
        std::error_code error;
        return file.site.empty() && std::filesystem::is_directory(file.path, error);
    };
    if (std::ranges::none_of(files, isFolder)) {
        std::ranges::transform(files, files.begin(), measured);
        done(std::move(files));
        return;
    }
    waiting_.push_back({std::move(files), std::move(done)});
    walkWaiting();
}

void FileScanner::walkWaiting() {
    if (!walking_.empty() || waiting_.empty()) {
        return;
    }
    walking_.swap(waiting_);
    const auto answer = [this] {
        thread_.join();
        for (Request& request : std::exchange(walking_, {})) {
            request.done(std::move(request.files));
        }
        walkWaiting();
    };
    thread_ = std::jthread([this, answer](const std::stop_token& stop) {
        std::map<std::tuple<std::string, std::string, bool>, FileRef> seen;
        for (Request& request : walking_) {
            for (FileRef& file : request.files) {
                const auto [known, isNew] = seen.try_emplace({file.site, file.path, file.produced});
                if (isNew && !stop.stop_requested()) {
                    known->second = measured(file);
                }
                file = known->second;
            }
        }
        QMetaObject::invokeMethod(&owner_, answer, Qt::QueuedConnection);
    });
}

} // namespace signalbox
