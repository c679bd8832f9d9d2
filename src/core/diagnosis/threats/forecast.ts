import type { Row } from '../../../shared/history';
import type { Finding } from '../../../shared/report';
import { formatTimeLeft } from '../../alerts/threats';
import { rangeOf, type Observation } from '../observation';
import { asBytes } from '../wording';

const PARTS = 4;
const LEAST_WINDOW_MS = 7900;
/** Each part must add at least this much of the mean rise, and the last this much of the first. */
const STEADY = { eachRise: 0.4, lastOfFirst: 0.6 };
const LEAST_GROWTH_BYTES = 16 * 2 ** 20;
/**
 * Warm-up is a leak until it levels off, so the trend is trusted further the longer it has held:
 * 10 s of it warns of the next 5 minutes, and a minute of it of the next 3 hours.
 */
const HORIZON = { perSecondSquared: 3, longestSeconds: 48 * 3600 };
/** Growth this brief, in a job that was long level, is likelier a checkpoint or an evaluation. */
const BURST = { seconds: 120, shareOfLife: 0.2, horizonTimes: 3 };
const IMMINENT_SECONDS = 3600;

export interface Supply {
  /** What is in use, from any fixed zero. */
  used(row: Row): number | null;
  room(row: Row): number | null;
}

/** Where only the room is measured, its fall is the growth. */
export function negated(room: Supply['room']): Supply['used'] {
  return (row) => {
    const bytes = room(row);
    return bytes === null ? null : -bytes;
  };
}

export interface Growth {
  bytesPerSecond: number;
  rows: Row[];
}

export interface Forecast extends Growth {
  etaSeconds: number;
  roomBytes: number;
}

interface Point {
  row: Row;
  used: number;
  /** When this figure was first seen. Some are read only every few frames. */
  at: number;
}

/** The lowest point of each part: peaks come and go, and only a rising floor runs out. */
function growthOver(points: Point[], onShow: boolean): Growth | null {
  const range = rangeOf(points.map(({ row }) => row));
  if (!range || range.to - range.from < LEAST_WINDOW_MS) return null;
  const floors: (Point | undefined)[] = Array<undefined>(PARTS).fill(undefined);
  for (const point of points) {
    const middle = (point.row.start + point.row.end) / 2;
    const part = Math.floor((PARTS * (middle - range.from)) / (range.to - range.from));
    if (point.used < (floors[part]?.used ?? Infinity)) floors[part] = point;
  }
  if (!floors.every((floor) => floor !== undefined)) return null;
  const rises = floors.slice(1).map((floor, index) => floor.used - (floors[index] as Point).used);
  const [first, second, last] = [floors[0], floors[1], floors.at(-1)] as [Point, Point, Point];
  const grown = last.used - first.used;
  const top = points.reduce((most, { used }) => Math.max(most, used), -Infinity);
  const leastRise = (grown / rises.length) * STEADY.eachRise;
  const [firstRise = 0, lastRise = 0] = [rises[0], rises.at(-1)];
  const steady = onShow
    ? top - last.used + lastRise >= leastRise && last.used > second.used
    : rises.every((rise) => rise >= leastRise) &&
      lastRise >= firstRise * STEADY.lastOfFirst &&
      // It has not levelled off within the last part.
      top - last.used >= leastRise / 2;
  if (grown < LEAST_GROWTH_BYTES || !steady) return null;
  return {
    bytesPerSecond: (last.used - second.used) / ((last.at - second.at) / 1000),
    rows: points.map(({ row }) => row),
  };
}

