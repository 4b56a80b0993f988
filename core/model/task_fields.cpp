#include "core/model/task_fields.h"

#include <fmt/format.h>

#include <algorithm>

namespace signalbox {

std::string TaskFieldInfo::textIn(const TaskDetail& detail) const {
    if (text != nullptr) {
        return detail.*text;
    }
    const std::optional<double>& value = detail.*number;
    return value ? fmt::format("{}", *value) : std::string();
}

const TaskFieldInfo* findPlainField(std::string_view name) {
    const auto found = std::ranges::find(taskFields, name, &TaskFieldInfo::name);
    return found != taskFields.end() && found->isPlain() ? &*found : nullptr;
}

std::vector<std::pair<std::string, std::string>> namedValuesOf(const TaskDetail& detail) {
    std::vector<std::pair<std::string, std::string>> values = detail.parameters;
    values.insert(values.end(), detail.columns.begin(), detail.columns.end());
    for (const TaskFieldInfo& field : plainTaskFields()) {
        if (fieldOf(field) > TaskField::LiteralCommand && field.isSetIn(detail)) {
            values.emplace_back(field.name, field.textIn(detail));
        }
    }
    return values;
}

} // namespace signalbox
