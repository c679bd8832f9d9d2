import { expect } from '@playwright/test';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { reportSchema, type Verdict } from '../../src/shared/report';
import { chooseSpan, tab, test } from './support/fixtures';
import { exportAs } from './support/library';
import { chart, dragAcross, paintedHeight } from './support/pixels';
import {
  CHECKPOINTS,
  DISK_VERDICT,
  ENDED,
  frameAt,
  GAP,
  LEAK,
  RUN_SECONDS,
  STATE,
  timeOf,
} from './support/training-run';

const RIBBON = 'Job’s time';
const NO_LOSS = { ...DISK_VERDICT, lostShare: null, speedup: null, advice: [] };
const HEALTHY: Verdict = { ...NO_LOSS, cause: 'gpu-bound', severity: 'ok' };
const UNKNOWN: Verdict = { ...NO_LOSS, cause: 'unknown', severity: 'none' };

test('lists each finding once and in order, and copies a fix', async ({ replay }) => {
  const { app, page, send } = replay;
  const fix = 'echo "<b>&amp;"\nsecond line';
  const leak = { ...LEAK, advice: [{ text: '<i>Plain</i>', fix }] };
  await send({ state: { findings: [leak, ...STATE.findings, CHECKPOINTS] } });
  await page.getByRole('button', { name: 'Evidence and advice' }).click();
  await expect(page.getByRole('article')).toHaveText([
    /^RAM running out.*Time left12 min.*<i>Plain<\/i>/,
    /^Disk-boundVerdict.*high confidence.*Time lost71%.*2\.9–3\.8×/,
    /^Waiting for writes.*Every20 sEach lasts2 s13 gaps cost26 s/,
  ]);
  await expect(page.getByRole('region', { name: 'Where the time went' })).toContainText(
    /Waiting for reads 71%.*Start-up 20 s, not judged/,
  );
  await page.getByRole('button', { name: 'Copy' }).first().click();
  await expect(page.getByRole('button', { name: 'Copied' })).toBeVisible();
  expect(await app.evaluate(({ clipboard }) => clipboard.readText())).toBe(fix);
});

test('warns of a threat to a healthy job, and charts its evidence', async ({ replay }) => {
  const { page, send } = replay;
  await send({ state: { verdict: HEALTHY, findings: [LEAK] } });
  await page.getByRole('button', { name: 'RAM runs out in 12 min' }).click();
  await expect(page.getByRole('article')).toHaveText([/No bottleneck was found/, /^RAM running/]);

  await page.getByRole('button', { name: /floor is rising/ }).click();
  const title = 'Job · Held memory';
  await expect(chart(page, title)).toContainText('36 GiB');
  await expect(chart(page, title)).toContainText('−4 min');
  await page.getByRole('button', { name: 'Memory', exact: true }).click();
  await expect(tab(page, 'Memory')).toHaveAttribute('aria-selected', 'true');
  // The highlight fills the chart's height, over the finding's time only.
  await expect.poll(() => paintedHeight(page, 'In use', 0.9)).toBe(1);
  expect(await paintedHeight(page, 'In use', 0.05)).toBeLessThan(0.7);
  await page.keyboard.press('Escape');
  await expect.poll(() => paintedHeight(page, 'In use', 0.9)).toBeLessThan(0.7);
});

test('the ribbon shows waits over time, and recurring gaps are shaded', async ({ replay }) => {
  const { page, send } = replay;
  await chooseSpan(page, '5 min');
  await expect
    .poll(() => paintedHeight(page, RIBBON, (GAP.from + GAP.to) / 2 / RUN_SECONDS))
    .toBe(0);
  expect(await paintedHeight(page, RIBBON, 0.1)).toBe(1);
  await chart(page, 'CPU').getByRole('slider').press('ArrowLeft');
  await expect(chart(page, RIBBON).getByTestId('readout')).toContainText('Waiting for reads71%');

  await send({ state: { findings: [CHECKPOINTS] } });
  await expect.poll(() => paintedHeight(page, 'Memory', 279 / RUN_SECONDS)).toBe(1);
  expect(await paintedHeight(page, 'Memory', 270 / RUN_SECONDS)).toBeLessThan(0.7);
});

test('a selected range is diagnosed and exported, until Escape', async ({ replay }) => {
  const { page, downloads } = replay;
  const verdict = page.getByTestId('verdict');
  await dragAcross(page, RIBBON, 0.36, 0.04);
  await expect(verdict).toContainText(/Selection .*14:04:02–14:04:21/);
  await expect(verdict).toHaveAttribute('data-cause', 'gpu-bound');
  await expect(page.getByTestId('selected-band')).toHaveCount(5);
  await page.keyboard.press('KeyS');
  await page.keyboard.press('3');
  await expect(page.getByText('This is about python train.py in the selected')).toBeVisible();

  await exportAs(page, 'Picture');
  await expect(page.getByRole('status')).toContainText('Snapshot saved');
  const [json = ''] = readdirSync(downloads).sort();
  const report = reportSchema.parse(JSON.parse(readFileSync(join(downloads, json), 'utf8')));
  expect(report).toMatchObject({ durationSeconds: 20, verdict: { cause: 'gpu-bound' } });

  await page.keyboard.press('Escape');
  await expect(verdict).toHaveAttribute('data-cause', 'disk-read');
  await expect(page.getByRole('button', { name: 'Live', exact: true })).toBeVisible();

  await chooseSpan(page, '1 min');
  await chart(page, RIBBON).getByRole('slider').focus();
  for (const key of ['Home', 'Enter', 'PageDown', 'Enter']) await page.keyboard.press(key);
  await expect(verdict).toContainText(/Selection .*14:04:00–14:04:10/);
});

test('tells apart the states without a finding, and keeps an ended job', async ({ replay }) => {
  const { page, send } = replay;
  const findings = page.getByRole('region', { name: 'Findings' });
  await page.keyboard.press('3');
  await send({ state: { verdict: null, findings: [] } });
  await expect(findings).toContainText('Collecting');
  await send({ state: { verdict: UNKNOWN } });
  await expect(findings).toContainText('Cannot tell');
  await send({ state: { phases: [{ kind: 'start-up', from: timeOf(295), to: timeOf(300) }] } });
  await expect(findings).toContainText('Starting up');

  const frame = { ...frameAt(RUN_SECONDS + 1), job: null, values: {} };
  await send({ frame, events: [ENDED], state: { job: null, phases: [] } });
  await expect(findings).toContainText('No job');
  await page
    .getByTestId('verdict')
    .getByRole('button', { name: /exited with code 1/ })
    .click();
  await expect(findings).toContainText('14:00:00–14:05:00');
  await expect(page.getByRole('article').first()).not.toContainText('No job');
});
