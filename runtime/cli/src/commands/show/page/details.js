// The side panel: one task in full, or with none chosen, the run itself.

/** Past this many characters, a text is folded away until it is asked for. */
const LONG_TEXT = 20_000;

/** How many of the tasks that failed, wait or are running the panel of the run points to. */
const CALLOUTS = 5;

/** How many of its own tasks the panel of a call points to. */
const MAX_INSIDE = 40;

/** @param {Run} run */
function aboutRun(run) {
  const { graph_diff: diff, exclusions_differ: exclusions } = run;
  const edges = (/** @type {Edge[]} */ list = []) => list.map((e) => `${e.task} after ${e.after}`);
  const path = run.critical_path.tasks.flatMap((id, at) => [at > 0 && " → ", linkTo(id, "", id)]);
  return [
    make("h2", "", "The run"),
    make("p", "soft", "Choose a task to read its requests and replies."),
    section("Why it stopped", run.reason && make("p", "text", run.reason)),
    ...run.tasks.filter((task) => wantsAttention(task) && !isExplained(task)).slice(0, CALLOUTS).map(callout),
    section("Inputs", pairs(run.inputs)),
    section("Traits", pairs(run.traits)),
    section("Flags", pairs(run.flags)),
    section("Critical path", path.length > 0 && paragraph(path)),
    section("Only the flow has the order", bullets(edges(diff?.edges_only_in_flow))),
    section("Only the planner has the order", bullets(edges(diff?.edges_only_in_queue))),
    section("The planner queued what it was not offered", bullets(diff?.tasks_only_in_queue)),
    section("Only the planner left out", bullets(exclusions?.left_out_by_planner)),
    section("Only the flow left out", bullets(exclusions?.left_out_by_flow)),
    steps(run.sittings.map(aboutSitting)),
  ];
}

/** @param {Task} task */
function callout(task) {
  const why = task.reason ?? task.waiting?.text ?? task.waiting?.question ?? task.waiting?.questions?.join("\n");
  const link = linkTo(idOf(task), "", `${idOf(task)}: ${task.state}`);
  return make("div", `callout ${task.state}`, link, why && make("p", "text", why));
}

/** @param {Sitting} sitting @param {number} at */
function aboutSitting(sitting, at) {
  const status = sitting.status ?? "running";
  return make(
    "div",
    `step ${status}`,
    make("div", "title", make("b", "", at === 0 ? "Started" : "Resumed"), pill(status)),
    make("p", "soft", dotted(date(sitting.started), sitting.yes && "with --yes", sitting.reason)),
    section("Forgot", sitting.forgot.length > 0 && make("p", "", sitting.forgot.join(", "))),
    section("Overrides", bullets(sitting.overrides)),
  );
}

/** @param {Run} run @param {Task} task */
function aboutTask(run, task) {
  const { call, caller } = task;
  const { seconds, usage } = call ?? task;
  const work = task.attempts > 0 && dotted(!call && count(task.attempts, "attempt"), duration(seconds), spent(usage));
  const effort = dotted(call && `Calls ${call.program}`, work);
  return [
    caller ? linkTo(idOf(caller), "back", `← ${idOf(caller)}`) : linkTo("", "back", "← The run"),
    make("div", "title", make("h2", "", idOf(task)), pill(task.state)),
    effort && make("p", "soft", effort),
    task.summary && make("p", "text", task.summary),
    section("Reason", task.reason && make("p", "text", task.reason)),
    section(`Value of ${task.key}`, "value" in task && quoted(printed(task.value))),
    section("Handoff", task.handoff && make("p", "text", task.handoff)),
    section("Its last answer was refused", task.waiting?.faults && make("p", "text fault", task.waiting.faults.join("\n"))),
    ...Object.entries(task.waiting?.reads ?? {}).map(([name, value]) => section(`Reads ${name}`, quoted(printed(value)))),
    section("Its tasks", task.inside && aboutInside(task.inside)),
    steps(task.history.map((step) => aboutStep(run, task, step))),
  ];
}

/** @param {Task[]} tasks */
function aboutInside(tasks) {
  /** @param {Task} task */
  const item = (task) => make("li", "", linkTo(idOf(task), "", idOf(task)), " ", pill(task.state));
  const more = tasks.length - MAX_INSIDE;
  const rest = more > 0 && make("li", "soft", `and ${more.toLocaleString("en")} more`);
  return make("ul", "inside", ...tasks.slice(0, MAX_INSIDE).map(item), rest);
}

