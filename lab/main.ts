import { Command, Option } from 'commander';
import { say, script } from '../scripts/run.mjs';
import { hasFixture, loadFixture, saveFixture } from './fixture';
import { runScenario } from './harness/run-scenario';
import { labObstacle, openWorkshop } from './harness/workshop';
import { isSlowed, lineage, rerunOf, withTwins, type Scenario } from './scenario';
import { SETS } from './scenarios';
import { renderScores } from './scoring/print';
import { scoreRun } from './scoring/score';
import { stepsPerSecond } from './truth';

const command = new Command('npm run lab --')
  .description(
    'Runs jobs with planted causes under Stallwatch, saves the recordings and scores them.',
  )
  .argument('[names...]', 'only these scenarios, with their twins')
  .option('--replay', 'score the saved recordings without running anything')
  .addOption(
    new Option('--set <set>', 'the list of scenarios').choices(Object.keys(SETS)).default('main'),
  )
  .parse();
const options = command.opts<{ replay?: true; set: keyof typeof SETS }>();

function chosenScenarios(): Scenario[] {
  const set = SETS[options.set];
  const named = command.args.map(
    (name) =>
      set.find((scenario) => scenario.name === name) ??
      command.error(
        `No scenario is named ${name}. There are: ${set.map((it) => it.name).join(', ')}.`,
        { exitCode: 2 },
      ),
  );
  return named.length > 0 ? withTwins(named) : set;
}

/** Returns the scenarios whose runs failed. */
async function record(scenarios: Scenario[]): Promise<Scenario[]> {
  if (labObstacle) throw new Error(`The lab cannot run: ${labObstacle}. --replay needs nothing.`);
  const interruption = new AbortController();
  for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => interruption.abort());
  const workshop = openWorkshop();
  const failed: Scenario[] = [];
  try {
    for (const [at, scenario] of scenarios.entries()) {
      const started = Date.now();
      try {
        const healthy = lineage(scenario)[0]!;
        const rate = healthy === scenario ? NaN : stepsPerSecond(loadFixture(healthy.name).truth);
        const fixture = await runScenario(scenario, rate, workshop, interruption.signal);
        saveFixture(scenario.name, fixture);
        // A machine's speed drifts, so a twin runs once more after the last job that it is compared with.
        const { twin } = scenario;
        const last = scenarios.findLast((other) => other.twin === twin && isSlowed(other));
        if (twin && last === scenario && !fixture.simulated)
          saveFixture(rerunOf(twin), await runScenario(twin, rate, workshop, interruption.signal));
        const took = Math.round((Date.now() - started) / 1000);
        say(
          `${at + 1}/${scenarios.length} ${scenario.name}: ${fixture.truth.steps.length} steps, ${took} s`,
        );
      } catch (error) {
        interruption.signal.throwIfAborted();
        say(`${scenario.name} failed: ${(error as Error).message}`);
        failed.push(scenario);
      }
    }
  } finally {
    workshop.remove();
  }
  return failed;
}

script(async () => {
  const scenarios = chosenScenarios();
  const failed = options.replay ? [] : await record(scenarios);
  const missing = scenarios.filter((scenario) =>
    lineage(scenario).some((run) => failed.includes(run) || !hasFixture(run.name)),
  );
  const scores = scenarios
    .filter((it) => !missing.includes(it))
    .map((it) => scoreRun(it, loadFixture));
  for (const [title, simulated] of [
    ['Real jobs', false],
    ['Simulated GPUs', true],
  ] as const) {
    const group = scores.filter((score) => score.simulated === simulated);
    if (group.length > 0) console.log(renderScores(`${title} (${options.set} set)`, group));
  }
  if (missing.length > 0) {
    throw new Error(
      `Not scored, for want of a recording: ${missing.map(({ name }) => name).join(', ')}.`,
    );
  }
});
