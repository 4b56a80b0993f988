#include "core/backends/json_text.h"

#include "core/backends/byte_strings.h"

#include <QJsonArray>
#include <QJsonDocument>

namespace signalbox {

std::string textOf(const QJsonValue& value) {
    if (value.isString()) {
        return encodeBytes(value.toString());
    }
    const QByteArray wrapped = QJsonDocument(QJsonArray{value}).toJson(QJsonDocument::Compact);
    return wrapped.mid(1, wrapped.size() - 2).toStdString();
}

QJsonObject settingsObject(const Settings& settings) {
    QJsonObject object;
    for (const auto& [name, value] : settings) {
        object[QString::fromStdString(name)] = QString::fromStdString(value);
    }
    return object;
}

Settings settingsFrom(const QJsonObject& object) {
    Settings settings;
    for (const QString& name : object.keys()) {
        settings[name.toStdString()] = textOf(object[name]);
    }
    return settings;
}

} // namespace signalbox
