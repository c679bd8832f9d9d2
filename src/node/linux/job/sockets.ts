import type { Files } from '../files';

const MAX_DESCRIPTORS = 1024;
/** How long an answer stands. Connections come and go, so a "no" is soon asked again at first. */
const KEPT_MS = { yes: 15_000, firstNo: 500, longestNo: 15_000 };
const MAX_ANSWERS = 256;
/** A row of net/tcp in the listening state, up to its inode. */
const LISTENER = /^\s*\d+: \S+ \S+ 0A(?:\s+\S+){5}\s+(\d+)/gm;

/**
 * A socket with a timeout is waited for in `poll`, just as a pipe is. What tells the two apart from
 * outside is whether the process has a network connection open at all.
 */
export class NetworkSockets {
  private readonly answers = new Map<number, { held: boolean; atMs: number; keptMs: number }>();

  constructor(
    private readonly files: Files,
    private readonly trainerPid: number,
  ) {}

  /** A worker's sockets count only if they are its own, and not the trainer's that it inherited. */
  areHeldBy(pid: number): boolean {
    const nowMs = performance.now();
    const last = this.answers.get(pid);
    if (last && nowMs - last.atMs < last.keptMs) return last.held;
    if (this.answers.size >= MAX_ANSWERS) this.answers.clear();
    const held = this.look(pid);
    const backedOff = last && !last.held ? last.keptMs * 2 : KEPT_MS.firstNo;
    const keptMs = held ? KEPT_MS.yes : Math.min(KEPT_MS.longestNo, backedOff);
    this.answers.set(pid, { held, atMs: nowMs, keptMs });
    return held;
  }

  private look(pid: number): boolean {
    const { files, trainerPid } = this;
    const sockets = files
      .list(`/proc/${pid}/fd`)
      .slice(-MAX_DESCRIPTORS)
      .flatMap((descriptor) => {
        const target = files.linkTarget(`/proc/${pid}/fd/${descriptor}`);
        const inode = /^socket:\[(\d+)\]$/.exec(target ?? '')?.[1];
        return inode ? { descriptor, target, inode } : [];
      });
    if (sockets.length === 0) return false;
    // The table of local sockets is far cheaper to list than TCP's.
    const local = files.read(`/proc/${pid}/net/unix`);
    const isOpenIn = (owner: number, { descriptor, target }: (typeof sockets)[number]): boolean =>
      files.linkTarget(`/proc/${owner}/fd/${descriptor}`) === target;
    const remote = sockets.filter(
      (socket) =>
        local !== null &&
        !new RegExp(` ${socket.inode}\\b`).test(local) &&
        // One that closed before the table was read is missing from it too.
        isOpenIn(pid, socket) &&
        (pid === trainerPid || !isOpenIn(trainerPid, socket)),
    );
    if (remote.length === 0) return false;
    const tables = ['tcp', 'tcp6'].map((name) => files.read(`/proc/${pid}/net/${name}`)).join('\n');
    const listening = new Set([...tables.matchAll(LISTENER)].map(([, inode]) => inode));
    return remote.some(({ inode }) => !listening.has(inode));
  }
}
