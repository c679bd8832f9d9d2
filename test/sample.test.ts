import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { DIST } from '../scripts/paths.mjs';
import { reportOn } from '../src/core/report';
import { openRecordingFile } from '../src/node/store/reader';
import { ALL_TIME } from '../src/shared/frame';
import { everyRow } from './support/stored';

const path = join(DIST, 'sample.stall');
const archive = openRecordingFile(path);

it('is labelled, and tells of a job that waits for the disk between its two marks', () => {
  const { verdict, marks = [], steps, exit, source } = reportOn(archive, ALL_TIME);
  expect(source?.title).toMatch(/^Sample/);
  expect(verdict).toMatchObject({ cause: 'disk-read', severity: 'serious' });
  expect(steps?.count).toBeGreaterThan(500);
  expect(exit?.code).toBe(0);

  expect(marks).toHaveLength(2);
  const [from, to] = marks.map(({ time }) => time) as [number, number];
  const [before, during] = [
    reportOn(archive, { from: -Infinity, to: from }),
    reportOn(archive, { from, to }),
  ];
  expect(during.verdict.cause).toBe('disk-read');
  expect(before.verdict.cause).not.toBe('disk-read');
  expect(before.steps!.perSecond).toBeGreaterThan(1.5 * during.steps!.perSecond);
});

it('lists its processes, and names no user, host or path', () => {
  const processes = everyRow(archive).flatMap(({ end }) => archive.processesAt(end)?.rows ?? []);
  expect(new Set(processes.map(({ pid }) => pid)).size).toBeGreaterThanOrEqual(3);
  expect(processes.filter(({ user, command }) => user !== null || command.includes('/'))).toEqual(
    [],
  );

  const { machine, health, recording } = archive.read(ALL_TIME);
  expect(machine).toMatchObject({ hostname: 'lab', mounts: [] });
  const texts = JSON.stringify([archive.contents(), machine, health, recording.eventsIn(ALL_TIME)]);
  expect(texts).not.toMatch(/[\s"]\/(?!proc|sys|dev)\w/);
  expect(readFileSync(path, 'latin1')).not.toMatch(/\/(home|root|tmp|var|Users)\b/);
});
