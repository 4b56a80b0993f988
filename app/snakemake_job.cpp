#include "app/snakemake_job.h"

#include "app/terminal.h"
#include "core/backends/byte_strings.h"
#include "core/backends/json_text.h"
#include "core/backends/scripts/command_template.h"
#include "core/formats/matrix.h"
#include "core/formats/native/task_cells.h"
#include "core/model/errors.h"
#include "core/posix/posix.h"

#include <QJsonDocument>
#include <QRegularExpression>

#include <fmt/format.h>

namespace signalbox::app {
namespace {

struct JobResource {
    const char* name; ///< Snakemake's.
    const char* column;
    const char* unit;
};

/// Of two for one column, the later counts. Snakemake's own executor for Slurm also takes mem_mb as MiB.
constexpr std::array<JobResource, 7> jobResources{{
    {"mem_mb", "memory", "MiB"},
    {"mem_mib", "memory", "MiB"},
    {"runtime", "time_limit", "m"},
    {"nvidia_gpu", "gpus", ""},
    {"gpus", "gpus", ""},
    {"gpu", "gpus", ""},
    {"partition", "partition", ""},
}};

/// Empty if the script has none, as one from --jobscript may not.
QJsonObject propertiesIn(const std::filesystem::path& script) {
    static const QRegularExpression line("^# properties = (.*)$", QRegularExpression::MultilineOption);
    // Python writes these among a rule's params, though they are not JSON.
    static const QRegularExpression notFinite(R"((?<=[ \[])(NaN|-?Infinity)(?=[,\]}]))");
    QString text = line.match(QString::fromStdString(posix::readWhole(script))).captured(1);
    if (text.isEmpty()) {
        printMessage("warning", "The job script has no '# properties = {properties}' line, so the job gets one CPU.");
        return {};
    }
    QJsonDocument properties = QJsonDocument::fromJson(text.toUtf8());
    if (!properties.isObject()) {
        properties = QJsonDocument::fromJson(text.replace(notFinite, "null").toUtf8());
    }
    if (!properties.isObject()) {
        throw InputError("the job's properties are not a JSON object", "Check the template given to --jobscript.",
                         {script.string()});
    }
    return properties.object();
}

} // namespace

QJsonObject taskOfJobScript(const std::filesystem::path& script) {
    if (std::error_code error; !std::filesystem::is_regular_file(script, error)) {
        throw InputError("there is no such job script", "Snakemake gives one as the last argument.", {script.string()});
    }
    const QJsonObject properties = propertiesIn(script);
    QJsonObject task{{"command", decodeBytes(shellQuote(std::filesystem::absolute(script).native()))},
                     {"literal_command", true},
                     {"function", properties["rule"].toString(properties["groupid"].toString("snakemake"))},
                     {"cpus", std::max(properties["threads"].toInt(), 1)},
                     {"nodes", 1}};
    const QJsonObject resources = properties["resources"].toObject();
    for (const auto& [name, column, unit] : jobResources) {
        // A resource that depends on an input which does not exist yet is "<TBD>".
        if (const QJsonValue value = resources[name]; value.toDouble() > 0) {
            task[column] = QString::fromStdString(textOf(value) + unit);
        } else if (value.isString() && value != "<TBD>") {
            task[column] = value;
        }
    }
    const QJsonObject wildcards = properties["wildcards"].toObject();
    for (const QString& name : wildcards.keys()) {
        task[decodeBytes(parameterHeadingPrefix) + name] =
            decodeBytes(formats::parameterCell(encodeBytes(wildcards[name].toString())));
    }
    return task;
}

} // namespace signalbox::app