/** Over the job's whole steady state, or else ever later parts of it: a leak may start late. */
export function findGrowth(
  { past }: Observation,
  used: Supply['used'],
  onShow = false,
): Growth | null {
  const points: Point[] = [];
  for (const row of past) {
    const [bytes, last] = [used(row), points.at(-1)];
    if (bytes !== null)
      points.push({ row, used: bytes, at: bytes === last?.used ? last.at : row.end });
  }
  for (let first = 0; ;) {
    const window = points.slice(first);
    const range = rangeOf(window.map(({ row }) => row));
    if (!range || range.to - range.from < LEAST_WINDOW_MS) return null;
    const growth = growthOver(window, onShow);
    const lengthMs = range.to - range.from;
    if (growth) {
      // Memory that each epoch takes and gives back was this high just before.
      const justBefore = points
        .slice(0, first)
        .filter(({ row }) => row.end > range.from - lengthMs);
      return justBefore.some((point) => point.used >= (window.at(-1) as Point).used)
        ? null
        : growth;
    }
    first = points.findIndex(({ row }) => row.start >= range.from + lengthMs / 3);
    if (first < 0) return null;
  }
}

/** A warning that is on show needs less evidence to stay. */
export function forecast(
  observation: Observation,
  cause: Finding['cause'],
  { used, room }: Supply,
): Forecast | null {
  const growth =
    findGrowth(observation, used) ??
    (observation.incumbents.includes(cause) ? findGrowth(observation, used, true) : null);
  const range = growth && rangeOf(growth.rows);
  if (!growth || !range) return null;
  // It is the next peak that reaches the limit, so each recent row is carried forward to now.
  const recent = growth.rows.slice(-Math.ceil(growth.rows.length / PARTS));
  const rooms = recent.flatMap((row) => {
    const bytes = room(row);
    return bytes === null ? [] : bytes - (growth.bytesPerSecond * (range.to - row.end)) / 1000;
  });
  if (rooms.length === 0) return null;
  const roomBytes = Math.max(0, Math.min(...rooms));
  const etaSeconds = roomBytes / growth.bytesPerSecond;
  const seconds = (range.to - range.from) / 1000;
  const lifeSeconds = (range.to - (observation.past[0]?.start ?? range.from)) / 1000;
  const burst = seconds < Math.min(BURST.seconds, lifeSeconds * BURST.shareOfLife);
  const horizon = burst
    ? seconds * BURST.horizonTimes
    : Math.min(HORIZON.longestSeconds, HORIZON.perSecondSquared * seconds ** 2);
  return etaSeconds <= horizon ? { ...growth, etaSeconds, roomBytes } : null;
}

export function asGrowth({ bytesPerSecond }: Growth): string {
  return bytesPerSecond >= 2 ** 20
    ? `${asBytes(bytesPerSecond)} a second`
    : `${asBytes(bytesPerSecond * 60)} a minute`;
}

type Wording = Pick<Finding, 'cause' | 'evidence' | 'advice'> & {
  /** The subject of "runs out". */
  supply: string;
  grower: string;
};

export function warnOf({ end }: Observation, coming: Forecast, wording: Wording): Finding {
  const { cause, supply, grower, evidence, advice } = wording;
  const { etaSeconds, rows } = coming;
  const range = rangeOf(rows);
  const watchedSeconds = range ? (range.to - range.from) / 1000 : 0;
  const left = formatTimeLeft(etaSeconds);
  const fate = !end
    ? `runs out in about ${left}`
    : etaSeconds < 3
      ? 'ran out'
      : `would have run out ${left} later`;
  return {
    cause,
    confidence:
      etaSeconds <= watchedSeconds * 3
        ? 'high'
        : etaSeconds <= watchedSeconds * 20
          ? 'medium'
          : 'low',
    severity: etaSeconds <= IMMINENT_SECONDS ? 'serious' : 'notice',
    headline: `${supply} ${fate}: ${grower} ${end ? 'grew' : 'grows'} by ${asGrowth(coming)}.`,
    lostShare: null,
    speedup: null,
    recurrence: null,
    range,
    etaSeconds: Math.round(etaSeconds),
    evidence,
    advice,
  };
}

export function soonest(warnings: (Finding | null)[]): Finding | null {
  const known = warnings.filter((warning) => warning !== null);
  return known.sort((a, b) => (a.etaSeconds ?? 0) - (b.etaSeconds ?? 0))[0] ?? null;
}
