import { DatabaseSync } from '@photostructure/sqlite';
import fs from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { isAlive, processTree } from '../e2e/support/process-tree';
import { DIST } from '../scripts/paths.mjs';
import { forkChild } from '../src/node/fork-child';
import { createAt } from '../src/node/store/create';
import type { WriteReply, WriteRequest } from '../src/node/store/protocol';
import { openRecordingFile } from '../src/node/store/reader';
import { ALL_TIME } from '../src/shared/frame';
import { largeMachine } from '../test/support/large-machine';
import type { Benchmark, Result } from './benchmark';
import type { Stage } from './stage';
import { CLI } from './subjects';

const KILLS = 200;
const MOST_LOST_MS = 5000;
/** Two of the recorder's saves, and the time before its first. */
const RECORDING_MS = 10_000;
const BUSY_MS = 400;
const BATCH = 16;
/** Small enough that the history prunes within that time. */
const CAP_BYTES = 150_000;

interface Kill {
  path: string;
  /** How far the file must reach; null where it need hold nothing yet. */
  dueUntil: number | null;
  killedAt?: number;
}

/** Kills the recorder and its writer together, as the OOM killer or a scheduler would. */
async function killRecord(stage: Stage, path: string): Promise<Kill> {
  const pid = stage.start(process.execPath, [CLI, 'record', '--out', path]);
  while (!fs.existsSync(path)) {
    if (!isAlive(pid)) throw new Error('record ended by itself: run it by hand to see why.');
    await sleep(5);
  }
  const createdAt = Date.now();
  await sleep(Math.random() * RECORDING_MS);
  const family = processTree(pid);
  const killedAt = Date.now();
  for (const member of family.filter(isAlive)) process.kill(member, 'SIGKILL');
  while (family.some(isAlive)) await sleep(5);
  const dueUntil = killedAt - MOST_LOST_MS;
  return { path, dueUntil: dueUntil > createdAt ? dueUntil : null, killedAt };
}

/** A real recorder is nearly always between two writes, so this feeds a writer without pause. */
function killBusyWriter(path: string, rolling: boolean): Promise<Kill> {
  const destination = rolling
    ? { path, capBytes: CAP_BYTES, sitting: 'bench', clear: false }
    : createAt(path);
  const source = largeMachine(Infinity);
  let [sentUntil, dueUntil] = [0, null as number | null];
  // A child that has been killed no longer keeps this process waiting for its exit.
  const waiting = setInterval(() => {}, BUSY_MS);
  return new Promise<Kill>((resolve, reject) => {
    const send = (): void => {
      const entries = Array.from({ length: BATCH }, () => source.next().value);
      sentUntil = entries.at(-1).time;
      writer.send({ destination, entries, last: false });
    };
    const writer = forkChild<WriteRequest, WriteReply>(join(DIST, 'store-writer.cjs'))({
      onMessage({ fault }) {
        if (fault) reject(new Error(`The writer failed: ${fault}.`));
        if (dueUntil === null) void sleep(Math.random() * BUSY_MS).then(() => writer.kill());
        dueUntil = sentUntil;
        send();
      },
      onExit: () => resolve({ path, dueUntil }),
    });
    send();
  }).finally(() => clearInterval(waiting));
}

/** Throws unless the file opens, reads to its end and is sound. Gives the end of its samples. */
function savedUntil(path: string): number | null {
  const archive = openRecordingFile(path);
  archive.read(ALL_TIME);
  const last = [...archive.samples(ALL_TIME)].flatMap(({ rows }) => rows).at(-1);
  const db = new DatabaseSync(path);
  const { integrity_check: verdict } = db.prepare('PRAGMA integrity_check').get();
  db.close();
  if (verdict !== 'ok') throw new Error(verdict);
  return last?.end ?? null;
}

async function tally(
  what: string,
  atOnce: number,
  kill: (index: number) => Promise<Kill>,
): Promise<Result> {
  const counts = { begun: 0, sound: 0, behind: 0, journals: 0, lostMs: 0 };
  async function takeTurns(): Promise<void> {
    while (counts.begun < KILLS) {
      const { path, dueUntil, killedAt } = await kill(counts.begun++);
      counts.journals += Number(fs.existsSync(`${path}-journal`));
      try {
        const until = savedUntil(path);
        if (killedAt && until) counts.lostMs = Math.max(counts.lostMs, killedAt - until);
        if (dueUntil !== null && (until ?? 0) < dueUntil) counts.behind++;
        counts.sound++;
      } catch (error) {
        console.log(`  ${path}: ${(error as Error).message}`);
      }
    }
  }
  await Promise.all(Array.from({ length: atOnce }, takeTurns));
  const lost = counts.lostMs > 0 ? `, at most ${(counts.lostMs / 1000).toFixed(1)} s lost` : '';
  return {
    what: `${KILLS} kills of ${what}`,
    figure: `${counts.sound} open, ${counts.behind} short of samples, ${counts.journals} killed in mid-write${lost}`,
    target: `every file opens, with all but the last ${MOST_LOST_MS / 1000} s`,
    met: counts.sound === KILLS && counts.behind === 0,
  };
}

/** `kill -9` at random moments. Every other busy writer keeps a rolling history at its cap. */
export const kills: Benchmark = async (stage) => [
  await tally('record', 5, (index) => killRecord(stage, join(stage.dir, `record-${index}.stall`))),
  await tally('a busy writer', 1, (index) =>
    killBusyWriter(join(stage.dir, `busy-${index}.stall`), index % 2 === 1),
  ),
];