/** @param {Run} run @param {Task} task @param {Step} step */
function aboutStep(run, task, step) {
  /** @param {string} tone @param {string} title @param {string} [text] */
  const plain = (tone, title, text) => {
    const when = make("p", "soft", date(step.time));
    return make("div", `step ${tone}`, make("b", "", title), when, text && make("p", "text", text));
  };
  switch (step.step) {
    case "attempt":
      return aboutAttempt(run, step, task.call ? "Detecting its traits" : `Attempt ${step.attempt}`);
    case "asked":
      return plain("waiting", "Asked", step.questions.join("\n"));
    case "answered":
      return plain("done", "Answered", step.answer);
    case "asked_approval":
      return plain("waiting", "Asked for approval", step.text);
    case "approved":
      return plain("done", step.by_yes ? "Approved by --yes" : "Approved");
    case "rejected":
      return plain("failed", "Rejected");
    case "asked_reply":
      return plain("waiting", "Asked for a reply", step.file);
    case "asked_value":
      return plain("waiting", "Asked", step.question);
    case "answered_value":
      return plain("done", "Answered", printed(step.value));
    case "forgotten":
      return plain("skipped", step.by_call ? "Forgotten, since its call began anew" : "Forgotten by --from");
    case "called":
      return aboutCalled(step);
  }
}

/** @param {Step & Called} step */
function aboutCalled(step) {
  const large = (step.large_arguments ?? []).map((name) => [name, "(too large to be kept)"]);
  return make(
    "div",
    "step done",
    make("b", "", `Called ${step.program}`),
    make("p", "soft", date(step.time)),
    section("Arguments", pairs({ ...step.arguments, ...Object.fromEntries(large) })),
    section("Traits", pairs(step.traits)),
  );
}

/** @param {Run} run @param {Step & Attempt} attempt @param {string} title */
function aboutAttempt(run, attempt, title) {
  const { request, tool_calls = [], replies = [] } = attempt;
  const tainted = attempt.tainted && (attempt.tainted === "files" ? "tainted, with its files" : "tainted");
  return make(
    "div",
    `step ${attempt.state}`,
    make("div", "title", make("b", "", title), pill(attempt.state)),
    make("p", "soft", dotted(date(attempt.time), duration(attempt.seconds), spent(attempt.usage), tainted)),
    request && folded("Request", () => requestText(run, request)),
    ...tool_calls.map((call) =>
      folded(dotted(`Tool ${call.name}`, call.failed && "failed", duration(call.seconds)), () => `${printed(call.arguments)}\n\n${call.failed ? "Error" : "Result"}:\n${call.result}`),
    ),
    ...replies.flatMap(({ text, faults }) => [
      folded(faults ? "Refused reply" : "Reply", () => text, !faults && text.length <= LONG_TEXT),
      faults && make("p", "text fault", faults.join("\n")),
    ]),
    attempt.reason && make("p", "text", attempt.reason),
  );
}

/** @param {Run} run @param {NonNullable<Attempt["request"]>} request */
function requestText(run, request) {
  /** @param {[number, number, number]} stretch */
  const joined = ([first, n, times]) => run.chunks.slice(first, first + n).join("").repeat(times);
  /** @type {Texts} */
  const texts = "parts" in request ? JSON.parse(request.parts.map(joined).join("")).requested : request;
  return `${texts.contract.trimEnd()}\n\n${texts.brief}`;
}

/** A text that is not made until it is opened. @param {string} label @param {() => string} text */
function folded(label, text, open = false) {
  const details = make("details", "", make("summary", "", label), open && make("pre", "", text()));
  details.open = open;
  details.addEventListener("toggle", () => {
    if (details.children.length === 1) details.append(make("pre", "", text()));
  });
  return details;
}

/** @param {string} text */
function quoted(text) {
  return text.length > LONG_TEXT ? folded(count(text.length, "character"), () => text) : make("pre", "", text);
}

/** @param {unknown} value */
function printed(value) {
  return typeof value === "string" ? value : JSON.stringify(value, null, 2);
}

/** @param {string} title @param {Child} body */
function section(title, body) {
  return body && make("section", "", make("h3", "", title), body);
}

/** @param {Record<string, unknown>} members */
function pairs(members) {
  const set = Object.entries(members).filter(([, value]) => value !== null);
  const rows = set.flatMap(([name, value]) => {
    const text = typeof value === "string" ? value : JSON.stringify(value);
    return [make("dt", "", name), make("dd", "text", text.length > LONG_TEXT ? quoted(text) : text)];
  });
  return rows.length > 0 && make("dl", "pairs", ...rows);
}

/** @param {string[]} items */
function bullets(items = []) {
  return items.length > 0 && make("ul", "", ...items.map((item) => make("li", "", item)));
}

/** @param {Child[]} children */
function paragraph(children) {
  const element = make("p");
  fill(element, children);
  return element;
}

/** @param {HTMLElement[]} list */
function steps(list) {
  return list.length > 0 && make("div", "steps", ...list);
}
