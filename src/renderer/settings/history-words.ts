import { format, formatDuration } from '../../shared/format';
import type { HistoryStatus } from '../../shared/library';

const HOUR_MS = 3_600_000;
const DAY_MS = 24 * HOUR_MS;
/** Pruning makes some room below the cap. */
const FULL_SHARE = 0.9;

function roughly(ms: number): string {
  if (ms >= 730 * DAY_MS) return `${Math.round(ms / DAY_MS / 365)} years`;
  if (ms >= 2 * DAY_MS) return `${Math.round(ms / DAY_MS)} days`;
  const stepMs = ms >= 60_000 ? 60_000 : 1000;
  return formatDuration(Math.max(1, Math.round(ms / stepMs)) * stepMs);
}

const lengthOf = ({ span }: HistoryStatus): number => (span ? span.to - span.from : 0);

export function describeCap(capBytes: number): string {
  return capBytes === 0 ? 'Keep none' : format(capBytes, 'bytes');
}

export function describeUse(status: HistoryStatus, capBytes: number): string {
  if (capBytes === 0) return 'Nothing is stored. The charts go back to when the app started.';
  const { bytes } = status;
  const lengthMs = lengthOf(status);
  if (bytes === 0 || lengthMs === 0) return 'Nothing is stored yet.';
  const used = `${format(bytes, 'bytes')} used, going back ${roughly(lengthMs)}.`;
  // A young file is mostly empty pages, and says nothing of the rate.
  if (lengthMs < HOUR_MS) return used;
  return `${used} At this rate the limit holds about ${roughly((lengthMs * capBytes) / bytes)}.`;
}

/** What going down to this cap deletes, or null for nothing. Zero deletes everything. */
export function describeLoss(status: HistoryStatus | null, capBytes: number): string | null {
  if (!status || status.fault)
    return capBytes === 0
      ? 'All of this machine’s history will be deleted.'
      : `Whatever history exceeds ${describeCap(capBytes)} will be deleted, oldest first.`;
  const [lengthMs, { bytes }] = [lengthOf(status), status];
  if (capBytes === 0)
    return `All of this machine’s history will be deleted: ${roughly(lengthMs)}, with its marks.`;
  const lostShare = 1 - (capBytes * FULL_SHARE) / bytes;
  if (lostShare <= 0) return null;
  return `About the oldest ${roughly(lengthMs * lostShare)} of ${roughly(lengthMs)} will be deleted, with its marks.`;
}
