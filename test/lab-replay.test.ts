import { describe, expect, it } from 'vitest';
import { loadFixture } from '../lab/fixture';
import { SETS } from '../lab/scenarios';
import { scoreRun } from '../lab/scoring/score';
import { RIGHT_SHARE, wrongRuns } from '../lab/scoring/targets';

const scores = SETS.main.map((scenario) => scoreRun(scenario, loadFixture));

describe.for([
  ['real jobs', scores.filter(({ simulated }) => !simulated)],
  ['simulated GPUs', scores.filter(({ simulated }) => simulated)],
] as const)('the lab’s recordings of %s', ([, runs]) => {
  const wrong = wrongRuns(runs).map(
    ({ scenario, answers }) => `${scenario.name}: ${answers.stallwatch}`,
  );

  it('get the right cause first', () => {
    const planted = runs.filter(({ scenario }) => scenario.role === 'planted');
    for (const group of [runs, planted]) {
      const right = 1 - wrongRuns(group).length / group.length;
      expect(right, wrong.join('\n')).toBeGreaterThanOrEqual(RIGHT_SHARE);
    }
  });

  it.for(['fullest', 'sageMaker'] as const)(
    'get at most a third of the errors of %s',
    (baseline) => {
      expect(3 * wrong.length).toBeLessThanOrEqual(wrongRuns(runs, baseline).length);
    },
  );

  it('get no warning where they are healthy, live or in the report', () => {
    const warnings = runs.flatMap(({ scenario, falseWarnings: { final, live } }) =>
      [...final, ...live].map((cause) => `${scenario.name}: ${cause}`),
    );
    expect(warnings).toEqual([]);
  });
});
