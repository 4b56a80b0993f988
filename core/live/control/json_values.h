#pragma once

// Values as the control socket carries them. A time or duration is in seconds, and null if it is not known.

#include "core/model/units.h"

#include <QJsonArray>

#include <string_view>

namespace signalbox {

inline QString jsonText(std::string_view text) {
    return QString::fromUtf8(text.data(), static_cast<qsizetype>(text.size()));
}

inline QJsonValue jsonCount(std::size_t count) {
    return static_cast<qint64>(count);
}

inline QJsonValue jsonDuration(Duration duration) {
    return duration >= forever ? QJsonValue() : toSeconds(duration);
}

inline Duration durationFromJson(const QJsonValue& value) {
    return value.isDouble() ? fromSeconds(value.toDouble()) : forever;
}

inline QJsonValue jsonTime(Time time) {
    return jsonDuration(time.time_since_epoch());
}

inline Time timeFromJson(const QJsonValue& value) {
    return Time(durationFromJson(value));
}

QJsonArray jsonArray(const auto& items, auto convert) {
    QJsonArray array;
    for (const auto& item : items) {
        array.append(convert(item));
    }
    return array;
}

/// Empty unless the value is an array.
auto listFromJson(const QJsonValue& array, auto convert) {
    std::vector<decltype(convert(array))> items;
    for (const QJsonValue item : array.toArray()) {
        items.push_back(convert(item));
    }
    return items;
}

} // namespace signalbox
