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
const IMMINENT_SECONDS = 3600;

export interface Supply {
  /** What is in use, from any fixed zero. */
  used(row: Row): number | null;
  room(row: Row): number | null;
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
}

/** The lowest point of each part: peaks come and go, and only a rising floor runs out. */
function growthOver(points: Point[]): Growth | null {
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
  const steady =
    grown >= LEAST_GROWTH_BYTES &&
    rises.every((rise) => rise >= (grown / rises.length) * STEADY.eachRise) &&
    (rises.at(-1) as number) >= (rises[0] as number) * STEADY.lastOfFirst &&
    // It has not levelled off within the last part.
    top - last.used >= (grown / rises.length) * STEADY.eachRise * 0.5;
  if (!steady) return null;
  return {
    bytesPerSecond: (last.used - second.used) / ((last.row.end - second.row.end) / 1000),
    rows: points.map(({ row }) => row),
  };
}

/** Over the job's whole steady state, or else the latest half, quarter and so on: a leak may start late. */
export function findGrowth({ past }: Observation, used: Supply['used']): Growth | null {
  let points = past.flatMap((row) => {
    const bytes = used(row);
    return bytes === null ? [] : { row, used: bytes };
  });
  for (;;) {
    const range = rangeOf(points.map(({ row }) => row));
    if (!range || range.to - range.from < LEAST_WINDOW_MS) return null;
    const growth = growthOver(points);
    if (growth) return growth;
    // Memory that each epoch takes and gives back has been this high before.
    const from = range.from + (range.to - range.from) / 3;
    const [earlier, later] = [
      points.filter(({ row }) => row.start < from),
      points.filter(({ row }) => row.start >= from),
    ];
    const now = later.at(-1)?.used ?? -Infinity;
    if (earlier.some((point) => point.used >= now)) return null;
    points = later;
  }
}

export function forecast(observation: Observation, { used, room }: Supply): Forecast | null {
  const growth = findGrowth(observation, used);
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
  const horizon = Math.min(
    HORIZON.longestSeconds,
    HORIZON.perSecondSquared * ((range.to - range.from) / 1000) ** 2,
  );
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
