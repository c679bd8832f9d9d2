import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { openRecordingFile } from '../src/node/store/reader';
import { descendantsOf, inShell, inTerminal, PATIENTLY, stateOf } from './support/run';

const SERIES = 'stallwatch run --out runs.stall --json report.json --repeat';
/** Its second run waits, and exits 0 when it is asked to stop. */
const GRACEFUL = `
import os, signal, sys, time
for name in signal.SIGINT, signal.SIGTERM:
    signal.signal(name, lambda *_: os._exit(0))
if not os.path.exists("ran"):
    sys.exit(open("ran", "w").close())
print("ready", os.getppid(), os.getpid(), flush=True)
time.sleep(60)`;

const runsIn = ({ cwd }: { cwd: string }) =>
  openRecordingFile(join(cwd, 'runs.stall')).contents().runs;

describe.skipIf(process.platform !== 'linux')('run --repeat', () => {
  it('gives every run the same arguments, input and descriptors, and keeps all in one file', async () => {
    const run = inShell(
      `try() { "\${@:2}" sh job $'\\xfe' < in > $1 3> extra; }; try alone env; try out ${SERIES} 3 --`,
      { in: 'input\n', job: 'printf "[%s]" "$1"; cat; ls /proc/$$/fd; sleep 0.2' },
    );
    const { status, stderr } = await run.done;
    expect(status).toBe(0);
    expect(run.read('out')).toContain('[\xfe]input');
    expect(run.read('out')).toBe(run.read('alone').repeat(3));
    expect(stderr.match(/run \d of 3|^Saved|^Runs.*Wall time.*±/gm)).toHaveLength(5);
    const runs = runsIn(run);
    expect(runs).toMatchObject(Array(3).fill({ exit: { code: 0 }, closed: true }));
    expect(Math.min(...runs.map(({ wallSeconds }) => wallSeconds!))).toBeGreaterThan(0.2);
    expect(run.report().runs?.map(({ figures }) => figures.wallSeconds)).toEqual(
      runs.map(({ wallSeconds }) => wallSeconds),
    );
  });

  it('stops at the first failure, and exits as that run did', async () => {
    const run = inShell(`${SERIES} 5 -- sh -c 'test -e ran && exit 7; touch ran'`);
    expect(await run.done).toMatchObject({
      status: 7,
      stderr: expect.stringContaining('1 of 5 runs succeeded'),
    });
    expect(runsIn(run).map(({ exit }) => exit?.code)).toEqual([0, 7]);
  });

  it('reports the runs so far when the command has gone', async () => {
    const run = inShell(`chmod +x job; ${SERIES} 3 -- ./job`, { job: 'rm job' });
    expect(await run.done).toMatchObject({
      status: 127,
      stderr: expect.stringMatching(/Saved[^]*not found/),
    });
    expect(runsIn(run)).toHaveLength(1);
  });

  it('goes on in the data folder when its file can take no further run', async () => {
    const job =
      'until test -e runs.stall -o -e moved; do sleep 0.05; done; test -e moved || mv runs.stall moved';
    const { status, stderr } = await inShell(`${SERIES} 2 -- sh job`, { job }).done;
    expect([status, stderr]).toEqual([
      0,
      expect.stringMatching(/run 2 of 2[^]*the rest went to the data folder/),
    ]);
  });

  it('ends at a SIGTERM that the job takes for a reason to exit 0', async () => {
    const run = inShell(`exec ${SERIES} 2 -- python3 job.py`, { 'job.py': GRACEFUL });
    process.kill((await run.stdout.ready()).relay, 'SIGTERM');
    expect((await run.done).status).toBe(143);
    expect(runsIn(run).map(({ exit, interruptedBy }) => [exit?.code, interruptedBy])).toEqual([
      [0, undefined],
      [0, 'SIGTERM'],
    ]);
  });

  it('ends at such a Ctrl-C, and so does a script around it', async () => {
    const run = await inTerminal(
      `bash -c '${SERIES} 5 -- python3 job.py; echo went on'; echo over$?`,
      { 'job.py': GRACEFUL },
    );
    await run.screen.ready();
    run.screen.text = '';
    run.terminal.write('\x03');
    await run.screen.until(/Saved[^]*prompt> /);
    expect(run.screen.text).not.toContain('went on');
    expect(runsIn(run).map(({ interruptedBy }) => interruptedBy)).toEqual([undefined, 'SIGINT']);
  });

  it('starts no further run after a signal that comes between two', async () => {
    const run = inShell(`exec ${SERIES} 3 -- sh -c 'echo ready $PPID $$; read go'`);
    const { relay, job } = await run.stdout.ready();
    // While it is stopped the relay can start nothing, so the signal finds the job gone.
    process.kill(relay, 'SIGSTOP');
    run.shell.stdin.end('go\n');
    await expect.poll(() => stateOf(job), PATIENTLY).toBe('');
    for (const signal of ['SIGTERM', 'SIGCONT']) process.kill(relay, signal);
    expect((await run.done).status).toBe(143);
    expect(runsIn(run)).toHaveLength(1);
  });

  // Node warns from the eleventh listener on.
  it(
    'keeps a terminal, and leaks no listener, descriptor or process',
    { timeout: 180_000 },
    async () => {
      const job = `test -t 1 && echo >> count && test $(wc -l < count) = 2 -o $(wc -l < count) = 12 || exit 0
      echo ready $PPID $$; read go`;
      const { screen, terminal } = await inTerminal(`${SERIES} 12 -- sh job; echo over$?`, { job });
      const { relay } = await screen.ready();
      const descriptors = () => readdirSync(`/proc/${relay}/fd`).length;
      const early = descriptors();
      screen.text = '';
      terminal.write('go\n');
      await expect.poll(() => screen.text, { ...PATIENTLY, timeout: 150_000 }).toContain('ready');
      await expect.poll(descriptors, PATIENTLY).toBeLessThanOrEqual(early);
      const recorders = () =>
        descendantsOf(relay).filter(({ command }) => command.includes('recorder.cjs'));
      await expect.poll(recorders, PATIENTLY).toHaveLength(1);
      terminal.write('go\n');
      await screen.until(/over0/);
      expect(screen.text).not.toMatch(/Warning|stallwatch:/);
    },
  );
});
