#pragma once

#include <QJsonObject>

#include <string>
#include <vector>

namespace signalbox {

/// Cuts what a trainer sends into messages, one to a line, however it was split on the way.
class MessageLines {
public:
    static constexpr std::size_t longest = 64 << 10;

    struct Batch {
        std::vector<QJsonObject> messages; ///< An empty one for each line that is no JSON object.
        bool overlong = false;             ///< A line of more than `longest` bytes is being left out.
    };

    Batch feed(std::string_view bytes);

private:
    std::string begun_;
    bool skipping_ = false;
};

} // namespace signalbox
