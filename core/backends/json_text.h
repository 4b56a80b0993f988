#pragma once

#include "core/model/settings.h"

#include <QJsonObject>

namespace signalbox {

/// A string as it is, in the bytes that encodeBytes() gives; any other value as JSON on one line.
std::string textOf(const QJsonValue& value);

QJsonObject settingsObject(const Settings& settings);
Settings settingsFrom(const QJsonObject& object);

} // namespace signalbox
