// The inputs are made up, in the shapes that systeminformation 6.8's source gives on each system.
import { describe, expect, it } from 'vitest';
import { perSecond } from '../../core/rates';
import type { ListedProcess } from './listed-process';
import { parsePs } from './ps';
import { unixReadings } from './unix-processes';
import { windowsReadings } from './windows-processes';

function row(pid: number, fields: Partial<ListedProcess> = {}): ListedProcess {
  return {
    pid,
    parentPid: 1,
    name: 'python.exe',
    command: 'python.exe',
    path: 'C:\\Python\\python.exe',
    user: '',
    state: 'running',
    started: '2026-03-01 09:00:00',
    cpuTime: 1,
    threads: null,
    memRss: 2048,
    ioRead: null,
    ioWrite: null,
    ...fields,
  };
}

describe('Windows processes', () => {
  it('keeps CPU positive when a busy process exits', () => {
    const times = (seconds: Record<number, number>) =>
      Object.entries(seconds).map(([pid, cpuTime]) => row(Number(pid), { cpuTime }));
    const before = windowsReadings(times({ 0: 1000, 100: 10, 200: 60 }), 0);
    const after = windowsReadings(times({ 0: 1003.5, 100: 10.5 }), 1000);
    expect(after.map(({ pid }) => pid)).toEqual([100]);
    expect(after[0]?.startTime).toBe(before[0]?.startTime);
    expect(perSecond({ before, after, seconds: 1 }, ([first]) => first?.cpuSeconds)).toBe(0.5);
  });

  it('converts units, splits the command line and withholds I/O that is not storage', () => {
    const command = '"C:\\Program Files\\Python\\python.exe" train.py --name="a b" \\"x\\"';
    const [reading] = windowsReadings([row(8, { command, ioRead: 99, state: 'blocked' })], 5);
    expect(reading).toMatchObject({
      argv: ['C:\\Program Files\\Python\\python.exe', 'train.py', '--name=a b', '"x"'],
      residentBytes: 2 * 2 ** 20,
      readBytes: null,
      user: null,
      own: true,
      state: 'stopped',
      atMs: 5,
    });
  });

  it('knows the system’s processes', () => {
    const [system] = windowsReadings([row(4, { parentPid: 0, path: null, started: null })], 0);
    expect(system).toMatchObject({ kernel: true, own: false, argv: [], startTime: 0 });
  });
});

describe('macOS processes', () => {
  const entries = parsePs(
    [
      '  501   501 Sun Mar  1 09:00:07 2026     /opt/conda/bin/python scripts/train.py --device cuda:0',
      '  502   501 Wed Mar 11 09:00:00 2026     /Applications/Google Chrome.app/Contents/MacOS/Google Chrome --x',
      '  503    -2 Wed Mar 11 09:00:00 2026     <defunct>',
      '    2     0 Wed Mar 11 09:00:00 2026 [kthreadd]',
    ].join('\n'),
  );
  const read = (listed: ListedProcess) => unixReadings([listed], 0, entries, 501)[0];

  it('keeps every argument, and names the program and not its script', () => {
    expect(read(row(501, { name: 'train.py', user: 'trainer' }))).toMatchObject({
      name: 'python',
      argv: ['/opt/conda/bin/python', 'scripts/train.py', '--device', 'cuda:0'],
      user: 'trainer',
      own: true,
    });
    expect(read(row(502))?.name).toBe('Google Chrome');
  });

  it('has one start time, however the library’s estimate wanders', () => {
    for (const started of ['2026-03-01 10:00:07', '2026-03-01 10:00:08']) {
      expect(read(row(501, { started }))?.startTime).toBe(Date.UTC(2026, 2, 1, 9, 0, 7));
    }
  });

  it('takes CPU time as seconds, since ps has already converted Mach ticks', () => {
    expect(read(row(501, { cpuTime: 11 }))?.cpuSeconds).toBe(11);
    expect(read(row(501, { cpuTime: null }))?.cpuSeconds).toBeNull();
  });

  it('tells zombies from kernel threads, and drops what has ended', () => {
    expect(read(row(503, { state: 'zombie' }))).toMatchObject({ argv: [], kernel: false });
    expect(read(row(2, { name: 'kthreadd' }))).toMatchObject({ name: 'kthreadd', kernel: true });
    expect(read(row(999))).toBeUndefined();
  });
});
