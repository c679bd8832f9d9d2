import type { NetworkMount } from '../../shared/machine';
import { perSecond, ratio, rise, type Change } from '../rates';
import { unescapePath, words } from './fields';

export const NETWORK_FILE_SYSTEM =
  /^(?:nfs4?|cifs|smb3|lustre|ceph|gpfs|beegfs|wekafs|9p|virtiofs|afs|fuse\.(?:sshfs|s3fs|gcsfuse|rclone|juicefs|glusterfs|ceph-fuse|goofys|mountpoint-s3|blobfuse2?))$/;

export interface NfsCounters {
  readBytes: number;
  writeBytes: number;
  reads: number;
  writes: number;
  /** From each request's queueing to its completion, summed. */
  executeMs: number;
}

export interface MountStats extends NetworkMount {
  nfs: NfsCounters | undefined;
}

function parseNfs(block: string): NfsCounters | undefined {
  const numbers = (label: string): number[] =>
    words(new RegExp(`^\\s*${label}:([ \\t\\d]+)$`, 'm').exec(block)?.[1] ?? '').map(Number);
  const [, , , , readBytes, writeBytes] = numbers('bytes');
  if (readBytes === undefined || writeBytes === undefined) return undefined;
  const [read, write] = [numbers('READ'), numbers('WRITE')];
  return {
    readBytes,
    writeBytes,
    reads: read[0] ?? 0,
    writes: write[0] ?? 0,
    executeMs: (read[7] ?? 0) + (write[7] ?? 0),
  };
}

/** The network mounts in /proc/self/mountstats, by mount point. Only NFS has counters there. */
export function parseMountStats(text: string): Map<string, MountStats> {
  const mounts = new Map<string, MountStats>();
  for (const block of text.split(/^device /m)) {
    const [, server, mountPoint, fileSystem] =
      /^(\S+) mounted on (\S+) with fstype (\S+)/.exec(block) ?? [];
    if (!server || !mountPoint || !fileSystem || !NETWORK_FILE_SYSTEM.test(fileSystem)) continue;
    const id = unescapePath(mountPoint);
    mounts.set(id, { id, server: unescapePath(server), fileSystem, nfs: parseNfs(block) });
  }
  return mounts;
}

export type NfsRates = Record<'read' | 'write' | 'readOps' | 'writeOps' | 'latency', number | null>;

export function nfsRates(change: Change<NfsCounters>): NfsRates {
  const { before, after } = change;
  const requests = rise(before && before.reads + before.writes, after.reads + after.writes);
  return {
    read: perSecond(change, (nfs) => nfs.readBytes),
    write: perSecond(change, (nfs) => nfs.writeBytes),
    readOps: perSecond(change, (nfs) => nfs.reads),
    writeOps: perSecond(change, (nfs) => nfs.writes),
    latency: ratio(rise(before?.executeMs, after.executeMs), requests),
  };
}
