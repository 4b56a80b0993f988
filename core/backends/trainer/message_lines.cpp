#include "core/backends/trainer/message_lines.h"

#include <QJsonDocument>

namespace signalbox {

MessageLines::Batch MessageLines::feed(std::string_view bytes) {
    Batch batch;
    while (!bytes.empty()) {
        const std::string_view piece = bytes.substr(0, bytes.find('\n'));
        const bool complete = piece.size() < bytes.size();
        bytes.remove_prefix(piece.size() + (complete ? 1 : 0));
        skipping_ = skipping_ || begun_.size() + piece.size() > longest;
        batch.overlong = batch.overlong || skipping_;
        if (!skipping_) {
            begun_ += piece;
        }
        if (complete) {
            if (!std::exchange(skipping_, false)) {
                batch.messages.push_back(QJsonDocument::fromJson(QByteArray::fromStdString(begun_)).object());
            }
            begun_.clear();
        }
    }
    return batch;
}

} // namespace signalbox
