import { basename } from 'node:path';
import { compareArchives } from '../core/compare/compare';
import type { NamedArchive } from '../core/compare/trials';
import { UsageError } from '../node/flags';
import { isRecording } from '../node/store/header';
import { renderComparison } from './compare/comparison-text';
import { openInput, type InputFlags } from './input';
import { prepareJsonOutput } from './json-output';

type LogFlags = Pick<InputFlags, 'columns' | 'interval'>;

export interface CompareFlags extends LogFlags {
  before?: string[];
  after?: string[];
  failIfSlower?: string;
  json?: string;
}

const REGRESSION_EXIT_CODE = 1;

/** A bare 0.05 could mean 5% or 0.05%, so the sign is needed. */
function parseAllowance(text: string): number {
  const [, percent] = /^(\d*\.?\d+) ?%$/.exec(text) ?? [];
  if (percent && Number.isFinite(Number(percent))) return Number(percent) / 100;
  throw new UsageError(
    `--fail-if-slower ${JSON.stringify(text)} is not a percentage. Write it like 5%.`,
  );
}

async function openAll(paths: string[], logFlags: LogFlags): Promise<NamedArchive[]> {
  const files: NamedArchive[] = [];
  for (const path of paths) {
    const { archive } = await openInput(path, isRecording(path) ? {} : logFlags);
    files.push({ file: basename(path), archive });
  }
  return files;
}

export async function compare(flags: CompareFlags): Promise<void> {
  const { before, after, failIfSlower, json, ...logFlags } = flags;
  if (!before || !after)
    throw new UsageError(
      'compare needs both sides. Write it like: stallwatch compare --before old.stall --after new.stall',
    );
  const allowedSlowdown = failIfSlower === undefined ? undefined : parseAllowance(failIfSlower);
  const writeJson = json === undefined ? null : prepareJsonOutput(json, [...before, ...after]);

  const comparison = compareArchives(
    { before: await openAll(before, logFlags), after: await openAll(after, logFlags) },
    allowedSlowdown,
  );
  const terminal = json === '-' ? process.stderr : process.stdout;
  terminal.write(renderComparison(comparison, terminal));
  writeJson?.(comparison);
  const { gate } = comparison;
  if (gate?.regressed === null) throw new UsageError(gate.reason);
  if (gate?.regressed) process.exitCode = REGRESSION_EXIT_CODE;
}
