import { describe, expect, it } from 'vitest';
import { recordingOf, times } from '../../../test/support/diagnosis';
import { archiveOf } from '../../../test/support/export-archive';
import { GIB, JOB, timeSpent } from '../../../test/support/frames';
import { ALL_TIME } from '../../shared/frame';
import type { Values } from '../../shared/metrics';
import type { ProcessRow } from '../../shared/processes';
import type { Archive } from '../archive/archive';
import { reportOn } from '../report';
import { PrivateArchive } from './private-archive';
import { privateReport } from './private-report';

const EXPORTER = { name: 'ines', home: '/home/ines' };
const PRIVATE = /kwame|ines|oyelaran|s3cret|unpublished/i;
const MOUNTS = ['/home/kwame', '/home/oyelaran', '/data'];

/** A neighbour takes the job's cores, while a home folder on NFS fills up. */
function crowdedMachine(): Archive {
  const second = (elapsed: number): Values => ({
    ...timeSpent({ running: 50, queued: 50 }),
    'job.cpu': 0.5,
    'job.cpuLimit': 1,
    'job.othersCpu': 0.5,
    'job.write': GIB / 10,
    'mount./home/kwame.size': 100 * GIB,
    'mount./home/kwame.free': (20 - elapsed / 10) * GIB,
    'mount./home/oyelaran.free': 2,
    'mount./data.free': 3,
    'net.wg-kwame.send': 4,
  });
  const recording = recordingOf(times(120, second), { ...JOB, name: 'python kwame_net.py' });
  recording.addEvents([
    {
      kind: 'rival',
      time: 1000,
      resource: 'cpu',
      rival: { pid: 9, name: 'python unpublished.py' },
    },
    { kind: 'mark', time: 5000, text: 'Kwame set HF_TOKEN=s3cret' },
  ]);
  return archiveOf(recording, {
    machine: {
      hostname: 'kwames-box',
      disks: [{ id: 'sdb', model: 'T7', kind: 'ssd', mountPoints: ['/media/ines/T7'] }],
      mounts: MOUNTS.map((id) => ({ id, server: `kwame@nas:${id}`, fileSystem: 'nfs4' })),
      interfaces: ['wg-kwame'],
    },
    health: { cpu: { state: 'denied', reason: 'This user may not read /home/kwame/host/proc.' } },
    contents: { title: 'For Ines', notes: ['"C:\\\\Users\\\\oyelaran\\\\gpu.csv" was cut short.'] },
  });
}

function withProcessOf(user: string, command: string[] | null = null): Archive {
  const archive = archiveOf(recordingOf(times(10, {})));
  const process = { ...JOB, name: 'python', user, command: 'python train.py --lr 1', inJob: true };
  const bystander = { pid: 9, name: 'vim', user: 'ines', command: 'vim diary', inJob: false };
  const contents = archive.contents();
  return {
    ...archive,
    contents: () => ({ ...contents, runs: contents.runs.map((run) => ({ ...run, command })) }),
    processesAt: (time) => ({
      time,
      rows: [process, bystander] as ProcessRow[],
      unresolvedGpuUse: [],
    }),
  };
}

const hidden = (archive: Archive) => new PrivateArchive(archive, ALL_TIME, EXPORTER);

describe('a private archive', () => {
  it('gives nothing away, however it is read', () => {
    const everything = (archive: Archive): string[] =>
      [
        archive.contents(),
        reportOn(archive, ALL_TIME),
        archive.outline(ALL_TIME, 10).machine,
        archive.outline(ALL_TIME, 10).recording.toHistory(),
        [...archive.samples(ALL_TIME)],
      ].map((part) => JSON.stringify(part));
    for (const text of everything(crowdedMachine())) expect(text).toMatch(PRIVATE);
    for (const text of everything(hidden(crowdedMachine()))) expect(text).not.toMatch(PRIVATE);
  });

  it('keeps two homes apart, with their own figures, and comes to the same findings', () => {
    const archive = hidden(crowdedMachine());
    const { metrics, verdict, findings } = reportOn(archive, ALL_TIME);
    expect(archive.read(ALL_TIME).machine.mounts.map(({ id }) => id)).toEqual([
      '~',
      '~ (2)',
      '/data',
    ]);
    expect(metrics['mount.~.free']?.max).toBe(20 * GIB);
    expect(metrics['mount.~ (2).free']?.max).toBe(2);
    expect(verdict.headline).toMatch(/^python \(PID 9\) takes/);
    expect(findings.map(({ cause }) => cause)).toEqual(['disk-full', 'contention']);
  });

  it('cleans the verdict on a slowdown like any other', () => {
    const report = reportOn(crowdedMachine(), ALL_TIME);
    const figures = { from: 0, to: 1, usual: 2, during: 1, slowdown: 0.5, lostSeconds: 1 };
    const episodes = [{ ...figures, measure: 'steps' as const, verdict: report.verdict }];
    const cleaned = privateReport({ ...report, episodes }, EXPORTER);
    expect(cleaned.verdict).not.toEqual(report.verdict);
    expect(cleaned.episodes?.[0]?.verdict).toEqual(cleaned.verdict);
  });

  it('has the same report as one that is cleaned afterwards', () => {
    const cleaned = privateReport(reportOn(crowdedMachine(), ALL_TIME), EXPORTER);
    expect(cleaned).toEqual(reportOn(hidden(crowdedMachine()), ALL_TIME));
  });

  it.each([
    ['the exporter’s own', withProcessOf('ines'), 'python train.py', 'python train.py --lr 1'],
    [
      'one that we started',
      withProcessOf('kwame', ['sh']),
      'python train.py',
      'python train.py --lr 1',
    ],
    ['somebody else’s', withProcessOf('kwame'), 'python', ''],
  ])('tells as much of a job as suits %s', (_, plain, name, command) => {
    const archive = hidden(plain);
    expect(reportOn(archive, ALL_TIME).job?.name).toBe(name);
    expect(archive.contents().runs[0]?.jobName).toBe(name);
    expect(archive.processesAt(5000)?.rows).toMatchObject([{ pid: JOB.pid, user: null, command }]);
  });

  it('names only the program of a job that was hidden from the recorder', () => {
    const idle = recordingOf(times(20, { 'job.cpu': 0, ...timeSpent({ sleep: 100 }) }), {
      ...JOB,
      interactive: true,
    });
    const plain = archiveOf(idle, { health: { job: { state: 'denied', reason: null } } });
    const report = reportOn(hidden(plain), ALL_TIME);
    expect([report.job?.name, report.verdict.headline]).toEqual(['python', 'python is idle.']);
    expect(privateReport(reportOn(plain, ALL_TIME), EXPORTER)).toEqual(report);
  });
});
