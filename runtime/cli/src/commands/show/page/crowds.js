// Folds the many items or rounds of one task into one row, so that a large run fits on a screen.

/** The most items or rounds of a task that get a row each, until they are searched for. */
const CROWD = 20;

/** From the state that most wants attention to the one that least does. */
const STATES = ["failed", "waiting", "running", "pending", "unreached", "done", "skipped"];

/** @param {Task[]} tasks @param {number} length of the run, in seconds */
function foldCrowds(tasks, length) {
  const namesakes = Map.groupBy(tasks, (task) => task.task);
  return tasks.flatMap((task) => {
    const all = namesakes.get(task.task) ?? [];
    if (all.length <= CROWD) return [task];
    return task === all[0] ? [crowd(all, length)] : [];
  });
}

/** @param {Task[]} all @param {number} length @returns {Task} */
function crowd(all, length) {
  const attempts = all.flatMap((task) => task.history).filter((step) => step.step === "attempt");
  attempts.sort((a, b) => a.at - b.at);
  // The gravest state comes last, and so is drawn on top.
  const history = STATES.toReversed().flatMap((state) => {
    return merged(attempts.filter((attempt) => attempt.state === state), length / 1000);
  });
  return {
    task: all[0].task,
    id: `${all[0].task} × ${all.length.toLocaleString("en")}`,
    state: STATES.find((state) => all.some((task) => task.state === state)) ?? "pending",
    attempts: attempts.length,
    seconds: merged(attempts, 0).reduce((sum, stretch) => sum + stretch.seconds, 0),
    history,
    members: all,
  };
}

/**
 * Joins attempts that overlap, or nearly do.
 * @param {(Step & Attempt)[]} attempts in the order of their starts
 * @param {number} slack
 */
function merged(attempts, slack) {
  /** @type {(Step & Attempt)[]} */
  const stretches = [];
  for (const attempt of attempts) {
    const last = stretches.at(-1);
    if (last && attempt.at <= last.at + last.seconds + slack) {
      last.seconds = Math.max(last.seconds, attempt.at + attempt.seconds - last.at);
    } else {
      stretches.push({ ...attempt });
    }
  }
  return stretches;
}
