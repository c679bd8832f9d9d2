import { AxeBuilder } from '@axe-core/playwright';
import { expect, type Page } from '@playwright/test';
import { execFile } from 'node:child_process';
import { copyFileSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { DIST } from '../../../scripts/paths.mjs';
import { tab, test as withApp } from './fixtures';

/** Prints `steps` steps, one every `stepMs`, and exits with `code`. */
const TRAINER = `
const [steps, stepMs, code = 0] = process.argv.slice(2).map(Number);
let step = 0;
setInterval(() => {
  console.log('step ' + ++step + '/' + steps + ' loss 1.0');
  if (step === steps) process.exit(code);
}, stepMs);
`;

export interface Made {
  /** Holds the files below, and the job, `train.cjs`. */
  folder: string;
  /** Two runs each. */
  slow: string;
  fast: string;
  /** One run, which exits with code 3. */
  failed: string;
}

export function stallwatch(cwd: string, args: string[], env: Record<string, string> = {}) {
  const options = { cwd, env: { ...process.env, ...env } };
  return promisify(execFile)(process.execPath, [join(DIST, 'cli.cjs'), ...args], options);
}

async function record(folder: string, name: string, runs: number, job: number[]): Promise<string> {
  const out = join(folder, `${name}.stall`);
  const flags = ['--out', out, '--interval', '250ms', '--repeat', String(runs)];
  const command = [process.execPath, 'train.cjs', ...job.map(String), `--tag=${name}`];
  const status = await stallwatch(folder, ['run', ...flags, '--', ...command]).then(
    () => 0,
    (error: { code: number }) => error.code,
  );
  expect(status).toBe(job[2]);
  return out;
}

/** `made` holds real recordings, which the command line makes once for all tests. */
export const test = withApp.extend<object, { made: Made }>({
  made: [
    // eslint-disable-next-line no-empty-pattern -- Playwright reads a fixture's needs from the pattern
    async ({}, provide) => {
      const folder = mkdtempSync(join(tmpdir(), 'stallwatch-made-'));
      writeFileSync(join(folder, 'train.cjs'), TRAINER);
      const making = record(folder, 'slow', 2, [30, 100, 0]);
      const fast = await record(folder, 'fast', 2, [100, 20, 0]);
      const failed = await record(folder, 'failed', 1, [100, 20, 3]);
      await provide({ folder, slow: await making, fast, failed });
      rmSync(folder, { recursive: true });
    },
    { scope: 'worker', timeout: 120_000 },
  ],
});

export function copyInto(folder: string, files: Record<string, string>): void {
  for (const [name, file] of Object.entries(files)) copyFileSync(file, join(folder, name));
}

export const list = (page: Page) => page.getByRole('grid', { name: 'Recordings' });
export const rowWith = (page: Page, text: string) =>
  list(page).getByRole('row').filter({ hasText: text });
export const button = (page: Page, name: string) => page.getByRole('button', { name, exact: true });

export async function showRecordings(page: Page): Promise<void> {
  await tab(page, 'Recordings').click();
}

/** Drags files in from outside, as the system does. The function that it returns ends the drag. */
export async function dragIn(page: Page, files: string[]) {
  const session = await page.context().newCDPSession(page);
  const drag = { x: 300, y: 300, data: { items: [], files, dragOperationsMask: 1 } };
  const send = (type: 'dragEnter' | 'dragOver' | 'drop' | 'dragCancel') =>
    session.send('Input.dispatchDragEvent', { ...drag, type });
  await send('dragEnter');
  await send('dragOver');
  return send;
}

export async function drop(page: Page, files: string[]): Promise<void> {
  const end = await dragIn(page, files);
  await end('drop');
}

export async function exportAs(page: Page, choice: string, scope?: string): Promise<void> {
  await button(page, 'Export').click();
  if (scope) await page.getByRole('radio', { name: scope }).click();
  await page.getByRole('button', { name: new RegExp(`^${choice}`) }).click();
}

export async function expectAccessible(page: Page, where: string): Promise<void> {
  for (const colorScheme of ['light', 'dark'] as const) {
    await page.emulateMedia({ colorScheme });
    // Axe's usual mode opens a second page, which Electron cannot.
    const { violations } = await new AxeBuilder({ page }).setLegacyMode().analyze();
    const found = violations.flatMap(({ id, nodes }) =>
      nodes.map((node) => `${id}: ${node.html} ${node.failureSummary}`),
    );
    expect.soft(found, `${where}, ${colorScheme}`).toEqual([]);
  }
}
