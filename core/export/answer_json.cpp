#include "core/export/answer_json.h"

#include "core/compare/answer.h"

namespace signalbox {
namespace {

void writeReplayError(JsonWriter& json, const std::optional<ReplayError>& error) {
    json.key("replay_error");
    if (!error) {
        json.value(std::nullopt);
        return;
    }
    json.beginObject().field("value", error->amount()).field("strategy", error->strategy).field("tasks", error->jobs);
    json.field("replayed", error->replayed).field("recorded", error->recorded).field("scatter", error->scatter).end();
}

void writeGroupChanges(JsonWriter& json, std::string_view name, const std::vector<GroupChange>& groups) {
    json.key(name).beginArray();
    for (const GroupChange& group : groups) {
        json.beginObject().field("name", group.name).field("tasks", group.jobs).field("tasks_lost", group.jobsLost);
        json.field("baseline_mean_wait_s", group.before).field("mean_wait_s", group.after);
        json.field("replay_error_s", group.error).field("finding", keyOf(group.finding)).end();
    }
    json.end();
}

} // namespace

void writeAnswerJson(JsonWriter& json, const Comparison& comparison) {
    json.key("answer");
    const std::optional<Answer> answer = answerOf(comparison);
    if (!answer) {
        json.value(std::nullopt);
        return;
    }
    const auto labelAt = [&](std::size_t index) {
        return comparison.contenders[answer->alternatives[index].contender].label;
    };
    const AnswerText text = textOf(*answer, comparison);
    json.beginObject().field("period", text.period).field("question", text.question).field("text", text.answer);
    json.field("who_gains", text.whoGains).field("accuracy", text.accuracy);
    json.field("cautions", text.cautions).field("not_modelled", text.unmodelled);
    json.field("figure", specOf(answer->metric).key).field("common_tasks", answer->commonJobs);
    json.field("baseline", labelAt(answer->baseline)).field("asked", labelAt(answer->asked));
    json.field("winner", answer->winner() ? std::optional(labelAt(*answer->winner())) : std::nullopt);
    writeReplayError(json, answer->error);
    json.key("alternatives").beginArray();
    for (const Alternative& alternative : answer->alternatives) {
        const Contender& contender = comparison.contenders[alternative.contender];
        json.beginObject().field("label", contender.label).field("title", contender.title);
        json.field("value", alternative.value).field("finding", keyOf(alternative.finding));
        json.field("tasks_lost", alternative.jobsLost).field("tasks_gained", alternative.jobsGained).end();
    }
    json.end();
    writeGroupChanges(json, "users", answer->users);
    writeGroupChanges(json, "accounts", answer->accounts);
    json.end();
}

} // namespace signalbox
