import { mkdirSync, mkdtempSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';

/** A made-up /proc and /sys tree for `--root`. Each write replaces its file whole. */
export function createRoot(files: Record<string, string> = {}) {
  const root = mkdtempSync(join(tmpdir(), 'stallwatch-root-'));
  const write = (changes: Record<string, string>) => {
    for (const [path, text] of Object.entries(changes)) {
      const file = join(root, path);
      mkdirSync(dirname(file), { recursive: true });
      writeFileSync(join(root, 'next'), text);
      renameSync(join(root, 'next'), file);
    }
  };
  mkdirSync(join(root, 'proc'));
  write(files);
  const remove = (path = '') => rmSync(join(root, path), { recursive: true, force: true });
  return { root, write, remove };
}

export interface StatFields {
  pid: number;
  name?: string;
  state?: string;
  parent?: number;
  flags?: number;
  ticks?: number;
  reapedTicks?: number;
  threads?: number;
  startTime?: number;
  pages?: number;
}

export function statLine(fields: StatFields): string {
  const { pid, name = 'python', state = 'S', parent = 1, flags = 0, ticks = 0 } = fields;
  const { reapedTicks = 0, threads = 1, startTime = pid, pages = 2560 } = fields;
  const times = `${Math.floor(ticks)} 0 ${reapedTicks} 0`;
  return `${pid} (${name}) ${state} ${parent} ${pid} ${pid} 0 -1 ${flags} 0 0 0 0 ${times} 20 0 ${threads} 0 ${startTime} 1048576000 ${pages} 0\n`;
}

const SERVICES = ['sshd', 'bash', 'cron', 'containerd', 'rsyslogd', 'tmux', 'sleep', 'nginx'];
const TICK_MS = 50;
export const SYNTHETIC_JOB_PID = 100;
const JOB_PROCESSES = 9;

/** A made-up machine whose counters move, with one busy Python job of nine processes. */
export function startSyntheticRoot({ cores = 8, processes = 50, disks = 1 } = {}) {
  const totalKib = cores * 4 * 2 ** 20;
  const { root, write, remove } = createRoot({
    'proc/sys/kernel/hostname': 'synthetic\n',
    'proc/sys/kernel/osrelease': '6.8.0\n',
    'proc/cpuinfo': 'model name\t: Synthetic CPU\ncpu MHz\t\t: 3100.000\n',
    'proc/self/status': 'Uid:\t1000\n',
    'etc/passwd': 'root:x:0:0::/:/bin/sh\ntrainer:x:1000:1000::/:/bin/sh\n',
  });
  const addProcess = (fields: StatFields, command: string[], uid: number) => {
    const folder = join(root, 'proc', String(fields.pid));
    mkdirSync(folder);
    writeFileSync(join(folder, 'stat'), statLine(fields));
    writeFileSync(join(folder, 'cmdline'), `${command.join('\0')}\0`);
    writeFileSync(join(folder, 'status'), `Uid:\t${uid}\n`);
  };
  const jobMember = (index: number, ticks: number): StatFields => ({
    pid: SYNTHETIC_JOB_PID + index,
    parent: index === 0 ? 1 : SYNTHETIC_JOB_PID,
    state: 'R',
    ticks,
    pages: 400_000,
  });
  addProcess({ pid: 1, name: 'systemd', parent: 0 }, ['/sbin/init'], 0);
  for (let index = 0; index < JOB_PROCESSES; index++) {
    addProcess(jobMember(index, 0), ['python', 'train.py', '--epochs', '90'], 1000);
    const rollup = `Rss: 1600000 kB\nPss: ${Math.floor(totalKib / 40)} kB\n`;
    write({ [`proc/${SYNTHETIC_JOB_PID + index}/smaps_rollup`]: rollup });
  }
  for (let index = 0; index < processes - JOB_PROCESSES - 1; index++) {
    const [pid, name] = [1000 + index, SERVICES[index % SERVICES.length]!];
    const parent = index % 10 === 0 ? 1 : pid - (index % 10);
    addProcess({ pid, name, parent, pages: 300 + ((index * 977) % 9000) }, [`/usr/bin/${name}`], 0);
  }

  const began = performance.now();
  const tick = () => {
    const seconds = (performance.now() - began) / 1000;
    /** The running total of a rate that swings between 0 and twice its mean. */
    const total = (mean: number, phase: number) =>
      Math.floor(mean * (seconds + 3 * (1 + Math.sin(seconds / 4 + phase))));
    const busy = Array.from({ length: cores }, (_, core) => total(10 + ((core * 37) % 45), core));
    const line = (label: string, ticks: number, count: number) =>
      `cpu${label} ${ticks} 0 0 ${Math.floor(count * (400 + seconds * 100)) - ticks} 0 0 0 0 0 0\n`;
    const allBusy = busy.reduce((sum, ticks) => sum + ticks);
    const diskLine = (disk: number) => {
      const [reads, writes] = [total(900, disk), total(40, disk + 2)];
      return `259 ${disk} nvme${disk}n1 ${reads} 0 ${reads * 256} ${reads} ${writes} 0 ${writes * 512} ${writes} 0 ${total(200, disk)} ${reads}\n`;
    };
    write({
      'proc/stat':
        line(' ', allBusy, cores) + busy.map((ticks, core) => line(`${core}`, ticks, 1)).join(''),
      'proc/meminfo': `MemTotal: ${totalKib} kB\nMemFree: ${totalKib / 4} kB\nMemAvailable: ${Math.floor(totalKib * (0.6 + 0.02 * Math.sin(seconds / 5)))} kB\nCached: ${totalKib / 4} kB\nSwapTotal: 0 kB\nSwapFree: 0 kB\n`,
      'proc/diskstats': Array.from({ length: disks }, (_, disk) => diskLine(disk)).join(''),
      'proc/net/dev': `  eth0: ${total(4e6, 1)} 0 0 0 0 0 0 0 ${total(3e5, 2)} 0 0 0 0 0 0 0\n`,
    });
    for (let index = 0; index < JOB_PROCESSES; index++) {
      const folder = `proc/${SYNTHETIC_JOB_PID + index}`;
      write({
        [`${folder}/stat`]: statLine(jobMember(index, total(Math.min(50, cores * 2), index))),
        [`${folder}/io`]: `read_bytes: ${total(1e7, 0)}\nwrite_bytes: 0\n`,
      });
    }
  };
  tick();
  const timer = setInterval(tick, TICK_MS);
  return {
    root,
    stop() {
      clearInterval(timer);
      remove();
    },
  };
}
