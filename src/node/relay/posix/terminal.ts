import fs from 'node:fs';
import { C, check, isReady, libc, opaque, ownGroup } from './libc';

const { O_RDWR, O_NOCTTY, O_NONBLOCK } = fs.constants;
/** Only while a full-screen program has the terminal. */
const KEYS_PERIOD_MS = 20;

function modesOf(fd: number): Buffer {
  const modes = opaque();
  libc.tcgetattr(fd, modes);
  return modes;
}

/** Null for a terminal that has hung up. */
function sizeOf(fd: number): Buffer | null {
  const size = Buffer.alloc(8);
  return libc.ioctl(fd, C.TIOCGWINSZ, 'void *', size) === 0 ? size : null;
}

const processesOutput = (modes: Buffer): boolean =>
  (modes.readUInt8(C.OUTPUT_FLAGS_OFFSET) & C.OPOST) !== 0;

function withOutputProcessing(modes: Buffer, on: boolean): Buffer {
  const changed = Buffer.from(modes);
  const others = modes.readUInt8(C.OUTPUT_FLAGS_OFFSET) & ~C.OPOST;
  changed.writeUInt8(on ? others | C.OPOST : others, C.OUTPUT_FLAGS_OFFSET);
  return changed;
}

export const inForeground = (fd: number): boolean => libc.tcgetpgrp(fd) === ownGroup();

/** From the background, the modes are the shell's business, and setting them would stop us. */
function setModes(fd: number, modes: Buffer): void {
  const isControlling = libc.tcgetpgrp(fd) >= 0;
  if (!isControlling || inForeground(fd)) libc.tcsetattr(fd, C.TCSANOW, modes);
}

/** Returns the way to put back the modes that this terminal has now. */
export function rememberModes(fd: number): () => void {
  // Those seen from the background are whatever the shell's line editor had set.
  if (libc.tcgetpgrp(fd) >= 0 && !inForeground(fd)) return () => {};
  const modes = modesOf(fd);
  return () => setModes(fd, modes);
}

/** What the job writes to in place of a real terminal. Its input still comes from the real one. */
export class PseudoTerminal {
  readonly readFd = fs.openSync('/dev/ptmx', O_RDWR | O_NOCTTY | O_NONBLOCK);
  readonly writeFd: number;
  private readonly modes = opaque();
  private readonly keys = Buffer.alloc(256);
  private readonly firstModes: Buffer;
  private knownModes: Buffer;
  private attending: NodeJS.Timeout | undefined;

  constructor(private readonly realFd: number) {
    check('grantpt', libc.grantpt(this.readFd));
    check('unlockpt', libc.unlockpt(this.readFd));
    this.writeFd = fs.openSync(libc.ptsname(this.readFd), O_RDWR | O_NOCTTY);
    // The real terminal turns \n into \r\n, and that must happen once only.
    libc.tcsetattr(this.writeFd, C.TCSANOW, withOutputProcessing(modesOf(realFd), false));
    this.firstModes = this.knownModes = modesOf(this.writeFd);
    this.followSize();
  }

  /** Returns whether the size has changed. */
  followSize(): boolean {
    const size = sizeOf(this.realFd);
    if (!size || sizeOf(this.writeFd)?.equals(size)) return false;
    return libc.ioctl(this.writeFd, C.TIOCSWINSZ, 'void *', size) === 0;
  }

  /** curses sets the keyboard's modes through stdout, and then draws. */
  passModesOn(): void {
    if (libc.tcgetattr(this.writeFd, this.modes) < 0 || this.modes.equals(this.knownModes)) return;
    this.knownModes = Buffer.from(this.modes);
    setModes(this.realFd, withOutputProcessing(this.modes, processesOutput(modesOf(this.realFd))));
    clearInterval(this.attending);
    if (this.modes.equals(this.firstModes)) return;
    this.attending = setInterval(() => {
      this.passModesOn();
      this.passKeysOn();
    }, KEYS_PERIOD_MS);
  }

  /** Comes before its descriptors are closed. */
  release(): void {
    clearInterval(this.attending);
  }

  /** A pager reads its keys from stderr. Everything else reads stdin, and must not be robbed of them. */
  private passKeysOn(): void {
    if (!inForeground(this.realFd) || !isReady(this.realFd, C.POLLIN) || !this.hasReader()) return;
    const length = libc.read(this.realFd, this.keys, this.keys.length);
    if (length > 0) libc.write(this.readFd, this.keys, length);
  }

  /** Linux refuses even an empty read while another process is waiting in one. */
  private hasReader(): boolean {
    const fd = libc.open(libc.ptsname(this.readFd), O_RDWR | O_NOCTTY | O_NONBLOCK);
    if (fd < 0) return false;
    const refused = libc.read(fd, this.keys, 0) < 0;
    fs.closeSync(fd);
    return refused;
  }
}
