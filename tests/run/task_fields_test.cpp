#include "core/backends/scripts/task_values.h"
#include "core/formats/reading.h"
#include "core/formats/scenario_writer.h"
#include "core/live/consent.h"
#include "core/run/sessions.h"
#include "core/run/task_digest.h"
#include "core/store/input_codec.h"
#include "tests/run/scenarios.h"
#include "tests/support/suite.h"

#include <fmt/format.h>

using namespace signalbox;
using namespace signalbox::test;

namespace {

/// As the writer spells it. A plain field needs no entry here; any other new row fails every test until it has one.
std::string sampleOf(const TaskFieldInfo& field) {
    static const std::map<std::string_view, std::string> samples{
        {"id", "second"},
        {"function", "fit"},
        {"user", "ada"},
        {"arrival", "5"},
        {"duration", "10"},
        {"cpus", "2.5"},
        {"memory", "3GiB"},
        {"gpus", "4"},
        {"nodes", "2"},
        {"partition", "lab"},
        {"time_limit", "60"},
        {"slo", "90"},
        {"command", "echo {id}"},
        {"after", "first"},
        {"recorded_start", "6"},
        {"recorded_finish", "16"},
        {"recorded_host", "n1"},
        {"recorded", "true"},
        {"input_size", "0.5"},
        {"files", "far:in.dat:7"},
        {"outputs", "a;b"},
        {"repeatable", "false"},
        {"stages", "1;2;3"},
        {"iteration_time", "8"},
        {"exit_code", "3"},
        {"plain_command", "true"},
        {"literal_command", "true"},
        {"iterations", ""}, // Only its duration is kept.
    };
    const auto position = static_cast<int>(fieldOf(field));
    if (field.isPlain()) { // The text is JSON for the sake of `args`, and needs quoting in CSV.
        return field.text != nullptr ? fmt::format(R"(["a", {}])", position) : fmt::format("{}.25", position);
    }
    return samples.at(field.name);
}

/// A task with nothing but a name, and then one with every field.
std::shared_ptr<const Workload> sampleTasks() {
    std::vector<TaskCells> tasks{{{"id", "first"}}, {}};
    for (const TaskFieldInfo& field : taskFields) {
        tasks.back().emplace_back(field.name, sampleOf(field));
    }
    return parseSubmission(tasks).tasks;
}

/// The fields of the second task that, written as a task table, are not their samples.
QStringList lostFields(const Workload& tasks) {
    formats::Input input(formats::Source::fromBytes(taskTableCsv(tasks), "tasks.csv"));
    formats::Table table = input.table();
    table.next();
    table.next();
    QStringList lost;
    for (const TaskFieldInfo& field : taskFields) {
        if (table.text(table.find(formats::keyOf(field.name))) != sampleOf(field)) {
            lost << QString::fromStdString(std::string(field.name));
        }
    }
    return lost;
}

/// One task, whose command reads the field.
Scenario scenarioUsing(const TaskFieldInfo& field, const std::string& value) {
    return scenarioOfYaml(fmt::format("strategy: fcfs\ntasks: [{{duration: 1, command: 'echo {{{0}}}', {0}: '{1}'}}]",
                                      field.name, value));
}

} // namespace

class TaskFieldsTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void everyFieldIsSubmittedAndWritten() { QCOMPARE(lostFields(*sampleTasks()), QStringList()); }

    void everyFieldIsReadFromATable() {
        QCOMPARE(lostFields(*parseSubmission(taskTableCsv(*sampleTasks())).tasks), QStringList());
    }

    void everyFieldIsReadFromYaml() {
        std::string text = "tasks:\n- id: first\n-\n";
        for (const TaskFieldInfo& field : taskFields) {
            text += fmt::format("  {}: '{}'\n", field.name, sampleOf(field));
        }
        QCOMPARE(lostFields(*scenarioOfYaml(text).workload), QStringList());
    }

    void everyFieldIsStored() {
        QCOMPARE(lostFields(*decodeScenario(encodeInput(Scenario{.workload = sampleTasks()})).workload), QStringList());
    }

    void aRerunKeepsEveryFieldButWhatALogRecorded() {
        RunInputs inputs({}, Mode::Simulated);
        inputs.addTasks(sampleTasks());
        QCOMPARE(lostFields(*scenarioOf(inputs).workload),
                 (QStringList{"recorded_start", "recorded_finish", "recorded_host"}));
    }

    void aPlainFieldFillsCommandsAndARerunNoticesItsChange() {
        const TaskId id(0);
        for (const TaskFieldInfo& field : plainTaskFields()) {
            const RunInputs inputs(scenarioUsing(field, sampleOf(field)), Mode::Live);
            const Task task = inputs.task(id);
            QVERIFY(task.details().columns.empty());
            QVERIFY(TaskValues(inputs, task)(field.name) == TaskValues::Words{sampleOf(field)});
            QVERIFY(digestOf(inputs, id).work != digestOf({scenarioUsing(field, "1"), Mode::Live}, id).work);
        }
    }

    void changedTextNeedsConsentAgain() {
        for (const TaskFieldInfo& field : plainTaskFields()) {
            QVERIFY(field.text == nullptr || consentToLaunch(scenarioUsing(field, "[1]")).fingerprints !=
                                                 consentToLaunch(scenarioUsing(field, "[2]")).fingerprints);
        }
    }

    void theExportHasAColumnForAShownFieldThatIsSet() {
        const auto csvOf = [](Scenario scenario) {
            Recorder recorder(RunInputs(std::move(scenario), Mode::Simulated), {});
            std::ostringstream out;
            writeTasksCsv(out, *recorder.finish(RunProgress::Finished));
            return out.str();
        };
        QVERIFY(csvOf(fourInARow()).contains(",partition,recorded_state,account,qos,start_eta_s,"));
        for (const TaskFieldInfo& field : plainTaskFields()) {
            const std::string csv = csvOf(scenarioUsing(field, "12.5"));
            QCOMPARE(csv.contains(fmt::format(",partition,{},", field.name)), field.isShown());
            QCOMPARE(csv.ends_with(",12.5,,,,,,\n"), field.isShown());
        }
    }
};

SIGNALBOX_SUITE(TaskFieldsTest)
#include "task_fields_test.moc"
