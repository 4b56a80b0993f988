#include "core/live/control/registration.h"

#include "core/backends/json_text.h"
#include "core/formats/native/entries.h"
#include "core/formats/text/json.h"
#include "core/live/control/json_values.h"
#include "core/model/errors.h"

#include <QJsonObject>

#include <fmt/format.h>

namespace signalbox {
namespace {

PickledFunction pickledFrom(const QJsonValue& value, const Function& function) {
    const auto require = [&](bool holds, std::string_view complaint) {
        if (!holds) {
            throw InputError(fmt::format("the function '{}' {}", function.name, complaint),
                             R"(Write "pickled": {"callable": BASE64, "interpreter": PROGRAM, "path": [FOLDER]}.)");
        }
    };
    require(function.command.empty() && function.python.empty(), "is pickled, so it can have no `command` or `python`");
    require(value.isObject(), "has a `pickled` that is not an object");
    QJsonObject fields = value.toObject();
    const auto text = [&](const QJsonValue& field, std::string_view key) {
        require(field.isString() || field.isUndefined(), fmt::format("has something other than text in `{}`", key));
        return field.isString() ? textOf(field) : std::string();
    };
    const auto base64 = [&](const char* key) {
        std::string encoded = text(fields.take(key), key);
        require(static_cast<bool>(QByteArray::fromBase64Encoding(QByteArray::fromStdString(encoded),
                                                                 QByteArray::AbortOnBase64DecodingErrors)),
                fmt::format("has something other than base64 in `{}`", key));
        return encoded;
    };
    PickledFunction pickled;
    pickled.callable = base64("callable");
    pickled.initializer = base64("initializer");
    pickled.interpreter = text(fields.take("interpreter"), "interpreter");
    pickled.version = text(fields.take("version"), "version");
    const QJsonValue path = fields.take("path");
    require(path.isArray() || path.isUndefined(), "has a `path` that is not a list");
    pickled.path = listFromJson(path, [&](const QJsonValue& folder) { return text(folder, "path"); });
    require(fields.empty(), fmt::format("has the unknown key '{}' in `pickled`", fields.keys().value(0).toStdString()));
    return pickled;
}

std::vector<FunctionEntry> functionsOf(const QJsonValue& value, const std::filesystem::path& folder) {
    QJsonObject fields = value.toObject();
    const QJsonValue pickled = fields.take("pickled");
    const std::optional<formats::Node> list = formats::parseJson(textOf(QJsonArray{fields}));
    if (!value.isObject() || !list) {
        throw InputError("a function is not an object of UTF-8 text",
                         R"(Write it as {"name": "pack", "command": "gzip {file}"}.)");
    }
    std::vector<FunctionEntry> functions = formats::functionsFrom(*list, folder);
    for (FunctionEntry& function : functions) {
        if (!pickled.isUndefined()) {
            function.declared.pickled = pickledFrom(pickled, function.declared);
        }
    }
    return functions;
}

} // namespace

std::vector<FunctionEntry> functionsToRegister(const QJsonArray& given, const std::filesystem::path& folder,
                                               const Catalog& catalog) {
    std::vector<FunctionEntry> fresh;
    const auto namesake = [&](const std::string& name) -> const Function* {
        if (const FunctionId known = catalog.functionNames().find(name)) {
            return &catalog[known];
        }
        const auto found =
            std::ranges::find_if(fresh, [&](const FunctionEntry& entry) { return entry.declared.name == name; });
        return found == fresh.end() ? nullptr : &found->declared;
    };
    for (const QJsonValue value : given) {
        for (FunctionEntry& function : functionsOf(value, folder)) {
            const Function* known = namesake(function.declared.name);
            if (known == nullptr) {
                fresh.push_back(std::move(function));
            } else if (*known != function.declared) {
                throw InputError(fmt::format("the run has another function named '{}'", known->name),
                                 "A function cannot change once the run has it, so give this one a new name.");
            }
        }
    }
    return fresh;
}

} // namespace signalbox
