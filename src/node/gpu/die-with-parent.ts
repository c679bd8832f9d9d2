import { constants } from 'node:os';
import koffi from 'koffi';

const PR_SET_PDEATHSIG = 1;

/**
 * A process stuck in a driver never sees its channel close, so the kernel has to end it.
 * On Windows, Node's job object does that already.
 */
export function dieWithParent(): void {
  if (process.platform !== 'linux') return;
  const prctl = koffi.load(null).func('int prctl(int, ...)');
  prctl(PR_SET_PDEATHSIG, 'unsigned long', constants.signals.SIGKILL);
}
