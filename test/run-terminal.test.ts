import { describe, expect, it } from 'vitest';
import { inTerminal, PATIENTLY, stateOf } from './support/run';

const LISTEN = 'stallwatch run -- python3 listener.py';
const SLEEP = `sh -c 'echo ready $PPID $$; exec sleep 60'`;

describe.skipIf(process.platform !== 'linux')('a job in a terminal', () => {
  it('has a terminal on just the streams that had one', async () => {
    const { screen, read } = await inTerminal(
      'stallwatch run -- python3 job.py; stallwatch run -- python3 job.py > log; echo over$?',
      {
        'job.py': String.raw`
import os
os.write(1, b"\x1b[31mred\n\xff\r")
os.write(2, f"{[os.isatty(fd) for fd in range(3)]} {os.get_terminal_size(2)}\n".encode())`,
      },
    );
    await screen.until(/over0/);
    const size = 'os.terminal_size(columns=100, lines=30)';
    expect(screen.text).toContain(`\x1b[31mred\r\n\ufffd\r[True, True, True] ${size}\r\n`);
    expect(screen.text).toContain(`[True, False, True] ${size}\r\n`);
    expect(read('log')).toBe('\x1b[31mred\n\xff\r');
  });

  it('loses none of a burst of output at its end', async () => {
    const { screen } = await inTerminal('stallwatch run -- seq 30000; echo over$?');
    await screen.until(/over0/);
    expect(screen.text).toContain(Array.from({ length: 30_000 }, (_, i) => i + 1).join('\r\n'));
  });

  it('follows a resize', async () => {
    const { screen, terminal } = await inTerminal('stallwatch run -- python3 job.py', {
      'job.py': `
import os, signal
signal.signal(signal.SIGWINCH, lambda *_: os.write(1, b"%dx%d " % os.get_terminal_size(1)))
print("waiting")
while True: signal.pause()`,
    });
    await screen.until(/waiting/);
    terminal.resize(61, 17);
    expect(await screen.until(/61x17/)).toHaveLength(1);
  });

  it('can use input(), getpass, pdb and curses', async () => {
    const { screen, terminal } = await inTerminal('stallwatch run -- python3 job.py; echo over$?', {
      'job.py': `
import curses, getpass
name, secret = input("Name? "), getpass.getpass("Secret? ")
breakpoint()
key = curses.wrapper(lambda window: (window.addstr("Key?"), window.getkey())[1])
print("pressed", key)`,
    });
    const dialogue: [RegExp, string][] = [
      [/Name\? /, 'ada\n'],
      [/Secret\? /, 'hush\n'],
      [/\(Pdb\) /, 'p (name + secret).upper()\n'],
      [/'ADAHUSH'[^]*\(Pdb\) /, 'c\n'],
      [/Key\?/, 'k'],
    ];
    for (const [prompt, answer] of dialogue) {
      await screen.until(prompt);
      terminal.write(answer);
    }
    await screen.until(/pressed k[^]*over0/);
    expect(screen.text).not.toContain('hush');
  });

  it('can use a pager, which reads its keys from stderr', async () => {
    const { screen, terminal } = await inTerminal(
      `stallwatch run -- sh -c 'seq 500 | more; read line; echo got $line'; echo over$?`,
    );
    await screen.until(/More/);
    terminal.write(' ');
    await screen.until(/\n50\r[^]*More/);
    terminal.write('q');
    await screen.until(/More[^]*More.*\r/);
    terminal.write('this\n');
    expect(await screen.until(/got this[^]*over0/)).toHaveLength(1);
  });

  it('gets Ctrl-C and Ctrl-\\ once each, and stops and goes on with Ctrl-Z and fg', async () => {
    const { screen, terminal } = await inTerminal(LISTEN);
    const { relay, job } = await screen.ready();
    terminal.write('\x03');
    await screen.until(/SIGINT/);
    terminal.write('\x1c');
    await screen.until(/SIGQUIT/);
    terminal.write('\x1a');
    await screen.until(/Stopped[^]*prompt> /);
    expect([stateOf(relay), stateOf(job)]).toEqual(['T', 'T']);
    terminal.write('fg; echo over$?\n');
    await expect.poll(() => stateOf(job), PATIENTLY).toBe('S');
    // They are passed on in order, so any repeat would come before this one.
    process.kill(relay, 'SIGUSR2');
    await screen.until(/SIGUSR2/);
    terminal.write('bye\n');
    await screen.until(/read bye[^]*over0/);
    expect(screen.signals()).toEqual(['SIGINT', 'SIGQUIT', 'SIGUSR2']);
  });

  it('stops in the background when it reads, until fg', async () => {
    const { screen, terminal } = await inTerminal(
      `stallwatch run -- sh -c 'read line; echo got $line' & wait $!; echo stopped$?; fg; echo over$?`,
    );
    await screen.until(/stopped149/);
    terminal.write('this\n');
    expect(await screen.until(/got this[^]*over0/)).toHaveLength(1);
  });

  it('ends with Ctrl-C together with the script that runs it, after the report', async () => {
    const { screen, terminal, report } = await inTerminal('bash sweep.sh', {
      'sweep.sh': `stallwatch run --json report.json -- ${SLEEP}; echo went on`,
    });
    await screen.ready();
    terminal.write('\x03');
    await screen.until(/prompt> /);
    expect(screen.text).not.toContain('went on');
    expect(report().exit).toEqual({ code: null, signal: 'SIGINT' });
  });

  it('gets Ctrl-C although it has made a process group of its own', async () => {
    const { screen, terminal } = await inTerminal(
      `stallwatch run -- timeout 60 ${SLEEP}; echo over$?`,
    );
    await screen.ready();
    terminal.write('\x03');
    expect((await screen.until(/over(\d+)/))[1]).toBe('130');
  });

  it('leaves the terminal’s modes as they were, although killed in raw mode', async () => {
    const { screen, read } = await inTerminal(
      `stty -g > before; stallwatch run -- sh -c 'stty raw -echo; kill -9 $$'; echo status$?; stty -g > after; echo over$?`,
    );
    await screen.until(/status137[^]*over0/);
    expect(read('after')).toBe(read('before'));
  });

  it('gets the hang-up when the terminal closes, and the report is still written', async () => {
    const { screen, terminal, report } = await inTerminal(
      `stallwatch run --json report.json -- ${SLEEP}`,
    );
    const { relay } = await screen.ready();
    (terminal as typeof terminal & { destroy(): void }).destroy();
    await expect.poll(() => stateOf(relay), PATIENTLY).toBe('');
    expect(report().exit).toEqual({ code: null, signal: 'SIGHUP' });
  });

  it('that outlives its terminal is not ended by a late resize', async () => {
    const { screen, terminal, report } = await inTerminal(
      `stallwatch run --json report.json -- sh -c 'trap "" HUP; echo ready $PPID $$; sleep 1'`,
    );
    const { relay } = await screen.ready();
    (terminal as typeof terminal & { destroy(): void }).destroy();
    await expect.poll(() => stateOf(terminal.pid), PATIENTLY).toBe('');
    process.kill(relay, 'SIGWINCH');
    await expect.poll(() => stateOf(relay), PATIENTLY).toBe('');
    expect(report().exit).toEqual({ code: 0, signal: null });
  });
});
