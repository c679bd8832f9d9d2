import { join } from 'node:path';
import { ROOT } from '../../scripts/paths.mjs';
import type { Setup } from '../scenario';
import { pinned } from './processes';
import { PYTHON } from './workshop';

/** Each is given a size in bytes, and then the command. */
const MOUNTS = {
  shm: 'mount -t tmpfs -o size=$0 tmpfs /dev/shm',
  disk: [
    'truncate -s $0 disk.img',
    'mkfs.ext4 -q -m 0 -O ^has_journal disk.img',
    'mkdir disk',
    'mount -o loop disk.img disk',
    'cd disk',
  ].join(' && '),
};

export function jobCommand({ script, flags = {}, cores, ranks }: Setup): string[] {
  const launcher = ranks
    ? [
        '-m',
        'torch.distributed.run',
        '--standalone',
        '--local-addr=127.0.0.1',
        `--nproc-per-node=${ranks}`,
      ]
    : [];
  const args = Object.entries(flags).flatMap(([name, value]) => {
    const flag = `--${name.replace(/[A-Z]/g, (capital) => `-${capital.toLowerCase()}`)}`;
    return typeof value !== 'boolean' ? [flag, `${value}`] : value ? [flag] : [];
  });
  return pinned(cores, [PYTHON, ...launcher, join(ROOT, 'lab/jobs', script), ...args]);
}

/** The mount is private to the command and ends with it, so the machine's own never fill. */
export function withSmallMount({ smallMount }: Setup, command: string[]): string[] {
  if (!smallMount) return command;
  const script = `${MOUNTS[smallMount.kind]} && exec "$@"`;
  return ['unshare', '--mount', 'sh', '-c', script, `${smallMount.megabytes * 1e6}`, ...command];
}
